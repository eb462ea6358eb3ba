package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Result is the outcome of checking a report.
type Result struct {
	// Failures say why the report does not pass. It passes if there are none.
	Failures []string
	Findings []Finding
	// Verdict says that the report holds one, with these Criteria.
	Verdict  bool
	Criteria []Criterion
	// Others are the citations outside the findings and criteria.
	Others []Citation
}

// Check reads a report and checks its citations against the tree as it is now.
// A verdict must have at least one criterion, all PASS, and exactly the ids in
// spec, unless that is nil. With a spec, a report must hold a verdict.
func Check(report string, spec []string, tree *Tree) Result {
	if len(report) > maxReport {
		return Result{Failures: []string{fmt.Sprintf("the report is over the limit of %d MiB", maxReport>>20)}}
	}
	r := read(report)
	result := Result{Findings: r.findings, Verdict: r.verdict, Criteria: r.criteria}
	failed, checked := map[string]bool{}, map[spot]Citation{}
	verify := func(citations []Citation, quotes []string) {
		for i, c := range citations {
			c = tree.verify(c, quotes)
			if citations[i], checked[spot{baseName(c.Path), c.Line}] = c, c; c.State == False && !failed[c.String()] {
				failed[c.String()] = true
				result.fail("the report cites %s", c.Objection())
			}
		}
	}
	for _, f := range r.findings {
		verify(f.Citations, f.quotes)
	}
	for _, c := range r.criteria {
		verify(c.Citations, c.quotes)
	}
	result.Others = slices.DeleteFunc(findCitations(strings.Join(append(r.notes, r.prose), "\n")), func(c Citation) bool {
		earlier := checked[spot{baseName(c.Path), c.Line}]
		return endsWith(earlier.Path, c.Path) && c.last() <= earlier.last()
	})
	verify(result.Others, nil)
	switch trimmed := strings.TrimSpace(report); {
	case trimmed == "":
		result.fail("the report is empty")
	case r.flaw != "":
		result.fail("%s", r.flaw)
	case looksLikeJSON.MatchString(trimmed) && !r.structured:
		result.fail("%s", flawInvalid)
	case r.verdict:
		if result.gate(spec); result.Failures == nil {
			result.contradictions(r)
		}
	case spec != nil:
		result.fail("the report holds no verdict; ask for %s", verdictShape)
	}
	return result
}

var blockedInProse = regexp.MustCompile(`\b[A-Z][A-Z-]*\d+[*: ]{1,4}(?:is )?(?:BLOCKED|FAIL(?:ED)?)\b`)

// contradictions fails a verdict whose criteria pass, but whose report says otherwise.
func (r *Result) contradictions(report reading) {
	if report.overruled {
		r.fail("the overall verdict is not PASS")
	} else if objection := blockedInProse.FindString(report.prose); objection != "" {
		r.fail("the report also says %q", objection)
	}
}

var looksLikeJSON = regexp.MustCompile(`^(?:\{|\[\s*(?:[\[{"\]]|$)|(?:null|true|false|\d+|"[^"]*")$)`)

func (r *Result) fail(format string, args ...any) {
	r.Failures = append(r.Failures, fmt.Sprintf(format, args...))
}

func (r *Result) gate(spec []string) {
	if len(r.Criteria) == 0 {
		r.fail("%s", flawEmpty)
	}
	judged, specified := map[string]bool{}, map[string]bool{}
	for _, id := range spec {
		specified[strings.ToUpper(id)] = true
	}
	for _, c := range r.Criteria {
		id := strings.ToUpper(c.ID)
		switch {
		case id == "":
			r.fail("a criterion has no id")
		case judged[id]:
			r.fail("%s is judged twice", c.ID)
		case spec != nil && !specified[id]:
			r.fail("%s is not in the spec", c.ID)
		}
		if judged[id] = true; c.Verdict == "" {
			r.fail(`%s has no "verdict"`, c.ID)
		} else if !c.passes() {
			r.fail("%s is %q, not PASS", c.ID, c.Verdict)
		}
	}
	for _, id := range spec {
		if !judged[strings.ToUpper(id)] {
			r.fail("%s is in the spec but not in the verdict", id)
		}
	}
}
