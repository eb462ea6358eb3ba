package snapshot

import (
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// minPlausibleTotal is fewer tokens than any real window holds.
const minPlausibleTotal = 1000

// IsTotal reports whether a text is a single total, with any comma a part of it, as
// in "13,400" and "13,4k". No window is as large as "13400,15k" would be.
func IsTotal(text string) bool {
	if _, ok := parseNumber(text); !ok {
		return false
	}
	const maxBeforeComma = 3 // digits
	return strings.Count(text, ",") <= 1 && strings.IndexByte(strings.TrimSpace(text), ',') <= maxBeforeComma
}

// Totals reads two typed totals, such as "13.4k,15.5k" or "13,400,15,000". It
// returns every way to read them: none, one, or several if they are ambiguous.
func Totals(text string) [][]transcript.Snapshot {
	if IsTotal(text) {
		return nil
	}
	var all, plausible [][]transcript.Snapshot
	for i, c := range text {
		if c != ',' {
			continue
		}
		pair, ok := parsePair(text[:i], text[i+1:])
		if !ok {
			continue
		}
		all = append(all, pair)
		// In "13,400,15,000" only the middle comma leaves two plausible totals.
		if min(pair[0].Used(), pair[1].Used()) >= minPlausibleTotal {
			plausible = append(plausible, pair)
		}
	}
	if len(plausible) > 0 {
		return plausible
	}
	return all
}

// parsePair returns a snapshot for each of two typed totals.
func parsePair(first, second string) ([]transcript.Snapshot, bool) {
	before, ok := parseNumber(first)
	if !ok || before.Tokens < 0 {
		return nil, false
	}
	after, ok := parseNumber(second)
	if !ok || after.Tokens < 0 {
		return nil, false
	}
	refineSteps([]string{first, second}, []*transcript.Printed{&before, &after})
	return []transcript.Snapshot{{Total: &before}, {Total: &after}}, true
}
