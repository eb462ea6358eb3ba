package gemini

import (
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A delegation is a call that starts a subagent.
type delegation struct {
	callID, role, prompt string
	from, until          transcript.Time // until is 0 if its end is not logged
	end                  *told           // nil unless it succeeded
}

// endDelegation ties a finished call, if it was a delegation, to the subagent that it names.
func (r *reader) endDelegation(call *fastjson.Value, end told) {
	i := slices.IndexFunc(r.delegations, func(d delegation) bool { return jsonl.Is(call, d.callID, "id") })
	if i < 0 {
		return
	}
	d := &r.delegations[i]
	d.until = jsonl.Time(call, "timestamp")
	session := jsonl.String(call, "agentId")
	switch {
	case session != "" && r.run.Named(session) != nil:
		child := r.run.Window(session, transcript.Subagent)
		r.link(child, *d)
		r.ends.told[child] = end
	case session != "":
		r.lose(session, *d, end)
	case jsonl.Is(call, "error", "status"): // it was refused
	case jsonl.Is(call, "cancelled", "status"):
		return // it may have started all the same
	default:
		d.end = &end
		return // an old version names no subagent
	}
	r.delegations = slices.Delete(r.delegations, i, i+1)
}

func (r *reader) link(child *build.Window, d delegation) {
	child.CallID = d.callID
	child.Role = d.role
	r.run.Alias(d.callID, child)
}

// lose adds a subagent that is known to have run, and has no file.
func (r *reader) lose(name string, d delegation, end told) {
	child := r.run.Window(name, transcript.Subagent)
	r.link(child, d)
	child.Coverage = transcript.Missing
	child.Assigned(d.prompt, 0)
	child.Report(end.report, 0)
}

// tieDelegations ties the calls that named no subagent to the subagents without a call, by the best evidence first.
func tieDelegations(readers []*reader) {
	unclaimed := slices.DeleteFunc(slices.Clone(readers), func(r *reader) bool {
		return r.w.Kind != transcript.Subagent || r.w.CallID != ""
	})
	inTime := func(d delegation, child *reader) bool {
		return d.from <= child.start && (d.until == 0 || child.start <= d.until)
	}
	asked := func(d delegation, child *reader) bool {
		return d.prompt != "" && strings.Contains(child.assignment, d.prompt)
	}
	both := func(d delegation, child *reader) bool { return inTime(d, child) && asked(d, child) }
	onlyOne := func(d delegation, _ *reader) bool { return d.end == nil && len(unclaimed) == 1 }
	for _, fits := range []func(delegation, *reader) bool{both, asked, inTime, onlyOne} {
		for _, r := range readers {
			r.delegations = slices.DeleteFunc(r.delegations, func(d delegation) bool {
				i := slices.IndexFunc(unclaimed, func(child *reader) bool { return child != r && fits(d, child) })
				if i >= 0 {
					r.adopt(unclaimed[i], d)
					unclaimed = slices.Delete(unclaimed, i, i+1)
				}
				return i >= 0
			})
		}
	}
	for _, r := range readers {
		for _, d := range r.delegations {
			if d.end != nil {
				r.lose(d.callID, d, *d.end)
			}
		}
	}
}

// adopt ties a subagent to a call that did not name it.
func (r *reader) adopt(child *reader, d delegation) {
	r.link(child.w, d)
	switch {
	case d.end == nil:
	case len(child.calls) > 0 || len(child.w.Requests) == 0:
		r.ends.told[child.w] = *d.end
	case !strings.Contains(child.lastWords, strings.TrimSpace(d.end.report)):
		// Up to 0.36 its file has no calls, not even the one that hands in its report.
		child.w.Report(d.end.report, max(child.latest, d.until))
	}
}
