package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// shownDelegations is the most delegations that get a sentence each.
const shownDelegations = 3

// A comparePage builds the Page of two runs.
type comparePage struct {
	*Page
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
func Compare(result *profile.Comparison, zone *time.Location) *Page {
	return newComparePage(result, zone).Page
}

// CompareLatest is Compare for two runs that the user did not name. It opens
// with how each began, so that a wrong choice shows.
func CompareLatest(result *profile.Comparison, zone *time.Location) *Page {
	d := newComparePage(result, zone)
	d.Title = "The last two runs in this folder"
	d.HideTitleInText = false
	var titles doc.Bullets
	for _, run := range d.runs() {
		if run.Title != "" {
			titles = append(titles, run.label+": "+run.Title)
		}
	}
	if len(titles) > 0 {
		d.Blocks = slices.Insert(d.Blocks, 0, doc.Block(titles))
	}
	return d.Page
}

func newComparePage(result *profile.Comparison, zone *time.Location) comparePage {
	d := comparePage{
		Page:      newPage("Did delegating pay off?"),
		result:    result,
		baseline:  comparedRun{Profile: result.Baseline, label: "Baseline"},
		candidate: comparedRun{Profile: result.Candidate, label: "Candidate"},
	}
	if singleThenDelegated(result.Baseline, result.Candidate) {
		d.baseline.label = "Single agent"
		d.candidate.label = "Delegated"
	}
	d.HideTitleInText = true
	d.Subtitle = fmt.Sprintf("%s: %s. %s: %s.",
		d.baseline.label, describeRun(result.Baseline, zone),
		d.candidate.label, describeRun(result.Candidate, zone))
	d.Result = struct {
		Baseline  measuredRun `doc:"baseline"`
		Candidate measuredRun `doc:"candidate"`
		*profile.Comparison
	}{measureRun(result.Baseline), measureRun(result.Candidate), result}
	d.ScaleDollars(max(d.baseline.Cost.Value, d.candidate.Cost.Value))

	d.addTiles()
	d.addPicture("What filled the windows", panelOf(d.baseline.label, result.Baseline), panelOf(d.candidate.label, result.Candidate))
	d.addMeasures()
	d.addAnswer()
	d.addDelegations()
	for _, run := range d.runs() {
		d.addAlerts(run.Profile, run.label+": ", zone)
	}
	d.addQuestions()
	d.Add(doc.BlankLine{})
	for _, run := range d.runs() {
		adjective := strings.ReplaceAll(strings.ToLower(run.label), " ", "-")
		d.suggestJudging(run.Profile, "the "+adjective+" run")
	}
	d.addWarnings()
	return d
}

func (d comparePage) runs() []comparedRun { return []comparedRun{d.baseline, d.candidate} }

// singleThenDelegated reports whether only the second of two runs delegated.
func singleThenDelegated(first, second *profile.Profile) bool {
	return len(first.Delegations()) == 0 && mayHaveDelegated(second)
}

// mayHaveDelegated is true of snapshots too, since they do not show subagents.
func mayHaveDelegated(p *profile.Profile) bool {
	return len(p.Delegations()) > 0 || p.SnapshotsOnly()
}

func (d comparePage) addAnswer() {
	saved := d.result.NetSaved
	if !saved.Known() {
		d.Say(doc.Lead, "The saving cannot be told: the logs do not show all that entered a main window.")
		return
	}
	subject := "The candidate"
	if singleThenDelegated(d.baseline.Profile, d.candidate.Profile) {
		subject = "Delegating"
	}
	size := d.size(d.baseline.Profile, doc.Magnitude(saved))
	sentence := subject + " saved " + size + " of main window"
	if saved.Value < 0 {
		sentence = subject + " put " + size + " more into the main window"
	}

	if share := d.savedShare(); share.Known() {
		sentence += fmt.Sprintf(" (%s of the first run's growth)", show.Share(math.Abs(share.Value)))
	}
	d.Say(doc.Lead, "%s.", sentence)
	d.Say(doc.Plain, "%s", d.luckSentence())
}

// savedShare returns the net saving as a share of the baseline's growth.
func (d comparePage) savedShare() measure.Amount {
	if growth := d.result.Growth[0].Value; growth > 0 {
		return d.result.NetSaved.Times(1 / growth)
	}
	return doc.Unknown
}

// luckSentence says what one pair shows of the cost.
func (d comparePage) luckSentence() string {
	extra := d.candidate.Cost.Minus(d.baseline.Cost)
	if !extra.Known() {
		return ""
	}
	text := "One pair shows what happened to the window, but much of a difference in cost or time can be luck"
	if signKnown := d.Change(d.baseline.Cost, d.candidate.Cost).Text != doc.MarkUnknown; signKnown {
		text = fmt.Sprintf("It cost %s %s. %s", d.Dollars(doc.Magnitude(extra)).Text, show.MoreOrLess(extra.Value), text)
	}
	estimate := experiment.OnePair(d.baseline.Cost, d.candidate.Cost)
	if !estimate.Known() {
		return text + ": two runs of one set-up sometimes differ twofold."
	}
	low, high := estimate.Interval()
	return fmt.Sprintf("%s: the true change in cost may be anywhere from %s to %s.", text, show.Change(math.Expm1(low)), show.Change(math.Expm1(high)))
}

// addDelegations says what the candidate's subagents kept out, and how well the
// model behind that predicts the baseline.
func (d comparePage) addDelegations() {
	p := d.candidate.Profile
	if delegations := p.Delegations(); len(delegations) <= shownDelegations {
		for _, w := range delegations {
			d.Say(doc.Plain, "%s", d.delegationSentence(p, w))
		}
	} else {
		d.Say(doc.Plain, "%s", d.allDelegationsSentence(p))
		d.Suggest("For each of them", "profile", p.Name)
	}
	if d.result.Saved.Known() && p.KeptOut.Known() && len(p.Delegations()) > 0 {
		d.Say(doc.Aside, "%s", show.JoinNonEmpty(" ", "Kept out is within one run, so it differs from the saving.", d.wrappingSentence(p)))
	}
	for _, run := range d.runs() {
		if readings, ok := run.Reconcile(); ok {
			d.Say(doc.Aside, "%s: %s", run.label, d.readingsSentence(readings))
		}
	}
	if modelError := d.result.ModelError; modelError.Known() {
		const format = "What if one agent had taken the same steps? That comes to %s: " +
			"%s against the real single-agent run."
		d.Say(doc.Aside, format, d.Dollars(d.result.ReplayedCost).Text, show.Change(modelError.Value))
	}
}

func (d comparePage) addWarnings() {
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
func (d comparePage) addWarningsOf(run, other comparedRun) {
	for _, w := range run.Warnings {
		if !slices.Contains(other.Warnings, w) {
			w.Message = run.label + ": " + w.Message
		}
		d.Warn(w)
	}
}
