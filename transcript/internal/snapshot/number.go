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

// refineSteps reads "15k" as 15.0k where it stands beside "13.4k", unless some
// figure shows that a zero decimal would have been printed.
func refineSteps(spelled []string, figures []*transcript.Printed) {
	const tenth, thousand = 100, 1000
	if slices.ContainsFunc(spelled, func(s string) bool { return strings.HasSuffix(s, ".0k") }) ||
		!slices.ContainsFunc(figures, func(f *transcript.Printed) bool { return f != nil && f.Step == tenth }) {
		return
	}
	for _, f := range figures {
		if f != nil && f.Step == thousand {
			f.Step = tenth
		}
	}
}

// Totals reads two typed totals, such as "13.4k,15.5k" or "13,400,15,000". It
// returns every way to read them: none, one, or several if they are ambiguous.
func Totals(text string) [][]transcript.Snapshot {
	var readings [][]transcript.Snapshot
	for i, c := range text {
		if c != ',' {
			continue
		}
		before, ok1 := parseNumber(text[:i])
		after, ok2 := parseNumber(text[i+1:])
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
