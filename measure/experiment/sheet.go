package experiment

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

// ErrNotASheet says that a text has no header with a task and an arm column.
var ErrNotASheet = sheet.ErrNoHeader

var figureColumns = []string{"elapsed", "tokens", "cost", "accepted", "rejected", "defects"}

// sheetColumn tells from the words of a header which column it is.
func sheetColumn(words []string) string {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
	}
	name := strings.Join(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "id" || w == "name" || w == "no" }), " ")
	switch {
	case name == "task" || name == "tasks":
		return "task"
	case name == "arm" || name == "variant" || name == "condition":
		return "arm"
	case name == "experiment":
		return name
	case has("per", "start", "started", "end", "date", "input", "output", "cache", "cached", "note", "notes", "comment", "rate", "wall"):
		return ""
	case has("elapsed", "time", "duration", "minutes", "seconds"):
		return "elapsed"
	case has("cost", "costs", "usd", "price"):
		return "cost"
	case has("tokens", "token", "ktokens"):
		return "tokens"
	case has("defects", "defect"):
		return "defects"
	case has("accepted"):
		return "accepted"
	case has("rejected"):
		return "rejected"
	}
	return ""
}

// ParseSheet reads a results sheet. An empty cell is unknown. Any value that
// could be read in two ways is an error, and then no row is returned.
func ParseSheet(text []byte, name string) ([]Trial, error) {
	s, err := sheet.Read(text, name, sheetColumn, "task", "arm")
	if errors.Is(err, ErrNotASheet) && bytes.Contains(text, []byte("Input (w/o Cache Write)")) {
		return nil, fmt.Errorf("%s is Cursor's usage export, whose rows name no run or role; copy each run's totals into a results sheet "+
			"(see ctxstat help import)", name)
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(figureColumns, func(column string) bool { return s.Header(column) != "" }) {
		return nil, fmt.Errorf("%s has no figures; add any of the columns %s", name, strings.Join(figureColumns, ", "))
	}
	s.LearnDecimalMark(figureColumns...)
	r := sheetReader{Sheet: s, units: map[string]string{}}
	var trials []Trial
	for i, row := range s.Rows {
		label := Label{Experiment: s.Cell(row, "experiment"), Task: s.Cell(row, "task"), Arm: s.Cell(row, "arm")}
		figures := ""
		for _, column := range figureColumns {
			figures += s.Cell(row, column)
		}
		switch {
		case i == 0 && figures != "" && !digit.MatchString(figures) && (label.Task == "" || label.Arm == "" || strings.ContainsAny(label.Arm, "([")):
			for _, column := range figureColumns {
				r.units[column] = s.Cell(row, column) // a second header row
			}
		case label.Arm == "" && figures == "", label.Task == s.Header("task") && label.Arm == s.Header("arm"), summaryRow.MatchString(label.Task):
		case label.Task == "" || label.Arm == "":
			return nil, s.Errorf(row, "the task or the arm is empty; write both in every row")
		default:
			trial, err := r.trial(row, label)
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	if trials == nil {
		return nil, fmt.Errorf("%s has a header but no results; add a row for each run", name)
	}
	return trials, nil
}

var (
	digit        = regexp.MustCompile(`\d`)
	summaryRow   = regexp.MustCompile(`(?i)^(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|median):?$`)
	unknownCell  = regexp.MustCompile(`(?i)^(?:[-–—?]*|#?n/?a|n\.a\.|null|nan|tbd|unknown)$`)
	neverCell    = regexp.MustCompile(`(?i)^(?:never|never accepted|dnf)$`)
	otherMoney   = regexp.MustCompile(`(?i)[€£¥₹]|\b(?:eur|gbp|chf|jpy|cad|aud)\b`)
	dollars      = regexp.MustCompile(`(?i)us ?\$|\$|usd`)
	cents        = regexp.MustCompile(`(?i)¢|\bcents?\b`)
	scaledTokens = regexp.MustCompile(`(?i)^(.*?) *(k|m|mio|million)?(?: *tok(?:ens?)?)?$`)
)

type sheetReader struct {
	*sheet.Sheet
	units map[string]string
}

func (r sheetReader) trial(row sheet.Row, label Label) (Trial, error) {
	t := Trial{Label: label, Sheet: r.Name, Line: row.Line}
	for i, target := range []*measure.Amount{&t.Elapsed, &t.Tokens, &t.Cost, &t.Accepted, &t.Rejected, &t.Defects} {
		column := figureColumns[i]
		cell, header := r.Cell(row, column), r.Header(column)+" "+r.units[column]
		if column == "elapsed" && neverCell.MatchString(cell) {
			t.NeverAccepted = true
		} else if !unknownCell.MatchString(cell) {
			value, err := r.figure(column, strings.TrimLeft(cell, "~≈' "), header)
			if err != nil {
				return Trial{}, r.Errorf(row, "%s %q %w", column, cell, err)
			}
			*target = measure.Amount{Value: value, Basis: measure.Entered}
		}
	}
	return t, nil
}

func (r sheetReader) figure(column, cell, header string) (float64, error) {
	switch column {
	case "elapsed":
		return r.seconds(cell, header)
	case "tokens":
		return r.tokens(cell, header)
	case "cost":
		if otherMoney.MatchString(cell + " " + header) {
			return 0, errors.New("is not in US dollars; convert it")
		}
		value, err := r.Number(cents.ReplaceAllString(dollars.ReplaceAllString(cell, ""), ""), false)
		if cents.MatchString(cell) || cents.MatchString(header) && !dollars.MatchString(cell) {
			value /= 100
		}
		return value, err
	}
	if strings.EqualFold(cell, "none") {
		return 0, nil
	}
	value, err := r.Number(cell, false)
	if err == nil && value != math.Trunc(value) {
		err = errors.New("is not a whole number; give each run its own row")
	}
	return value, err
}

var multiples = map[string]float64{"k": 1e3, "ktokens": 1e3, "thousand": 1e3, "thousands": 1e3, "m": 1e6, "mio": 1e6, "million": 1e6, "millions": 1e6}

func (r sheetReader) tokens(cell, header string) (float64, error) {
	m := scaledTokens.FindStringSubmatch(cell)
	if m == nil {
		return r.Number(cell, true)
	}
	multiple := multiples[strings.ToLower(m[2])]
	for _, word := range sheet.Words(header) {
		multiple = cmp.Or(multiple, multiples[word])
	}
	value, err := r.Number(m[1], multiple == 0)
	if err == nil && multiple == 0 && value != math.Trunc(value) {
		err = errors.New("is not a whole number; if it is in thousands, add k")
	}
	return math.Round(value * max(multiple, 1)), err
}
