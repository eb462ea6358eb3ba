package experiment

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// ErrNotASheet says that a text has no header with a task and an arm column.
var ErrNotASheet = sheet.ErrNoHeader

const neverColumn = "never accepted"

var (
	figureColumns = []string{"elapsed", "tokens", "cost", "accepted", "rejected", "defects"}

	// wholeOfARun are phrases in a header that leave it the figure of one whole run.
	wholeOfARun = regexp.MustCompile(`(?i)(?:\bper\b|/) ?(?:run|task)\b|\bin(?:put)? ?(?:\+|&|and) ?out(?:put)?\b|['’]s\b`)
	// otherFigure are the words of a header that make it a part, a ratio or a moment.
	otherFigure = strings.Fields(`per start started end ended finished date stamp input output cache cached note notes comment comments rate
		ratio percent pct saved saving savings change diff difference delta not`)
)

// sheetColumn tells from a header which column it is.
func sheetColumn(header string) string {
	words := sheet.Words(wholeOfARun.ReplaceAllString(header, " "))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
	}
	name := strings.Join(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "id" || w == "name" || w == "no" }), " ")
	switch {
	case name == "task" || name == "tasks":
		return "task"
	case name == "arm" || name == "variant" || name == "condition":
		return "arm"
	case name == "experiment" || name == neverColumn:
		return name
	case has(otherFigure...) || strings.ContainsAny(header, "%Δ") || has("tokens", "cost") && strings.Contains(header, "/") && has("s", "min", "finding"):
		return ""
	case has("elapsed", "time", "duration", "runtime", "minutes", "seconds"):
		return "elapsed"
	case has("cost", "costs", "usd", "price", "spend"):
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
func ParseSheet(text []byte, name string) ([]Trial, []transcript.Warning, error) {
	s, err := sheet.Read(text, name, sheet.Layout{Column: sheetColumn, Required: []string{"task", "arm"}})
	if errors.Is(err, ErrNotASheet) {
		if why := client.WhyNotRead(text); why != "" {
			err = fmt.Errorf("%s %s; copy each run's totals into a results sheet (see ctxstat help import)", name, why)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	trials, err := readTrials(s)
	return trials, doubts(s), err
}

// doubts returns what was read as it stands, but may not be what was meant.
func doubts(s *sheet.Sheet) []transcript.Warning {
	var all []transcript.Warning
	missing := slices.DeleteFunc(slices.Clone(figureColumns), func(column string) bool { return s.Header(column) != "" })
	if unread := slices.DeleteFunc(s.Unread(), func(header string) bool { return header == "" }); len(missing) > 0 && len(unread) > 0 {
		all = append(all, transcript.Warnf("columns-skipped", `%s has no column for %s, and its figures under "%s" are not used. `+
			"If that is a mistake, correct the header and import it again.", s.Name, strings.Join(missing, ", "), strings.Join(unread, `", "`)))
	}
	i := slices.IndexFunc(s.Rows, func(row sheet.Row) bool { return wholeMinutes.MatchString(s.Cell(row, "elapsed")) })
	if i >= 0 {
		all = append(all, transcript.Warnf("time-in-hours", "%s:%d: %s is read as hours and minutes. A spreadsheet makes that of a typed "+
			"minutes:seconds; if it did, write the times like 12m30s and import it again.", s.Name, s.Rows[i].Line, s.Cell(s.Rows[i], "elapsed")))
	}
	return all
}

func readTrials(s *sheet.Sheet) ([]Trial, error) {
	if !slices.ContainsFunc(figureColumns, func(column string) bool { return s.Header(column) != "" }) {
		return nil, s.HeaderErrorf("the header names no figures; add any of the columns %s", strings.Join(figureColumns, ", "))
	}
	s.LearnDecimalMark(figureColumns...)
	var trials []Trial
	// doubtful has, by arm, a row that is a summary only if no run of that arm follows.
	doubtful := map[string]sheet.Row{}
	for _, row := range s.Rows {
		label := Label{Experiment: s.Cell(row, "experiment"), Task: s.Cell(row, "task"), Arm: s.Cell(row, "arm")}
		hasFigures := slices.ContainsFunc(figureColumns, func(column string) bool { return s.Cell(row, column) != "" })
		earlier, follows := doubtful[fold(label.Experiment+" "+label.Arm)]
		switch {
		case label.Arm == "" && !hasFigures: // a heading or a footnote
		case label.Arm == "" && mentionsSummary.MatchString(label.Task), summary.MatchString(label.Arm), totalRow.MatchString(label.Task):
		case summary.MatchString(label.Task):
			doubtful[fold(label.Experiment+" "+label.Arm)] = row
		case follows:
			return nil, s.Errorf(earlier, "%q could be a task or a summary of other rows; rename the task, or move the summary to the end",
				s.Cell(earlier, "task"))
		case label.Task == "" || label.Arm == "":
			return nil, s.Errorf(row, "the task or the arm is empty; write both in every row")
		default:
			trial, err := readTrial(s, row, label)
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	if trials == nil {
		return nil, s.HeaderErrorf("there are no results below the header; add a row for each run")
	}
	return withoutFootnotes(trials), nil
}

// withoutFootnotes drops the sentences whose comma made them look like a task
// and an arm: rows without figures that share neither with a row that has some.
func withoutFootnotes(trials []Trial) []Trial {
	tasks, arms := map[string]bool{}, map[string]bool{}
	for _, t := range trials {
		if t.Measures != (Measures{}) || t.NeverAccepted {
			tasks[fold(t.Task)], arms[fold(t.Arm)] = true, true
		}
	}
	return slices.DeleteFunc(trials, func(t Trial) bool { return len(arms) > 0 && !tasks[fold(t.Task)] && !arms[fold(t.Arm)] })
}

// A summary counted as a task would add a win, so these are never tasks.
const (
	totalWords   = `(?:grand |sub ?)?totals?|overall|all tasks|summe|gesamt`
	summaryWords = totalWords + `|sum|σ|average|avg|mean|geomean|median|mittelwert|durchschnitt`
	summaryTail  = `(?: ?\(.*\))?[:.]?$`
)

var (
	totalRow        = regexp.MustCompile(`(?i)^(?:` + totalWords + `)` + summaryTail)
	summary         = regexp.MustCompile(`(?i)^(?:` + summaryWords + `)` + summaryTail)
	mentionsSummary = regexp.MustCompile(`(?i)\b(?:` + summaryWords + `)\b`)

	neverCell  = regexp.MustCompile(`(?i)^(?:never|never accepted|dnf)$`)
	yesCell    = regexp.MustCompile(`(?i)^(?:yes|y|true|x|1|never)$`)
	noCell     = regexp.MustCompile(`(?i)^(?:no|n|false|0|-|)$`)
	otherMoney = regexp.MustCompile(`(?i)[€£¥₹₩₽]|\b(?:ca?|au?|nz|hk|r)\$|` +
		`(?:^|[^a-z])(?:euros?|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|brl|credits?|requests?)\b`)
	dollars = regexp.MustCompile(`(?i)us ?\$|\$|usd|dollars?`)
	cents   = regexp.MustCompile(`(?i)¢|(?:^|[ (\[_])(?:cents?|ct)\b`)
	// accountingZero is how a spreadsheet's accounting format shows $0.
	accountingZero = regexp.MustCompile(`^(?:\$ ?-|- ?\$)$`)
)

func readTrial(s *sheet.Sheet, row sheet.Row, label Label) (Trial, error) {
	t := Trial{Label: label, Sheet: s.Name, Line: row.Line}
	never := s.Cell(row, neverColumn)
	if t.NeverAccepted = yesCell.MatchString(never); !t.NeverAccepted && !noCell.MatchString(never) {
		return Trial{}, s.Errorf(row, "%s %q is neither yes nor no; write one of them", neverColumn, never)
	}
	for i, target := range []*measure.Amount{&t.Elapsed, &t.Tokens, &t.Cost, &t.Accepted, &t.Rejected, &t.Defects} {
		column := figureColumns[i]
		if cell := s.Cell(row, column); column == "elapsed" && neverCell.MatchString(cell) {
			t.NeverAccepted = true
		} else if !sheet.Unknown(cell) {
			value, err := readFigure(s, column, strings.TrimLeft(cell, "~≈' "))
			if err != nil {
				return Trial{}, s.Errorf(row, "%s %q %w", column, cell, err)
			}
			*target = measure.Amount{Value: value, Basis: measure.Entered}
		}
	}
	return t, nil
}

func readFigure(s *sheet.Sheet, column, cell string) (float64, error) {
	header := wholeOfARun.ReplaceAllString(s.Header(column), " ")
	switch column {
	case "elapsed":
		value, err := readSeconds(s, cell, header)
		if err == nil && value == 0 {
			err = errors.New("is no time at all, which would win any task; leave the cell empty if the time is not known")
		}
		return value, err
	case "tokens":
		return s.Tokens(cell, header)
	case "cost":
		if otherMoney.MatchString(cell + " " + header) {
			return 0, errors.New("is not in US dollars; convert it")
		}
		if accountingZero.MatchString(cell) {
			return 0, nil
		}
		value, err := s.Number(strings.TrimSpace(cents.ReplaceAllString(dollars.ReplaceAllString(cell, ""), "")))
		if cents.MatchString(cell) || cents.MatchString(header) && !dollars.MatchString(cell) {
			value /= 100
		}
		return value, err
	}
	if strings.EqualFold(cell, "none") {
		return 0, nil
	}
	value, err := s.Number(cell)
	if err == nil && value != math.Trunc(value) {
		err = errors.New("is not a whole number; give each run its own row")
	}
	return value, err
}
