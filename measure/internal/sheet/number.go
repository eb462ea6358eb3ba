package sheet

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// largest is far over any real figure, and keeps sums exact and finite.
const largest = 1e12

var (
	// grouped has marks that only ever part thousands. "12'30" is not such a number.
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}(?:[ '’_]\d{3})+(?:[.,]\d*)?$`)
	grouping = strings.NewReplacer(" ", "", "'", "", "’", "", "_", "")
	// figure finds the numbers within a cell.
	figure = regexp.MustCompile(`\d*[.,]\d+(?:[.,]\d+)*`)
	// spellings has a number's valid forms under each decimal mark. India groups as in 1,23,456.
	spellings = map[rune]*regexp.Regexp{
		'.': regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,2})?$`),
		',': regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d{1,2})?$`),
	}
	scaledTokens = regexp.MustCompile(`(?is)^(.*?) *(k|m|mio\.?|million|thousand)?(?: *tok(?:ens?)?)?$`)
	multiples    = map[string]float64{
		"k": 1e3, "ktok": 1e3, "ktokens": 1e3, "thousand": 1e3, "thousands": 1e3, "000": 1e3, "000s": 1e3, "1000": 1e3, "1000s": 1e3, "x1000": 1e3,
		"1k": 1e3, "m": 1e6, "mtok": 1e6, "mtokens": 1e6, "mio": 1e6, "mio.": 1e6, "million": 1e6, "millions": 1e6, "1m": 1e6,
	}

	// ErrAmbiguous says that a number is valid under both decimal marks, with different values.
	ErrAmbiguous = errors.New("could have a decimal mark or a thousands separator; write it without the separator, or with two or four decimals")
)

// LearnDecimalMark settles whether "1.234" is about one or about a thousand,
// from the numbers in some columns that can be read in only one way.
func (s *Sheet) LearnDecimalMark(columns ...string) {
	seen := map[rune]bool{}
	for _, row := range s.Rows {
		for _, column := range columns {
			for _, text := range figure.FindAllString(s.Cell(row, column), -1) {
				point, comma := spellings['.'].MatchString(text), spellings[','].MatchString(text)
				seen['.'], seen[','] = seen['.'] || point && !comma, seen[','] || comma && !point
			}
		}
	}
	switch {
	case seen['.'] && !seen[',']:
		s.decimal = '.'
	case seen[','] && !seen['.']:
		s.decimal = ','
	}
}

// Number reads a number that is not negative.
func (s *Sheet) Number(text string) (float64, error) { return s.number(text, false) }

// Tokens reads a count such as 41,900 or 232k. A multiple in the header serves a cell that has none.
func (s *Sheet) Tokens(cell, header string) (float64, error) {
	m := scaledTokens.FindStringSubmatch(cell)
	multiple := multiples[strings.ToLower(m[2])]
	for _, word := range Words(header) {
		multiple = cmp.Or(multiple, multiples[word])
	}
	value, err := s.number(m[1], multiple == 0)
	if err == nil && multiple == 0 && value != math.Trunc(value) {
		err = errors.New("is not a whole number; if it is in thousands, add k")
	}
	return math.Round(value * max(multiple, 1)), err
}

// number reads a number. whole says that it counts things, so that "41.900" can only be thousands.
func (s *Sheet) number(text string, whole bool) (float64, error) {

	if grouped.MatchString(text) {
		text = grouping.Replace(text)
	}
	point, comma := spellings['.'].MatchString(text), spellings[','].MatchString(text)
	mark := '.'
	switch {
	case !point && !comma:
		return 0, errors.New("is not a number of zero or more; write only the number")
	case !point:
		mark = ','
	case !comma || !strings.ContainsAny(text, ".,"):
	case strings.ContainsAny(text, "eE") || whole:
		// Thousands are not grouped before an exponent, and a count has no decimals.
		if strings.Contains(text, ",") == strings.ContainsAny(text, "eE") {
			mark = ','
		}
	case s.decimal != 0:
		mark = s.decimal
	case s.separator != ',' || strings.Contains(text, ","):
		return 0, ErrAmbiguous
	}
	if mark == ',' {
		text = strings.ReplaceAll(strings.ReplaceAll(text, ".", ""), ",", ".")
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	if err != nil || value > largest {
		return 0, errors.New("is too large to be true; correct it")
	}
	return value, nil
}
