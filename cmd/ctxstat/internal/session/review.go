package session

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// Review adds up stored runs.
func (s *Session) Review(ctx context.Context, runs []store.Summary, o spend.Options) (*spend.Review, error) {
	owners, err := s.storedOwners(ctx)
	if err != nil {
		return nil, err
	}
	o.Owners = *owners
	return s.AddUp(ctx, runs, o)
}

// ReviewChosen adds up the runs that pass a filter. Where it chooses by labels, only their turns count.
func (s *Session) ReviewChosen(ctx context.Context, f *Filter) (*spend.Review, error) {
	runs, err := s.ChosenRuns(ctx, f, s.CurrentDB)
	if err != nil {
		return nil, err
	}
	o := spend.Options{Scope: charge.Scope{Period: f.Period, Role: f.Role}}
	o.Projects, err = s.Projects(ctx, f)
	if err != nil {
		return nil, err
	}
	if !f.asksForLabels() {
		return s.Review(ctx, runs, o)
	}
	review, err := s.Review(ctx, nil, o)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		l, err := s.DB.Ledger(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		for _, label := range run.Labels {
			if f.matches(label) {
				cut := review.Options
				cut.Turns = label.Turns
				review.Add(spend.NewPart(l, run.User, run.Judgments, cut))
			}
		}
	}
	return review, nil
}

// storedOwners says which stored run pays for a request that several hold. It looks only once.
func (s *Session) storedOwners(ctx context.Context) (*charge.Owners, error) {
	if s.owners == nil {
		owners, err := s.DB.Owners(ctx)
		if err != nil {
			return nil, err
		}
		s.owners = &owners
	}
	return s.owners, nil
}

// AddUp is Review for options that have the owners.
func (s *Session) AddUp(ctx context.Context, runs []store.Summary, o spend.Options) (*spend.Review, error) {
	o.Prices = s.Prices()
	o.Now = s.Now()
	o.Clients = client.Settings{}
	review := spend.NewReview(o)
	method := transcript.Digest(s.programStamp(), s.pricesDigest, fmt.Sprint(s.Prices().Discount))
	keyOf := func(run store.Summary) (slot, key string) {
		slot, key = o.PartKey(run.ID, run.User, run.Earliest, max(run.End, run.Earliest), run.Judgments)
		return slot, method + key
	}
	partOf := func(run store.Summary, l *ledger.Ledger) *spend.Part {
		return spend.NewPart(l, run.User, run.Judgments, o)
	}
	add := func(part *spend.Part) error {
		review.Add(part)
		return nil
	}
	if err := store.EachDerived(ctx, s.DB, runs, keyOf, partOf, add); err != nil {
		return nil, err
	}
	return review, nil
}

// ReviewNamed adds up runs that need not be stored.
func (s *Session) ReviewNamed(ctx context.Context, args []string) (*spend.Review, error) {
	var ledgers []*ledger.Ledger
	var checkouts []spend.Checkout
	for _, arg := range args {
		t, err := s.Resolve(ctx, arg)
		if err != nil {
			return nil, err
		}
		if t.turns != (measure.Turns{}) {
			return nil, Usagef("%s names turns, but only whole runs can be merged", arg)
		}
		if !slices.ContainsFunc(ledgers, func(l *ledger.Ledger) bool { return l.ID == t.Ledger.ID }) {
			ledgers = append(ledgers, t.Ledger)
			checkouts = append(checkouts, spend.Checkout{Folder: t.Ledger.Project, Repository: t.Ledger.Repository})
		}
	}
	owners, err := s.ownersAmong(ctx, ledgers)
	o := spend.Options{
		Scope:    charge.Scope{Period: charge.Period{Zone: s.Zone}, Prices: s.Prices(), Owners: owners},
		Projects: spend.NewProjects(checkouts),
	}
	review := spend.NewReview(o)
	for _, l := range ledgers {
		review.Add(spend.NewPart(l, "", nil, o))
	}
	return review, err
}

// ownersAmong says who pays for the requests of some runs: as in every other command if they are all stored, and else one of them.
func (s *Session) ownersAmong(ctx context.Context, ledgers []*ledger.Ledger) (charge.Owners, error) {
	if err := s.PeekDB(ctx); err != nil {
		return charge.Owners{}, err
	}
	isNew := func(l *ledger.Ledger) bool {
		run, _ := s.StoredRun(ctx, l.ID) // one that cannot be looked up counts by its files
		return run == nil
	}
	if s.DB != nil && !slices.ContainsFunc(ledgers, isNew) {
		return s.DB.Owners(ctx)
	}
	return charge.FindOwners(func(visit func(string, transcript.Time, []charge.Copy)) error {
		for _, l := range ledgers {
			visit(l.ID, l.End, charge.CopiesOf(l))
		}
		return nil
	})
}

// programStamp differs between any two builds, so that no change of method can be served from an old cache.
func (s System) programStamp() string {
	path, _ := os.Executable() // if that fails, so does the next
	info, err := os.Stat(path)
	if err != nil {
		return rand.Text()
	}
	return fmt.Sprint(s.Version, info.Size(), info.ModTime().UnixNano())
}
