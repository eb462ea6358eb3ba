package spend

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// listedRuns is how many of the most expensive runs a review lists.
const listedRuns = 10

// A Review is the charges of many runs, and the few things about them that are no sums.
// Parts are added in a fixed order, so that sums of dollars come out the same each time.
type Review struct {
	Options
	charge.Charges

	runs          int // that spent anything in the period
	mostExpensive []RunCost
	roles         map[string]*Role
	folders       map[string][]string // by project
	advisor       advice.Advisor
	planUses      []*planUse
	warnings      []transcript.Warning // about single runs
	notes         []transcript.Warning
}

// NewReview returns a review without any runs.
func NewReview(o Options) *Review {
	return &Review{Options: o, roles: map[string]*Role{}, folders: map[string][]string{}}
}

// Add adds a run, whose part was made with the review's options.
func (r *Review) Add(part *Part) {
	run := part.run
	project, team := r.Place(Checkout{User: run.User, Folder: run.Project})
	r.addCharges(part.charges, run.User, project, team)
	for _, note := range part.notes {
		if !slices.Contains(r.notes, note) {
			r.notes = append(r.notes, note)
		}
	}
	r.planUses = append(r.planUses, new(part.planUse))
	now := part.charges.Requests.Where(charge.When, charge.Now)
	if now.Empty() {
		return
	}

	r.runs++
	r.warnings = append(r.warnings, part.warnings...)
	r.advisor.Add(part.evidence, cmp.Or(part.guessed, part.charges))
	if part.guessed != nil {
		r.advisor.AddGuessed(part.guessed.Requests.Where(charge.When, charge.Now).Total().Cost().Value - now.Total().Cost().Value)
	}
	for _, work := range part.work {
		r.roles[work.role] = cmp.Or(r.roles[work.role], &Role{Name: work.role})
		r.roles[work.role].add(work, run, r.Role != "")
	}
	if r.Redacts() {
		run.Title = ""
	} else if run.Project != "" {
		r.folders[project] = list.AddSorted(r.folders[project], run.Project)
	}
	run.Project = project
	run.Cost = now.Total().Cost()
	r.rank(run)
}

// addCharges adds a run's charges, with the labels that only the review knows.
func (r *Review) addCharges(c *charge.Charges, user, project, team string) {
	complete := func(at *charge.Labels) {
		at[charge.User] = user
		at[charge.Project] = project
		at[charge.Team] = team
		at[charge.Model] = cmp.Or(r.ModelName(at[charge.Model]), charge.NotLogged)
		if r.Redacts() {
			at[charge.Branch] = "(redacted)"
		}
	}
	for at, spend := range c.Requests.Each() {
		complete(at)
		r.Requests.Add(at, spend)
	}

	// A month has many thousands of files, so the contents keep only the labels that are asked for.
	var asked []charge.Label
	if slices.Contains(r.By, charge.Source) {
		asked = r.By
	}
	var kept charge.Labels
	for at, content := range c.Contents.Each() {
		if asked != nil {
			complete(at)
		}
		for _, label := range asked {
			kept[label] = at[label]
		}
		kept[charge.Role] = at[charge.Role]
		kept[charge.Source] = at[charge.Source]
		kept[charge.Kind], kept[charge.Name], kept[charge.InProject] = r.thing(at[charge.Kind], at[charge.Name], project)
		r.Contents.Add(&kept, content)
	}
	r.Gaps.Merge(c.Gaps)
	r.Undated += c.Undated
}

// thing returns how a review names a file, command or listing. A file of one project is another than its namesake elsewhere.
func (r *Review) thing(kind, name, project string) (_, _, inProject string) {
	isFile := kind == charge.File || kind == charge.Instructions
	switch {
	case r.Redacts() && (isFile || kind == charge.Command):
		return "", "", ""
	case isFile && !isFolder(name):
		return kind, name, project
	}
	return kind, name, ""
}

// rank puts a run in its place among the most expensive, if it has one.
func (r *Review) rank(run RunCost) {
	place := slices.IndexFunc(r.mostExpensive, func(other RunCost) bool { return other.Cost.Value < run.Cost.Value })
	if place < 0 {
		place = len(r.mostExpensive)
	}
	r.mostExpensive = slices.Insert(r.mostExpensive, place, run)
	r.mostExpensive = r.mostExpensive[:min(len(r.mostExpensive), listedRuns)]
}

// Runs returns how many runs spent anything in the period.
func (r *Review) Runs() int { return r.runs }

// InPeriod returns the requests in the period.
func (r *Review) InPeriod() charge.Selection[charge.Spend] {
	return r.Requests.Where(charge.When, charge.Now)
}

// Earlier returns the requests that the period is held against: those of the month before or,
// while the month is under way, of as much of it.
func (r *Review) Earlier() charge.Selection[charge.Spend] {
	return r.Requests.Where(charge.When, charge.Before)
}

// Advise replays the period with each change in turn, and then with all that are safe together.
func (r *Review) Advise() advice.Advised {
	advised := r.advisor.Advise(&r.Charges, r.Clients)
	for _, a := range slices.Concat(advised.Advice, advised.Losses) {
		for i := range a.Moves {
			a.Moves[i].From = r.ModelName(a.Moves[i].From)
		}
	}
	return advised
}

// maxRunWarnings is how many warnings about single runs a review repeats.
const maxRunWarnings = 5

// Warnings says what is unpriced or incomplete.
func (r *Review) Warnings() []transcript.Warning {
	gaps := r.Gaps
	gaps.Hide(r.Redactor)
	all := append(gaps.Warnings(), r.notes...)
	if r.Undated > 0 {
		all = append(all, transcript.Warnf("undated",
			"%d request(s) have no time, and are in no month. See them with --month all.", r.Undated))
	}
	all = append(all, r.warnings[:min(len(r.warnings), maxRunWarnings)]...)
	if more := len(r.warnings) - maxRunWarnings; more > 0 {
		all = append(all, transcript.Warnf("more-warnings",
			"There are %d more warnings of that kind; ctxstat profile shows each run's.", more))
	}
	return all
}
