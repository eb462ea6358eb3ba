package snapshot

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

var (
	// scaledNumber has a suffix, so a comma or point in it marks decimals: 13.4k, 2,4k.
	scaledNumber = lazyRegexp(`^(-?\d{1,9})(?:[.,](\d{1,3}))? ?([km])$`)
	// wholeNumber has none, so any separator in it groups thousands: 667, 2,731, 2.731.
	wholeNumber = lazyRegexp(`^-?(?:\d{1,12}|[1-9]\d{0,2}(?:[.,'’ \x{202f}]\d{3}){1,3})$`)
)

// parseNumber reads a number of tokens, and how far it was rounded.
func parseNumber(text string) (transcript.Printed, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if m := scaledNumber().FindStringSubmatch(text); m != nil {
		return parseScaled(m[1], m[2], m[3])
	}
	if wholeNumber().MatchString(text) {
		n, err := strconv.ParseInt(strings.Map(dropSeparator, text), 10, 64)
		return transcript.Printed{Tokens: n}, err == nil
	}
	return transcript.Printed{}, false
}

// parseScaled reads "13.4k" from its parts, "13", "4" and "k".
func parseScaled(whole, decimals, suffix string) (transcript.Printed, bool) {
	unit := 1e3
	if suffix == "m" {
		unit = 1e6
	}
	value, err := strconv.ParseFloat(whole+"."+decimals, 64)
	return transcript.Printed{
		Tokens: int64(math.Round(value * unit)),
		Step:   int64(unit / math.Pow10(len(decimals))),
	}, err == nil
}

// dropSeparator makes strings.Map keep only the sign and the digits.
func dropSeparator(r rune) rune {
	if r == '-' || (r >= '0' && r <= '9') {
		return r
	}
	return -1
}

// zeroDecimal matches the end of "45.0k".
var zeroDecimal = lazyRegexp(`(?i)[.,]0 ?k *$`)

// refineSteps reads "15k" as 15.0k where it stands beside "13.4k", unless some
// figure shows that a zero decimal would have been printed. spelled are the
// figures as printed. An element of figures may be nil.
func refineSteps(spelled []string, figures []*transcript.Printed) {
	const (
		tenthOfK = 100
		wholeK   = 1000
	)
	hasTenths := slices.ContainsFunc(figures, func(f *transcript.Printed) bool {
		return f != nil && f.Step == tenthOfK
	})
	if !hasTenths || slices.ContainsFunc(spelled, zeroDecimal().MatchString) {
		return
	}
	for _, f := range figures {
		if f != nil && f.Step == wholeK {
			f.Step = tenthOfK
		}
	}
}
