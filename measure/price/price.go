// Package price holds list prices as dated data, and prices a request by its
// model, day, size and service tier. A model that it does not know is unpriced:
// it is never given zero or a neighbour's price.
package price

import (
	"cmp"
	"math"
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
	rows    map[string][]row // by model
	aliases map[string]string
	names   sync.Map // id as logged -> name in the table
}

// The layers of a table. On the days that a user's row covers, it wins.
const (
	builtinLayer = iota
	userLayer
)

// A row is one model's prices for a range of days and of prompt sizes.
type row struct {
	scope
	terms
	layer, line int
}

type scope struct {
	from, until transcript.Time // until is exclusive; 0 is open
	over        int64           // applies to prompts larger than this
}

type terms struct {
	input, write, write1h, read, output optional // dollars per million tokens
	search                              optional // dollars per thousand
	fast, ultrafast, batch, us          optional // multipliers
	window                              optional // tokens
	cheaper                             string
}

// An optional is a number that a row may leave out.
type optional struct {
	value float64
	given bool
}

// outranks reports whether r is chosen over another row that also applies: the
// user's, else the higher tier, else the one with the nearer dates.
func (r *row) outranks(other *row) bool {
	return other == nil || cmp.Or(cmp.Compare(r.layer, other.layer), cmp.Compare(r.over, other.over), cmp.Compare(r.from, other.from),
		cmp.Compare(cmp.Or(other.until, math.MaxInt64), cmp.Or(r.until, math.MaxInt64))) > 0
}

// inherit fills in what a row leaves out. Prices per token are not inherited,
// since a list price beside a negotiated one would be a guess.
func (t *terms) inherit(from terms) {
	t.search, t.window, t.us = cmp.Or(t.search, from.search), cmp.Or(t.window, from.window), cmp.Or(t.us, from.us)
	t.fast, t.ultrafast, t.batch = cmp.Or(t.fast, from.fast), cmp.Or(t.ultrafast, from.ultrafast), cmp.Or(t.batch, from.batch)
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
	if bare := claudePrefix.ReplaceAllString(strings.ReplaceAll(id, " ", "-"), ""); strings.HasPrefix(bare, "claude-") {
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
	name := cmp.Or(t.resolve(normalize(id)), id)
	t.names.Store(id, name)
	return name
}

// Unmatched returns the models that only the user's file prices, and that no id
// given to Name has led to so far. It returns none before any id has been given.
func (t *Table) Unmatched() []string {
	met := map[string]bool{}
	for _, name := range t.names.Range {
		met[name.(string)] = true
	}
	var models []string
	for model, rows := range t.rows {
		if len(met) > 0 && !met[model] && rows[0].layer == userLayer {
			models = append(models, model)
		}
	}
	slices.Sort(models)
	return models
}

// resolve follows aliases to a name that has rows. It returns "" at a dead end or in a cycle.
func (t *Table) resolve(name string) string {
	for range len(t.aliases) + 1 {
		if target, ok := t.aliases[name]; ok {
			name = target
		} else if t.rows[name] != nil {
			return name
		}
	}
	return ""
}

// termsFor returns the terms that apply to a request. tiered says that the
// request is a total, of which some part may have been in a higher tier.
func (t *Table) termsFor(request *transcript.Request) (chosen terms, tiered, found bool) {
	at, size := cmp.Or(request.Time, t.asOf), request.Size()
	var best, listed *row
	tierLayer := -1
	rows := t.rows[t.Name(request.Model)]
	for i := range rows {
		switch r := &rows[i]; {
		case at < r.from || r.until != 0 && at >= r.until || r.over > 0 && size <= r.over:
		case r.over > 0 && request.Meter == transcript.Lump:
			tierLayer = max(tierLayer, r.layer)
		default:
			if r.outranks(best) {
				best = r
			}
			if r.layer == builtinLayer && r.outranks(listed) {
				listed = r
			}
		}
	}
	if best == nil {
		return terms{}, false, false
	}
	if chosen = best.terms; listed != nil && listed != best {
		chosen.inherit(listed.terms)
	}
	return chosen, tierLayer >= best.layer, true
}

// Rates returns the prices of a request, or false if it is unpriced. An undated
// request is priced as of the table's date.
func (t *Table) Rates(request *transcript.Request) (Rates, bool) {
	p, tiered, found := t.termsFor(request)
	speed, residency := optional{1, request.Speed == ""}, optional{1, true}
	switch request.Speed {
	case transcript.Fast:
		speed = p.fast
	case transcript.Ultrafast:
		speed = p.ultrafast
	case transcript.Batch, transcript.Flex:
		speed, found = p.batch, found && p.batch.given // the full price would be a ceiling, not a floor
	}
	if !found {
		return Rates{}, false
	}
	if request.US {
		residency = p.us
	}
	const million, thousand = 1e6, 1e3
	factor := cmp.Or(speed.value, 1) * cmp.Or(residency.value, 1)
	perToken := func(choices ...optional) float64 { return cmp.Or(choices...).value / million * factor }
	return Rates{
		Input: perToken(p.input), Write: perToken(p.write, p.input), Write1h: perToken(p.write1h, p.write, p.input),
		Read: perToken(p.read), Output: perToken(p.output), Search: p.search.value / thousand, Window: int64(p.window.value),
		Floor: tiered || !speed.given || !residency.given || request.Searches > 0 && !p.search.given ||
			request.Write > 0 && !p.write.given || request.Write1h > 0 && !p.write1h.given,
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
