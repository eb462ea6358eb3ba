package sheet

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var (
	grouping = strings.NewReplacer(" ", "", "'", "", "’", "", "_", "")
	// figure finds the numbers within a cell.
	figure = regexp.MustCompile(`\d*[.,]\d+(?:[.,]\d+)*`)
	// spellings has a number's valid forms under each decimal mark.
	spellings = map[rune]*regexp.Regexp{
		'.': regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,2})?$`),
		',': regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d{1,2})?$`),
	}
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

// Number reads a number that is not negative. whole says that it counts things,
// so that "41.900" can only be thousands.
func (s *Sheet) Number(text string, whole bool) (float64, error) {
	text = grouping.Replace(text)
	point, comma := spellings['.'].MatchString(text), spellings[','].MatchString(text)
	mark := '.'
	switch {
	case !point && !comma:
		return 0, errors.New("is not a number of zero or more")
	case !point:
		mark = ','
	case !comma || !strings.ContainsAny(strings.TrimRight(text, ".,"), ".,"):
	case whole:
		if strings.Contains(text, ".") {
			mark = ','
		}
	case s.decimal != 0:
		mark = s.decimal
	case s.separator != ',' || strings.Contains(text, ","):
		return 0, errors.New("could have a decimal mark or a thousands separator; write it without the separator, or with two or four decimals")
	}
	if mark == ',' {
		text = strings.ReplaceAll(strings.ReplaceAll(text, ".", ""), ",", ".")
	}
	return strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
}
