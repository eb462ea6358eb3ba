package review

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxCitations bounds the citations of a finding that are checked and stored.
const maxCitations = 50

// Collect returns the findings of a run, each once however often it is relayed,
// with citations checked against what the agents saw and then against tree.
func Collect(run *transcript.Run, tree *Tree) []Finding {
	var findings []Finding
	known := newIndex(nil)
	seen := history{actions: run.Actions}
	for _, report := range run.Reports {
		before, mention := len(findings), Mention{report.Window, report.Turn}
		for _, f := range read(report.Text).findings {
			g := gistOf(f)
			if i, repeated := known.find(f, g, before); repeated {
				if !slices.ContainsFunc(findings[i].Mentions, func(m Mention) bool { return m.Turn == report.Turn }) {
					findings[i].Mentions = append(findings[i].Mentions, mention)
				}
				continue
			}
			f.Citations = slices.Clone(g.citations)
			for n, c := range f.Citations {
				f.Citations[n] = settle(c, f.quotes, &seen, report.Time, tree)
				f.Citations[n].implied = false
			}
			known.add(f, g)
			f.Mentions, f.quotes = []Mention{mention}, nil
			findings = append(findings, f)
		}
	}
	return findings
}

// settle checks a citation that was made at some time.
func settle(c Citation, quotes []string, seen *history, at transcript.Time, tree *Tree) Citation {
	checked, file := seen.check(c, quotes, at)
	// The file that was read may only share its name with the one that is meant.
	elsewhere := tree != nil && file != c.Path && file != tree.root+"/"+c.Path && endsWith(file, c.Path) && tree.holds(file)
	if checked.State == Unchecked || checked.State == False && elsewhere {
		if now := tree.confirm(c, quotes); now.State != Unchecked {
			return now
		}
	}
	return checked
}
