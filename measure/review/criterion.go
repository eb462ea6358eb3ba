package review

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Criterion is one line of a verdict.
type Criterion struct {
	ID        string     `json:"id"`
	Verdict   string     `json:"verdict"`
	Evidence  string     `json:"evidence"`
	Citations []Citation `json:"citations"`

	quotes []string
}

// passes reports whether the criterion claims a PASS.
func (c Criterion) passes() bool { return strings.EqualFold(strings.TrimSpace(c.Verdict), "PASS") }

// addCriterion adds a criterion, whose notes are checked for citations as its evidence is.
func (r *reading) addCriterion(id, verdict, evidence, notes string, line int) {
	f := NewFinding(fmt.Sprintf("%s %s: %s", id, cmp.Or(verdict, "without a verdict"), evidence))
	c := Criterion{strings.TrimSpace(id), verdict, evidence, citationsIn(html.UnescapeString(tidy(evidence + "\n" + notes))), f.quotes}
	if r.criteria = append(r.criteria, c); !c.passes() {
		f.Severity, f.Line = strings.ToLower(verdict), line
		r.findings = append(r.findings, f)
	}
}

var (
	criterionID = regexp.MustCompile(`^(?:\d+\. +)?(([A-Za-z_.#-]*)\d[\w.-]*)(?:$|[:\s])`)
	verdicts    = setOf(`PASS BLOCKED FAIL FAILED PARTIAL UNKNOWN UNVERIFIED SKIP SKIPPED`)
)

// A verdictLine is a line with cells, which may be "id | BLOCKED | evidence".
type verdictLine struct {
	id, verdict, evidence string
	series                string // the letters before the id's number
	number                int
	// certain says that it has both an id and a known verdict.
	certain bool
}

func verdictLineOf(line string, number int) verdictLine {
	cells := strings.Split(strings.Trim(line, " \t\r\n|*`-"), "|")
	if len(cells) < 2 {
		return verdictLine{}
	}
	word := func(cell string) string {
		return strings.ToUpper(strings.TrimFunc(cell, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(")?~❌", r)
		}))
	}
	if len(cells) > 2 && strings.Trim(cells[0], " 0123456789") == "" && criterionID.MatchString(strings.Trim(clip(cells[1], maxTag), " *`")) {
		cells = cells[1:] // the first column only counts the rows
	}
	// A column may describe the criterion before its verdict.
	column := 1
	if len(cells) > 2 && !verdicts[word(cells[1])] && verdicts[word(cells[2])] && cells[1] != strings.ToUpper(cells[1]) {
		column = 2
	}
	// Of two verdicts in a row, as under "Expected" and "Actual", the harsher counts.
	if i := slices.IndexFunc(cells[1:], func(cell string) bool { return verdicts[word(cell)] && word(cell) != "PASS" }); i >= 0 &&
		strings.Trim(word(cells[column]), "~") == "PASS" {
		column = i + 1
	}
	l := verdictLine{id: strings.Trim(cells[0], " \t*`"), verdict: word(cells[column]), number: number, series: "?"}
	l.evidence = strings.Trim(strings.Join(cells[column+1:], "|"), "|` ")
	if m := criterionID.FindStringSubmatch(strings.ReplaceAll(clip(l.id, maxTag), "**", "")); m != nil {
		l.id, l.series = m[1], strings.ToUpper(m[2])
		// Without evidence, "utf8 | PASS" is the result of a test.
		l.certain = verdicts[l.verdict] && (l.series == m[2] || l.evidence != "")
	}
	return l
}

// readCriterionLines reads a verdict that is written as "id | BLOCKED | evidence".
// Once one line has that form, a line that is like it in its id or its verdict is a
// criterion too, so that an unusual word cannot slip through the gate.
func (r *reading) readCriterionLines(report string) {
	var lines []verdictLine
	series, number := map[string]bool{}, 0
	for line := range strings.Lines(report) {
		if number++; strings.Contains(line, "|") {
			l := verdictLineOf(line, number)
			if lines = append(lines, l); l.certain {
				series[l.series] = true
			}
		}
	}
	if len(series) == 0 {
		return
	}
	// Lines beside a verdict in JSON restate it, and matter only where they are harsher.
	restated := map[string]bool{}
	for _, c := range r.criteria {
		restated[strings.ToUpper(c.ID)] = !c.passes()
	}
	r.verdict = true
	for _, l := range slices.DeleteFunc(lines, func(l verdictLine) bool { return l.number == 0 || !series[l.series] && !verdicts[l.verdict] }) {
		if fails, known := restated[strings.ToUpper(l.id)]; !fails && (!known || l.verdict != "PASS") {
			r.addCriterion(l.id, l.verdict, l.evidence, "", l.number)
		}
	}
}
