package charge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// Charges are the money of some runs, divided in two ways. In the period, both come to the same total.
type Charges struct {
	// Requests keeps each request whole, so its figures are as exact as the usage. It has the month before as well.
	Requests Table[Spend]
	// Contents divides each request among what it held and put out, which is an estimate.
	Contents Table[Content]

	Gaps    profile.Gaps
	Undated int // requests that were left out for lack of a time
}

// AmongBoth returns the requests of the period, and of the one that it is held against, by the users who are in both.
func (c *Charges) AmongBoth() (now, before Selection[Spend]) {
	now, before = c.Requests.Where(When, Now), c.Requests.Where(When, Before)
	periods := map[string]int{} // by user
	for _, g := range slices.Concat(now.By(User), before.By(User)) {
		periods[g.Values[0]]++
	}
	isInBoth := func(user string) bool { return periods[user] == 2 }
	return now.WhereFunc(User, isInBoth), before.WhereFunc(User, isInBoth)
}

// Of works out the charges of a run. It leaves User, Project and Team for the caller, who knows whose run it is.
func Of(p *profile.Profile, scope Scope) *Charges {
	b := builder{Charges: &Charges{}, scope: scope, run: p, calendar: newCalendar(scope), lacks: map[*profile.Window]bool{}}
	for _, w := range p.Windows {
		b.lacks[w] = p.Lacks(w)
	}
	scope.EachRequest(p, b.addRequest)
	for _, w := range p.Windows {
		b.addGap(w)
	}
	if p.Damaged() && scope.Role == "" {
		// The skipped lines cost an unknown amount, at some time between these two.
		for _, at := range []transcript.Time{p.Start, p.End} {
			b.add(b.labels(p.Main(), &transcript.Request{Model: p.Main().Model, Time: at}), unknownSpend(false))
		}
	}
	b.divide()
	b.Requests.Pack()
	b.Contents.Pack()
	return b.Charges
}

// A builder holds what is needed only while a run's charges are worked out.
type builder struct {
	*Charges
	scope    Scope
	run      *profile.Profile
	calendar calendar
	lacks    map[*profile.Window]bool // some of its requests are in no log
	batches  []*batch
}

// labels returns the labels that a request shares with its contents: who made it, where and when.
func (b *builder) labels(w *profile.Window, r *transcript.Request) (at Labels) {
	at[When] = b.calendar.when(r.Time)
	at[Client] = string(b.run.Client)
	at[Branch] = cmp.Or(b.run.BranchAt(r.Time), NotLogged)
	at[Payer] = string(b.run.PaymentAt(r.Time).Payer)
	at[Role] = w.Role
	at[Model] = r.Model
	if w.Kind.Delegated() {
		at[Subagent] = Yes
	}
	if at[When] == Now {
		at[Day] = b.calendar.dayOf(r.Time)
		at[Month] = at[Day][:len("2006-01")] // which leaves Undated whole
	}
	return at
}

// unknownSpend makes any sum that it enters a lower bound. moreRequests says that it stands for requests too.
func unknownSpend(moreRequests bool) (s Spend) {
	s.Usage.Short = true
	s.Usage.Uncounted = moreRequests
	s.cost.Add(measure.Amount{})
	return s
}

// add adds spend that belongs to no request in the log.
func (b *builder) add(at Labels, s Spend) {
	if at[When] != "" {
		b.Requests.Add(&at, s)
	}
	if at[When] == Now {
		b.batchOf(&at).total.Merge(s.cost)
	}
}

func (b *builder) addRequest(r Billed) {
	if r.Meter == transcript.Unmetered {
		if !b.lacks[r.Window] {
			return // its tokens are in a total, which is charged by itself
		}
		r.Bill.Usage.Short = true
		r.Bill.Usage.Uncounted = true
	}
	at := b.labels(r.Window, r.Request)
	if at[When] != Now && r.Time == 0 {
		b.Undated++
	}
	if at[When] == "" {
		return
	}

	s := Spend{Usage: r.Bill.Usage, Parts: r.Bill.Rates.Parts(r.Usage, r.Searches)}
	s.cost.Add(r.Bill.Cost)
	if !r.Bill.Cost.Known() && r.Meter != transcript.Unmetered {
		s.Unpriced = r.Bill.Usage
	}
	if r.Bill.Usage.Uncounted && r.Bill.Cost.Known() {
		s.Lumped = r.Bill.Usage.Prompt()
	}
	if r.Bill.Stated {
		s.Stated = r.Bill.Cost.Value
	}
	if at[When] == Now {
		b.Gaps.Add(r.Request, r.Bill)
		b.batchOf(&at).add(r)
		at[Cheaper], s.CheaperSaving = b.onCheaperModel(r)
	}
	if r.Sized() {
		describeWindow(r, &at, &s)
	}
	b.Requests.Add(&at, s)
}

// describeWindow adds what a request's usage says of its window and its cache.
func describeWindow(r Billed, at *Labels, s *Spend) {
	s.Sized = 1
	s.Size = r.Size()
	hourly := float64(r.Write1h)
	s.HourlyExtra = r.Bill.Rates.Writing(hourly, true) - r.Bill.Rates.Writing(hourly, false)
	for _, size := range Sizes {
		if r.Size() > size {
			at[Over] = strconv.FormatInt(size, 10)
		}
	}
	if miss, missed := r.Window.MissAt(r.Index); missed {
		at[Miss] = string(miss.Cause)
		at[MissReason] = miss.Reason
		s.missExtra.Add(miss.Extra)
	}
	if r.Index == 0 && r.Window.Kind == transcript.Main && !r.Window.Inherits {
		at[StartUp] = Yes
	}
}

// onCheaperModel returns the model that a request would move to, and what that would save. Without one, it returns nothing.
func (b *builder) onCheaperModel(r Billed) (model string, saving float64) {
	if r.Window.Kind == transcript.Side || !r.Bill.Cost.Known() {
		return "", 0
	}
	moved := *r.Request
	moved.Model = cmp.Or(b.scope.Cheaper, b.scope.Prices.Cheaper(r.Model))
	moved.Time = 0   // at today's price, since that is what a change would get
	moved.Speed = "" // the other model may not have this one's tier
	cost := profile.BillFor(&moved, b.scope.Prices).Cost
	saving = r.Bill.Cost.Value - cost.Value
	// A model that the user named is used even where it costs more.
	if !cost.Known() || saving <= 0 && b.scope.Cheaper == "" {
		return "", 0
	}
	return b.scope.Redactor.Model(moved.Model), saving
}

// addGap counts a window, and charges an unknown amount for it if its transcript is not all there.
func (b *builder) addGap(w *profile.Window) {
	start, counts := b.scope.StartOf(b.run, w)
	if !counts {
		return
	}
	at := b.labels(w, &transcript.Request{Model: cmp.Or(w.Model, b.run.Main().Model), Time: start})
	if at[When] == Now && w.Kind.Delegated() {
		b.Gaps.Subagents++
	}
	if !b.lacks[w] || w.Coverage == transcript.Whole {
		return
	}
	b.add(at, unknownSpend(true))
	switch {
	case at[When] != Now:
	case w.Kind == transcript.Main:
		b.Gaps.Orphans++
	case w.Kind == transcript.Side:
		b.Gaps.Compactions++
	default:
		b.Gaps.Missing++
	}
}
