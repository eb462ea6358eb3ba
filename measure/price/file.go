package price

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

// read adds the rows and aliases of a price file to the table. name is for messages.
func (t *Table) read(text []byte, name string, layer layer) error {
	s, err := sheet.Read(text, name, sheet.Layout{Column: column, Required: []string{"model"}, Units: true})
	if err != nil {
		return err
	}
	if err := checkHeader(s); err != nil {
		return err
	}
	s.LearnDecimalMark(numberColumns...)
	s.LearnDayOrder("from", "until")

	// Aliases are added last, since one may lead to a row further down.
	var aliasLines []sheet.Row
	for _, line := range s.Rows {
		model := normalize(s.Cell(line, "model"))
		switch {
		case model == "":
			return s.Errorf(line, "the model is empty; name it in every row")
		case !isFilled(s, line, "alias"):
			if err := t.addRow(s, line, model, layer); err != nil {
				return err
			}
		case hasValues(s, line):
			return s.Errorf(line,
				"the row has an alias, so its other cells would not be used; keep either the alias or them")
		default:
			aliasLines = append(aliasLines, line)
		}
	}
	return t.addAliases(s, aliasLines, layer)
}

// isFilled reports whether a line has a value in a column, as against nothing or "n/a".
func isFilled(s *sheet.Sheet, line sheet.Row, column string) bool {
	return !sheet.Unknown(s.Cell(line, column))
}

func hasValues(s *sheet.Sheet, line sheet.Row) bool {
	return slices.ContainsFunc(valueColumns, func(column string) bool { return isFilled(s, line, column) })
}

func (t *Table) addRow(s *sheet.Sheet, line sheet.Row, model string, layer layer) error {
	r, err := readRow(s, line)
	if err != nil {
		return err
	}
	r.layer = layer
	for _, other := range t.rows[model] {
		if other.layer == layer && other.scope == r.scope && other.terms != r.terms {
			return s.Errorf(line,
				"line %d has other prices for the same model, days and size; remove one, or give it a from day",
				other.line)
		}
	}
	if t.rows[model] == nil {
		t.models = append(t.models, model)
	}
	t.rows[model] = append(t.rows[model], r)
	delete(t.aliases, model) // a user's prices replace a built-in alias
	return nil
}

func (t *Table) addAliases(s *sheet.Sheet, lines []sheet.Row, layer layer) error {
	targets := map[string]string{} // of this file's aliases
	for _, line := range lines {
		model := normalize(s.Cell(line, "model"))
		target := normalize(s.Cell(line, "alias"))
		hasOtherAlias := targets[model] != "" && targets[model] != target
		hasPrices := slices.ContainsFunc(t.rows[model], func(r row) bool { return r.layer == layer })
		if hasOtherAlias || hasPrices {
			return s.Errorf(line, "another row also says how to price %q; remove one", s.Cell(line, "model"))
		}
		targets[model] = target
		if model != target { // two spellings of one name need no alias
			t.aliases[model] = target
		}
	}

	// One alias may lead to another, so they are checked once all are known.
	for _, line := range lines {
		if t.resolve(normalize(s.Cell(line, "model"))) == "" {
			return s.Errorf(line,
				"alias %q leads to no prices; name a model that has some, or add a row for it", s.Cell(line, "alias"))
		}
	}
	return nil
}

// readRow reads a line that has prices.
func readRow(s *sheet.Sheet, line sheet.Row) (row, error) {
	for _, column := range []string{"input", "read", "output"} {
		if !isFilled(s, line, column) {
			return row{}, s.Errorf(line,
				"there is no %s price; a row needs either an alias, or input, read and output prices", column)
		}
	}

	numbers := map[string]optional{}
	for _, column := range numberColumns {
		if !isFilled(s, line, column) {
			continue
		}
		cell := s.Cell(line, column)
		value, err := readNumber(s, column, cell)
		if err != nil {
			return row{}, s.Errorf(line, "%s %q %w", column, cell, err)
		}
		numbers[column] = given(value)
	}

	from, err := readDay(s, line, "from")
	if err != nil {
		return row{}, err
	}
	until, err := readDay(s, line, "until")
	if err != nil {
		return row{}, err
	}
	if until != 0 && from >= until {
		return row{}, s.Errorf(line,
			"the row would never apply; make until, which is not included, a later day than from")
	}

	r := row{
		line:  line.Line,
		scope: scope{from: from, until: until, over: int64(numbers["over"].value)},
		terms: terms{
			input:     numbers["input"],
			write:     numbers["write"],
			write1h:   numbers["write_1h"],
			read:      numbers["read"],
			output:    numbers["output"],
			search:    numbers["search"],
			fast:      numbers["fast"],
			ultrafast: numbers["ultrafast"],
			batch:     numbers["batch"],
			us:        numbers["us"],
			regional:  numbers["regional"],
			window:    numbers["window"],
		},
	}
	if isFilled(s, line, "cheaper") {
		r.cheaper = normalize(s.Cell(line, "cheaper"))
	}
	return r, nil
}

// readDay returns the start of the day in a column, or 0 if the line has none.
func readDay(s *sheet.Sheet, line sheet.Row, column string) (transcript.Time, error) {
	if !isFilled(s, line, column) {
		return 0, nil
	}
	cell := s.Cell(line, column)
	day, err := s.Day(cell)
	if err != nil {
		return 0, s.Errorf(line, "%s %q %w", column, cell, err)
	}
	return transcript.Time(max(day.UnixMilli(), 1)), nil // 1970-01-01 is not "none"
}

// leastRate is in dollars per million tokens. It is under any list price, and
// over any that was given per token.
const leastRate = 0.001

// cellUnit matches what may stand around a number, as in "$2 / MTok" or "2x".
var cellUnit = regexp.MustCompile(`(?i)` +
	`us ?\$|\$|usd` +
	`| ?(?:per|/) ?(?:mtok|1? ?m(?:illion)?(?: tokens)?)$` +
	`|^[x×]|[x×]$`)

// readNumber reads a cell in one of numberColumns. Its errors continue a
// sentence that names the cell.
func readNumber(s *sheet.Sheet, column, cell string) (float64, error) {
	if column == "over" || column == "window" {
		return s.Tokens(strings.TrimLeft(cell, "> "), "")
	}
	isRate := slices.Contains(rateColumns, column)
	isMultiplier := !isRate && column != "search"
	if !sheet.Plain(cell) {
		if isRate && otherUnit.MatchString(cell) {
			return 0, errors.New("is not in US dollars per million tokens; convert it")
		}
		cell = strings.TrimSpace(cellUnit.ReplaceAllString(cell, ""))
	}
	value, err := s.Number(cell)
	if err != nil {
		return 0, err
	}
	isTiny := value > 0 && value < leastRate
	if isRate && isTiny && column != "read" { // a cache read can be that cheap
		return 0, errors.New("looks like a price per token; give dollars per million tokens")
	}
	if isMultiplier && value == 0 {
		return 0, errors.New("would make those requests free; write 1 for no change, or leave the cell empty")
	}
	return value, nil
}
