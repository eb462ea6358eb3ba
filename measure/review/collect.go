package review

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/review/internal/cite"
	"github.com/ctxstat/ctxstat/measure/review/internal/statement"
	"github.com/ctxstat/ctxstat/transcript"
)

// Collect returns the findings of a run, each once however often it is relayed,
// with citations checked against what the agents saw and then against tree.
func Collect(run *transcript.Run, tree *Tree) []Finding {
	var findings []Finding
	var known statement.Index // in step with findings
	seen := history{actions: run.Actions, unseenWork: unseenWork(run)}
	for _, report := range run.Reports {
		mention := Mention{Window: report.Window, Turn: report.Turn}
		// Two findings of one report are two, however alike they sound.
		earlier := len(findings)
		for _, s := range read(report.Text).findings {
			fingerprint := statement.FingerprintOf(s)
			if i, repeated := known.Find(fingerprint, earlier); repeated {
				findings[i].addMention(mention)
				continue
			}
			known.Add(fingerprint)

			s.Places = s.Places[:min(len(s.Places), statement.MaxPlaces)]
			f := findingOf(s)
			f.addMention(mention)
			for i, c := range f.Citations {
				c = checkPast(c, s.Quotes, report.Time, &seen, tree)
				c.implied = false // it is not stored, and a stored finding must equal a fresh one
				f.Citations[i] = c
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// addMention adds a mention, unless f has one in that turn.
func (f *Finding) addMention(mention Mention) {
	if !slices.ContainsFunc(f.Mentions, func(m Mention) bool { return m.Turn == mention.Turn }) {
		f.Mentions = append(f.Mentions, mention)
	}
}

// checkPast checks a citation that was made at some time, by what had been seen then.
// The tree has a say where that leaves a doubt.
func checkPast(c Citation, quotes []string, at transcript.Time, seen *history, tree *Tree) Citation {
	checked, file := seen.check(c, quotes, at)
	inDoubt := checked.State == Unchecked || checked.State == False && mayBeNamesake(file, c, tree)
	if !inDoubt {
		return checked
	}
	if now := tree.confirm(c, quotes); now.State != Unchecked {
		return now
	}
	return checked
}

// mayBeNamesake reports whether a file that was read may only share its name with the
// cited one, as /project/old/a.go does if "a.go" means /project/a.go.
func mayBeNamesake(file string, c Citation, tree *Tree) bool {
	if tree == nil || file == c.Path || file == tree.root+"/"+c.Path {
		return false
	}
	return cite.EndsWith(file, c.Path) && tree.holds(file)
}
