package profile

import (
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

func panelRow(label string, n int64) transcript.Row {
	class := map[string]transcript.RowClass{"Reserved": transcript.Buffer, "Free space": transcript.Uncounted}[label]
	if class == "" {
		class = transcript.Content
	}
	return transcript.Row{Label: label, Class: class, Printed: transcript.Printed{Tokens: n, Step: tenthOfK}}
}

// panelOf returns a snapshot whose figures are rounded to 0.1k. It has no header if total is 0.
func panelOf(total int64, rows ...transcript.Row) transcript.Snapshot {
	s := transcript.Snapshot{Rows: rows}
	if total != 0 {
		s.Total = &transcript.Printed{Tokens: total, Step: tenthOfK}
	}
	return s
}

func TestGrowthBetweenSnapshots(t *testing.T) {
	type pair = []transcript.Snapshot
	system, reserved := panelRow("System prompt", 13000), panelRow("Reserved", 45000)
	messages := func(n int64) transcript.Row { return panelRow("Messages", n) }
	before, after := panelOf(13400, system, messages(400)), panelOf(15500, system, messages(2500))
	on := func(model string, s transcript.Snapshot) transcript.Snapshot {
		s.Model = model
		return s
	}
	compacted := after
	compacted.Compacted = true
	for name, c := range map[string]struct {
		snapshots        pair
		growth, rounding int64
		problem          string
	}{
		"rows that print alike cancel": {snapshots: pair{before, after}, growth: 2100, rounding: 100},
		"a buffer is not content":      {snapshots: pair{before, panelOf(60500, system, messages(2500), reserved)}, growth: 2100, rounding: 100},
		"a row can be new":             {snapshots: pair{panelOf(13000, system), after}, growth: 2500, rounding: 50},
		"rows in another order":        {snapshots: pair{panelOf(0, messages(400), system), panelOf(0, system, messages(2500))}, growth: 2100, rounding: 100},
		"totals without rows":          {snapshots: pair{before, panelOf(15500)}, growth: 2100, rounding: 100},
		"15k beside 13.4k":             {snapshots: pair{panelOf(13400), {Total: &transcript.Printed{Tokens: 15000, Step: wholeK}}}, growth: 1600, rounding: 100},
		"a fall within rounding":       {snapshots: pair{panelOf(13400), panelOf(13300)}, growth: -100, rounding: 100},
		"first to last":                {snapshots: pair{before, before, after}, growth: 2100, rounding: 100},

		"a compaction":          {snapshots: pair{before, compacted}, problem: "compacted"},
		"another model":         {snapshots: pair{on("a", before), on("b", after)}, problem: "from a to b"},
		"and back":              {snapshots: pair{on("a", before), on("b", before), on("a", after)}, problem: "from a to b"},
		"the wrong order":       {snapshots: pair{after, before}, problem: "smaller"},
		"two runs in one file":  {snapshots: pair{before, after, before, after}, problem: "smaller"},
		"the top scrolled away": {snapshots: pair{panelOf(0, messages(400), reserved), after}, problem: "cut off"},
		"the end is not pasted": {snapshots: pair{panelOf(14400, system), after}, problem: "cut off"},
		"a negative total":      {snapshots: pair{panelOf(-680000), panelOf(15500)}, problem: "cannot be right"},
	} {
		t.Run(name, func(t *testing.T) {
			want := measure.Amount{}
			if c.problem == "" {
				want = measure.Amount{Value: float64(c.growth), Basis: measure.Estimated}
			}
			if got := growthBetween(c.snapshots); got.growth != want || got.rounding != c.rounding || !strings.Contains(got.problem, c.problem) {
				t.Errorf("got %+v, want %+v", got, c)
			}
		})
	}
	if got := growthBetween(pair{before}); got != (snapshotGrowth{}) {
		t.Errorf("one snapshot: got %+v", got)
	}
}

func TestSnapshotHeaderIsCheckedByArithmetic(t *testing.T) {
	for total, want := range map[int64]bool{13400: false, 58400: false, 13000: false, 13100: true, 96000: true} {
		if got := headerDisagrees(panelOf(total, panelRow("Messages", 13400), panelRow("Reserved", 45000))); got != want {
			t.Errorf("a header of %d over 13,400 and a buffer of 45,000: disagrees is %t", total, got)
		}
	}
}

func TestSnapshotWithoutContentHasNoSize(t *testing.T) {
	if got := usedBy(panelOf(0, panelRow("Free space", 1000), panelRow("Reserved", 45000))); got.Known() {
		t.Errorf("got %+v, want unknown", got)
	}
}
