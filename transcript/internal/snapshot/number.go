package snapshot

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

var (
	// scaled has a suffix, so a comma or point in it marks decimals: 13.4k, 2,4k.
	scaled = regexp.MustCompile(`^(-?\d{1,9})(?:[.,](\d{1,3}))? ?([km])$`)
	// whole has none, so any separator in it groups thousands: 667, 2,731, 2.731.
	whole = regexp.MustCompile(`^-?(?:\d{1,12}|[1-9]\d{0,2}(?:[.,'’ \x{202f}]\d{3}){1,3})$`)
	// plain is a whole number as a spreadsheet can write it: 2731.0, 2.731e+03.
	plain = regexp.MustCompile(`^(?:\d{1,12}[.,]00?|\d(?:[.,]\d{1,12})?e\+?0?\d)$`)
)

func parseNumber(text string) (transcript.Printed, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if m := scaled.FindStringSubmatch(text); m != nil {
		unit := 1e3
		if m[3] == "m" {
			unit = 1e6
		}
		value, err := strconv.ParseFloat(m[1]+"."+m[2], 64)
		return transcript.Printed{Tokens: int64(math.Round(value * unit)), Step: int64(unit / math.Pow10(len(m[2])))}, err == nil
	}
	if plain.MatchString(text) {
		value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", "."), 64)
		return transcript.Printed{Tokens: int64(math.Round(value))}, err == nil
	}
	if !whole.MatchString(text) {
		return transcript.Printed{}, false
	}
	n, err := strconv.ParseInt(strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, text), 10, 64)
	return transcript.Printed{Tokens: n}, err == nil
}

var zeroDecimal = regexp.MustCompile(`(?i)[.,]0 ?k *$`)

// refineSteps reads "15k" as 15.0k where it stands beside "13.4k", unless some
// figure shows that a zero decimal would have been printed.
func refineSteps(spelled []string, figures []*transcript.Printed) {
	const tenth, thousand = 100, 1000
	if slices.ContainsFunc(spelled, func(s string) bool { return zeroDecimal.MatchString(s) }) ||
		!slices.ContainsFunc(figures, func(f *transcript.Printed) bool { return f != nil && f.Step == tenth }) {
		return
	}
	for _, f := range figures {
		if f != nil && f.Step == thousand {
			f.Step = tenth
		}
	}
}

// parseTotal refuses "13.0", which as a typed total has lost its k.
func parseTotal(text string) (transcript.Printed, bool) {
	total, ok := parseNumber(text)
	return total, ok && !plain.MatchString(strings.TrimSpace(text))
}

// IsTotal reports whether a text is a single total, with any comma a part of it, as
// in "13,400" and "13,4k". No window is as large as "13400,15k" would be.
func IsTotal(text string) bool {
	_, ok := parseTotal(text)
	comma := strings.IndexByte(strings.TrimSpace(text), ',')
	return ok && strings.Count(text, ",") <= 1 && comma <= 3
}

// Totals reads two typed totals, such as "13.4k,15.5k" or "13,400,15,000". It
// returns every way to read them: none, one, or several if they are ambiguous.
func Totals(text string) [][]transcript.Snapshot {
	if IsTotal(text) {
		return nil
	}
	var readings [][]transcript.Snapshot
	for i, c := range text {
		if c != ',' {
			continue
		}
		before, ok1 := parseTotal(text[:i])
		after, ok2 := parseTotal(text[i+1:])
		if ok1 && ok2 && before.Tokens >= 0 && after.Tokens >= 0 {
			refineSteps([]string{text[:i], text[i+1:]}, []*transcript.Printed{&before, &after})
			readings = append(readings, []transcript.Snapshot{{Total: &before}, {Total: &after}})
		}
	}
	// In "13,400,15,000" only the middle comma leaves two plausible window sizes.
	const smallest = 1000
	plausible := slices.DeleteFunc(slices.Clone(readings), func(pair []transcript.Snapshot) bool {
		return min(pair[0].Used(), pair[1].Used()) < smallest
	})
	if len(plausible) > 0 {
		return plausible
	}
	return readings
}
