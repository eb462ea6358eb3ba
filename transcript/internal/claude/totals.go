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

// totals gathers the result events of a headless log. Their fields differ in scope:
//
//	usage                          the main window, since the last result
//	total_cost_usd, modelUsage     all windows, since the client was started
//	model_usage_since_last_result  all windows, since the last result (newer versions)
type totals struct {
	seen       map[string]bool  // the uuids of the results so far
	firstID    string           // stands for the first result
	startModel string           // that the main window started with
	main       transcript.Usage // of the main window
	// covered is how many requests of each window the results account for.
	covered map[*build.Window]int

	// Several processes may have written to one log. Each result of a process
	// replaces its last one, so its figures are settled only when another begins.
	current    process
	settled    modelTotals
	settledUSD float64
}

// A process is what one start of the client has reported so far.
type process struct {
	session  string
	usd      float64
	models   modelTotals
	mainSent int64 // prompt tokens of its main window
}

// A modelTotal is what one model was billed for.
type modelTotal struct {
	transcript.Usage
	searches int64
}

// modelTotals has a total for each model's name.
type modelTotals map[string]modelTotal

func newTotals() totals {
	return totals{seen: map[string]bool{}, covered: map[*build.Window]int{}, settled: modelTotals{}}
}

// usd returns the client's own figure for the whole log so far.
func (t *totals) usd() float64 { return t.settledUSD + t.current.usd }

// has reports whether a result has been added already.
func (t *totals) has(result *fastjson.Value) bool {
	id := result.GetStringBytes("uuid")
	return len(id) > 0 && t.seen[string(id)]
}

// add reads a result, which accounts for the requests that run has so far.
func (t *totals) add(result *fastjson.Value, run *build.Draft) {
	id := jsonl.String(result, "uuid")
	t.seen[id] = true
	t.firstID = cmp.Or(t.firstID, id, fmt.Sprint("result ", jsonl.Count(result, "duration_ms")))

	usage := readUsage(result.Get("usage"))
	usd, _ := jsonl.Dollars(result, "total_cost_usd")
	next := process{
		session:  jsonl.String(result, "session_id"),
		usd:      usd,
		models:   readModelTotals(result.Get("modelUsage")),
		mainSent: usage.Prompt(),
	}
	if usage == (transcript.Usage{}) && usd == 0 && len(next.models) == 0 {
		return // an interrupted turn reports nothing
	}
	t.main = t.main.Add(usage)

	// Newer versions carry a resumed or forked session's past in their totals, and
	// say apart what is new.
	increment := result.Get("model_usage_since_last_result")
	if next.mayContinue(t.current) && (increment != nil || next.includes(t.current)) {
		next.mainSent += t.current.mainSent
	} else {
		t.settledUSD += t.current.usd
		t.settled.addAll(t.current.models)
	}
	if increment != nil {
		t.settled.addAll(readModelTotals(increment))
		next.models = nil
	}
	t.current = next

	for _, w := range run.Windows() {
		t.covered[w] = len(w.Requests)
	}
}

// mayContinue reports whether p can be a later result of the same process.
func (p process) mayContinue(earlier process) bool {
	return p.session == earlier.session && p.usd >= earlier.usd
}

// includes reports whether p's totals have room for an earlier result as well as
// its own turn. Those of a process that has started again from zero do not.
func (p process) includes(earlier process) bool {
	repeats := p.usd > 0 && p.usd == earlier.usd
	if repeats || len(p.models) == 0 {
		return true
	}
	var sent int64
	for _, total := range p.models {
		sent += total.Prompt()
	}
	return sent >= earlier.mainSent+p.mainSent
}

// modelName drops the suffix for a long window, which responses lack.
func modelName(model []byte) string { return strings.TrimSuffix(string(model), "[1m]") }

// readModelTotals reads an object such as
//
//	{"<model>":{"inputTokens":12,"outputTokens":340,…}}
func readModelTotals(v *fastjson.Value) modelTotals {
	models := modelTotals{}
	jsonl.Fields(v, func(model []byte, counts *fastjson.Value) {
		written := jsonl.Count(counts, "cacheCreationInputTokens")
		forAnHour := min(jsonl.Count(counts, "cacheCreationEphemeral1hInputTokens"), written)
		models.add(modelName(model), modelTotal{
			Usage: transcript.Usage{
				Input:   jsonl.Count(counts, "inputTokens"),
				Write:   written - forAnHour,
				Write1h: forAnHour,
				Read:    jsonl.Count(counts, "cacheReadInputTokens"),
				Output:  jsonl.Count(counts, "outputTokens"),
			},
			searches: jsonl.Count(counts, "webSearchRequests"),
		})
	})
	return models
}

func (m modelTotals) add(model string, more modelTotal) {
	had := m[model]
	m[model] = modelTotal{Usage: had.Add(more.Usage), searches: had.searches + more.searches}
}

func (m modelTotals) addAll(more modelTotals) {
	for model, total := range more {
		m.add(model, total)
	}
}

// deduct takes a request out of a model's total, and returns what that lacked.
func (m modelTotals) deduct(model string, request *transcript.Request) (lacked transcript.Usage) {
	had := m[model]
	m[model] = modelTotal{
		Usage:    subtract(had.Usage, request.Usage),
		searches: max(had.searches-request.Searches, 0),
	}
	return subtract(request.Usage, had.Usage)
}

// mostUsedFirst returns the names of the models by falling prompt tokens.
func (m modelTotals) mostUsedFirst() []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(m[b].Prompt(), m[a].Prompt()), cmp.Compare(a, b))
	})
}
