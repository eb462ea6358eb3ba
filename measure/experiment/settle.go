package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Step is something that a person can do to make a figure known.
type Step = transcript.Suggestion

// A figureSet is a choice among the figures that the rules look at.
type figureSet struct{ score, findings, defects, time, cost bool }

// stepsToSettle returns what to do about each unknown figure: first the steps for runs, and then one for each sheet.
func stepsToSettle(pairs []Pair, by QualityMeasure) []Step {
	if len(pairs) == 0 {
		return []Step{{Purpose: "No task has both arms. Give the two runs of each task the same task name."}}
	}
	var steps []Step
	var sheets []*sheetBlanks
	for _, p := range pairs {
		for _, t := range p.trials() {
			// The other repeats may fix a median without it, as they never can a mean.
			missing := figureSet{
				score:    by == ByScore && !t.quality(by).Exact(),
				findings: by == ByFindings && !t.quality(by).Exact(),
				defects:  !t.Defects.Exact(),
				time:     !t.Elapsed.Exact() && !t.NeverAccepted && !p.time(elapsedTime).known(),
				cost:     !t.likelyCost().Exact() && !p.cost().known(),
			}
			if t.profile != nil {
				steps = append(steps, t.stepsFor(missing)...)
			} else if missing != (figureSet{}) {
				sheets = addBlanks(sheets, t, missing)
			}
		}
	}
	for _, s := range sheets {
		steps = append(steps, s.step())
	}
	return steps
}

// stepsFor returns what to do about the missing figures of a run.
func (t Trial) stepsFor(missing figureSet) []Step {
	var steps []Step
	add := func(remedy string, command ...string) {
		text := fmt.Sprintf("%s, %s: %s", t.Task, t.Arm, remedy)
		steps = append(steps, Step{Purpose: text, Command: transcript.NewCommand(command...)})
	}
	p := t.profile
	if missing.score {
		add("give it a score from 0 to 1", "runs", "label", p.Name, "--score", "SCORE")
	}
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
	row                                     Trial // any of its rows, for where the sheet came from
	elapsed, cost, accepted, score, defects []int // the lines on which each column is blank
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
	if missing.score {
		s.score = append(s.score, row.Line)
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
	add(scoreColumn, s.score)
	add(defectsColumn, s.defects)

	text := fmt.Sprintf("In %s, fill in %s. Then", s.row.Sheet, strings.Join(places, "; "))
	if s.row.Path == "" {
		return Step{Purpose: text + " have its owner import and export it again."}
	}
	return Step{Purpose: text, Command: transcript.NewCommand("import", s.row.Path, "--experiment", s.row.Experiment)}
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
