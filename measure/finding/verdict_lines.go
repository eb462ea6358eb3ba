package finding

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// readVerdictLines reads a verdict that is written as "id | BLOCKED | evidence".
// Once one line has that form, a line that is like it in its id or its verdict is a
// criterion too, so that an unusual word cannot slip through the gate.
func (c *contents) readVerdictLines(report string) {
	var rows []verdictRow
	prefixes := map[string]bool{} // of the ids in rows that are certain
	number := 0
	for line := range strings.Lines(report) {
		number++
		row, ok := parseVerdictRow(line)
		if !ok || c.contract.numbers[number] && !c.contract.namesCriteria {
			continue
		}
		row.line = number
		rows = append(rows, row)
		if row.certain {
			prefixes[row.prefix] = true
		}
	}
	if len(prefixes) == 0 {
		return
	}
	c.hasVerdict = true

	// Lines beside a verdict in JSON restate it, and matter only where they are harsher.
	passesInJSON := map[string]bool{}
	for _, criterion := range c.criteria {
		passesInJSON[strings.ToUpper(criterion.ID)] = criterion.passes()
	}
	for _, row := range rows {
		isCriterion := prefixes[row.prefix] || knownVerdicts[row.verdict]
		passes, inJSON := passesInJSON[strings.ToUpper(row.id)]
		isHarsher := passes && row.verdict != pass
		if isCriterion && (!inJSON || isHarsher) {
			c.addCriterion(row.rawCriterion)
		}
	}
}

// A verdictRow is a line with cells, which may be a criterion.
type verdictRow struct {
	rawCriterion
	prefix  string // what precedes the number in its id, such as "AC", or noPrefix
	certain bool   // it has both an id and a known verdict
}

// noPrefix is the prefix of a row that has no id. It differs from "", which is that of the id "3".
const noPrefix = "?"

// criterionID captures the id that a cell opens with, and its prefix.
var criterionID = lazy.Regexp(`^(?:\d+\. +)?(([A-Za-z_.#-]*)\d[\w.-]*)(?:$|[:\s])`)

// parseVerdictRow reads a line as a criterion, if it has at least two cells.
func parseVerdictRow(line string) (verdictRow, bool) {
	if !strings.Contains(line, "|") {
		return verdictRow{}, false
	}
	cells := strings.Split(strings.Trim(line, " \t\r\n|*`-"), "|")
	if len(cells) < 2 {
		return verdictRow{}, false
	}
	if opensWithRowNumber(cells) {
		cells = cells[1:]
	}
	column := verdictColumn(cells)
	row := verdictRow{
		rawCriterion: rawCriterion{
			id:       strings.Trim(cells[0], " \t*`"),
			verdict:  verdictIn(cells[column]),
			evidence: strings.Trim(strings.Join(cells[column+1:], "|"), "|` "),
		},
		prefix: noPrefix,
	}
	plainID := strings.ReplaceAll(markup.Clip(row.id, markup.MaxTag), "**", "")
	if m := criterionID().FindStringSubmatch(plainID); m != nil {
		row.id = m[1]
		row.prefix = strings.ToUpper(m[2])
		// Without evidence, "utf8 | PASS" is the result of a test.
		inCapitals := row.prefix == m[2]
		row.certain = knownVerdicts[row.verdict] && (inCapitals || row.evidence != "")
	}
	return row, true
}

// opensWithRowNumber reports whether the first cell only counts the rows, and the id is in the second.
func opensWithRowNumber(cells []string) bool {
	if len(cells) <= 2 || strings.Trim(cells[0], " 0123456789") != "" {
		return false
	}
	return criterionID().MatchString(strings.Trim(markup.Clip(cells[1], markup.MaxTag), " *`"))
}

// verdictColumn returns the index of the cell that holds a row's verdict.
func verdictColumn(cells []string) int {
	column := 1
	// A column may describe the criterion before its verdict. One in capitals is an unusual verdict.
	describes := !knownVerdicts[verdictIn(cells[1])] && cells[1] != strings.ToUpper(cells[1])
	if describes && len(cells) > 2 && knownVerdicts[verdictIn(cells[2])] {
		column = 2
	}
	if strings.Trim(verdictIn(cells[column]), "~") != pass {
		return column
	}
	// Of two verdicts in a row, as under "Expected" and "Actual", the harsher counts.
	for i := 1; i < len(cells); i++ {
		if verdict := verdictIn(cells[i]); knownVerdicts[verdict] && verdict != pass {
			return i
		}
	}
	return column
}

// verdictIn returns a cell in capitals, without decoration. Marks that qualify
// a verdict stay, so that "PASS?" and "~~PASS~~" are not PASS.
func verdictIn(cell string) string {
	isDecoration := func(r rune) bool { return !words.IsAlphanumeric(r) && !strings.ContainsRune(")?~❌", r) }
	return strings.ToUpper(strings.TrimFunc(cell, isDecoration))
}
