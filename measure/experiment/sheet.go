package experiment

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

// ErrNotASheet says that a text has no header with a task and an arm column.
var ErrNotASheet = sheet.ErrNoHeader

// ParseSheet reads a results sheet. An empty cell is unknown. Any value that
// could be read in two ways is an error, and then no row is returned.
func ParseSheet(text []byte, name string) ([]Trial, []transcript.Warning, error) {
	layout := sheet.Layout{Column: columnOf, Required: []string{taskColumn, armColumn}, Units: true}
	s, err := sheet.Read(text, name, layout)
	if err != nil {
		return nil, nil, err
	}
	trials, err := readTrials(s)
	return trials, sheetWarnings(s), err
}

// sheetWarnings returns what was read as it stands, but may not be what was meant.
func sheetWarnings(s *sheet.Sheet) []transcript.Warning {
	var all []transcript.Warning

	// A figure without a column, beside a column that was not read, suggests a misspelt header.
	missing := slices.DeleteFunc(slices.Clone(figureColumns), func(column string) bool {
		return s.Header(column) != "" || column == scoreColumn // which few sheets have
	})
	unread := slices.DeleteFunc(s.Unread(), func(header string) bool { return header == "" })
	if len(missing) > 0 && len(unread) > 0 {
		all = append(all, transcript.Warnf("columns-skipped",
			`%s has no column for %s, and its figures under "%s" are not used. `+
				"If that is a mistake, correct the header and import it again.",
			s.Name, strings.Join(missing, ", "), strings.Join(unread, `", "`)))
	}

	// A task can be named "median" too, so such a row is not left out in silence.
	var lines []string
	var task string
	for _, row := range s.Rows {
		if s.Cell(row, armColumn) != "" && summaryLabel().MatchString(s.Cell(row, taskColumn)) {
			lines = append(lines, strconv.Itoa(row.Line))
			task = cmp.Or(task, s.Cell(row, taskColumn))
		}
	}
	if lines != nil {
		all = append(all, transcript.Warnf("summary-rows",
			"%s:%s: %q is taken for a summary of other rows, and is left out. "+
				"If it is a task, give it a longer name and import the sheet again.",
			s.Name, strings.Join(lines, ","), task))
	}
	return all
}

// readTrials reads the rows that are runs, and skips headings, summaries and footnotes.
func readTrials(s *sheet.Sheet) ([]Trial, error) {
	if !slices.ContainsFunc(figureColumns, func(column string) bool { return s.Header(column) != "" }) {
		return nil, s.HeaderErrorf("the header names no figures; add any of the columns %s",
			strings.Join(figureColumns, ", "))
	}
	s.LearnDecimalMark(figureColumns...)

	var trials []Trial
	// A row such as "median" could also be a task. It is taken for a summary
	// only if no run of its experiment and arm follows.
	likelySummaries := map[string]sheet.Row{}
	for _, row := range s.Rows {
		label := Label{
			Experiment: s.Cell(row, experimentColumn),
			Task:       s.Cell(row, taskColumn),
			Arm:        s.Cell(row, armColumn),
		}
		hasFigures := slices.ContainsFunc(figureColumns, func(column string) bool { return s.Cell(row, column) != "" })
		isHeading := label.Arm == "" && !hasFigures // or a footnote
		if isHeading || isSummary(label) {
			continue
		}
		arm := Fold(label.Experiment + " " + label.Arm)
		if summaryLabel().MatchString(label.Task) {
			likelySummaries[arm] = row
			continue
		}
		if earlier, ok := likelySummaries[arm]; ok {
			return nil, s.Errorf(earlier,
				"%q could be a task or a summary of other rows; rename the task, or move the summary to the end",
				s.Cell(earlier, taskColumn))
		}
		if label.Task == "" || label.Arm == "" {
			return nil, s.Errorf(row, "the task or the arm is empty; write both in every row")
		}
		trial, err := readTrial(s, row, label)
		if err != nil {
			return nil, err
		}
		trials = append(trials, trial)
	}
	if trials == nil {
		return nil, s.HeaderErrorf("there are no results below the header; add a row for each run")
	}
	return withoutFootnotes(trials), nil
}

// withoutFootnotes drops the sentences whose comma made them look like a task
// and an arm: rows without figures that share neither with a row that has some.
func withoutFootnotes(trials []Trial) []Trial {
	tasks := map[string]bool{}
	arms := map[string]bool{}
	for _, t := range trials {
		if t.Measures != (Measures{}) || t.NeverAccepted {
			tasks[Fold(t.Task)] = true
			arms[Fold(t.Arm)] = true
		}
	}
	if len(arms) == 0 {
		return trials // a sheet that is yet to be filled in
	}
	return slices.DeleteFunc(trials, func(t Trial) bool { return !tasks[Fold(t.Task)] && !arms[Fold(t.Arm)] })
}

// isSummary reports whether a row surely sums up others, wherever it stands.
func isSummary(label Label) bool {
	if label.Arm == "" && mentionsSummary().MatchString(label.Task) { // as in "single total"
		return true
	}
	return summaryLabel().MatchString(label.Arm) || totalLabel().MatchString(label.Task)
}

// The labels of rows that sum up others. Counted as a task, such a row would add a pair.
const (
	totalWords   = `(?:grand |sub ?)?totals?|overall|all tasks|summe|gesamt`
	summaryWords = totalWords + `|sum|σ|average|avg|mean|geomean|median|mittelwert|durchschnitt`
	summaryTail  = `(?: ?\(.*\))?[:.]?$` // as in "Total (5 tasks):"
)

var (
	totalLabel      = lazy.Regexp(`(?i)^(?:` + totalWords + `)` + summaryTail)
	summaryLabel    = lazy.Regexp(`(?i)^(?:` + summaryWords + `)` + summaryTail)
	mentionsSummary = lazy.Regexp(`(?i)\b(?:` + summaryWords + `)\b`)
)
