package price

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Name returns the name under which a logged model id is priced and reported,
// or the id itself if the table lacks the model. Names match exactly: a prefix
// would price Opus 5.5 as Opus 5.
func (t *Table) Name(id string) string {
	t = t.orBuiltin()
	if name, ok := t.names.Load(id); ok {
		return name.(string)
	}
	plain := normalize(id)
	name := cmp.Or(t.resolve(plain), t.resolve(daySuffix.ReplaceAllString(plain, "")), id)
	t.names.Store(id, name)
	return name
}

// Unmatched returns the models that may be misspelt: those that only the user's
// file prices, and that the table has not been asked about. It returns none
// until the table has been asked about some model.
func (t *Table) Unmatched() []string {
	t = t.orBuiltin()
	asked := map[string]bool{}
	for _, name := range t.names.Range {
		asked[name.(string)] = true
	}
	if len(asked) == 0 {
		return nil
	}
	var models []string
	for model, rows := range t.rows {
		isBuiltin := rows[0].layer == builtinLayer
		if !isBuiltin && !asked[model] {
			models = append(models, model)
		}
	}
	slices.Sort(models)
	return models
}

var (
	// claudePrefix matches a provider, as in "us.anthropic." or "anthropic/".
	claudePrefix = regexp.MustCompile(`^(?:[a-z-]+\.)?anthropic[./]`)
	// daySuffix matches the day of a snapshot, as in "gpt-5.4-2026-03-05". Without a row of its own, that is its model.
	daySuffix = regexp.MustCompile(`-\d{4}-\d\d-\d\d$`)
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
