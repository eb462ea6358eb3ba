package measure

import (
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// snapshotGrowth is the difference between a run's first and last /context snapshots.
type snapshotGrowth struct {
	growth Amount
	// rounding is the most by which the printed figures can put growth off.
	rounding int64
	problem  string // why two snapshots give no growth
}

func growthBetween(snapshots []transcript.Snapshot) snapshotGrowth {
	if len(snapshots) < 2 {
		return snapshotGrowth{}
	}
	before, after := snapshots[0], snapshots[len(snapshots)-1]
	var growth, steps int64
	switch {
	case slices.ContainsFunc(snapshots[1:], func(s transcript.Snapshot) bool { return s.Compacted }):
		return snapshotGrowth{problem: "the conversation was compacted or cleared between them"}
	case before.Model != "" && after.Model != "" && before.Model != after.Model:
		return snapshotGrowth{problem: fmt.Sprintf("the model changed from %s to %s between them", before.Model, after.Model)}
	case comparableRows(before, after):
		growth, steps = after.Used()-before.Used(), unlikeSteps(before, after)+unlikeSteps(after, before)
	case before.Total != nil && after.Total != nil:
		growth, steps = after.Total.Tokens-before.Total.Tokens, before.Total.Step+after.Total.Step
	default:
		return snapshotGrowth{problem: "one of them is cut off, and lacks the rows or the total that the other has"}
	}
	if growth < 0 && -growth > steps/2 {
		return snapshotGrowth{problem: "the later one is smaller, so they span a compaction or are in the wrong order"}
	}
	return snapshotGrowth{growth: tokens(growth, Estimated), rounding: steps / 2}
}

// comparableRows reports whether both snapshots show their content rows from the top.
func comparableRows(a, b transcript.Snapshot) bool {
	scrolled := func(s, other transcript.Snapshot) bool {
		return s.Total == nil && s.Rows[0].Label != other.Rows[0].Label
	}
	return a.HasContent() && b.HasContent() && !scrolled(a, b) && !scrolled(b, a)
}

// unlikeSteps adds up the rounding of the content rows of a that b does not print alike.
func unlikeSteps(a, b transcript.Snapshot) (steps int64) {
	for _, row := range a.Rows {
		if row.Class == transcript.Content && !slices.Contains(b.Rows, row) {
			steps += row.Step
		}
	}
	return steps
}

// headerDisagrees reports whether a snapshot's total is neither its content nor
// its content and buffer, allowing for rounding.
func headerDisagrees(s transcript.Snapshot) bool {
	if s.Total == nil || !s.HasContent() {
		return false
	}
	content, buffer := s.Sum(transcript.Content), s.Sum(transcript.Buffer)
	slack := (s.Total.Step+content.Step+buffer.Step)/2 + int64(len(s.Rows))
	off := s.Total.Tokens - content.Tokens
	return max(off, -off) > slack && max(off-buffer.Tokens, buffer.Tokens-off) > slack
}

// measureSnapshots sizes the main window of a run that has only snapshots.
func (p *Profile) measureSnapshots() {
	main, first, last := p.Main(), p.Snapshots[0], p.Snapshots[len(p.Snapshots)-1]
	main.Model, main.Growth = last.Model, p.snapshots.growth
	main.Opening = tokens(first.Used(), Estimated)
	main.Peak = tokens(max(first.Used(), last.Used()), Estimated)
	for _, row := range last.Rows {
		if row.Class == transcript.Content {
			main.Items = append(main.Items, Item{Item: noRecord, remainder: row.Label, Estimate: row.Tokens, Tokens: row.Tokens})
		}
	}
}
