// Package price holds list prices as dated data, and prices a request by its
// model, day, size and service tier. A model that it does not know is unpriced:
// it is never given zero or a neighbour's price.
package price

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Table is a set of prices. It is safe for concurrent use.
type Table struct {
	// Date is the day on which the built-in prices were collected.
	Date string
	// Override is the name of the file that was laid over them, if any.
	Override string

	asOf    transcript.Time
	rows    map[string][]row // by model; later rows win
	aliases map[string]string
	names   sync.Map // id as logged -> name in the table
}

// A row is one model's prices for a range of days and of prompt sizes.
type row struct {
	from, until transcript.Time // until is exclusive; 0 is open
	over        int64           // applies to prompts larger than this
	rates       Rates
	speeds      map[transcript.Speed]float64
	us          float64
	cheaper     string
	layer       int // 0 for built-in rows, 1 for a user's
}

// Rates are US dollars per token, and per web search.
type Rates struct {
	Input, Write, Write1h, Read, Output, Search float64
	// Window is the most tokens that the model can hold, or 0 if not listed.
	Window int64
	// Floor says that a surcharge may apply whose size is not known.
	Floor bool
}

// Cost returns the price of some usage.
func (r Rates) Cost(u transcript.Usage) float64 {
	return float64(u.Input)*r.Input + float64(u.Write)*r.Write + float64(u.Write1h)*r.Write1h +
		float64(u.Read)*r.Read + float64(u.Output)*r.Output
}

var (
	claudePrefix = regexp.MustCompile(`^(?:[a-z-]+\.)?anthropic[./]`)
	claudeSuffix = regexp.MustCompile(`(?:[@-]\d{8})?(?:-v\d+(?::\d+)?)?$`)
)

// normalize drops what Bedrock, Vertex and the clients add to a model's id.
func normalize(id string) string {
	id = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(id)), "[1m]")
	if bare := claudePrefix.ReplaceAllString(id, ""); strings.HasPrefix(bare, "claude-") {
		return strings.ReplaceAll(claudeSuffix.ReplaceAllString(bare, ""), ".", "-")
	}
	return id
}

// Name returns the name under which a logged model id is priced and reported.
// Names match exactly: a prefix would price Opus 5.5 as Opus 5.
func (t *Table) Name(id string) string {
	if name, ok := t.names.Load(id); ok {
		return name.(string)
	}
	name := normalize(id)
	for range len(t.aliases) { // bounded, in case of a cycle
		target, ok := t.aliases[name]
		if !ok {
			break
		}
		name = target
	}
	if t.rows[name] == nil {
		name = id
	}
	t.names.Store(id, name)
	return name
}

// Rates returns the prices of a request, or false if its model is unpriced. An
// undated request is priced as of the table's date.
func (t *Table) Rates(request *transcript.Request) (Rates, bool) {
	at, size := request.Time, request.Size()
	if at == 0 {
		at = t.asOf
	}
	var best *row
	tiered := false
	rows := t.rows[t.Name(request.Model)]
	for i := range slices.Backward(rows) {
		r := &rows[i]
		if at < r.from || r.until != 0 && at >= r.until || r.over > 0 && size <= r.over || best != nil && best.layer > r.layer {
			continue
		}
		if r.over > 0 && request.Meter == transcript.Lump {
			tiered = true // a total does not show how large each request was
		} else if best == nil || r.over > best.over {
			best = r
		}
	}
	if best == nil {
		return Rates{}, false
	}
	factor, listed := 1.0, true
	if request.Speed != "" {
		if factor, listed = best.speeds[request.Speed]; !listed {
			factor = 1
		}
	}
	if request.US && best.us > 0 {
		factor *= best.us
	}
	r := best.rates
	return Rates{
		Input: r.Input * factor, Write: r.Write * factor, Write1h: r.Write1h * factor, Read: r.Read * factor, Output: r.Output * factor,
		Search: r.Search, Window: r.Window, Floor: tiered || !listed || request.Searches > 0 && r.Search == 0,
	}, true
}

// Cheaper returns the next cheaper model of the same maker, or "".
func (t *Table) Cheaper(id string) string {
	for _, r := range slices.Backward(t.rows[t.Name(id)]) {
		if r.cheaper != "" {
			return r.cheaper
		}
	}
	return ""
}
