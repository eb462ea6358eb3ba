package judge

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A question is one thing to decide: a finding, a defect or, with neither, that a run has no more of one of them.
type question struct {
	profile  *profile.Profile
	judgment judgment.Judgment
	id       string
	finding  *profile.Finding
	defect   *profile.Defect
	// blindAs is shown in place of the run and role, when those are hidden.
	blindAs string
	// twins are the same problem in other runs of the task. One answer serves all.
	twins []question
}

// casesOf returns what the sitting asks about a run.
func (j *Sitting) casesOf(p *profile.Profile) (cases []question) {
	findings := slices.Concat(p.Findings, p.Dismissed)
	for i, item := range p.Judgeable() {
		c := question{profile: p, judgment: item.Judgment, id: item.ID}
		wanted := item.Open || j.Again
		if i < len(findings) {
			c.finding = &findings[i]
			// A sample audits what others have judged, too.
			wanted = wanted || j.Sample > 0 && c.finding.JudgedBy != profile.ByPerson
			wanted = wanted && slices.ContainsFunc(append(c.finding.Roles, ""), func(role string) bool {
				return session.Like(j.Filter.Role, role)
			})
		} else {
			c.defect = &p.Defects[i-len(findings)]
			wanted = wanted && j.Filter.Role == ""
		}
		if wanted {
			cases = append(cases, c)
		}
	}
	if j.Filter.Role != "" {
		return cases
	}
	if len(p.Findings) == 0 && !p.Accepted.Known() {
		cases = append(cases, question{profile: p, judgment: p.NoFindings()})
	}
	if p.DefectsUnseen {
		cases = append(cases, question{profile: p, judgment: p.NoDefects()})
	}
	return cases
}

// choices returns the answers to a case, in words and as keys.
func (c *question) choices() (words, keys string) {
	switch {
	case c.finding != nil:
		return "[a]ccept  [r]eject  [d]uplicate  [n]ot a finding", "ardn"
	case c.defect != nil:
		return "[a]ccept  [r]eject  [d]uplicate", "ard"
	}
	return "[a]ccept that it has none", "a"
}

// sampled returns the cases or, if a sample was asked for, that many of the findings
// among them. They are drawn at random and keep their order, so that a report stays together.
func (j *Sitting) sampled(cases []question) []question {
	if j.Sample == 0 {
		return cases
	}
	cases = slices.DeleteFunc(cases, func(c question) bool { return c.finding == nil })
	var sample []question
	for _, i := range slices.Sorted(slices.Values(rand.Perm(len(cases))[:min(j.Sample, len(cases))])) {
		sample = append(sample, cases[i])
	}
	return sample
}

// addBlind adds a case, or makes it the twin of the same problem in another run of its task.
func addBlind(cases []question, c question) []question {
	inSameRun := func(other question) bool { return other.profile == c.profile }
	for i, other := range cases {
		sameTask := c.finding != nil && other.finding != nil && strings.EqualFold(other.blindAs, c.blindAs)
		free := !inSameRun(other) && !slices.ContainsFunc(other.twins, inSameRun)
		if sameTask && free && finding.SameProblem(other.finding.Finding, c.finding.Finding) {
			cases[i].twins = append(cases[i].twins, c)
			return cases
		}
	}
	return append(cases, c)
}

// blindOrder puts each task's findings together, in random order. The other cases,
// which can give an arm away, come last.
func blindOrder(cases []question) []question {
	rand.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	rank := func(c question) int {
		if c.finding != nil {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(cases, func(a, b question) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.blindAs, b.blindAs))
	})
	return cases
}
