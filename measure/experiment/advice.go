package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A need says which of a trial's unknowns could change the outcome.
type need struct{ findings, defects, time, cost bool }

// unknowns names each unknown that could change the outcome, with its remedy.
func (v *Verdict) unknowns(rule Rule, worst, best reckoning) []Step {
	if len(v.Pairs) == 0 {
		return []Step{{Text: "No task has both arms. Give the two runs of each task the same task name."}}
	}
	won := worst.timeWins || worst.findingsWin
	findings := rule == RoleRule && !won && best.findingsWin || rule == ModelRule && !worst.findingsHold
	time, cost := rule == RoleRule && !won && best.timeWins, rule == ModelRule && !worst.cheaper
	var steps []Step
	var sheets []*emptyCells
	for _, p := range v.Pairs {
		defects, timed := view{}.addsDefects(p), !p.Baseline.failed() && !p.Candidate.failed()
		for _, c := range []Cell{p.Baseline, p.Candidate} {
			for _, t := range c.trials {
				d := t.decisive()
				n := need{
					findings: findings && d.accepted.open(), defects: defects && d.defects.open(),
					time: time && timed && c.elapsed.open() && d.elapsed.open(), cost: cost && c.cost.open() && d.cost.open(),
				}
				if t.profile != nil {
					steps = append(steps, t.remedies(n)...)
				} else if n != (need{}) {
					sheets = addEmptyCells(sheets, t, n)
				}
			}
		}
	}
	for _, s := range sheets {
		steps = append(steps, s.remedy())
	}
	return steps
}

// A Step is something that a person can do to settle an outcome.
type Step struct {
	Text    string
	Command transcript.Command // that Text leads up to, if any
}

// remedies returns what to do about the unknowns of a run.
func (t Trial) remedies(n need) []Step {
	var steps []Step
	add := func(needed bool, remedy string, command ...string) {
		if needed {
			text := fmt.Sprintf("%s, %s: %s", t.Task, t.Arm, remedy)
			steps = append(steps, Step{Text: text, Command: transcript.NewCommand(command...)})
		}
	}
	p := t.profile
	add(n.findings && p.Unjudged > 0, "judge "+counted(p.Unjudged, "finding"), "judge", p.Name)
	add(n.findings && p.Unjudged == 0, "confirm that it has no findings, or add them", "judge", p.Name, "--none")
	add(n.defects && p.UnjudgedDefects > 0, "judge "+counted(p.UnjudgedDefects, "integration defect"), "judge", p.Name)
	add(n.defects && p.UnjudgedDefects == 0, "its log cannot show integration defects; judge the run, and record any", "judge", p.Name)
	add(n.time, "its log has no complete times; enter the run in a results sheet instead")
	add(n.cost, "its cost is unknown or a floor; see why with", "profile", p.Name)
	return steps
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// emptyCells are the cells of one sheet that have to be filled in.
type emptyCells struct {
	row   Trial    // one of its rows
	lines [4][]int // beside neededColumns
}

var neededColumns = [4]string{"elapsed", "cost", "accepted", "defects"}

func addEmptyCells(sheets []*emptyCells, t Trial, n need) []*emptyCells {
	at := slices.IndexFunc(sheets, func(s *emptyCells) bool { return s.row.Sheet == t.Sheet })
	if at < 0 {
		at, sheets = len(sheets), append(sheets, &emptyCells{row: t})
	}
	for i, needed := range [4]bool{n.time, n.cost, n.findings, n.defects} {
		if needed {
			sheets[at].lines[i] = append(sheets[at].lines[i], t.Line)
		}
	}
	return sheets
}

func (e *emptyCells) remedy() Step {
	var cells []string
	for i, lines := range e.lines {
		if lines != nil {
			cells = append(cells, neededColumns[i]+" on "+spellLines(lines))
		}
	}
	text := fmt.Sprintf("In %s, fill in %s. Then", e.row.Sheet, strings.Join(cells, "; "))
	if e.row.Path == "" {
		return Step{Text: text + ": " + cmp.Or(e.row.Reimport, "have its owner import and export it again.")}
	}
	return Step{Text: text, Command: transcript.NewCommand("import", e.row.Path, "--experiment", e.row.Experiment)}
}

// spellLines returns "line 3" or "lines 3, 5-8".
func spellLines(lines []int) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if len(lines) == 1 {
		return "line " + strconv.Itoa(lines[0])
	}
	var ranges []string
	for first := 0; first < len(lines); {
		last, text := first, strconv.Itoa(lines[first])
		for last+1 < len(lines) && lines[last+1] == lines[last]+1 {
			last++
		}
		if last > first {
			text += "-" + strconv.Itoa(lines[last])
		}
		ranges, first = append(ranges, text), last+1
	}
	return "lines " + strings.Join(ranges, ", ")
}

func (r *Result) unlabelled(t Trial) {
	if t.profile == nil {
		r.warn("unlabelled", "Line %d of %s has no task or no arm, and is left out. Write both, and import it again.", t.Line, t.Sheet)
		return
	}
	w := transcript.Warnf("unlabelled", "Run %s has no task or no arm, and is left out. Give both with", t.profile.ShortID())
	r.Warnings = append(r.Warnings, w.WithRemedy("runs", "label", t.profile.Name, "--task", "T", "--arm", "A"))
}

// qualify warns of what the verdict leaves out, and of what could make it misleading.
func (r *Result) qualify(v *Verdict) {
	if v.Unpaired != nil {
		r.warn("unpaired", "Left out of the verdict on %s, for lack of one arm: %s.", v.Arm, strings.Join(v.Unpaired, ", "))
	}
	if byWall := outcome(r.Rule, v.Pairs, true); byWall != v.Outcome {
		r.warn("wall-time", "By wall time, which includes waiting for a person, the outcome for %s would be %s.", v.Arm, byWall)
	}
	if v.CostedTotals[0].AtLeast || v.CostedTotals[1].AtLeast {
		r.warn("floor-difference", "Some costs are only floors, so the difference in cost is an estimate and may be off either way.")
	}
	var confounds []transcript.Warning
	var roles names
	tasks := map[transcript.Warning][]string{}
	for _, p := range v.Pairs {
		for _, after := range p.Candidate.profiles() {
			for _, w := range after.Delegations() {
				roles.spell(w.Role)
			}
			for _, w := range p.Baseline.confounds(after) {
				if tasks[w] == nil {
					confounds = append(confounds, w)
				}
				if !slices.Contains(tasks[w], p.Task) {
					tasks[w] = append(tasks[w], p.Task)
				}
			}
		}
	}
	v.Roles = roles.list
	for _, w := range confounds {
		r.warn(w.Code, "%s, on %s: %s", v.Arm, strings.Join(tasks[w], ", "), w.Message)
	}
}

func (c Cell) profiles() (all []*measure.Profile) {
	for _, t := range c.trials {
		if t.profile != nil {
			all = append(all, t.profile)
		}
	}
	return all
}

// confounds returns the ways in which a run differs from those of a baseline's cell.
func (c Cell) confounds(after *measure.Profile) (all []transcript.Warning) {
	baselines := c.profiles()
	if baselines == nil {
		baselines = append(baselines, after) // against a sheet's row, only what is wrong with the run itself shows
	}
	for _, before := range baselines {
		all = append(all, measure.Confounds(before, after)...)
	}
	return all
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}
