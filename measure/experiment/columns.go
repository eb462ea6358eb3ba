package experiment

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

// The columns of a results sheet.
const (
	experimentColumn = "experiment"
	taskColumn       = "task"
	armColumn        = "arm"
	neverColumn      = "never accepted"

	elapsedColumn  = "elapsed"
	tokensColumn   = "tokens"
	costColumn     = "cost"
	acceptedColumn = "accepted"
	rejectedColumn = "rejected"
	defectsColumn  = "defects"
	scoreColumn    = "score"
)

var figureColumns = []string{elapsedColumn, tokensColumn, costColumn, acceptedColumn, rejectedColumn, defectsColumn, scoreColumn}

var (
	// harmlessPhrase matches what looks like a ratio, a part or a unit, but leaves a
	// figure that of one whole run: "cost per run", "tokens (in + out)", "agent's time".
	harmlessPhrase = lazy.Regexp(
		`(?i)(?:\bper\b|/) ?(?:run|task)\b|\bin(?:put)? ?(?:\+|&|and) ?out(?:put)?\b|['’]s\b`)

	// otherFigureWords make a column something other than the figure that it
	// mentions: "input tokens", "cost per finding", "start time".
	otherFigureWords = strings.Fields(`
		input output cache cached not
		per rate ratio percent pct saved saving savings change diff difference delta
		start started end ended finished date stamp
		note notes comment comments`)
)

// columnOf tells from a header which column it is, or returns "".
func columnOf(header string) string {
	words := sheet.Words(harmlessPhrase().ReplaceAllString(header, " "))

	// The header of a label is its name alone, or as in "Task ID" and "Task no.".
	isFiller := func(word string) bool { return word == "id" || word == "name" || word == "no" }
	switch name := strings.Join(slices.DeleteFunc(slices.Clone(words), isFiller), " "); name {
	case "task", "tasks":
		return taskColumn
	case "arm", "variant", "condition":
		return armColumn
	case experimentColumn, neverColumn:
		return name
	}

	// The header of a figure only has to mention it, as "Findings accepted" does.
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	isRate := has("tokens", "cost") && strings.Contains(header, "/") && has("s", "min", "finding")
	switch {
	case has("score", "quality") && !has("change", "diff", "difference", "delta", "note", "notes", "comment", "comments"):
		return scoreColumn
	case isRate || has(otherFigureWords...) || strings.ContainsAny(header, "%Δ"):
		return ""
	case has("elapsed", "time", "duration", "runtime", "minutes", "seconds"):
		return elapsedColumn
	case has("cost", "costs", "usd", "price", "spend"):
		return costColumn
	case has("tokens", "token", "ktokens"):
		return tokensColumn
	case has("defects", "defect"):
		return defectsColumn
	case has("accepted"):
		return acceptedColumn
	case has("rejected"):
		return rejectedColumn
	}
	return ""
}
