package price

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"
)

// A match is what a logged id says of its price.
type match struct {
	name   string // under which it is priced and reported
	rows   []row  // nil if it is unpriced
	fast   bool   // the id names the fast tier
	region string // of a cloud's endpoint, unless that is global
}

// Name returns the name under which a logged model id is priced and reported, or the id itself if it is unpriced.
func (t *Table) Name(id string) string { return t.orBuiltin().match(id).name }

func (t *Table) match(id string) *match {
	if known, ok := t.matches.Load(id); ok {
		return known.(*match)
	}
	m := t.find(id)
	t.matches.Store(id, m)
	return m
}

// free is the price of an id that ends in ":free", whatever its model.
var free = []row{{terms: terms{input: given(0), write: given(0), write1h: given(0), read: given(0), output: given(0)}}}

func (t *Table) find(id string) *match {
	lower := strings.ToLower(strings.TrimSpace(id))
	for spelling, fast := range spellings(lower) {
		if name := t.resolve(normalize(spelling)); name != "" {
			return &match{name: name, rows: t.rows[name], fast: fast, region: regionOf(lower)}
		}
		if strings.HasSuffix(spelling, ":free") {
			return &match{name: id, rows: free}
		}
	}
	if t.Undated != nil && id != "" {
		for spelling, fast := range spellings(lower) {
			// Without such a tier, "-fast" names another model, which may be far cheaper.
			if rows := t.Undated().rowsOf(spelling); rows != nil && (!fast || rows[0].fast.given) {
				return &match{name: id, rows: rows, fast: fast}
			}
		}
	}
	if t.guesses {
		return &match{name: id, rows: t.rows[t.Nearest(id)]}
	}
	return &match{name: id}
}

var (
	// mode matches the last of what gateways and clients put after a model: a mode, an effort, a tier or a snapshot's day.
	mode = regexp.MustCompile(`-(?:thinking|fast|none|minimal|low|medium|high|xhigh|extra|\d{4}-\d\d-\d\d)$`)
	// versionFirst matches Cursor's order of words, as in "claude-4.5-opus".
	versionFirst = regexp.MustCompile(`^claude-([\d.]+)-(opus|sonnet|haiku|fable)\b`)
)

// spellings gives an id whole, and then with less and less of what was added to its model's name: a maker or
// a host before it, and modes after it. fast says that the fast tier was among those. Each has to match
// exactly, since a prefix would price Opus 5.5 as Opus 5.
func spellings(id string) iter.Seq2[string, bool] {
	return func(yield func(spelling string, fast bool) bool) {
		fast := false
		for rest := strings.TrimSuffix(id, "[1m]"); ; {
			bare := rest[strings.LastIndexByte(rest, '/')+1:]
			if !strings.Contains(bare, "-") {
				bare = rest // a router's "auto" is not Cursor's
			}
			for _, spelling := range []string{rest, bare, bare + "-preview", versionFirst.ReplaceAllString(bare, "claude-$2-$1")} {
				if !yield(spelling, fast) {
					return
				}
			}
			last := mode.FindString(rest)
			if strings.HasPrefix(bare, "claude-") && strings.HasSuffix(rest, "-max") {
				last = "-max" // an effort here, but part of the name in other makers' models
			}
			if last == "" {
				return
			}
			fast = fast || last == "-fast"
			rest = strings.TrimSuffix(rest, last)
		}
	}
}

// bedrockID matches the start of a model's id on Bedrock. Its group is the region, if there is one.
var bedrockID = regexp.MustCompile(`(?:^|/)(?:([a-z-]+)\.)?anthropic\.`)

// regionOf returns the region of an endpoint that costs more than the global one, or "".
func regionOf(id string) string {
	m := bedrockID.FindStringSubmatch(id)
	if m == nil || m[1] == "global" {
		return ""
	}
	return cmp.Or(m[1], "its own")
}

// Nearest returns the model of the same maker whose name is most like that of an unpriced one, or "".
// Of equals it is the first in the table, which is the newest.
func (t *Table) Nearest(id string) (nearest string) {
	t = t.orBuiltin()
	words := func(name string) []string { return strings.Split(normalize(path.Base(name)), "-") }
	wanted := words(id)
	most := 0
	for _, model := range t.models {
		has := words(model)
		shared := 0
		for _, word := range has {
			if slices.Contains(wanted, word) && !strings.ContainsAny(word, "0123456789") {
				shared++
			}
		}
		if has[0] == wanted[0] && shared > most {
			most = shared
			nearest = model
		}
	}
	return nearest
}

// asked returns the ids that the table has been asked about, and that pass a test, under their names.
func (t *Table) asked(passes func(*match) bool) (names []string) {
	for _, m := range t.orBuiltin().matches.Range {
		if passes(m.(*match)) {
			names = list.AddSorted(names, m.(*match).name)
		}
	}
	return names
}

// Unmatched returns the models that may be misspelt: those that only the user's
// file prices, and that the table has not been asked about. It returns none
// until the table has been asked about some model.
func (t *Table) Unmatched() (models []string) {
	asked := t.asked(func(*match) bool { return true })
	for model, rows := range t.orBuiltin().rows {
		if asked != nil && rows[0].layer != builtinLayer && !slices.Contains(asked, model) {
			models = list.AddSorted(models, model)
		}
	}
	return models
}

var (
	// claudePrefix matches a provider, as in "us.anthropic." or "anthropic/".
	claudePrefix = regexp.MustCompile(`^(?:[a-z-]+\.)?anthropic[./]`)
	// claudeSuffix matches a day and a version, as in "-20250929-v1:0" or "@20250929".
	claudeSuffix = regexp.MustCompile(`(?:[@-]\d{8})?(?:-v\d+(?::\d+)?)?$`)
)

// normalize drops what Bedrock, Vertex and the clients add to a model's id.
// "us.anthropic.claude-sonnet-4-5-20250929-v1:0" and "Claude Sonnet 4.5[1m]"
// both become "claude-sonnet-4-5". Other makers' ids keep their dots.
func normalize(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	id = strings.TrimSuffix(id, "[1m]")

	name := strings.ReplaceAll(id, " ", "-")
	name = claudePrefix.ReplaceAllString(name, "")
	if !strings.HasPrefix(name, "claude-") {
		return id
	}
	name = claudeSuffix.ReplaceAllString(name, "")
	return strings.ReplaceAll(name, ".", "-")
}

// resolve follows aliases to a name that has rows. It returns "" at a dead end or in a cycle.
func (t *Table) resolve(name string) string {
	// A chain that is longer than this uses some alias twice.
	for range len(t.aliases) + 1 {
		if target, ok := t.aliases[name]; ok {
			name = target
		} else if t.rows[name] != nil {
			return name
		}
	}
	return ""
}
