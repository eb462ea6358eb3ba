package prose

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A requirement is what an entry of a series needs to be a finding.
type requirement int

const (
	needsTag       requirement = iota // the series is not one of findings, so only a tag such as [P1] will do
	needsComplaint                    // it may hold other things too
	needsNothing                      // it is a list of findings
)

// meets reports whether an entry has what its series requires. It may still dismiss itself.
func (r *reader) meets(e *entry, required requirement) bool {
	if e.tagged {
		return true
	}
	// A severity beside a citation is as good as a tag.
	ratesCode := e.severity != "" && e.cites && (r.report.isReview || e.kind == itemNode)
	if ratesCode && !e.wording().done {
		return true
	}
	if required == needsTag || e.isSingleWord() {
		return false
	}
	return required == needsNothing || e.wording().complains || e.looksLikeFinding()
}

func (e *entry) isSingleWord() bool {
	return e.kind != sectionNode && len(e.children) == 0 && words.Of(e.title).Count() < 2
}

// seriesCounts says what the entries of a series are like, leaving out those that dismiss themselves.
type seriesCounts struct {
	total       int
	cited       int
	complaining int
	rated       int // with a tag or a severity
	withFields  int // such as "Fix:"
	numbered    int
	done        int // they tell of a change that was made
}

func countSeries(series []*entry) seriesCounts {
	var c seriesCounts
	for _, e := range series {
		w := e.wording()
		if w.dismissed {
			continue
		}
		c.total++
		c.cited += oneIf(e.cites)
		c.complaining += oneIf(w.complains)
		c.rated += oneIf(e.tagged || e.severity != "")
		c.withFields += oneIf(e.hasFindingFields)
		c.numbered += oneIf(e.ordered || e.bareTitle != e.title)
		c.done += oneIf(w.done && !e.tagged)
	}
	return c
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (c seriesCounts) most(n int) bool        { return 2*n > c.total }
func (c seriesCounts) atLeastHalf(n int) bool { return n > 0 && 2*n >= c.total }

// requirementFor judges a series by its scope, the kind of report, and what most of its entries are like.
func (r *reader) requirementFor(series []*entry, f form, s scope) requirement {
	mayBeUntitled := r.mayBeUntitledFindings(series, s)
	if !s.kind.announcesFindings() && !mayBeUntitled && !slices.ContainsFunc(series, (*entry).looksLikeFinding) {
		return needsTag // most series, without reading their entries
	}
	c := countSeries(series)
	var (
		inReview    = r.report.isReview
		cited       = c.most(c.cited)
		complaining = c.most(c.complaining)
		numbered    = c.most(c.numbered)
		rated       = c.most(c.rated)
		withFields  = c.atLeastHalf(c.withFields)
		// Titles and paragraphs without numbers may be any part of a report.
		isList = numbered || f == bulletItem
	)

	// holdsFindings says that some entries are findings, and onlyFindings that all then are.
	var holdsFindings, onlyFindings bool
	switch {
	case c.most(c.done):
		// It is a list of changes.
	case f == plainParagraph:
		holdsFindings = (s.kind == problemSection || inReview) && (s.severity != "" || cited)
	case s.kind == problemSection:
		// Outside a review, a mixed title is not enough: a plan has its "Limits and warnings" too.
		formal := s.severity != "" || rated || withFields
		holdsFindings = inReview || !s.mixedTitle || formal || c.cited > 0 || c.atLeastHalf(c.complaining)
		onlyFindings = isList || cited || formal
	case rated && (inReview || cited || s.kind != unknownSection),
		withFields && (inReview || cited) && s.kind != summarySection:
		holdsFindings = true
		onlyFindings = numbered
	case s.kind == ambiguousSection && inReview:
		holdsFindings = true
		onlyFindings = isList && (complaining || !s.inKeyPoints)
	case s.kind == ambiguousSection:
		// Only a review dismisses some of its findings.
		dismissesSome := c.total < len(series)
		holdsFindings = !s.inKeyPoints && complaining && (cited || c.cited > 0 && dismissesSome)
		onlyFindings = numbered
	case mayBeUntitled:
		citedEnough := cited || c.atLeastHalf(c.cited) && isList && s.depth == 0
		isLoneSection := f == titledSection && !numbered && len(series) == 1
		holdsFindings = citedEnough && !isLoneSection && r.complainsEnough(c, f, s)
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

// mayBeUntitledFindings reports whether a series can hold findings although no title says so.
// It must cite something, and stand in a review or above the first title.
func (r *reader) mayBeUntitledFindings(series []*entry, s scope) bool {
	if s.kind != unknownSection || r.report.foundNothing {
		return false
	}
	wellPlaced := r.report.isReview || s.depth == 0
	return wellPlaced && slices.ContainsFunc(series, func(e *entry) bool { return e.cites })
}

// complainsEnough reports whether such a series does hold findings. The deeper
// it stands in the outline, the more of it must complain.
func (r *reader) complainsEnough(c seriesCounts, f form, s scope) bool {
	complaining := c.most(c.complaining)
	numbered := c.most(c.numbered)
	atTop := s.depth == 0 || s.depth == 1 && f == titledSection
	switch {
	case !r.report.isReview:
		isList := numbered || f == ledParagraph && c.total > 1
		return isList && complaining && c.most(c.cited)
	case f == bulletItem:
		return atTop && c.complaining > 0
	case numbered && atTop:
		return c.complaining > 0
	}
	continuesFindings := numbered && r.found != nil
	return complaining && (s.depth <= 1 || f == titledSection || continuesFindings)
}
