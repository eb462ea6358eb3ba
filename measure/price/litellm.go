package price

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
)

// LiteLLMFile is the name of the price file that LiteLLM publishes.
const LiteLLMFile = "model_prices_and_context_window.json"

// Undated are the prices in LiteLLM's file. It overwrites a price when that changes, so they
// serve only for models that the dated table lacks, and give estimates.
type Undated struct {
	// offers has each entry under its id, and under what is left of that without each host or maker before it.
	offers map[string][]offer
}

// An offer is one host's prices for a model.
type offer struct {
	id      string
	byMaker bool
	rows    []row
}

// makers are LiteLLM's names for the APIs of those who make models.
var makers = strings.Fields(`anthropic openai gemini zai moonshot minimax deepseek xai mistral dashscope cohere_chat meta_llama`)

// IsLiteLLM reports whether a price file is meant to be JSON, as against a sheet.
func IsLiteLLM(text []byte, name string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || strings.EqualFold(path.Ext(name), ".json")
}

// ReadLiteLLM reads such a file. name is for messages.
func ReadLiteLLM(text []byte, name string) (*Undated, error) {
	file, err := fastjson.ParseBytes(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not whole JSON; download LiteLLM's %s again, as the raw file", name, LiteLLMFile)
	}
	u := &Undated{offers: map[string][]offer{}}
	file.GetObject().Visit(func(key []byte, entry *fastjson.Value) {
		mode := string(entry.GetStringBytes("mode"))
		rows := rowsOfEntry(entry)
		if rows == nil || mode != "chat" && mode != "responses" && mode != "" {
			return
		}
		id := strings.ToLower(string(key))
		o := offer{id: id, byMaker: slices.Contains(makers, string(entry.GetStringBytes("litellm_provider"))), rows: rows}
		for rest, more := id, true; more; _, rest, more = strings.Cut(rest, "/") {
			u.offers[rest] = append(u.offers[rest], o)
		}
	})
	if len(u.offers) == 0 {
		return nil, fmt.Errorf("%s has no model with an input_cost_per_token; give LiteLLM's %s, or a sheet (see ctxstat help prices)",
			name, LiteLLMFile)
	}
	return u, nil
}

// rowsOf returns the prices of the entry with exactly an id, else the maker's own, else those on which
// all hosts agree. A log seldom names its host, so where they differ the model stays unpriced.
func (u *Undated) rowsOf(id string) []row {
	if u == nil || u.offers[id] == nil {
		return nil
	}
	offers := u.offers[id]
	for _, isBest := range []func(offer) bool{func(o offer) bool { return o.id == id }, func(o offer) bool { return o.byMaker }} {
		if i := slices.IndexFunc(offers, isBest); i >= 0 {
			return offers[i].rows
		}
	}
	first := offers[0].rows[0]
	if slices.ContainsFunc(offers, func(o offer) bool { return o.rows[0].input != first.input || o.rows[0].output != first.output }) {
		return nil
	}
	return offers[0].rows
}

// positive returns a number times a factor. In this file a zero may as well mean unknown, so it is not given.
func positive(v *fastjson.Value, factor float64, keys ...string) optional {
	if number := v.GetFloat64(keys...); number > 0 {
		return given(number * factor)
	}
	return optional{}
}

// rowsOfEntry returns an entry's base prices and its size tiers, or nil if it has no prices.
func rowsOfEntry(entry *fastjson.Value) (rows []row) {
	add := func(prices *fastjson.Value, suffix string, over int64) {
		t := termsOfEntry(entry, prices, suffix)
		if t.input.given && t.output.given && (over == 0 || rows != nil) {
			rows = append(rows, row{scope: scope{over: over}, terms: t, layer: undatedLayer})
		}
	}
	add(entry, "", 0)
	for _, thousands := range []int64{128, 200, 256, 272, 512} {
		add(entry, fmt.Sprintf("_above_%dk_tokens", thousands), 1000*thousands)
	}
	for _, tier := range entry.GetArray("tiered_pricing") {
		add(tier, "", int64(tier.GetFloat64("range", "0")))
	}
	return rows
}

func termsOfEntry(entry, prices *fastjson.Value, suffix string) terms {
	const million, thousand = 1e6, 1e3
	rate := func(key string) optional { return positive(prices, million, key+suffix) }
	// A service tier has whole prices, which stand in one ratio to the standard ones.
	multiplier := func(tier string) optional {
		return positive(entry, 1/cmp.Or(entry.GetFloat64("input_cost_per_token"), 1), "input_cost_per_token"+tier)
	}
	return terms{
		input:   rate("input_cost_per_token"),
		output:  rate("output_cost_per_token"),
		read:    rate("cache_read_input_token_cost"),
		write:   rate("cache_creation_input_token_cost"),
		write1h: rate("cache_creation_input_token_cost_above_1hr"),
		search:  positive(entry, thousand, "search_context_cost_per_query", "search_context_size_medium"),
		fast:    cmp.Or(positive(entry, 1, "provider_specific_entry", "fast"), multiplier("_priority")),
		batch:   cmp.Or(multiplier("_batches"), multiplier("_flex")),
		us:      positive(entry, 1, "provider_specific_entry", "us"),
		window:  positive(entry, 1, "max_input_tokens"),
	}
}
