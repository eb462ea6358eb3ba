package copilot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A request's usage comes from the first of these that has it:
//
//  1. a session.usage_record before its message, from 1.0.102;
//  2. a row in the table of session-store.db, from 1.0.83;
//  3. the totals in the next session.shutdown, which become lumps.

// spent is the usage of some requests.
type spent struct {
	transcript.Usage
	requests int
}

func (s spent) add(t spent) spent {
	return spent{Usage: s.Add(t.Usage), requests: s.requests + t.requests}
}

func (s spent) less(t spent) spent {
	return spent{Usage: s.Less(t.Usage), requests: max(s.requests-t.requests, 0)}
}

// disjoint returns usage from an input that includes the cache's part.
func disjoint(input, write, read, output int64) transcript.Usage {
	return transcript.Usage{Input: max(input-write-read, 0), Write: write, Read: read, Output: output}
}

func usageOf(v *fastjson.Value) transcript.Usage {
	return disjoint(jsonl.Count(v, "inputTokens"), jsonl.Count(v, "cacheWriteTokens"),
		jsonl.Count(v, "cacheReadTokens"), jsonl.Count(v, "outputTokens"))
}

func requestOf(usage *fastjson.Value, key uint64, at transcript.Time) transcript.Request {
	request := transcript.Request{
		Key:      key,
		Time:     at,
		Model:    jsonl.String(usage, "model"),
		Usage:    usageOf(usage),
		Meter:    transcript.Final,
		Thinking: jsonl.Count(usage, "reasoningTokens"),
	}
	if request.Prompt() == 0 {
		request.Meter = transcript.Unmetered
	}
	return request
}

func (a *agent) begin(request transcript.Request) {
	a.Begin(request)
	if request.Meter == transcript.Unmetered {
		a.unmetered.requests++
		return
	}
	a.metered[request.Model] = a.metered[request.Model].add(spent{Usage: request.Usage, requests: 1})
}

// beginWithoutRecord begins the request of a message that no usage record preceded.
func (r *reader) beginWithoutRecord(a *agent, message *fastjson.Value, key uint64, at transcript.Time) {
	var after transcript.Time
	if len(a.Requests) > 0 {
		after = a.Requests[len(a.Requests)-1].Time
	}
	rows := r.table.take(a.name, after, at)
	if rows == nil {
		model := cmp.Or(jsonl.String(message, "model"), a.AskedModel, r.model)
		a.begin(transcript.Request{Key: key, Time: at, Model: model, Meter: transcript.Unmetered})
		a.unmetered.Output += jsonl.Count(message, "outputTokens")
		return
	}
	// Any row but the last is a response that left no message.
	rows[len(rows)-1].Key = key
	rows[len(rows)-1].Time = at
	for _, row := range rows {
		a.begin(row)
	}
}

// An account is what a shutdown gives a total for.
type account struct{ agent, model string }

// everyone is the agent of a total that is not split by agent.
const everyone = "*"

// totalsOf returns what a shutdown says was used since the one before.
func (r *reader) totalsOf(data *fastjson.Value) map[account]spent {
	totals := map[account]spent{}
	addModels := func(agent string, v *fastjson.Value) {
		jsonl.Fields(v, func(model []byte, metrics *fastjson.Value) {
			requests := int(jsonl.Count(metrics, "requests", "count"))
			totals[account{agent, string(model)}] = spent{Usage: usageOf(metrics.Get("usage")), requests: requests}
		}, "modelMetrics")
	}
	if !jsonl.Has(data, "agentMetrics") {
		addModels(everyone, data)
		for _, a := range r.crashed {
			a.Coverage = transcript.Partial
		}
		return totals // such a version counts each launch afresh
	}
	jsonl.Fields(data, func(agent []byte, metrics *fastjson.Value) {
		if string(agent) == "main" {
			agent = nil
		}
		addModels(string(agent), metrics)
	}, "agentMetrics")

	before := r.stated
	r.stated = maps.Clone(totals)
	for of, total := range totals {
		if wasReset := total.Output < before[of].Output; !wasReset {
			totals[of] = total.less(before[of])
		}
	}
	return totals
}

// shutDown makes lumps of what the totals hold beyond the requests with usage, if some had none.
func (r *reader) shutDown(data *fastjson.Value, key uint64) {
	totals := r.totalsOf(data)
	lacking := slices.DeleteFunc(slices.Clone(r.order), func(a *agent) bool { return a.unmetered.requests == 0 })
	if len(totals) == 0 && len(lacking) > 0 {
		return
	}
	byName := func(a, b account) int { return cmp.Or(cmp.Compare(a.agent, b.agent), cmp.Compare(a.model, b.model)) }
	for _, of := range slices.SortedFunc(maps.Keys(totals), byName) {
		rest := totals[of]
		for _, a := range r.order {
			if of.agent == everyone || of.agent == a.name {
				rest = rest.less(a.metered[of.model])
			}
		}
		lump := lumpMaker{model: of.model, key: key, at: r.lastReply}
		switch {
		case len(lacking) == 0:
		case of.agent != everyone:
			lump.add(r.agent(of.agent).Window, rest)
		case len(lacking) == 1:
			lump.add(lacking[0].Window, rest)
		default:
			r.split(lump, rest, lacking, len(totals) == 1)
		}
	}
	for _, a := range r.order {
		a.unmetered = spent{}
		clear(a.metered)
	}
}

// split divides a total of several agents. Each has logged its own output, whose model
// is known only if there is just one. Their prompts cannot be told apart.
func (r *reader) split(lump lumpMaker, total spent, agents []*agent, isOnlyModel bool) {
	for _, a := range agents {
		a.Coverage = transcript.Partial
		if isOnlyModel {
			lump.add(a.Window, a.unmetered)
			total = total.less(a.unmetered)
		}
	}
	lump.add(r.run.SideWindow("unsplit"), total)
	r.run.Totalled = true
	r.run.Warn("unsplit-usage", "This version of Copilot CLI logs one total for all agents. The run's cost is exact, "+
		"but each window's is a lower bound, and their prompts are in the window \"unsplit\".")
}

// A lumpMaker adds the lumps of one model at one shutdown.
type lumpMaker struct {
	model string
	key   uint64
	at    transcript.Time // of the last response, since a session may be left open for days
}

func (l lumpMaker) add(w *build.Window, s spent) {
	if s == (spent{}) {
		return
	}
	w.Begin(transcript.Request{
		Key:   build.Key(w.ID+l.model, int64(l.key)), // only its bits matter
		Time:  l.at,
		Model: l.model,
		Usage: s.Usage,
		Meter: transcript.Lump,
		Calls: s.requests,
	})
}

// noteLaunch notes the agents with responses that the launch before left without a total.
func (r *reader) noteLaunch() {
	for _, a := range r.order {
		if a.unmetered.requests > 0 {
			r.crashed = append(r.crashed, a)
		}
	}
}

// finishUsage marks the windows with responses that no total covers, as after a crash.
func (r *reader) finishUsage() {
	r.run.Bytes = r.table.bytes
	if r.crashed != nil {
		r.run.Totalled = false
	}
	if r.table.err != nil {
		r.run.Warn("unreadable", "%v. Usage comes from the session's totals alone.", r.table.err)
	}
	for _, a := range r.order {
		if a.unmetered.requests > 0 {
			r.run.Totalled = false
			if slices.ContainsFunc(a.Requests, func(q transcript.Request) bool { return q.Meter == transcript.Lump }) {
				a.Coverage = transcript.Partial // else its lump would be taken to cover them
			}
		}
	}
}
