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
//  2. a row in the table of session-store.db, from 1.0.69;
//  3. the totals in its launch's session.shutdown, which become lumps;
//  4. its message, which up to 1.0.70 gives the output alone.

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

// holds reports whether s can be a later state of the counter t.
func (s spent) holds(t spent) bool {
	return s.requests >= t.requests && s.Prompt() >= t.Prompt() && s.Output >= t.Output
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

// A response is a request whose usage has not been found yet.
type response struct {
	agent   *agent
	request int   // its index in the agent's window
	output  int64 // by its message, or 0
}

func (r *reader) begin(a *agent, request transcript.Request, output int64) {
	index := a.Begin(request)
	if request.Meter == transcript.Unmetered {
		r.unmetered = append(r.unmetered, response{agent: a, request: index, output: output})
		return
	}
	r.noteMetered(a, request)
}

func (r *reader) noteMetered(a *agent, request transcript.Request) {
	for _, of := range []account{{a.name, request.Model}, {everyone, request.Model}} {
		r.metered[of] = r.metered[of].add(spent{Usage: request.Usage, requests: 1})
	}
}

// beginWithRecord begins the request of a usage record, which its row would only repeat.
func (r *reader) beginWithRecord(a *agent, request transcript.Request) {
	if request.Meter != transcript.Unmetered {
		r.table.drop(a.name, request)
		r.addRows(a, request.Time)
	}
	r.begin(a, request, 0)
}

// beginWithoutRecord begins the request of a message that no usage record preceded.
func (r *reader) beginWithoutRecord(a *agent, message *fastjson.Value, key uint64, at transcript.Time) {
	output := jsonl.Count(message, "outputTokens")
	r.history.logsOutput = r.history.logsOutput || output > 0
	r.takeLateRow(a, at)
	rows := r.table.take(a.name, at)
	if len(rows) == 0 {
		rows = r.table.take(a.name, at+sameMoment)
	}
	if len(rows) == 0 {
		model := cmp.Or(jsonl.String(message, "model"), a.AskedModel, r.model)
		r.begin(a, transcript.Request{Key: key, Time: at, Model: model, Meter: transcript.Unmetered}, output)
		return
	}
	// Any row but the last is a response that left no message.
	rows[len(rows)-1].Key = key
	rows[len(rows)-1].Time = at
	for _, row := range rows {
		r.begin(a, row, 0)
	}
}

// takeLateRow gives an agent's last message the row that was written after it, unless that is nearer to the next one.
func (r *reader) takeLateRow(a *agent, next transcript.Time) {
	rows := r.table.rows[a.name]
	if len(rows) == 0 {
		return
	}
	i := slices.IndexFunc(r.unmetered, func(u response) bool { return u.agent == a && u.request == len(a.Requests)-1 })
	if i < 0 {
		return
	}
	last := &a.Requests[len(a.Requests)-1]
	row := rows[0]
	if row.Time-last.Time > min(lateRow, next-row.Time) {
		return
	}
	last.Model = cmp.Or(row.Model, last.Model)
	last.Usage = row.Usage
	last.Thinking = row.Thinking
	last.Meter = row.Meter
	r.noteMetered(a, *last)
	r.table.rows[a.name] = rows[1:]
	r.unmetered = slices.Delete(r.unmetered, i, i+1)
}

// addRows adds an agent's rows up to a time, which a crash or a rewind has left without a message.
func (r *reader) addRows(a *agent, until transcript.Time) {
	for _, row := range r.table.take(a.name, until) {
		a.Wake(row.Time) // what led up to it is not logged, and is no work of the turn before
		r.begin(a, row, 0)
	}
}

// addAllRows adds the rows up to the end of a launch, also of agents that have no events.
func (r *reader) addAllRows(until transcript.Time) {
	for _, name := range slices.Sorted(maps.Keys(r.table.rows)) {
		if a := r.agents[name]; a != nil {
			r.takeLateRow(a, endOfTime)
		}
		if rows := r.table.rows[name]; len(rows) > 0 && rows[0].Time <= until {
			r.addRows(r.agent(name), until)
		}
	}
}

// logged returns what the events and the rows have since the last shutdown or launch.
func (r *reader) logged() (all spent) {
	for of, used := range r.metered {
		if of.agent == everyone {
			all = all.add(used)
		}
	}
	for _, u := range r.unmetered {
		all = all.add(u.spent())
	}
	return all
}

func (u response) spent() spent { return spent{Usage: transcript.Usage{Output: u.output}, requests: 1} }

// shutDown makes lumps of what the totals hold beyond the requests with usage.
func (r *reader) shutDown(data *fastjson.Value, key uint64, at transcript.Time) {
	r.addAllRows(at + sameMoment)
	rest := totals{}
	for of, total := range r.history.next(data, r.logged()) {
		if total = total.less(r.metered[of]); total.Usage != (transcript.Usage{}) {
			rest[of] = total
		}
	}
	if len(r.unmetered) == 0 && len(r.metered) > 0 {
		// The records or the rows are the better source. But without the table, a rewind takes records away.
		for _, total := range rest {
			if total.requests > 0 && r.table.bytes == 0 {
				r.run.Main.Coverage = transcript.Partial
				r.run.Warn("no-usage", "The session's total has requests that its events do not, as after a rewind, "+
					"so the cost is a lower bound. Keep session-store.db beside session-state.")
			}
		}
		rest = nil
	}
	covered := r.cover(rest)
	lacking := slices.DeleteFunc(slices.Clone(r.order), func(a *agent) bool { return covered[a].requests == 0 })
	byName := func(a, b account) int { return cmp.Or(cmp.Compare(a.agent, b.agent), cmp.Compare(a.model, b.model)) }
	for _, of := range slices.SortedFunc(maps.Keys(rest), byName) {
		lump := lumpMaker{model: of.model, key: key, at: cmp.Or(r.lastReply, at)}
		switch {
		case of.agent != everyone:
			lump.add(r.agent(of.agent).Window, rest[of])
		case len(lacking) == 0: // its messages were rewound
			lump.add(r.run.Main, rest[of])
		case len(lacking) == 1:
			lump.add(lacking[0].Window, rest[of])
		default:
			r.split(lump, rest[of], covered, len(rest) == 1)
		}
	}
	r.settle()
}

// cover takes the responses that some totals hold off the unmetered ones, and returns their sum for each agent.
// They are the latest that fit, since a total that holds too few has lost the earliest: to a rewind, or to a reset.
func (r *reader) cover(rest totals) map[*agent]spent {
	room := map[string]spent{} // by agent
	for of, total := range rest {
		if total.requests == 0 {
			total.requests = len(r.unmetered) // it does not count them
		}
		room[of.agent] = room[of.agent].add(total)
	}
	_, isUnsplit := room[everyone]
	covered := map[*agent]spent{}
	var others []response
	for _, u := range slices.Backward(r.unmetered) {
		name := u.agent.name
		if isUnsplit {
			name = everyone
		}
		if room[name].holds(u.spent()) {
			room[name] = room[name].less(u.spent())
			covered[u.agent] = covered[u.agent].add(u.spent())
		} else {
			delete(room, name)
			others = append(others, u)
		}
	}
	slices.Reverse(others)
	r.unmetered = others
	return covered
}

// split divides a total of several agents. Each has logged its own output, whose model
// is known only if there is just one. Their prompts cannot be told apart.
func (r *reader) split(lump lumpMaker, total spent, covered map[*agent]spent, isOnlyModel bool) {
	for a, own := range covered {
		a.Coverage = transcript.Partial
		if isOnlyModel {
			lump.add(a.Window, own)
			total = total.less(own)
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

// settle counts the responses that no total will hold, each with the output that its message gives.
func (r *reader) settle() {
	for _, u := range r.unmetered {
		u.agent.lacksUsage = true
		if u.output > 0 {
			request := u.agent.Requests[u.request]
			lumpMaker{model: request.Model, key: request.Key, at: request.Time}.add(u.agent.Window, u.spent())
		}
	}
	r.unmetered = nil
	r.lastReply = 0
	clear(r.metered)
}

// finishUsage marks the windows with responses that no total covers, as after a crash.
func (r *reader) finishUsage() {
	r.addAllRows(endOfTime)
	for _, row := range r.table.summaries { // whose events were rewound
		r.run.SideWindow(build.CompactionRole).Begin(row)
	}
	r.settle()
	r.run.Bytes = r.table.bytes
	if r.table.err != nil {
		r.run.Warn("unreadable", "%v. Usage comes from the session's events alone.", r.table.err)
	}
	for _, a := range r.order {
		if a.lacksUsage {
			r.run.Totalled = false
			if slices.ContainsFunc(a.Requests, func(q transcript.Request) bool { return q.Meter == transcript.Lump }) {
				a.Coverage = transcript.Partial // else its lump would be taken to cover them
			}
		}
	}
}
