package profile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Bug is a problem that is known to be in the code under review.
type Bug struct {
	Name string
	// Places are its lines, with paths from the project's root. However many there are, it is one bug.
	Places []finding.Citation
}

// MatchLines is how far from a bug a finding may point, and still be of that bug.
const MatchLines = 3

// Lines are a range in a file, with both ends.
type Lines struct {
	Path string `doc:"path"`
	From int    `doc:"from"`
	To   int    `doc:"to"`
}

// Reach returns the lines within which a finding is of the bug.
func (b Bug) Reach() []Lines {
	return list.Map(b.Places, func(place finding.Citation) Lines {
		return Lines{Path: place.Path, From: max(place.Line-MatchLines, 1), To: max(place.Line, place.End) + MatchLines}
	})
}

// MostFindings returns how many findings are asked for, and matched, in a task with so many known bugs.
// Without a limit, an agent could find them all by citing every place that changed.
func MostFindings(bugs int) int { return max(6, 2*bugs) }

// Match returns the judgments that score a run by known bugs, for each finding
// whose standing they change. Each bug makes one finding of the main agent's
// answer accepted, and any more that point at it duplicates.
//
// scored says that bugs or a check decide the run, so that its other findings hold no verdict open.
func (p *Profile) Match(bugs []Bug, scored bool, stored []judgment.Judgment) []judgment.Judgment {
	findings := slices.Concat(p.Findings, p.Dismissed)
	near := make([][]int, len(bugs)) // for each bug, the indexes of the findings that point at it
	answer := matchable(findings, MostFindings(len(bugs)))
	for b, bug := range bugs {
		near[b] = p.findingsNear(bug, findings, answer)
	}
	bugOf := assignBugs(near)

	wanted := []judgment.Judgment{{Subject: judgment.OfScored, Status: judgment.Unjudged}}
	if scored {
		wanted[0].Status = judgment.Accepted
	}
	for i, f := range findings {
		j := judgment.Judgment{Subject: judgment.OfMatch, Key: f.Key, Status: judgment.Unjudged}
		if b, assigned := bugOf[i]; assigned {
			j.Status = judgment.Accepted
			j.Text = bugs[b].Name
		} else if b := slices.IndexFunc(near, func(list []int) bool { return slices.Contains(list, i) }); b >= 0 {
			j.Status = judgment.Duplicate
			j.Text = bugs[b].Name
		}
		wanted = append(wanted, j)
	}
	standing := slices.Concat(judgment.Rulings(stored, judgment.OfScored), judgment.Rulings(stored, judgment.OfMatch))
	return slices.DeleteFunc(wanted, func(j judgment.Judgment) bool {
		i := slices.IndexFunc(standing, func(r *judgment.Ruling) bool { return r.Subject == j.Subject && r.Key == j.Key })
		if i < 0 {
			return j.Status == judgment.Unjudged
		}
		return standing[i].Status == j.Status && (j.Text == "" || j.Text == standing[i].Text)
	})
}

// matchable returns the indexes of the first findings of the main agent's answer, less its nits.
func matchable(findings []Finding, limit int) (answer []int) {
	for i, f := range findings {
		// A subagent's finding is in the answer only if its parent took it up.
		if f.Window == transcript.MainID || statusOfResponse[f.Response] == judgment.Accepted {
			answer = append(answer, i)
		}
	}
	return slices.DeleteFunc(answer[:min(len(answer), limit)], func(i int) bool {
		return findings[i].Grade() == finding.Nit || len(findings[i].Citations) == 0
	})
}

// findingsNear returns the indexes of the answer's findings that point at a bug, the nearest first.
func (p *Profile) findingsNear(bug Bug, findings []Finding, answer []int) (near []int) {
	distances := map[int]int{}
	for _, i := range answer {
		f := findings[i]
		distances[i] = MatchLines + 1
		for _, place := range bug.Places {
			// Only the first citation is the finding's own place. Its summary may name others.
			if cited := f.Citations[0]; p.namesFile(cited.Path, place.Path) {
				gap := max(place.Line-cited.Line, cited.Line-max(place.Line, place.End), 0)
				distances[i] = min(distances[i], gap)
			}
		}
		if distances[i] <= MatchLines {
			near = append(near, i)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return near
}

// namesFile reports whether a cited path is a file of the project, or the end of its path.
func (p *Profile) namesFile(cited, file string) bool {
	cited = path.Clean(strings.ReplaceAll(cited, `\`, "/"))
	return cited == p.Project+"/"+file || strings.HasSuffix("/"+file, "/"+cited)
}

// assignBugs gives as many bugs as it can a finding of their own, and returns the
// bug of each such finding. A bug takes a finding from another only if that has one to fall back on.
func assignBugs(near [][]int) map[int]int {
	bugOf := map[int]int{}
	var assign func(bug int, tried map[int]bool) bool
	assign = func(bug int, tried map[int]bool) bool {
		for _, finding := range near[bug] {
			if tried[finding] {
				continue
			}
			tried[finding] = true
			if other, taken := bugOf[finding]; !taken || assign(other, tried) {
				bugOf[finding] = bug
				return true
			}
		}
		return false
	}
	for bug := range near {
		assign(bug, map[int]bool{})
	}
	return bugOf
}
