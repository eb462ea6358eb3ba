package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// This file says who judged some findings. Every count of them is shown with that.

// judgesSentence says how many findings each judge settled, and how far a person agreed with the parent.
func judgesSentence(t profile.FindingTally) string {
	var sentences []string
	var counts []string
	for i, count := range []int{t.Person, t.Match, t.Parent} {
		if count > 0 {
			judge := []string{"a person", "a match with a known bug", "the parent"}[i]
			counts = append(counts, fmt.Sprintf("%d by %s", count, judge))
		}
	}
	if counts != nil {
		sentences = append(sentences, "Findings judged: "+english.WordSeries(counts, "and")+".")
	}
	if t.Audited > 0 {
		sentences = append(sentences, fmt.Sprintf("A person agreed with the parent on %d of %d.", t.Agreed, t.Audited))
	}
	if t.Unscored > 0 {
		sentences = append(sentences, fmt.Sprintf("Unjudged, and not counted: %d.", t.Unscored))
	}
	return show.JoinNonEmpty(" ", sentences...)
}

// judgesCell names in a word or two who judged a run's findings.
func judgesCell(t profile.FindingTally) doc.Cell {
	var names []string
	for i, count := range []int{t.Person, t.Match, t.Parent} {
		if count > 0 {
			names = append(names, string([]profile.Judge{profile.ByPerson, profile.ByMatch, profile.ByParent}[i]))
		}
	}
	if names == nil {
		return doc.NotApplicable
	}
	return doc.TextCell(strings.Join(names, ", "))
}

// acceptancePhrase returns "70% (95% interval 40% to 89%, of 10 judged)".
func acceptancePhrase(a *profile.Acceptance) string {
	return fmt.Sprintf("%s (95%% interval %s to %s, of %d judged)",
		show.Share(a.Rate), show.Share(a.Low), show.Share(a.High), a.Judged)
}
