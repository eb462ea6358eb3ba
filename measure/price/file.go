package price

import (
	_ "embed" // for the built-in table
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

//go:embed prices.csv
var builtin []byte

// builtinDate is the day on which prices.csv was last checked against its sources.
const builtinDate = "2026-12-25"

// Builtin returns the embedded table of list prices.
func Builtin() *Table {
	t := &Table{Date: builtinDate, rows: map[string][]row{}, aliases: map[string]string{}}
	day, badDate := time.Parse(time.DateOnly, builtinDate)
	t.asOf = transcript.Time(day.UnixMilli())
	if err := errors.Join(badDate, t.read(builtin, "prices.csv", builtinLayer)); err != nil {
		panic("price: the embedded table is damaged: " + err.Error())
	}
	return t
}

// With returns the built-in table with a user's rates and aliases laid over it.
// text is a sheet with the built-in one's columns; name is for messages.
func With(text []byte, name string) (*Table, error) {
	t := Builtin()
	t.Override = name
	if err := t.read(text, name, userLayer); err != nil {
		return nil, fmt.Errorf("%w (see ctxstat help prices)", err)
	}
	return t, nil
}

var (
	rateColumns   = []string{"input", "write", "write_1h", "read", "output"}
	numberColumns = slices.Concat(rateColumns, []string{"over", "window", "search", "fast", "ultrafast", "batch", "us"})
	valueColumns  = slices.Concat(numberColumns, []string{"from", "until", "cheaper"})

	// fillers are the words of a header that do not tell one column from another.
	fillers = strings.Fields(`cache usd per mtok m 1m million 1k 1000 k thousand token tokens 5m 30m price prices cost rate base id name
		valid effective date multiplier x web searches context eur gbp`)
	synonyms = map[string]string{
		"in": "input", "out": "output", "writes": "write", "creation": "write", "creation_input": "write", "1h_write": "write_1h",
		"1h_writes": "write_1h", "creation_1h": "write_1h", "reads": "read", "read_input": "read", "cached": "read", "cached_input": "read",
		"hit": "read", "hits": "read", "since": "from",
	}
	remarkWords = strings.Fields(`note notes comment comments remark remarks source sources url updated checked released`)

	otherUnit = regexp.MustCompile(`(?i)[€£¥₹¢]|\b(?:eur|gbp|cents?)\b|(?:per|/)[ _]?(?:tok(?:en)?\b|1? ?k|1[,. ]?000(?:$|[^,. \d]| \D)|thousand)`)
	cellUnit  = regexp.MustCompile(`(?i)us ?\$|\$|usd| ?(?:per|/) ?(?:mtok|1? ?m(?:illion)?(?: tokens)?)$|^[x×]|[x×]$`)
)

func column(header string) string {
	name := strings.Join(slices.DeleteFunc(sheet.Words(header), func(w string) bool { return slices.Contains(fillers, w) }), "_")
	if name == "model" || name == "alias" || slices.Contains(valueColumns, name) {
		return name
	}
	return synonyms[name]
}

// isRemark reports whether a header is that of free text, or of the rows' numbers.
func isRemark(header string) bool {
	words := sheet.Words(header)
	return len(words) == 0 || slices.Contains([]string{"id", "no", "index", "row"}, strings.Join(words, " ")) ||
		slices.ContainsFunc(words, func(w string) bool { return slices.Contains(remarkWords, w) })
}

func (t *Table) read(text []byte, name string, layer int) error {
	s, err := sheet.Read(text, name, sheet.Layout{Column: column, Required: []string{"model"}})
	if err != nil {
		return err
	}
	if err := checkHeader(s); err != nil {
		return err
	}
	s.LearnDecimalMark(numberColumns...)
	s.LearnDayOrder("from", "until")
	var aliasRows []sheet.Row
	for _, line := range s.Rows {
		model, alias := normalize(s.Cell(line, "model")), s.Cell(line, "alias")
		hasValues := slices.ContainsFunc(valueColumns, func(name string) bool { return !sheet.Unknown(s.Cell(line, name)) })
		switch {
		case model == "":
			err = s.Errorf(line, "the model is empty; name it in every row")
		case sheet.Unknown(alias):
			err = t.addRow(s, line, model, layer)
		case hasValues:
			err = s.Errorf(line, "the row has an alias, so its other cells would not be used; keep either the alias or them")
		default:
			aliasRows = append(aliasRows, line)
		}
		if err != nil {
			return err
		}
	}
	return t.addAliases(s, aliasRows, layer)
}

func checkHeader(s *sheet.Sheet) error {
	if s.Rows == nil {
		return s.HeaderErrorf("there are no rows below the header; add one for each model")
	}
	for _, name := range rateColumns {
		if otherUnit.MatchString(s.Header(name)) {
			return s.HeaderErrorf("the column %q is not in US dollars per million tokens; convert it", s.Header(name))
		}
	}
	if unread := slices.DeleteFunc(s.Unread(), isRemark); len(unread) > 0 {
		return s.HeaderErrorf("the column %q holds figures that would not be used; correct its name, or call it notes", unread[0])
	}
	return nil
}

func (t *Table) addRow(s *sheet.Sheet, line sheet.Row, model string, layer int) error {
	r, err := readRow(s, line)
	if err != nil {
		return err
	}
	r.layer = layer
	for _, other := range t.rows[model] {
		if other.layer == layer && other.scope == r.scope && other.terms != r.terms {
			return s.Errorf(line, "line %d has other prices for the same model, days and size; remove one, or give it a from day", other.line)
		}
	}
	t.rows[model] = append(t.rows[model], r)
	delete(t.aliases, model)
	return nil
}

func (t *Table) addAliases(s *sheet.Sheet, lines []sheet.Row, layer int) error {
	added := map[string]string{}
	for _, line := range lines {
		model, target := normalize(s.Cell(line, "model")), normalize(s.Cell(line, "alias"))
		if earlier := added[model]; earlier != "" && earlier != target || slices.ContainsFunc(t.rows[model], func(r row) bool { return r.layer == layer }) {
			return s.Errorf(line, "another row also says how to price %q; remove one", s.Cell(line, "model"))
		}
		if added[model] = target; model != target {
			t.aliases[model] = target
		}
	}
	for _, line := range lines {
		if t.resolve(normalize(s.Cell(line, "model"))) == "" {
			return s.Errorf(line, "alias %q leads to no prices; name a model that has some, or add a row for it", s.Cell(line, "alias"))
		}
	}
	return nil
}

func readRow(s *sheet.Sheet, line sheet.Row) (row, error) {
	for _, name := range []string{"input", "read", "output"} {
		if sheet.Unknown(s.Cell(line, name)) {
			return row{}, s.Errorf(line, "there is no %s price; a row needs either an alias, or input, read and output prices", name)
		}
	}
	r := row{line: line.Line}
	var over optional
	targets := []*optional{&r.input, &r.write, &r.write1h, &r.read, &r.output, &over, &r.window, &r.search, &r.fast, &r.ultrafast, &r.batch, &r.us}
	for i, name := range numberColumns {
		if cell := s.Cell(line, name); !sheet.Unknown(cell) {
			value, err := readNumber(s, name, cell)
			if err != nil {
				return row{}, s.Errorf(line, "%s %q %w", name, cell, err)
			}
			*targets[i] = optional{value, true}
		}
	}
	r.over = int64(over.value)
	if cell := s.Cell(line, "cheaper"); !sheet.Unknown(cell) {
		r.cheaper = normalize(cell)
	}
	for i, target := range []*transcript.Time{&r.from, &r.until} {
		name := []string{"from", "until"}[i]
		if cell := s.Cell(line, name); !sheet.Unknown(cell) {
			day, err := s.Day(cell)
			if err != nil {
				return row{}, s.Errorf(line, "%s %q %w", name, cell, err)
			}
			*target = transcript.Time(max(day.UnixMilli(), 1)) // 0 would leave the range open
		}
	}
	if r.until != 0 && r.from >= r.until {
		return row{}, s.Errorf(line, "the row would never apply; make until, which is not included, a later day than from")
	}
	return r, nil
}

// leastRate is in dollars per million tokens. It is under any list price, and
// over any that was given per token.
const leastRate = 0.001

func readNumber(s *sheet.Sheet, name, cell string) (float64, error) {
	if name == "over" || name == "window" {
		return s.Tokens(strings.TrimLeft(cell, "> "), "")
	}
	isRate := slices.Contains(rateColumns, name)
	if isRate && otherUnit.MatchString(cell) {
		return 0, errors.New("is not in US dollars per million tokens; convert it")
	}
	value, err := s.Number(strings.TrimSpace(cellUnit.ReplaceAllString(cell, "")))
	switch {
	case err != nil:
	case isRate && name != "read" && value > 0 && value < leastRate:
		err = errors.New("looks like a price per token; give dollars per million tokens")
	case !isRate && name != "search" && value == 0:
		err = errors.New("would make those requests free; write 1 for no change, or leave the cell empty")
	}
	return value, err
}
