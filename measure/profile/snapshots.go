package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// snapshotGrowth is the difference between a run's first and last /context snapshots.
type snapshotGrowth struct {
	growth measure.Amount
	// rounding is the most by which the printed figures can put growth off.
	rounding int64
	problem  string // why two snapshots give no growth
}

// The units to which /context rounds, in tokens.
const tenthOfK, wholeK = 100, 1000

func growthBetween(snapshots []transcript.Snapshot) snapshotGrowth {
	if len(snapshots) < 2 {
		return snapshotGrowth{}
	}
	model := snapshots[0].Model
	for i, s := range snapshots[1:] {
		switch {
		case s.Compacted:
			return snapshotGrowth{problem: "the conversation was compacted or cleared between them"}
		case model != "" && s.Model != "" && !strings.EqualFold(model, s.Model):
			return snapshotGrowth{problem: fmt.Sprintf("the model changed from %s to %s between them", model, s.Model)}
		}
		// A fall between two in the middle does not show from the first to the last.
		if step := difference(snapshots[i], s); step.problem == smaller {
			return step
		}
		model = cmp.Or(model, s.Model)
	}
	return difference(snapshots[0], snapshots[len(snapshots)-1])
}

const smaller = "a later one is smaller, so they span a compaction, are of different runs or are in the wrong order"

// difference returns the growth between two snapshots: by their rows if both have
// them, and else by their totals.
func difference(before, after transcript.Snapshot) snapshotGrowth {
	bothHaveRows := before.HasContent() && after.HasContent()
	var growth int64
	var steps int64 // the sum of the units to which the figures that differ were rounded
	switch {
	case bothHaveRows && !cutOff(before, after) && !cutOff(after, before):
		growth = after.Used() - before.Used()
		steps = unlikeSteps(before, after) + unlikeSteps(after, before)
	case bothHaveRows || before.Total == nil || after.Total == nil:
		return snapshotGrowth{problem: "one of them is cut off, and lacks rows or the total that the other has"}
	case before.Total.Tokens < 0 || after.Total.Tokens < 0 || headerDisagrees(before) || headerDisagrees(after):
		return snapshotGrowth{problem: "one of them has no rows, and the totals cannot be right"}
	default:
		growth = after.Total.Tokens - before.Total.Tokens
		steps = before.Total.Step + after.Total.Step
		if steps == tenthOfK+wholeK { // 15k beside 13.4k is 15.0k
			steps = 2 * tenthOfK
		}
	}
	rounding := steps / 2
	if -growth > rounding {
		return snapshotGrowth{problem: smaller}
	}
	return snapshotGrowth{growth: measure.Count(growth, measure.Estimated), rounding: rounding}
}

// cutOff reports whether s has lost content rows at its top or its bottom that other shows.
func cutOff(s, other transcript.Snapshot) bool {
	lacks := func(row transcript.Row) bool {
		return !slices.ContainsFunc(s.Rows, func(r transcript.Row) bool { return r.Label == row.Label })
	}
	if s.Total == nil {
		return other.Rows[0].Class == transcript.Content && lacks(other.Rows[0])
	}
	// Free space follows the content, so a snapshot that shows it is whole.
	if !lacks(transcript.Row{Label: transcript.FreeSpace}) {
		return false
	}
	rowsFallShort := headerDisagrees(s) && s.Total.Tokens > s.Used()
	return rowsFallShort && slices.ContainsFunc(other.Rows, func(row transcript.Row) bool {
		return row.Class == transcript.Content && lacks(row)
	})
}

// unlikeSteps adds up the rounding of the content rows of a that b does not print alike.
func unlikeSteps(a, b transcript.Snapshot) (steps int64) {
	for _, row := range a.Rows {
		alike := func(r transcript.Row) bool { return r.Label == row.Label && r.Tokens == row.Tokens }
		if row.Class == transcript.Content && !slices.ContainsFunc(b.Rows, alike) {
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
	step := s.Total.Step
	if step == tenthOfK && s.Total.Tokens%wholeK == 0 {
		step = wholeK // versions before 2.1 round the header more coarsely than the rows
	}
	slack := (step+content.Step+buffer.Step)/2 + int64(len(s.Rows))
	off := s.Total.Tokens - content.Tokens
	return max(off, -off) > slack && max(off-buffer.Tokens, buffer.Tokens-off) > slack
}

// usedBy returns the size of a snapshot's window. No window is empty, so a zero is a fault of the client's.
func usedBy(s transcript.Snapshot) measure.Amount {
	if s.Used() <= 0 {
		return measure.Amount{}
	}
	return measure.Count(s.Used(), measure.Estimated)
}

// measureSnapshots sizes the main window of a run that has only snapshots.
func (p *Profile) measureSnapshots() {
	main := p.Main()
	last := p.Snapshots[len(p.Snapshots)-1]
	main.Model = last.Model
	main.Growth = p.snapshots.growth
	main.StartUp = usedBy(p.Snapshots[0])
	main.Peak = measure.Amount{}
	for _, s := range p.Snapshots {
		if used := usedBy(s); used.Value > main.Peak.Value {
			main.Peak = used
		}
	}
	for _, row := range last.Rows {
		if row.Class == transcript.Content {
			item := Item{Item: noRecord, remainder: row.Label, Estimate: row.Tokens, Tokens: row.Tokens}
			main.Items = append(main.Items, item)
		}
	}
}
