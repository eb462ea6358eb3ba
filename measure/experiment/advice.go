package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Step is something that a person can do to settle an outcome.
type Step struct {
	Text    string
	Command transcript.Command // that Text leads up to, if any
}

// A figureSet is a choice among the figures that the rules look at.
type figureSet struct{ findings, defects, time, cost bool }

// deciding returns the figures whose unknowns could change an undecided outcome.
// Defects are left to stepsToSettle, since they count task by task.
func deciding(rule Rule, worst, best assessment) figureSet {
	switch rule {
	case RoleRule:
		// One winning measure is enough, so once there is one the other does not matter.
		if !worst.timeWins && !worst.findingsWin {
			return figureSet{findings: best.findingsWin, time: best.timeWins}
		}
	case ModelRule:
		return figureSet{findings: !worst.findingsHold, cost: !worst.cheaper}
	}
	return figureSet{}
}

// stepsToSettle returns what to do about each unknown that could change the
// outcome: first the steps for runs, and then one for each sheet.
func stepsToSettle(pairs []Pair, deciding figureSet) []Step {
	if len(pairs) == 0 {
		return []Step{{Text: "No task has both arms. Give the two runs of each task the same task name."}}
	}
	var steps []Step
	var sheets []*sheetBlanks
	for _, p := range pairs {
		inTask := deciding
		inTask.defects = worstCase(elapsedTime).addsDefects(p)
		inTask.time = deciding.time && p.bothFinished()
		for _, c := range []Cell{p.Baseline, p.Candidate} {
			for _, t := range c.trials {
				missing := c.missingFrom(t, inTask)
				if t.profile != nil {
					steps = append(steps, t.stepsFor(missing)...)
				} else if missing != (figureSet{}) {
					sheets = addBlanks(sheets, t, missing)
				}
			}
		}
	}
	for _, s := range sheets {
		steps = append(steps, s.step())
	}
	return steps
}

// missingFrom returns those of some figures that one of the cell's trials leaves
// uncertain. The other repeats may fix a median without it, as they never can a mean.
func (c Cell) missingFrom(t Trial, among figureSet) figureSet {
	trial := t.bounds()
	return figureSet{
		findings: among.findings && trial.accepted.uncertain(),
		defects:  among.defects && trial.defects.uncertain(),
		time:     among.time && trial.elapsed.uncertain() && c.bounds.elapsed.uncertain(),
		cost:     among.cost && trial.cost.uncertain() && c.bounds.cost.uncertain(),
	}
}

// stepsFor returns what to do about the missing figures of a run.
func (t Trial) stepsFor(missing figureSet) []Step {
	var steps []Step
	add := func(remedy string, command ...string) {
		text := fmt.Sprintf("%s, %s: %s", t.Task, t.Arm, remedy)
		steps = append(steps, Step{Text: text, Command: transcript.NewCommand(command...)})
	}
	p := t.profile
	if missing.findings {
		if p.Unjudged > 0 {
			add("judge "+counted(p.Unjudged, "finding"), "judge", p.Name)
		} else {
			add("confirm that it has no findings, or add them", "judge", p.Name, "--none")
		}
	}
	if missing.defects {
		if p.UnjudgedDefects > 0 {
			add("judge "+counted(p.UnjudgedDefects, "integration defect"), "judge", p.Name)
		}
		if p.DefectsUnseen {
			add("its log cannot show every integration defect; record any with --add-defect, or confirm that "+
				"there are no more", "judge", p.Name, "--no-defects")
		}
	}
	if missing.time {
		add("its log has no complete times; enter the run in a results sheet instead")
	}
	if missing.cost {
		add("its cost is unknown or a lower bound; see why with", "profile", p.Name)
	}
	return steps
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// sheetBlanks are the cells of one sheet that have to be filled in.
type sheetBlanks struct {
	row                              Trial // any of its rows, for where the sheet came from
	elapsed, cost, accepted, defects []int // the lines on which each column is blank
}

// addBlanks notes the missing figures of a row with its sheet, which it adds if it is new.
func addBlanks(sheets []*sheetBlanks, row Trial, missing figureSet) []*sheetBlanks {
	i := slices.IndexFunc(sheets, func(s *sheetBlanks) bool { return s.row.Sheet == row.Sheet })
	if i < 0 {
		i = len(sheets)
		sheets = append(sheets, &sheetBlanks{row: row})
	}
	s := sheets[i]
	if missing.time {
		s.elapsed = append(s.elapsed, row.Line)
	}
	if missing.cost {
		s.cost = append(s.cost, row.Line)
	}
	if missing.findings {
		s.accepted = append(s.accepted, row.Line)
	}
	if missing.defects {
		s.defects = append(s.defects, row.Line)
	}
	return sheets
}

func (s *sheetBlanks) step() Step {
	var places []string
	add := func(column string, lines []int) {
		if lines != nil {
			places = append(places, column+" on "+spellLines(lines))
		}
	}
	add(elapsedColumn, s.elapsed)
	add(costColumn, s.cost)
	add(acceptedColumn, s.accepted)
	add(defectsColumn, s.defects)

	text := fmt.Sprintf("In %s, fill in %s. Then", s.row.Sheet, strings.Join(places, "; "))
	if s.row.Path == "" {
		return Step{Text: text + ": " + cmp.Or(s.row.Reimport, "have its owner import and export it again.")}
	}
	return Step{Text: text, Command: transcript.NewCommand("import", s.row.Path, "--experiment", s.row.Experiment)}
}

// spellLines returns "line 3" or "lines 3, 5-8".
func spellLines(lines []int) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if len(lines) == 1 {
		return "line " + strconv.Itoa(lines[0])
	}
	var ranges []string
	for first := 0; first < len(lines); {
		last := first
		for last+1 < len(lines) && lines[last+1] == lines[last]+1 {
			last++
		}
		text := strconv.Itoa(lines[first])
		if last > first {
			text += "-" + strconv.Itoa(lines[last])
		}
		ranges = append(ranges, text)
		first = last + 1
	}
	return "lines " + strings.Join(ranges, ", ")
}
