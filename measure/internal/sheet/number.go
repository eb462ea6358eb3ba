package sheet

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The errors of Number, Tokens and Day continue a sentence that names the cell:
// input "abc" is not a number of zero or more.

// ErrAmbiguous says that a number is valid under both decimal marks, with different values.
var ErrAmbiguous = errors.New("could have a decimal mark or a thousands separator; " +
	"write it without the separator, or with two or four decimals")

// largest is far over any real figure, and keeps sums exact and finite.
const largest = 1e12

const exponent = `(?:[eE][+-]?\d{1,2})?`

var (
	// pointNumber matches a number whose decimal mark is a point: 1234.5, 1,234.5 or .5.
	pointNumber = regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)` + exponent + `$`)
	// commaNumber matches one whose decimal mark is a comma: 1234,5, 1.234,5 or ,5.
	commaNumber = regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)` + exponent + `$`)
	// markedNumber finds the numbers within a cell that have a point or a comma.
	markedNumber = regexp.MustCompile(`\d*[.,]\d+(?:[.,]\d+)*`)

	// grouped matches a number with marks that only ever part thousands, such as
	// 1 234 or 1'234.5. "12'30" is not such a number.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:[ '’_]\d{3})+(?:[.,]\d*)?$`)
	ungroup = strings.NewReplacer(" ", "", "'", "", "’", "", "_", "")
)

// LearnDecimalMark settles whether "1.234" is about one or about a thousand,
// from the numbers in some columns that can be read in only one way.
func (s *Sheet) LearnDecimalMark(columns ...string) {
	numbers := markedNumber.FindAllString(strings.Join(s.cellsIn(columns), "\n"), -1)
	s.decimal = convention(numbers, '.', ',', func(mark rune, text string) bool {
		return mark == '.' && pointNumber.MatchString(text) || mark == ',' && commaNumber.MatchString(text)
	})
}

// Number reads a number that is not negative.
func (s *Sheet) Number(text string) (float64, error) { return s.number(text, false) }

// tokenCount takes "41.9k tokens" apart into "41.9" and "k". It matches any text.
var tokenCount = regexp.MustCompile(`(?is)^(.*?) *(k|m|mio\.?|million|thousand)?(?: *tok(?:ens?)?)?$`)

// multipleOf returns what a word in a cell or a header multiplies a count by, or 0.
func multipleOf(word string) float64 {
	switch word {
	case "k", "1k", "ktok", "ktokens", "thousand", "thousands", "000", "000s", "1000", "1000s", "x1000":
		return 1e3
	case "m", "1m", "mtok", "mtokens", "million", "millions", "mio", "mio.":
		return 1e6
	}
	return 0
}

// Tokens reads a count such as 41,900 or 232k. A multiple in the header, as in
// "Tokens (k)", serves a cell that has none.
func (s *Sheet) Tokens(cell, header string) (float64, error) {
	match := tokenCount.FindStringSubmatch(cell)
	digits, suffix := match[1], match[2]
	multiple := multipleOf(strings.ToLower(suffix))
	for _, word := range Words(header) {
		multiple = cmp.Or(multiple, multipleOf(word))
	}
	whole := multiple == 0
	value, err := s.number(digits, whole)
	if err == nil && whole && value != math.Trunc(value) {
		err = errors.New("is not a whole number; if it is in thousands, add k")
	}
	return math.Round(value * max(multiple, 1)), err
}

// number reads a number. whole says that it counts things, so that "41.900" can only be thousands.
func (s *Sheet) number(text string, whole bool) (float64, error) {
	if grouped.MatchString(text) {
		text = ungroup.Replace(text)
	}
	mark, err := s.decimalMark(text, whole)
	if err != nil {
		return 0, err
	}
	if mark == ',' {
		text = strings.ReplaceAll(text, ".", "")
		text = strings.ReplaceAll(text, ",", ".")
	} else {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value > largest {
		return 0, errors.New("is too large to be true; correct it")
	}
	return value, nil
}

// decimalMark returns the decimal mark under which to read a number: '.' or ','.
func (s *Sheet) decimalMark(text string, whole bool) (rune, error) {
	fitsPoint := pointNumber.MatchString(text)
	fitsComma := commaNumber.MatchString(text)
	switch {
	case !fitsPoint && !fitsComma:
		return 0, errors.New("is not a number of zero or more; write only the number")
	case !fitsPoint:
		return ',', nil
	case !fitsComma || !strings.ContainsAny(text, ".,"):
		return '.', nil
	}

	// What is left has one mark with three digits after it, as in 1.234 or 1,234.
	written, other := '.', ','
	if strings.Contains(text, ",") {
		written, other = other, written
	}
	switch {
	case strings.ContainsAny(text, "eE"): // thousands are not grouped before an exponent
		return written, nil
	case whole: // a count has no decimals
		return other, nil
	case s.decimal != 0:
		return s.decimal, nil
	case s.separator == ',' && written == '.': // where commas part cells, points mark decimals
		return '.', nil
	}
	return 0, ErrAmbiguous
}
