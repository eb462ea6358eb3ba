package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// seconds returns the time that some spans cover.
func seconds(spans []transcript.Span) float64 {
	var sum transcript.Time
	for _, span := range transcript.Union(spans) {
		sum += span.End - span.Start
	}
	return float64(sum) / 1000
}

// timeSpent returns the seconds in which some agent worked, and those in which all
// that were in a turn waited. Both are estimates if a limit told one from the other.
func timeSpent(work []transcript.Span, waits []transcript.Wait) (elapsed, waiting measure.Amount) {
	if len(work) == 0 {
		return measure.Amount{}, measure.Amount{}
	}
	turns := slices.Clone(work)
	certain := slices.Clone(work)
	for _, wait := range waits {
		turns = append(turns, wait.Span)
		if wait.Asked {
			certain = append(certain, wait.Span)
		}
	}
	basis := measure.Reported
	if len(certain) < len(turns) && seconds(certain) < seconds(turns) {
		basis = measure.Estimated
	}
	elapsed = measure.Amount{Value: seconds(work), Basis: basis}
	return elapsed, measure.Amount{Value: seconds(turns) - elapsed.Value, Basis: basis}
}

// firstReaderOfWaits is the first ReaderVersion that told waiting from work.
const firstReaderOfWaits = 2

// totalTime adds up the time of a run that some ReaderVersion read.
func (p *Profile) totalTime(reader int) {
	var work []transcript.Span
	var waits []transcript.Wait
	for _, w := range p.Windows {
		if w.Kind != transcript.Side {
			work = append(work, w.Spans...)
			waits = append(waits, w.Waits...)
		}
	}
	if work == nil {
		return
	}
	elapsed, waiting := timeSpent(work, waits)
	if paused := min(p.Trial.Waited, elapsed.Value); paused > 0 { // an outage is not the agent's doing
		elapsed = measure.Amount{Value: elapsed.Value - paused, Basis: measure.Estimated}
		waiting = measure.Amount{Value: waiting.Value + paused, Basis: measure.Estimated}
	}
	worked := transcript.Union(work)
	end := worked[len(worked)-1].End
	for _, wait := range waits {
		end = max(end, wait.End)
	}
	wall := measure.Amount{Value: float64(end-worked[0].Start) / 1000, Basis: measure.Reported}
	if slices.ContainsFunc(p.Tally.Warnings, func(w transcript.Warning) bool { return w.Code == transcript.ClockJump }) {
		elapsed.Basis = measure.Estimated
		wall.Basis = measure.Estimated
	}
	mainIsMissing := p.Main().Coverage == transcript.Missing
	p.Elapsed = elapsed.AtLeastIf(mainIsMissing)
	p.Wall = wall.AtLeastIf(mainIsMissing)
	if reader >= firstReaderOfWaits && !p.Headless { // a headless log has only whole durations
		p.Waiting = waiting.AtLeastIf(mainIsMissing)
	}
}
