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
	r := read(report)
	result := Result{Findings: r.findings, Verdict: r.verdict, Criteria: r.criteria}
	failed := map[string]bool{}
	var checked []Citation
	verify := func(citations []Citation, quotes []string) {
		for i, c := range citations {
			c = tree.verify(c, quotes)
			if citations[i], checked = c, append(checked, c); c.State == False && !failed[c.String()] {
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
	trimmed := strings.TrimSpace(report)
	isJSON := looksLikeJSON.MatchString(trimmed)
	if !isJSON {
		const most = 2000
		result.Others = slices.DeleteFunc(citationsIn(withoutFences(report), most), func(c Citation) bool { return slices.ContainsFunc(checked, c.overlaps) })
		verify(result.Others, nil)
	}
	switch {
	case trimmed == "":
		result.fail("the report is empty")
	case len(report) > maxProse && !r.verdict:
		result.fail("the report is over the limit of %d MiB", maxProse>>20)
	case r.damaged || isJSON && !r.structured:
		result.fail(`the report is not valid JSON with "criteria" or "findings"; it may have been cut off`)
	case r.verdict:
		result.gate(spec)
	case spec != nil:
		result.fail(`the report holds no verdict; ask for {"criteria": [{"id", "verdict", "evidence"}]}`)
	}
	return result
}

var looksLikeJSON = regexp.MustCompile(`^(?:\{|\[\s*(?:[\[{"\]]|$)|(?:null|true|false|\d+|"[^"]*")$)`)

func (r *Result) fail(format string, args ...any) {
	r.Failures = append(r.Failures, fmt.Sprintf(format, args...))
}

func (r *Result) gate(spec []string) {
	if len(r.Criteria) == 0 {
		r.fail("the verdict has no criteria")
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
		if judged[id] = true; !c.Passes() {
			r.fail("%s is %q, not PASS", c.ID, c.Verdict)
		}
	}
	for _, id := range spec {
		if !judged[strings.ToUpper(id)] {
			r.fail("%s is in the spec but not in the verdict", id)
		}
	}
}

// Objection says why a false citation is false, beginning with the citation.
func (c Citation) Objection() string {
	if c.FileLines == 0 {
		return c.String() + ", but that file is missing or empty"
	}
	return fmt.Sprintf("%s, but the file has %d lines", c, c.FileLines)
}

// specID is a leading token of letters and then a digit: AC1, REQ-2, FR-1.3.
var specID = regexp.MustCompile("^(?:\\[[ xX]\\] +)?[*_`\\[(]*([A-Za-z][A-Za-z_.-]*\\d+(?:[._-]\\d+)*[a-z]?)(?:$|[\\s*_`\\]):,–—]|\\.(?:$|[\\s*]))")

// SpecIDs returns the ids that lead the list items, headings and table rows of a spec.
func SpecIDs(spec string) []string {
	var ids []string
	seen := map[string]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		lead := n.text
		if n.kind == row && len(n.cells) > 0 {
			lead = n.cells[0]
		}
		if m := specID.FindStringSubmatch(lead); m != nil && n.kind != paragraph && !seen[strings.ToUpper(m[1])] {
			seen[strings.ToUpper(m[1])], ids = true, append(ids, m[1])
		}
		for _, child := range n.children {
			visit(child)
		}
	}
	visit(outlineOf(spec).root)
	return ids
}
