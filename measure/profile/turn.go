package profile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Turn is one of a person's prompts with all that it led to, in any window.
type Turn struct {
	Number   int             `doc:"turn"`
	Start    transcript.Time `doc:"started"`
	Requests int64           `doc:"requests"`
	// Size is that of the main window at the turn's last request, and Largest the most that one item added to it.
	Size        measure.Amount `doc:"size,value"`
	Largest     *Entered       `doc:"largest"`
	Delegations int            `doc:"delegations"`
	Misses      measure.Amount `doc:"cache_misses,value"`
	Cost        measure.Amount `doc:"cost_usd"`

	cost measure.Sum
}

// Entered is one item that entered a window.
type Entered struct {
	Source string `doc:"source"`
	Label  string `doc:"label"`
	Tokens int64  `doc:"tokens"`
}

// divideByTurn fills in ByTurn, whose costs add up to the run's.
func (p *Profile) divideByTurn() {
	turns := map[int]*Turn{}
	first := max(p.Turns.First, 1)
	turn := func(number int) *Turn {
		number = max(number, first)
		if turns[number] == nil {
			turns[number] = &Turn{Number: number}
		}
		return turns[number]
	}
	lacksSummaries := p.lacksSummaries()
	// Where responses are logged without usage, a total stands for those very requests.
	totalsRepeat := slices.ContainsFunc(p.Windows, func(w *Window) bool { return w.hasMeter(transcript.Unmetered) })
	for _, w := range p.Windows {
		lacks := p.Lacks(w)
		for i := range w.Requests {
			r := &w.Requests[i]
			t := turn(r.Turn)
			if r.Meter == transcript.Unmetered {
				t.Requests++
			} else if r.Meter != transcript.Lump || !totalsRepeat {
				t.Requests += w.Bills[i].Usage.Requests
			}
			if r.Sized() {
				t.Misses.Basis = measure.Reported
			}
			if r.Break == transcript.Compaction && lacksSummaries {
				t.cost.Add(measure.Amount{})
			}
			if r.Time > 0 {
				t.Start = min(cmp.Or(t.Start, r.Time), r.Time)
			}
			if r.Meter != transcript.Unmetered || p.Usage == nil || lacks {
				t.cost.Add(w.Bills[i].Cost)
			}
			if w.Kind == transcript.Main && r.Sized() && !p.Lines {
				t.Size = measure.Count(r.Size(), measure.Reported)
			}
		}
		for _, miss := range w.Misses {
			turn(w.Requests[miss.Request].Turn).Misses.Value++
		}
		if w.Kind.Delegated() {
			turn(w.Turn).Delegations++
			if lacks {
				turn(w.Turn).cost.Add(measure.Amount{})
			}
		}
	}
	for _, bill := range p.adopted {
		turn(first).cost.Add(bill.Cost)
	}
	main := p.Main()
	for i := range main.Items {
		item := &main.Items[i]
		if item.remainder != "" || item.Tokens == 0 || p.SnapshotsOnly() {
			continue
		}
		if t := turn(main.Requests[item.Request].Turn); t.Largest == nil || item.Tokens > t.Largest.Tokens {
			t.Largest = &Entered{Source: item.Source(), Label: item.Name(), Tokens: item.Tokens}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(turns)) {
		turns[number].Cost = turns[number].cost.Amount()
		p.ByTurn = append(p.ByTurn, *turns[number])
	}
}

// A TurnCost is the turn of a run that cost most. Its Number is 0 if none cost anything.
type TurnCost struct {
	Number int            `doc:"turn"`
	Cost   measure.Amount `doc:"cost_usd"`
}

// MostExpensiveTurn returns that turn.
func (p *Profile) MostExpensiveTurn() (most TurnCost) {
	for _, t := range p.ByTurn {
		if t.Cost.Value > most.Cost.Value {
			most = TurnCost{Number: t.Number, Cost: t.Cost}
		}
	}
	return most
}
