package finding

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A Criterion is one line of a verdict.
type Criterion struct {
	ID        string     `doc:"id"`
	Verdict   string     `doc:"verdict"`
	Evidence  string     `doc:"evidence"`
	Citations []Citation `doc:"citations"`

	quotes []string // code that its evidence quotes
}

const pass = "PASS"

// knownVerdicts are the words that show a text to be a verdict. Any word but PASS fails, known or not.
var knownVerdicts = words.Set(`PASS BLOCKED FAIL FAILED PARTIAL UNKNOWN UNVERIFIED SKIP SKIPPED`)

// passes reports whether the criterion claims a PASS.
func (c Criterion) passes() bool { return strings.EqualFold(strings.TrimSpace(c.Verdict), pass) }

// A rawCriterion is a criterion as its report gives it.
type rawCriterion struct {
	id, verdict, evidence string
	notes                 string // anything else, whose citations are checked too
	line                  int    // in the report, from 1
}

// addCriterion adds a criterion. One that does not pass is also a finding.
func (c *contents) addCriterion(raw rawCriterion) {
	finding := statement.New(fmt.Sprintf("%s %s: %s", raw.id, cmp.Or(raw.verdict, "without a verdict"), raw.evidence))
	finding.Severity = strings.ToLower(raw.verdict)
	finding.Line = raw.line

	support := html.UnescapeString(markup.Tidy(raw.evidence + "\n" + raw.notes))
	criterion := Criterion{
		ID:        strings.TrimSpace(raw.id),
		Verdict:   raw.verdict,
		Evidence:  raw.evidence,
		Citations: citationsOf(cite.InText(support)),
		quotes:    finding.Quotes,
	}
	c.criteria = append(c.criteria, criterion)
	if !criterion.passes() {
		c.findings = append(c.findings, finding)
	}
}
