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
	id   string           // of the first result
	main transcript.Usage // of the main window
	// A process's figures are cumulative, so the last ones stand until a fall
	// shows that another process wrote to the same log.
	ended, current       map[string]modelTotal
	endedUSD, currentUSD float64
}

type modelTotal struct {
	transcript.Usage
	searches int64
}

func (t *totals) usd() float64 { return t.endedUSD + t.currentUSD }

func (t *totals) add(result *fastjson.Value) {
	if t.id == "" {
		t.id = cmp.Or(jsonl.String(result, "uuid"), fmt.Sprint("result ", jsonl.Count(result, "duration_ms")))
		t.ended = map[string]modelTotal{}
	}
	t.main = t.main.Add(readUsage(result.Get("usage")))
	usd := result.GetFloat64("total_cost_usd")
	if usd < t.currentUSD {
		t.endedUSD += t.currentUSD
		addModels(t.ended, t.current)
	}
	t.currentUSD, t.current = usd, readModels(result.Get("modelUsage"))
	// Newer versions carry a resumed or forked session's past in modelUsage, and
	// say apart what is new.
	if fresh := result.Get("model_usage_since_last_result"); fresh != nil {
		addModels(t.ended, readModels(fresh))
		t.current = nil
	}
}

func readModels(v *fastjson.Value) map[string]modelTotal {
	models := map[string]modelTotal{}
	jsonl.Fields(v, func(model []byte, u *fastjson.Value) {
		written := jsonl.Count(u, "cacheCreationInputTokens")
		hour := min(jsonl.Count(u, "cacheCreationEphemeral1hInputTokens"), written)
		addModels(models, map[string]modelTotal{strings.TrimSuffix(string(model), "[1m]"): {transcript.Usage{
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
	if t.id == "" {
		return
	}
	addModels(t.ended, t.current)
	left := t.ended
	models := slices.SortedFunc(maps.Keys(left), func(a, b string) int {
		return cmp.Or(cmp.Compare(left[b].Prompt(), left[a].Prompt()), cmp.Compare(a, b))
	})
	if t.main == (transcript.Usage{}) && len(models) == 0 {
		return // an interrupted run reports nothing
	}
	take := func(request *transcript.Request) {
		model := request.Model
		if _, ok := left[model]; !ok && len(models) > 0 {
			model = models[0] // a gateway's name for it
		}
		left[model] = modelTotal{subtract(left[model].Usage, request.Usage), max(left[model].searches-request.Searches, 0)}
	}
	lump := transcript.Request{Key: build.Key(run.Session + t.id), Time: at, Meter: transcript.Lump, Usage: t.main}
	if len(models) > 0 {
		lump.Model = models[0]
	}
	for _, w := range run.Windows() {
		for i := range w.Requests {
			request := &w.Requests[i]
			if take(request); request.Meter == transcript.Open {
				request.Meter = transcript.Pooled
			}
			if w == run.Main {
				lump.Usage, lump.Model, lump.Speed, lump.US = subtract(lump.Usage, request.Usage), request.Model, request.Speed, request.US
			}
		}
	}
	if take(&lump); lump.Usage != (transcript.Usage{}) {
		run.Main.Begin(lump)
	}
	for _, model := range models {
		if rest := left[model]; rest != (modelTotal{}) {
			run.SideWindow("unlisted").Begin(transcript.Request{
				Key: build.Key(run.Session + t.id + model), Time: at, Meter: transcript.Lump, Model: model, Usage: rest.Usage, Searches: rest.searches,
			})
		}
	}
	run.Totalled = len(models) > 0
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
