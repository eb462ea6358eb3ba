package experiment

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
)

// A QualityMeasure is what an experiment's quality is measured by.
type QualityMeasure string

// The measures, the finest first.
const (
	ByScore    QualityMeasure = "score"    // from 0 to 1
	ByFindings QualityMeasure = "findings" // accepted ones
	ByFinished QualityMeasure = "finished" // whether a run reached an accepted result
)

// finestMeasure returns the first of the measures that some trials have.
func finestMeasure(trials []Trial) QualityMeasure {
	switch {
	case slices.ContainsFunc(trials, func(t Trial) bool { return t.Score.Known() }):
		return ByScore
	case slices.ContainsFunc(trials, Trial.hasFindings):
		return ByFindings
	}
	return ByFinished
}

// hasFindings reports whether the trial has findings or a count of them, in a task that is about findings.
func (t Trial) hasFindings() bool {
	unjudged := t.profile != nil && len(t.profile.Findings) > 0
	return !t.onlyChecked() && (t.Accepted.Known() || t.Rejected.Known() || unjudged)
}

// onlyChecked reports whether the trial's task has a check, and no known bug.
func (t Trial) onlyChecked() bool { return t.mark().Checked && t.mark().Bugs == 0 }

// quality returns the trial's quality by a measure. Among findings, to pass a task's check counts as one.
func (t Trial) quality(by QualityMeasure) measure.Amount {
	switch {
	case t.NeverAccepted:
		return measure.Count(0, measure.Entered)
	case by == ByScore:
		return t.Score
	case by == ByFindings && t.mark().Bugs > 0:
		return t.bugsFound()
	case by == ByFindings && !t.onlyChecked():
		return t.Accepted
	}
	return measure.Count(1, measure.Entered)
}

// Quality is a verdict's estimate of quality, for programs.
type Quality struct {
	Measure   QualityMeasure `doc:"measure"`
	Baseline  measure.Amount `doc:"baseline,value"`
	Candidate measure.Amount `doc:"candidate,value"`
	Interval  *[2]float64    `doc:"interval"` // of the difference
	// KnownBugs is the number in the pairs whose quality is known, or 0 if one of them has none.
	KnownBugs int
}

// ParseShare reads a share from 0 to 1, as a person or a script writes it: "0.8", "0,8", "80%" or "8/10".
// Its error completes a sentence that begins with the text.
func ParseShare(text string) (float64, error) {
	number := func(text string) (float64, error) {
		return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	}
	text = strings.TrimSpace(text)
	if percent, isPercent := strings.CutSuffix(text, "%"); isPercent {
		text = percent + "/100"
	}
	above, below, isFraction := strings.Cut(text, "/")
	if !isFraction {
		below = "1"
	}
	part, partErr := number(above)
	whole, wholeErr := number(below)
	if share := part / whole; partErr == nil && wholeErr == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, errors.New("is not from 0 to 1; write it like 0.8 or 80%")
}

// ParseMargin reads a percentage, with or without its sign, and returns it as a share.
func ParseMargin(text string) (float64, error) {
	number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	margin, err := ParseShare(number + "%")
	switch {
	case err != nil || margin == 0:
		return 0, errors.New("is no percentage above 0 and up to 100, such as 20")
	case margin < 0.01 && !hasSign:
		return 0, errors.New("could be a share or a percentage; write it like 20%")
	}
	return margin, nil
}
