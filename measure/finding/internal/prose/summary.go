package prose

import (
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A summary is a table or a closing list, whose findings may stand in full elsewhere.
type summary struct {
	findings []statement.Statement
	length   int // its rows or entries, findings or not
}

// onlyInSummaries returns the findings of summaries that are not among those stated in full.
func onlyInSummaries(summaries []summary, stated []statement.Statement) []statement.Statement {
	if len(summaries) == 0 {
		return nil
	}
	var index statement.Index
	statedIDs := map[string]bool{}
	for _, finding := range stated {
		index.Add(statement.FingerprintOf(finding))
		if id := idOf(finding); id != "" {
			statedIDs[id] = true
		}
	}
	var added []statement.Statement
	for _, s := range summaries {
		var unknown []statement.Statement
		for _, finding := range s.findings {
			_, repeated := index.Find(statement.FingerprintOf(finding), len(stated))
			if !repeated && !statedIDs[idOf(finding)] {
				unknown = append(unknown, finding)
			}
		}
		// A summary rewords too freely for every repeat to be seen. So it adds nothing if it has
		// one entry for each stated finding, or has fewer and is seen to repeat one.
		repeatsOne := len(unknown) < len(s.findings)
		onlyRepeats := s.length == len(stated) || s.length < len(stated) && repeatsOne
		if !onlyRepeats {
			added = append(added, unknown...)
		}
	}
	return added
}

var findingID = lazy.Regexp(`^(?:\S+ — )?([A-Z]+-\d+)\b`)

// idOf returns the report's own name for a finding, such as HIGH-01, or "".
func idOf(finding statement.Statement) string {
	if m := findingID().FindStringSubmatch(finding.Text); m != nil {
		return m[1]
	}
	return ""
}
