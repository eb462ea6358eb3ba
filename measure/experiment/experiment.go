package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// DefaultBaseline is the arm that others are held against unless told otherwise.
const DefaultBaseline = "single"

// A Result is an experiment with a verdict on each arm but the baseline.
type Result struct {
	Name, Baseline string
	Rule           Rule
	Verdicts       []Verdict
	Warnings       []transcript.Warning
}

// A Pair is one task in the baseline and in the arm under test.
type Pair struct {
	Task      string `json:"task"`
	Baseline  Cell   `json:"baseline"`
	Candidate Cell   `json:"candidate"`
	Time      Score  `json:"time"`
	Findings  Score  `json:"findings"`
	Cost      Score  `json:"cost"`
	// AddsDefects says that the arm has more defects, whatever is still unknown.
	AddsDefects bool `json:"adds_defects"`
}

// The names of the measures that can win.
const (
	OnTime     = "elapsed time"
	OnFindings = "accepted findings"
	OnCost     = "cost"
)

// A Verdict is a rule's answer for one arm.
type Verdict struct {
	Arm      string
	Outcome  Outcome
	Pairs    []Pair
	Unpaired []string // tasks that lack one of the two arms

	Baseline, Candidate  Measures // totals over Pairs
	Time, Findings, Cost Tally
	// TimeRatio is the geometric mean of the arm's time over the baseline's.
	TimeRatio measure.Amount

	// Evidence and P grade the winning Measure, which is empty if none wins.
	Measure  string
	Evidence Evidence
	P        float64
	// MoreWins is how many further tasks a keep or move must win to be
	// significant. Until then it is provisional.
	MoreWins int
	// Against says what rules out a keep or move, and Settle what would decide
	// an undecided outcome.
	Against, Settle []string
	// Roles are those that the arm's runs delegated to.
	Roles []string
}

// Evaluate pairs trials by task and applies a rule. Names of tasks and arms
// match whatever their case.
func Evaluate(name string, trials []Trial, baseline string, rule Rule) (*Result, error) {
	result := &Result{Name: name, Baseline: baseline, Rule: rule}
	var tasks, arms []string
	cells := map[[2]string][]Trial{}
	for _, t := range trials {
		if t.Task == "" || t.Arm == "" {
			result.warn("unlabelled", "Run %s has no task or no arm, and is left out. Give both with: ctxstat runs label %[1]s --task T --arm A",
				t.profile.Name)
			continue
		}
		key := [2]string{spelling(&tasks, t.Task), spelling(&arms, t.Arm)}
		cells[key] = append(cells[key], t)
	}
	base := slices.IndexFunc(arms, func(arm string) bool { return strings.EqualFold(arm, baseline) })
	switch {
	case len(arms) == 0:
		return nil, fmt.Errorf("no run of experiment %q has both a task and an arm; give them with ctxstat runs label RUN --task T --arm A", name)
	case base < 0:
		return nil, fmt.Errorf("experiment %q has no arm named %q, only %s; name the baseline with --baseline", name, baseline, strings.Join(arms, ", "))
	case len(arms) == 1:
		return nil, fmt.Errorf("experiment %q has only the arm %q; import the other runs with another --arm", name, arms[0])
	}
	result.Baseline = arms[base]
	for _, arm := range slices.Delete(arms, base, base+1) {
		v := Verdict{Arm: arm}
		for _, task := range tasks {
			before, after := cells[[2]string{task, result.Baseline}], cells[[2]string{task, arm}]
			if before != nil && after != nil {
				v.Pairs = append(v.Pairs, newPair(task, before, after))
			} else if before != nil || after != nil {
				v.Unpaired = append(v.Unpaired, task)
			}
		}
		v.decide(rule)
		result.qualify(&v)
		result.Verdicts = append(result.Verdicts, v)
	}
	return result, nil
}

// spelling returns the first spelling of a name in a list, to which it is added if new.
func spelling(names *[]string, name string) string {
	for _, known := range *names {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	*names = append(*names, name)
	return name
}

func newPair(task string, baseline, candidate []Trial) Pair {
	p := Pair{Task: task, Baseline: reduce(baseline), Candidate: reduce(candidate)}
	settled := func(score func(view, Pair) Score) Score {
		if worst := score(view{}, p); worst == score(view{favourable: true}, p) {
			return worst
		}
		return Open
	}
	p.Time, p.Findings, p.Cost = settled(view.timeScore), settled(view.findingScore), settled(view.costScore)
	p.AddsDefects = view{favourable: true}.addsDefects(p)
	return p
}

func (v *Verdict) decide(rule Rule) {
	v.Outcome, v.Evidence, v.P = outcome(rule, v.Pairs, false), NoEvidence, 1
	v.Baseline, v.Candidate = sumOf(v.Pairs, func(p Pair) Cell { return p.Baseline }), sumOf(v.Pairs, func(p Pair) Cell { return p.Candidate })
	var logRatios []float64
	for _, p := range v.Pairs {
		v.Time.add(p.Time)
		v.Findings.add(p.Findings)
		v.Cost.add(p.Cost)
		if a, b := p.Baseline.Elapsed, p.Candidate.Elapsed; a.Value > 0 && b.Value > 0 && !p.Baseline.Failed() && !p.Candidate.Failed() {
			logRatios, v.TimeRatio.Basis = append(logRatios, math.Log(b.Value/a.Value)), b.Minus(a).Basis
		}
	}
	if logRatios != nil {
		v.TimeRatio.Value = math.Exp(mean(logRatios))
	}
	if len(v.Pairs) < fewestTasks {
		v.Evidence = Anecdote
	}
	worst, best := view{}.reckon(v.Pairs), view{favourable: true}.reckon(v.Pairs)
	var winning Tally
	consider := func(name string, wins bool, t Tally) {
		if p := signTest(t.Wins, t.Losses); wins && (v.Measure == "" || p < v.P) {
			v.Measure, v.Evidence, v.P, winning = name, grade(t, len(v.Pairs)), p, t
		}
	}
	consider(OnFindings, rule == RoleRule && worst.findingsWin, worst.findings)
	consider(OnTime, rule == RoleRule && worst.timeWins, worst.time)
	consider(OnCost, rule == ModelRule && worst.cheaper, worst.cost)
	switch v.Outcome {
	case Keep, Move:
		v.MoreWins = winsToSettle(winning)
	case Drop, Stay:
		v.Against = v.objections(rule, best)
	case Undecided:
		v.Settle = v.unknowns(rule, worst, best)
	}
}

func (v *Verdict) objections(rule Rule, best reckoning) []string {
	var reasons, tasks []string
	for _, p := range v.Pairs {
		if p.AddsDefects {
			tasks = append(tasks, p.Task)
		}
	}
	if tasks != nil {
		reasons = append(reasons, "it adds integration defects on "+strings.Join(tasks, ", "))
	}
	if rule == RoleRule && !best.timeWins && !best.findingsWin {
		reasons = append(reasons, "it wins on neither accepted findings nor elapsed time")
	}
	if rule == ModelRule && !best.cheaper {
		reasons = append(reasons, "it does not cost less")
	}
	if rule == ModelRule && !best.findingsHold {
		reasons = append(reasons, "its accepted findings fall, or are none")
	}
	return reasons
}

// unknowns names each unknown that could change the outcome, with its remedy.
func (v *Verdict) unknowns(rule Rule, worst, best reckoning) []string {
	if len(v.Pairs) == 0 {
		return []string{"No task has both arms. Label a run of each arm with the same --task."}
	}
	won := worst.timeWins || worst.findingsWin
	findings := rule == RoleRule && !won && best.findingsWin || rule == ModelRule && !worst.findingsHold
	time, cost := rule == RoleRule && !won && best.timeWins, rule == ModelRule && !worst.cheaper
	var steps []string
	for _, p := range v.Pairs {
		for _, t := range slices.Concat(p.Baseline.trials, p.Candidate.trials) {
			d := t.decisive()
			needs := need{findings && d.accepted.open(), view{}.addsDefects(p) && d.defects.open(), time && d.elapsed.open(), cost && d.cost.open()}
			steps = append(steps, t.remedies(needs)...)
		}
	}
	return steps
}

type need struct{ findings, defects, time, cost bool }

func (t Trial) remedies(n need) []string {
	var steps, columns []string
	add := func(needed bool, column, remedy string) {
		if needed {
			columns, steps = append(columns, column), append(steps, fmt.Sprintf("%s, %s: %s", t.Task, t.Arm, remedy))
		}
	}
	p := t.profile
	if p == nil {
		p = &measure.Profile{}
	}
	judge := "ctxstat judge " + p.Name
	add(n.findings && p.Unjudged > 0, "accepted", fmt.Sprintf("judge %d finding(s): %s", p.Unjudged, judge))
	add(n.findings && p.Unjudged == 0, "accepted", "confirm that it has no findings, or add them: "+judge+" --none")
	add(n.defects, "defects", "judge or record its integration defects: "+judge)
	add(n.time, "elapsed", "its log has no complete times; enter the run in a results sheet instead")
	add(n.cost, "cost", "its cost is unknown or a floor; see why with: ctxstat profile "+p.Name)
	if t.profile == nil && columns != nil {
		return []string{fmt.Sprintf("%s, %s: fill in %s on line %d, then: ctxstat import %s --experiment %s",
			t.Task, t.Arm, strings.Join(columns, " and "), t.Line, measure.ShellWord(t.Sheet), measure.ShellWord(t.Experiment))}
	}
	return steps
}

// qualify warns of all that may have made the arms differ, besides the role or model.
func (r *Result) qualify(v *Verdict) {
	if v.Unpaired != nil {
		r.warn("unpaired", "Left out of the verdict on %s, for lack of one arm: %s.", v.Arm, strings.Join(v.Unpaired, ", "))
	}
	if byWall := outcome(r.Rule, v.Pairs, true); byWall != v.Outcome {
		r.warn("wall-time", "By wall time, which includes waiting for a person, the outcome for %s would be %s.", v.Arm, byWall)
	}
	var confounds []transcript.Warning
	tasks := map[transcript.Warning][]string{}
	for _, p := range v.Pairs {
		for _, after := range p.Candidate.trials {
			if after.profile == nil {
				continue
			}
			for _, w := range after.profile.Delegations() {
				spelling(&v.Roles, w.Role)
			}
			for _, before := range p.Baseline.trials {
				if before.profile == nil {
					continue
				}
				for _, w := range measure.Confounds(before.profile, after.profile) {
					if tasks[w] == nil {
						confounds = append(confounds, w)
					}
					if !slices.Contains(tasks[w], p.Task) {
						tasks[w] = append(tasks[w], p.Task)
					}
				}
			}
		}
	}
	for _, w := range confounds {
		r.warn(w.Code, "%s (%s: %s)", w.Message, v.Arm, strings.Join(tasks[w], ", "))
	}
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}
