package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Checked is the outcome of checking a report.
type Checked struct {
	// Failures say why the report does not pass. It passes if there are none.
	Failures []string
	Findings []Finding
	// Verdict says that the report holds one, with these Criteria.
	Verdict  bool
	Criteria []Criterion
	// Others are the citations outside the findings and criteria.
	Others   []Citation
	Warnings []transcript.Warning
}

func (r *Checked) fail(reason string) { r.Failures = append(r.Failures, reason) }

// looksLikeJSON matches the start of an object or a list, or the whole of another JSON value.
var looksLikeJSON = lazy.Regexp(`^(?:\{|\[\s*(?:[\[{"\]]|$)|(?:null|true|false|\d+|"[^"]*")$)`)

// Check reads a report and checks its citations against the tree as it is now.
// A verdict must have at least one criterion, all PASS, and exactly the ids in
// spec, unless that is nil. With a spec, a report must hold a verdict.
func Check(report string, spec []string, tree *Tree) Checked {
	if len(report) > maxReport {
		return Checked{Failures: []string{fmt.Sprintf("the report is over the limit of %d MiB", maxReport>>20)}}
	}
	c := read(report)
	result := Checked{Verdict: c.hasVerdict, Criteria: c.criteria}
	for _, s := range c.findings {
		result.Findings = append(result.Findings, findingOf(s))
	}
	for _, line := range c.contract.unreadable {
		result.Warnings = append(result.Warnings, contractWarning("The report", line, whyUnreadable))
	}
	result.checkCitations(c, tree)

	trimmed := strings.TrimSpace(report)
	switch {
	case trimmed == "":
		result.fail("the report is empty")
	case c.flaw != "":
		result.fail(c.flaw)
	case looksLikeJSON().MatchString(trimmed) && !c.structured:
		result.fail(flawInvalid)
	case c.hasVerdict:
		result.checkCriteria(spec)
		if result.Failures == nil {
			result.checkContradictions(c)
		}
	case spec != nil:
		result.fail("the report holds no verdict; ask for " + verdictShape)
	}
	return result
}

// checkCitations gives every citation of a report its state, and fails once for each that is false.
func (r *Checked) checkCitations(report contents, tree *Tree) {
	checked := map[cite.Key]Citation{}
	failed := map[string]bool{}
	verify := func(citations []Citation, quotes []string) {
		for i, c := range citations {
			c = tree.verify(c, quotes)
			citations[i] = c
			checked[c.place().Key()] = c
			if c.State == False && !failed[c.String()] {
				failed[c.String()] = true
				r.fail("the report cites " + c.Objection())
			}
		}
	}
	for i, f := range r.Findings {
		verify(f.Citations, report.findings[i].Quotes)
	}
	for _, c := range r.Criteria {
		verify(c.Citations, c.quotes)
	}

	text := strings.Join(append(report.notes, report.prose), "\n")
	r.Others = slices.DeleteFunc(citationsOf(cite.InMarkdown(text)), func(c Citation) bool {
		earlier := checked[c.place().Key()]
		return cite.EndsWith(earlier.Path, c.Path) && c.last() <= earlier.last()
	})
	verify(r.Others, nil)
}

// checkCriteria fails a verdict unless it passes each id of the spec once, and no other.
// A nil spec allows any ids.
func (r *Checked) checkCriteria(spec []string) {
	if len(r.Criteria) == 0 {
		r.fail(flawEmpty)
	}
	specified := map[string]bool{}
	for _, id := range spec {
		specified[strings.ToUpper(id)] = true
	}
	judged := map[string]bool{}
	for _, c := range r.Criteria {
		id := strings.ToUpper(c.ID)
		switch {
		case id == "":
			r.fail("a criterion has no id")
		case judged[id]:
			r.fail(c.ID + " is judged twice")
		case spec != nil && !specified[id]:
			r.fail(c.ID + " is not in the spec")
		}
		judged[id] = true

		if c.Verdict == "" {
			r.fail(c.ID + ` has no "verdict"`)
		} else if !c.passes() {
			r.fail(fmt.Sprintf("%s is %q, not PASS", c.ID, c.Verdict))
		}
	}
	for _, id := range spec {
		if !judged[strings.ToUpper(id)] {
			r.fail(id + " is in the spec but not in the verdict")
		}
	}
}

// blockedInProse matches words such as "AC2 is BLOCKED".
var blockedInProse = lazy.Regexp(`\b[A-Z][A-Z-]*\d+[*: ]{1,4}(?:is )?(?:BLOCKED|FAIL(?:ED)?)\b`)

// checkContradictions fails a verdict whose criteria pass, but whose report says otherwise.
func (r *Checked) checkContradictions(report contents) {
	if report.overruled {
		r.fail("the overall verdict is not PASS")
	} else if objection := blockedInProse().FindString(report.prose); objection != "" {
		r.fail(fmt.Sprintf("the report also says %q", objection))
	}
}
