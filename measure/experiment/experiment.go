package experiment

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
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
	// TimeRatio is the geometric mean of the arm's time over the baseline's,
	// on the tasks where both are known.
	TimeRatio measure.Amount
	// Costed is the number of tasks whose cost is known in both arms, and
	// CostedTotals the baseline's and the arm's cost over those.
	Costed       int
	CostedTotals [2]measure.Amount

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
	// Steps is Settle with each command apart from its sentence.
	Steps []Step
	// Roles are those that the arm's runs delegated to.
	Roles []string
}

// Evaluate pairs trials by task and applies a rule. Names of tasks and arms
// match whatever their case, and whether spaces, hyphens or underscores part their words.
func Evaluate(name string, trials []Trial, baseline string, rule Rule) (*Result, error) {
	result := &Result{Name: name, Baseline: baseline, Rule: rule}
	var taskNames, armNames names
	cells := map[[2]string][]Trial{}
	for _, t := range trials {
		if t.Task == "" || t.Arm == "" {
			result.unlabelled(t)
			continue
		}
		key := [2]string{taskNames.spell(t.Task), armNames.spell(t.Arm)}
		cells[key] = append(cells[key], t)
	}
	tasks, arms := taskNames.list, armNames.list
	base := slices.IndexFunc(arms, func(arm string) bool { return fold(arm) == fold(baseline) })
	if base < 0 && baseline == DefaultBaseline { // as compare heads its column
		base = slices.IndexFunc(arms, func(arm string) bool { return fold(arm) == "single agent" })
	}
	switch {
	case len(arms) == 0:
		return nil, fmt.Errorf("no run of experiment %q has both a task and an arm; label its runs with --task and --arm", name)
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

// Overlap reports whether two lists have trials that would count as repeats of each other.
func Overlap(a, b []Trial) bool {
	cell := func(t Trial) [3]string { return [3]string{strings.ToLower(t.Experiment), fold(t.Task), fold(t.Arm)} }
	cells := map[[3]string]bool{}
	for _, t := range a {
		cells[cell(t)] = true
	}
	return slices.ContainsFunc(b, func(t Trial) bool { return cells[cell(t)] })
}

var wordBreak = regexp.MustCompile(`[\s_\p{Pd}]+`)

// fold returns what the spellings of one name have in common.
func fold(name string) string {
	return strings.TrimRight(strings.TrimSpace(wordBreak.ReplaceAllString(strings.ToLower(name), " ")), ".,:;")
}

// names lists names in the order and the spelling in which they first came.
type names struct {
	list  []string
	first map[string]string
}

// spell adds a name if it is new, and returns its first spelling.
func (n *names) spell(name string) string {
	key := fold(name)
	if _, known := n.first[key]; !known {
		if n.first == nil {
			n.first = map[string]string{}
		}
		name = cmp.Or(strings.TrimRight(name, ".,:;"), name)
		n.first[key], n.list = name, append(n.list, name)
	}
	return n.first[key]
}

func newPair(task string, baseline, candidate []Trial) Pair {
	p := Pair{Task: task, Baseline: reduce(baseline), Candidate: reduce(candidate)}
	settled := func(score func(view, Pair) Score) Score {
		if worst := score(view{}, p); worst == score(view{favourable: true}, p) {
			return worst
		}
		return open
	}
	p.Time, p.Findings, p.Cost = settled(view.timeScore), settled(view.findingScore), settled(view.costScore)
	p.AddsDefects = view{favourable: true}.addsDefects(p)
	return p
}

func (v *Verdict) decide(rule Rule) {
	v.Outcome, v.Evidence, v.P = outcome(rule, v.Pairs, false), noEvidence, 1
	v.sum()
	if len(v.Pairs) < fewestTasks {
		v.Evidence = Anecdote
	}
	worst, best := view{}.reckon(v.Pairs), view{favourable: true}.reckon(v.Pairs)
	var winning Tally
	consider := func(name string, wins bool, t Tally) {
		evidence, p := grade(t, len(v.Pairs)), signTest(t.Wins, t.Losses)
		if wins && (v.Measure == "" || evidence.stronger(v.Evidence) || evidence == v.Evidence && p < v.P) {
			v.Measure, v.Evidence, v.P, winning = name, evidence, p, t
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
		v.Steps = v.unknowns(rule, worst, best)
		for _, step := range v.Steps {
			v.Settle = append(v.Settle, step.Command.After(step.Text, ""))
		}
	}
}

// sum fills in the totals and tallies.
func (v *Verdict) sum() {
	v.Baseline, v.Candidate = sumOf(v.Pairs, func(p Pair) Cell { return p.Baseline }), sumOf(v.Pairs, func(p Pair) Cell { return p.Candidate })
	var logRatios []float64
	var differences measure.Sum // for their basis
	var costs [2]measure.Sum
	for _, p := range v.Pairs {
		v.Time.add(p.Time)
		v.Findings.add(p.Findings)
		v.Cost.add(p.Cost)
		if a, b := p.Baseline.Elapsed, p.Candidate.Elapsed; a.Exact() && b.Exact() && min(a.Value, b.Value) > 0 &&
			!p.Baseline.failed() && !p.Candidate.failed() {
			logRatios = append(logRatios, math.Log(b.Value/a.Value))
			differences.Add(b.Minus(a))
		}
		if p.Baseline.Cost.Known() && p.Candidate.Cost.Known() {
			v.Costed++
			costs[0].Add(p.Baseline.Cost)
			costs[1].Add(p.Candidate.Cost)
		}
	}
	if logRatios != nil {
		v.TimeRatio = measure.Amount{Value: math.Exp(mean(logRatios)), Basis: differences.Amount().Basis}
	}
	if v.Costed > 0 {
		v.CostedTotals = [2]measure.Amount{costs[0].Amount(), costs[1].Amount()}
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
		reason := "its accepted findings fall"
		if v.Baseline.Accepted.Value < 1 {
			reason = "it has no accepted finding to show that quality holds"
		}
		reasons = append(reasons, reason)
	}
	return reasons
}
