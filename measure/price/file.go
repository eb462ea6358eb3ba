package price

import (
	"cmp"
	_ "embed" // for the built-in table
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

//go:embed prices.csv
var builtin []byte

const builtinDate = "2026-12-25"

// Builtin returns the embedded table of list prices.
func Builtin() *Table {
	t := &Table{Date: builtinDate, rows: map[string][]row{}, aliases: map[string]string{}}
	t.asOf, _ = parseDay(builtinDate)
	if err := t.read(builtin, "prices.csv", 0); err != nil {
		panic("price: the embedded table is damaged: " + err.Error())
	}
	return t
}

// With returns the built-in table with a user's rates and aliases laid over it.
// text is a sheet with the built-in one's columns; name is for messages.
func With(text []byte, name string) (*Table, error) {
	t := Builtin()
	t.Override = name
	if err := t.read(text, name, 1); err != nil {
		return nil, fmt.Errorf("%w (see ctxstat help prices)", err)
	}
	return t, nil
}

var numberColumns = []string{"over", "window", "input", "write", "write_1h", "read", "output", "search", "fast", "ultrafast", "batch", "us"}

func column(words []string) string {
	words = slices.DeleteFunc(words, func(w string) bool { return slices.Contains([]string{"cache", "usd", "per", "mtok", "5m", "price"}, w) })
	if name := strings.Join(words, "_"); slices.Contains(numberColumns, name) || slices.Contains([]string{"model", "alias", "from", "until", "cheaper"}, name) {
		return name
	}
	return ""
}

func (t *Table) read(text []byte, name string, layer int) error {
	s, err := sheet.Read(text, name, column, "model")
	if err != nil {
		return err
	}
	s.LearnDecimalMark(numberColumns...)
	var aliasRows []sheet.Row
	for _, line := range s.Rows {
		model := normalize(s.Cell(line, "model"))
		if alias := s.Cell(line, "alias"); alias != "" {
			t.aliases[model], aliasRows = normalize(alias), append(aliasRows, line)
			continue
		}
		r, err := readRow(s, line)
		if err != nil {
			return err
		}
		r.layer, r.cheaper = layer, normalize(s.Cell(line, "cheaper"))
		t.rows[model] = append(t.rows[model], r)
		delete(t.aliases, model)
	}
	for _, line := range aliasRows {
		if target := normalize(s.Cell(line, "alias")); t.rows[target] == nil && t.aliases[target] == "" {
			return s.Errorf(line, "alias %q has no prices; name a model that has, or add a row for it", s.Cell(line, "alias"))
		}
	}
	return nil
}

func readRow(s *sheet.Sheet, line sheet.Row) (row, error) {
	values := map[string]float64{}
	for _, name := range numberColumns {
		if cell := s.Cell(line, name); cell != "" {
			value, err := s.Number(strings.Trim(cell, "$x× "), name == "over" || name == "window")
			if err != nil {
				return row{}, s.Errorf(line, "%s %q %w", name, cell, err)
			}
			values[name] = value
		}
	}
	for _, name := range []string{"model", "input", "read", "output"} {
		if s.Cell(line, name) == "" {
			return row{}, s.Errorf(line, "%s is empty; a row needs a model with either an alias, or input, read and output prices", name)
		}
	}
	// A model with no fee for writing to the cache bills those tokens as input.
	for _, fallback := range [][2]string{{"write", "input"}, {"write_1h", "write"}} {
		if _, given := values[fallback[0]]; !given {
			values[fallback[0]] = values[fallback[1]]
		}
	}
	const million, thousand = 1e6, 1e3
	r := row{over: int64(values["over"]), us: values["us"], speeds: map[transcript.Speed]float64{}, rates: Rates{
		Input: values["input"] / million, Write: values["write"] / million, Write1h: values["write_1h"] / million,
		Read: values["read"] / million, Output: values["output"] / million, Search: values["search"] / thousand, Window: int64(values["window"]),
	}}
	for speed, name := range map[transcript.Speed]string{
		transcript.Fast: "fast", transcript.Ultrafast: "ultrafast", transcript.Batch: "batch", transcript.Flex: "batch",
	} {
		if factor, given := values[name]; given {
			r.speeds[speed] = factor
		}
	}
	var badFrom, badUntil error
	r.from, badFrom = parseDay(s.Cell(line, "from"))
	r.until, badUntil = parseDay(s.Cell(line, "until"))
	if err := cmp.Or(badFrom, badUntil); err != nil {
		return row{}, s.Errorf(line, "%w", err)
	}
	return r, nil
}

// parseDay returns the start of a day in UTC, or 0 for no text. It takes only
// spellings in which day and month cannot be mistaken for each other.
func parseDay(text string) (transcript.Time, error) {
	if text == "" {
		return 0, nil
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return transcript.Time(day.UnixMilli()), nil
		}
	}
	return 0, fmt.Errorf("cannot be sure which day %q is; write it as YYYY-MM-DD", text)
}
