package finding

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/prose"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// contents is all that is taken from one report.
type contents struct {
	findings []statement.Statement
	report   string // tidied
	contract contractLines
	// prose is the text that is not JSON: the report, or the answer that it wraps.
	prose string
	// structured says that findings or a verdict came as JSON.
	structured bool
	// flaw is why the report's JSON cannot be relied on, or empty.
	flaw string

	hasVerdict bool // perhaps without criteria
	criteria   []Criterion
	notes      []string // a verdict's other members, as text
	overruled  bool     // its overall verdict is not PASS
}

// maxReport is the size of the longest report that is read, in bytes: over twice
// what a model can write in one response.
const maxReport = 2 << 20

// read returns what a report holds. Its findings come from the most exact form that
// it has: JSON, the contract, lines such as "id | BLOCKED | evidence", and then prose.
func read(report string) contents {
	c := readExact(report)
	c.readProse()
	return c
}

// readExact is read without the guessing.
func readExact(report string) contents {
	if len(report) > maxReport {
		return contents{}
	}
	report = markup.Tidy(report)
	c := readJSON(report)
	if c.prose != report {
		return c
	}
	c.contract = readContract(report)
	if len(c.findings) == 0 {
		c.findings = statement.Distinct(slices.Clone(c.contract.findings))
	}
	c.readVerdictLines(report)
	return c
}

// isExact reports whether the report's findings, if any, are in a form that needs no guessing.
// A review may tick off its criteria in a table, and still raise problems in prose beside it.
func (c *contents) isExact() bool { return c.structured || len(c.findings) > 0 }

// readProse guesses at the findings of a report that has none in an exact form.
func (c *contents) readProse() {
	if !c.isExact() && c.contract.outcomes == nil {
		c.findings = prose.Findings(c.report)
	}
}
