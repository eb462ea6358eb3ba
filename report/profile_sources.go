package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// sized returns a part of a window's size, which the tokenizer divided.
func (d profileDocument) sized(n int64) measure.Amount {
	if d.p.Lines {
		return measure.Amount{Value: float64(n), Basis: measure.Lines}
	}
	return measure.Amount{Value: float64(n), Basis: measure.Estimated}
}

func (d profileDocument) sources() {
	groups := byRole(d.p.Delegations())
	cost := func(group []*measure.Window) (sum float64) {
		for _, w := range group {
			sum += w.Cost.Value
		}
		return sum
	}
	slices.SortStableFunc(groups, func(a, b []*measure.Window) int { return cmp.Compare(cost(b), cost(a)) })
	for _, group := range slices.Concat([][]*measure.Window{d.p.Windows[:1]}, groups[:d.limit(len(groups), shownRoles)]) {
		d.sourcesOf(group)
	}
}

func (d profileDocument) sourcesOf(group []*measure.Window) {
	var shares []measure.Share
	var output measure.Sum
	var total, shed int64
	priced := group[0]
	for _, w := range group {
		for _, s := range w.Sources() {
			shares, total = addShare(shares, s), total+s.Tokens
		}
		if output.Add(w.OutputCost); w.Cost.Known() {
			priced = w
		}
		shed += w.Shed
	}
	if total == 0 {
		return
	}
	shares = trimSources(shares, d.limit(len(shares), shownSources))
	t := &table{title: fmt.Sprintf("What filled the %s window", group[0].Role), columns: []column{
		{name: "Source", kind: prose}, {name: d.unit, kind: figure}, {name: "Share", kind: figure}, {kind: barOnly}, {name: "Carry", kind: figure},
	}}
	if len(group) > 1 {
		t.title = fmt.Sprintf("What filled the %d %s windows", len(group), group[0].Role)
	}
	for _, s := range shares {
		percent, bar := share(float64(s.Tokens), float64(total))
		t.rows = append(t.rows, []cell{text(s.Source), d.count(d.sized(s.Tokens)), percent, bar, d.dollars(carryOf(d.p, priced, s.Carry))})
	}
	if carryOf(d.p, priced, 0).Known() {
		t.note = "Writing the replies cost " + d.dollars(output.Amount()).text + " more."
		if group[0].Kind == transcript.Main {
			t.note = "Carry is the cost of sending it with every request that held it. " + t.note
		}
	}
	if slices.ContainsFunc(shares, func(s measure.Share) bool { return s.Source == measure.SourceEarlier && s.Tokens == 0 }) {
		t.note += " Earlier conversation outlasted a compaction or rewind; its tokens are counted where they entered."
	}
	if shed > 0 {
		t.note += fmt.Sprintf(" %s tokens were shed in falling steps.", spellCount(float64(shed)))
	}
	d.add(t)
}

// trimSources keeps the n sources with the largest part of the tokens or of the
// carry, largest first, and adds up the rest.
func trimSources(shares []measure.Share, n int) []measure.Share {
	sum := func(shares []measure.Share) (total measure.Share) {
		for _, s := range shares {
			total.Tokens, total.Carry = total.Tokens+s.Tokens, total.Carry+s.Carry
		}
		return total
	}
	total := sum(shares)
	weight := func(s measure.Share) float64 {
		return max(float64(s.Tokens)/float64(total.Tokens), s.Carry/cmp.Or(total.Carry, 1))
	}
	slices.SortStableFunc(shares, func(a, b measure.Share) int { return cmp.Compare(weight(b), weight(a)) })
	slices.SortStableFunc(shares[:n], func(a, b measure.Share) int { return cmp.Compare(b.Tokens, a.Tokens) })
	if n == len(shares) {
		return shares
	}
	others := sum(shares[n:])
	others.Source = fmt.Sprintf("%d other sources", len(shares)-n)
	return append(shares[:n], others)
}

func (d profileDocument) heaviest() {
	type entry struct {
		measure.Share
		window *measure.Window
	}
	var all []entry
	var total, shown int64
	for _, w := range d.p.Windows {
		for _, s := range w.Heaviest() {
			if w.Kind != transcript.Side {
				all, total = append(all, entry{s, w}), total+s.Tokens
			}
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(b.Tokens, a.Tokens) })
	t := &table{title: "Heaviest files and commands", columns: []column{
		{name: "File or command", kind: path}, {name: "Tool", kind: prose, spare: true}, {name: "Window", kind: prose},
		{name: "Times", kind: figure}, {name: d.unit, kind: figure}, {name: "Carry", kind: figure},
	}}
	for _, e := range all[:d.limit(len(all), shownHeaviest)] {
		shown += e.Tokens
		t.rows = append(t.rows, []cell{
			text(within(d.p.Project, e.Name)), text(e.Source), text(d.names[e.window]), integer(e.Count),
			d.count(d.sized(e.Tokens)), d.dollars(carryOf(d.p, e.window, e.Carry)),
		})
	}
	if shown < total {
		t.note = fmt.Sprintf("These are %s of what %d files and commands brought in.", spellShare(float64(shown)/float64(total)), len(all))
	}
	if total > 0 {
		d.add(t)
	}
}

// stretches answers the reverse question: what could have been delegated.
func (d profileDocument) stretches() {
	main := d.p.Main()
	all := main.Stretches()
	if len(all) == 0 || len(d.p.Delegations()) > 0 && !d.All {
		return
	}
	var lines bullets
	for _, s := range all[:min(len(all), shownStretches)] {
		requests := fmt.Sprintf("Requests %d to %d", s.First, s.Last)
		if s.First == s.Last {
			requests = fmt.Sprintf("Request %d", s.First)
		}
		names := mapList(s.Heaviest, func(h measure.Share) string { return within(d.p.Project, h.Name) })
		line := fmt.Sprintf("%s (turn %d) read %s %ss: %s.", requests, s.Turn, d.count(d.sized(s.Tokens)).text, unitOf(d.p), series(names, 3))
		if carry := carryOf(d.p, main, s.Carry); carry.Known() {
			line += fmt.Sprintf(" With %s after, carrying that cost %s, %s of the run.",
				plural(s.Later, "request"), d.dollars(carry).text, spellShare(s.Carry/d.p.Cost.Value))
		}
		lines = append(lines, line)
	}
	d.add(heading("The dearest reading, and so the best candidates for a subagent"), lines)
}

func (d profileDocument) items() {
	for _, w := range d.p.Windows {
		t := &table{title: "Items in " + d.names[w], columns: []column{
			{name: "Request", kind: figure}, {name: "Source", kind: prose}, {name: "Label", kind: path},
			{name: d.unit, kind: figure}, {name: "Estimate", kind: figure, spare: true}, {name: "Carry", kind: figure},
		}}
		for i := range w.Items {
			it, estimate := &w.Items[i], notApplicable
			if it.Estimate > 0 {
				estimate = integer(it.Estimate)
			}
			t.rows = append(t.rows, []cell{
				integer(it.Request + 1), text(it.Source()), text(within(d.p.Project, it.Name())),
				d.count(d.sized(it.Tokens)), estimate, d.dollars(carryOf(d.p, w, it.Carry)),
			})
		}
		if t.rows != nil {
			d.add(t)
		}
	}
}
