package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// totals gathers the result events of a headless log.
type totals struct {
	id    string // of the first result
	seen  map[string]bool
	model string           // that the main window started with
	main  transcript.Usage // of the main window
	// covered is how many requests of each window the results account for.
	covered map[*build.Window]int

	// A process's figures are cumulative, so its last ones stand. Several
	// processes may have written to one log.
	current  process
	ended    map[string]modelTotal
	endedUSD float64
}

// A process is what one start of the client has reported so far.
type process struct {
	session string
	usd     float64
	models  map[string]modelTotal
	sent    int64 // prompt tokens of its main window
}

type modelTotal struct {
	transcript.Usage
	searches int64
}

func newTotals() totals {
	return totals{seen: map[string]bool{}, covered: map[*build.Window]int{}, ended: map[string]modelTotal{}}
}

func (t *totals) usd() float64 { return t.endedUSD + t.current.usd }

// add reads a result, and reports whether it is new.
func (t *totals) add(result *fastjson.Value, run *build.Run) bool {
	id := jsonl.String(result, "uuid")
	if id != "" && t.seen[id] {
		return false
	}
	t.seen[id], t.id = true, cmp.Or(t.id, id, fmt.Sprint("result ", jsonl.Count(result, "duration_ms")))
	usage := readUsage(result.Get("usage"))
	next := process{session: jsonl.String(result, "session_id"), models: readModels(result.Get("modelUsage")), sent: usage.Prompt()}
	next.usd, _ = jsonl.Dollars(result, "total_cost_usd")
	if usage == (transcript.Usage{}) && next.usd == 0 && len(next.models) == 0 {
		return true // an interrupted turn reports nothing
	}
	t.main = t.main.Add(usage)
	// Newer versions carry a resumed or forked session's past in their totals, and
	// say apart what is new.
	fresh := result.Get("model_usage_since_last_result")
	if next.continues(t.current) || fresh != nil && next.usd >= t.current.usd && next.session == t.current.session {
		next.sent += t.current.sent
	} else {
		t.endedUSD += t.current.usd
		addModels(t.ended, t.current.models)
	}
	if t.current = next; fresh != nil {
		addModels(t.ended, readModels(fresh))
		t.current.models = nil
	}
	for _, w := range run.Windows() {
		t.covered[w] = len(w.Requests)
	}
	return true
}

// continues reports whether p's figures can include those of an earlier result.
func (p process) continues(earlier process) bool {
	var sent int64
	for _, m := range p.models {
		sent += m.Prompt()
	}
	repeats := p.usd > 0 && p.usd == earlier.usd
	return p.session == earlier.session && p.usd >= earlier.usd && (repeats || len(p.models) == 0 || sent >= earlier.sent+p.sent)
}

// modelName drops the suffix for a long window, which responses lack.
func modelName(model []byte) string { return strings.TrimSuffix(string(model), "[1m]") }

func readModels(v *fastjson.Value) map[string]modelTotal {
	models := map[string]modelTotal{}
	jsonl.Fields(v, func(model []byte, u *fastjson.Value) {
		written := jsonl.Count(u, "cacheCreationInputTokens")
		hour := min(jsonl.Count(u, "cacheCreationEphemeral1hInputTokens"), written)
		addModels(models, map[string]modelTotal{modelName(model): {transcript.Usage{
			Input: jsonl.Count(u, "inputTokens"), Write: written - hour, Write1h: hour,
			Read: jsonl.Count(u, "cacheReadInputTokens"), Output: jsonl.Count(u, "outputTokens"),
		}, jsonl.Count(u, "webSearchRequests")}})
	})
	return models
}

func addModels(sum, more map[string]modelTotal) {
	for model, m := range more {
		sum[model] = modelTotal{sum[model].Add(m.Usage), sum[model].searches + m.searches}
	}
}

// addLumps adds what the totals hold beyond the requests that were listed: to
// the main window as far as it is known to belong there, and else to a side window.
func (t *totals) addLumps(run *build.Run, at transcript.Time) {
	addModels(t.ended, t.current.models)
	left := t.ended
	models := slices.SortedFunc(maps.Keys(left), func(a, b string) int {
		return cmp.Or(cmp.Compare(left[b].Prompt(), left[a].Prompt()), cmp.Compare(a, b))
	})
	if t.main == (transcript.Usage{}) && len(models) == 0 {
		return
	}
	// take moves a request out of its model's total, and returns what that lacked.
	take := func(request *transcript.Request) transcript.Usage {
		model := totalledAs(request.Model, models)
		had := left[model]
		left[model] = modelTotal{subtract(had.Usage, request.Usage), max(had.searches-request.Searches, 0)}
		return subtract(request.Usage, had.Usage)
	}
	lump := transcript.Request{Key: build.Key(run.Session + t.id), Time: at, Meter: transcript.Lump, Usage: t.main, Model: t.mainModel(models)}
	run.Totalled = len(models) > 0
	for _, w := range run.Windows() {
		run.Totalled = run.Totalled && t.covered[w] == len(w.Requests)
		for i := range t.covered[w] {
			request := &w.Requests[i]
			if take(request); request.Meter == transcript.Open {
				request.Meter = transcript.Pooled
			}
			if w == run.Main {
				lump.Usage, lump.Model, lump.Speed, lump.US = subtract(lump.Usage, request.Usage), request.Model, request.Speed, request.US
			}
		}
	}
	if excess := take(&lump); len(models) > 0 {
		lump.Usage = subtract(lump.Usage, excess) // another model's, where the main window used several
	}
	if lump.Usage != (transcript.Usage{}) {
		run.Main.Begin(lump)
	}
	for _, model := range models {
		if rest := left[model]; rest != (modelTotal{}) {
			run.SideWindow("unlisted").Begin(transcript.Request{
				Key: build.Key(run.Session + t.id + model), Time: at, Meter: transcript.Lump, Model: model, Usage: rest.Usage, Searches: rest.searches,
			})
		}
	}
}

// mainModel returns the main window's model for a log that lists no response.
// models are those of the totals, the most used first, which may be a subagent's.
func (t *totals) mainModel(models []string) string {
	if t.model != "" || len(models) == 0 {
		return t.model
	}
	for _, model := range slices.Backward(models) {
		if subtract(t.main, t.ended[model].Usage) == (transcript.Usage{}) {
			return model
		}
	}
	return models[0]
}

// totalledAs returns the name that the totals have for a response's model. A
// cloud's id contains it; a gateway's may not, and is taken to be the most used.
func totalledAs(model string, models []string) string {
	if len(models) == 0 || slices.Contains(models, model) {
		return model
	}
	return models[max(slices.IndexFunc(models, func(name string) bool { return strings.Contains(name, model) }), 0)]
}

// subtract returns what is left of total after part. A total that does not
// split its cache writes by lifetime has them all in Write.
func subtract(total, part transcript.Usage) transcript.Usage {
	written := max(total.Write+total.Write1h-part.Write-part.Write1h, 0)
	hour := min(max(total.Write1h-part.Write1h, 0), written)
	return transcript.Usage{
		Input: max(total.Input-part.Input, 0), Write: written - hour, Write1h: hour,
		Read: max(total.Read-part.Read, 0), Output: max(total.Output-part.Output, 0),
	}
}
