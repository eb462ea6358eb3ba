package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The headers of a table that has a finding in each row.
var (
	subjectColumns  = lexiconOf(`issue, issues, finding, findings, problem, concern, bug, gap, defect, vulnerability, suggestion, risk`)
	wordingColumns  = lexiconOf(`title, description, summary, detail*, comment, what, item, note*`)
	severityColumns = lexiconOf(`severity, priority, sev, level`)
	statusColumns   = lexiconOf(`status, resolution, result, verdict, outcome, action, recommendation, assessment`)
	// checkColumns make a table a checklist, whose "Finding" is often that all is well.
	checkColumns = lexiconOf(`check, criterion, requirement`)
	fixedColumns = lexiconOf(`fixed, fix applied, resolved, change made, what changed, before`)

	// findingID is a report's own name for a finding, such as HIGH-01.
	findingID = regexp.MustCompile(`^(?:\S+ — )?([A-Z]+-\d+)\b`)
)

// A digest is a table or a summary, whose findings may stand in full elsewhere.
type digest struct {
	findings []Finding
	total    int // entries of any kind
}

// added returns the findings that are not among those stated. A digest that is
// no longer than those, and repeats one of them, is their summary.
func (d digest) added(stated *index) []Finding {
	rest := slices.DeleteFunc(slices.Clone(d.findings), func(f Finding) bool {
		_, known := stated.find(f, gistOf(f), len(stated.gists))
		return known || stated.ids[idOf(f)]
	})
	if d.total <= len(stated.gists) && len(rest) < len(d.findings) || d.total == len(stated.gists) {
		return nil
	}
	return rest
}

func idOf(f Finding) string {
	if m := findingID.FindStringSubmatch(f.Text); m != nil {
		return m[1]
	}
	return ""
}

func (r *proseReader) table(n *node, s scope) {
	column := func(names lexicon) int {
		return slices.IndexFunc(n.cells, func(header string) bool { return names.opens(wordsOf(header)) })
	}
	subject, severity := column(subjectColumns), column(severityColumns)
	verdicts := []int{subject, severity} // the columns that can clear a row
	for i, header := range n.cells {
		if w := wordsOf(header); (statusColumns.opens(w) || w.has("status")) && !w.opens("previous", "prior", "earlier", "old") {
			verdicts = append(verdicts, i)
		}
	}
	rows := r.span(n)
	cited := len(findCitations(rows)) > 0
	switch {
	case s.stance == cleared || r.work && s.stance != problems || column(fixedColumns) >= 0 || s.stance == restating && r.found != nil && severity < 0:
		return
	case !r.review && !cited && severity < 0 && !complaints.in(wordsOf(withoutCode(rows))):
		return
	case s.stance == problems && (subject >= 0 || column(wordingColumns) >= 0 || !s.summary):
	case subject >= 0 && (severity >= 0 || r.review || cited || s.stance == possible):
	case severity >= 0 && column(wordingColumns) >= 0 && (r.review || cited):
	default:
		return
	}
	d := digest{total: len(n.children)}
	for _, row := range n.children {
		cells := slices.DeleteFunc(slices.Clone(row.cells), func(cell string) bool { return strings.Trim(cell, "*0123456789,#- ") == "" })
		text := strings.Join(cells, " — ")
		w := wordsOf(withoutCode(text))
		if len(cells) < 2 && w.count() < 4 || w.count() < 3 || dismissals.in(w) ||
			slices.ContainsFunc(verdicts, func(column int) bool { return clears(row, column) }) {
			continue // a tally, or a row that its own verdict clears
		}
		if column(checkColumns) == 0 && severity < 0 && !complains(withoutCode(text)) {
			continue
		}
		f := NewFinding(text)
		if f.Line = row.first + 1; severity >= 0 && severity < len(row.cells) {
			f.Severity = severityIn(wordsOf(row.cells[severity]))
		}
		f.Severity = cmp.Or(f.Severity, s.severity)
		d.findings = append(d.findings, f)
	}
	r.digests = append(r.digests, d)
}

func clears(row *node, column int) bool {
	return column >= 0 && column < len(row.cells) &&
		(isClearance(wordsOf(firstClause(withoutCode(row.cells[column])))) || strings.Contains(row.cells[column], "✅"))
}
