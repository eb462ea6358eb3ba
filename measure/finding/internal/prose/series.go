package prose

// A requirement is what an entry of a series needs to be a finding.
type requirement int

const (
	needsTag       requirement = iota // the series is not one of findings, so only a tag such as [P1] will do
	needsComplaint                    // it may hold other things too
	needsNothing                      // it is a list of findings
)

// meets reports whether an entry has what its series requires. It may still dismiss itself.
func (e *entry) meets(required requirement) bool {
	// A severity beside a citation is as good as a tag.
	if e.tagged || e.severity != "" && e.cites && !e.done {
		return true
	}
	return required == needsNothing || required == needsComplaint && (e.complains || e.looksLikeFinding())
}

// share returns the part of a series, from 0 to 1, that has some property.
// Entries that dismiss themselves have no say.
func share(series []*entry, has func(*entry) bool) float64 {
	var having, total float64
	for _, e := range series {
		if e.dismissed {
			continue
		}
		total++
		if has(e) {
			having++
		}
	}
	return having / max(total, 1)
}

// requirementFor judges a series by its scope, the kind of report, and what most of its
// entries are like. The less the title says, the more the entries must: under "Issues" any
// list will do, but a list with no title has to cite code and complain about it.
func (r *reader) requirementFor(series []*entry, f form, s scope) requirement {
	var (
		inReview    = r.report.isReview
		cited       = share(series, func(e *entry) bool { return e.cites }) > 0.5
		numbered    = share(series, func(e *entry) bool { return e.ordered || e.bareTitle != e.title }) > 0.5
		done        = share(series, func(e *entry) bool { return e.done }) > 0.5
		formal      = share(series, (*entry).looksLikeFinding) >= 0.5
		complaining = share(series, func(e *entry) bool { return e.complains })
		// Titles and paragraphs without numbers may be any part of a report.
		isList = numbered || f == bulletItem
	)

	// holdsFindings says that some entries are findings, and onlyFindings that all then are.
	var holdsFindings, onlyFindings bool
	switch {
	case done:
		// It is a list of changes.
	case f == plainParagraph:
		// A section's opening paragraph mostly introduces it.
		holdsFindings = (s.kind == problemSection || inReview) && (s.severity != "" || cited)
	case s.kind == problemSection:
		holdsFindings = true
		onlyFindings = isList || cited || formal || s.severity != ""
	case formal && (inReview || cited):
		holdsFindings = true
		onlyFindings = numbered
	case s.kind == ambiguousSection && inReview:
		holdsFindings = true
		onlyFindings = isList && (complaining > 0.5 || !s.inKeyPoints)
	case s.kind == ambiguousSection:
		// Outside a review, "Findings" are mostly facts about the code.
		holdsFindings = cited && complaining > 0.5
		onlyFindings = numbered
	case s.kind == unknownSection && !r.report.foundNothing:
		// No title vouches for the series, so it must stand in a review or at the very top.
		// Bullets can be anything, and need both.
		wellPlaced := inReview || s.depth == 0 && (numbered || f == ledParagraph)
		if f == bulletItem {
			wellPlaced = inReview && s.depth == 0
		}
		isLoneSection := f == titledSection && !numbered && len(series) == 1
		// One complaint will do for the list that a review opens with.
		opensReview := inReview && isList && (s.depth == 0 || s.depth == 1 && f == titledSection)
		complainsEnough := complaining > 0.5 || opensReview && complaining > 0
		holdsFindings = wellPlaced && !isLoneSection && cited && complainsEnough
		onlyFindings = isList
	}
	switch {
	case !holdsFindings:
		return needsTag
	case !onlyFindings:
		return needsComplaint
	}
	return needsNothing
}
