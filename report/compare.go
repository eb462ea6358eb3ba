package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// shownDelegations is the most delegations that get a sentence each.
const shownDelegations = 3

// A compareDocument builds the Document of two runs.
type compareDocument struct {
	*Document
	result    *profile.Comparison
	baseline  comparedRun
	candidate comparedRun
}

// A comparedRun is one side of a comparison.
type comparedRun struct {
	*profile.Profile
	label string // such as "Single agent"
}

// Compare returns two runs side by side.
func Compare(result *profile.Comparison, zone *time.Location) *Document {
	return newCompareDocument(result, zone).Document
}

// CompareLatest is Compare for two runs that the user did not name. It opens
// with how each began, so that a wrong choice shows.
func CompareLatest(result *profile.Comparison, zone *time.Location) *Document {
	d := newCompareDocument(result, zone)
	d.title = "The last two runs in this folder"
	d.hideTitleInText = false
	var titles bullets
	for _, run := range d.runs() {
		if run.Title != "" {
			titles = append(titles, run.label+": "+run.Title)
		}
	}
	if len(titles) > 0 {
		d.blocks = slices.Insert(d.blocks, 0, block(titles))
	}
	return d.Document
}

func newCompareDocument(result *profile.Comparison, zone *time.Location) compareDocument {
	d := compareDocument{
		Document:  newDocument("Did delegating pay off?"),
		result:    result,
		baseline:  comparedRun{Profile: result.Baseline, label: "Baseline"},
		candidate: comparedRun{Profile: result.Candidate, label: "Candidate"},
	}
	if singleThenDelegated(result.Baseline, result.Candidate) {
		d.baseline.label = "Single agent"
		d.candidate.label = "Delegated"
	}
	d.hideTitleInText = true
	d.subtitle = fmt.Sprintf("%s: %s. %s: %s.",
		d.baseline.label, describeRun(result.Baseline, zone),
		d.candidate.label, describeRun(result.Candidate, zone))
	d.toJSON = d.json
	d.scaleDollars(max(d.baseline.Cost.Value, d.candidate.Cost.Value))

	d.addTiles()
	d.addMeasures()
	d.addAnswer()
	d.addDelegations()
	for _, run := range d.runs() {
		d.addAlerts(run.Profile, run.label+": ", zone)
	}
	scale := scaleToFit(result.Baseline, result.Candidate)
	for _, run := range d.runs() {
		d.addTimeline(run.label+": size of each window", run.Profile, scale)
	}
	d.addQuestions()
	d.add(blankLine{})
	for _, run := range d.runs() {
		adjective := strings.ReplaceAll(strings.ToLower(run.label), " ", "-")
		d.suggestJudging(run.Profile, "the "+adjective+" run")
	}
	d.addWarnings()
	return d
}

func (d compareDocument) runs() []comparedRun { return []comparedRun{d.baseline, d.candidate} }

// singleThenDelegated reports whether only the second of two runs delegated.
func singleThenDelegated(first, second *profile.Profile) bool {
	return len(first.Delegations()) == 0 && mayHaveDelegated(second)
}

// mayHaveDelegated is true of snapshots too, since they do not show subagents.
func mayHaveDelegated(p *profile.Profile) bool {
	return len(p.Delegations()) > 0 || p.SnapshotsOnly()
}

func (d compareDocument) addAnswer() {
	saved := d.result.Saved
	if !saved.Known() {
		d.say(lead, "The saving cannot be told: the growth of a main window is unknown.")
		return
	}
	subject := "The candidate"
	if singleThenDelegated(d.baseline.Profile, d.candidate.Profile) {
		subject = "Delegating"
	}
	size := d.size(d.baseline.Profile, magnitude(saved))
	sentence := subject + " saved " + size + " of main window"
	if saved.Value < 0 {
		sentence = subject + " put " + size + " more into the main window"
	}

	extra := d.candidate.Cost.Minus(d.baseline.Cost)
	signKnown := d.change(d.baseline.Cost, d.candidate.Cost).text != markUnknown
	if extra.Known() && signKnown {
		sentence += fmt.Sprintf(" and cost %s %s", d.dollars(magnitude(extra)).text, moreOrLess(extra.Value))
	}
	d.say(lead, "%s.", sentence)
}

// addDelegations says what the candidate's subagents kept out, and how well the
// model behind that predicts the baseline.
func (d compareDocument) addDelegations() {
	p := d.candidate.Profile
	if delegations := p.Delegations(); len(delegations) <= shownDelegations {
		for _, w := range delegations {
			d.say(plain, "%s", d.delegationSentence(p, w))
		}
	} else {
		d.say(plain, "%s", d.allDelegationsSentence(p))
		d.suggest("For each of them", "profile", p.Name)
	}
	if d.result.Saved.Known() && p.KeptOut.Known() && len(p.Delegations()) > 0 {
		const difference = "Saved compares two runs, which did not read and say the same. " +
			"Kept out is within one: what the subagent took in, less its brief and what it returned."
		d.say(aside, "%s", joinNonEmpty(" ", difference, d.wrappingSentence(p)))
	}
	for _, run := range d.runs() {
		if readings, ok := run.Readings(); ok {
			d.say(aside, "%s: %s", run.label, d.readingsSentence(readings))
		}
	}
	if modelError := d.result.ModelError; modelError.Known() {
		const format = "Replayed inline, with the same reads, that run comes to %s: " +
			"%s against the real single-agent run."
		d.say(aside, format, d.dollars(p.CostWithoutSubagents()).text, formatChange(modelError.Value))
	}
}

func (d compareDocument) addWarnings() {
	d.addWarningsOf(d.baseline, d.candidate)
	d.addWarningsOf(d.candidate, d.baseline)
	d.Warn(d.result.Warnings...)
	if len(d.baseline.Delegations()) > 0 && !mayHaveDelegated(d.candidate.Profile) {
		d.Warn(transcript.Warnf("reversed",
			"The first run delegated and the second did not. For the usual reading, give the single-agent run first."))
	}
	d.Warn(profile.Confounds(d.baseline.Profile, d.candidate.Profile)...)
}

// addWarningsOf adds a run's warnings. Each names the run, unless the other run has it too.
func (d compareDocument) addWarningsOf(run, other comparedRun) {
	for _, w := range run.Warnings {
		if !slices.Contains(other.Warnings, w) {
			w.Message = run.label + ": " + w.Message
		}
		d.Warn(w)
	}
}

type compareJSON struct {
	envelope
	Baseline   runJSON        `json:"baseline"`
	Candidate  runJSON        `json:"candidate"`
	Saved      measure.Amount `json:"saved"`
	InlineCost measure.Amount `json:"inline_cost_usd"`
	ModelError measure.Amount `json:"inline_error"`
}

func (d compareDocument) json(e envelope) jsonDocument {
	return compareJSON{
		envelope:   e,
		Baseline:   newRunJSON(d.baseline.Profile),
		Candidate:  newRunJSON(d.candidate.Profile),
		Saved:      d.result.Saved,
		InlineCost: d.candidate.CostWithoutSubagents(),
		ModelError: d.result.ModelError,
	}
}
