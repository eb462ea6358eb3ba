package spend

import (
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/spend/internal/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// An adviceBasis is what advice needs of one run.
type adviceBasis struct {
	main replay.Trace
	paid replay.Replayed // the main window's replay with no change
	// These are what other lifetimes of the cache would have saved in the main window, and in
	// the subagents. Nothing else is tried on the subagents, so their traces need not be kept.
	mainSaving, childSaving lifetimeSavings

	moves       []move
	delegations []delegationShape
	used        []usedName
	roleLosses  []roleLoss
}

var (
	lifetimes = [...]replay.Lifetime{replay.FiveMinutes, replay.OneHour}
	// cautions give a saving's high end, the saving, and its low end.
	cautions = [...]float64{0, 0.5, 1}
)

// A move is what a role would have saved on a cheaper model.
type move struct {
	role, model string
	saving      float64
}

// A delegationShape is a real delegation, as the model for others.
type delegationShape struct{ startUp, passed, reread float64 }

// A usedName is a server, skill or role that was used.
type usedName struct {
	kind ItemKind
	name string
}

// A roleLoss is what a role's replayed delegations cost over working inline. It is negative if they saved.
type roleLoss struct {
	role    string
	dollars float64
}

func (b *adviceBasis) addMove(role, model string, saving float64) {
	i := slices.IndexFunc(b.moves, func(m move) bool { return m.role == role && m.model == model })
	if i < 0 {
		i = len(b.moves)
		b.moves = append(b.moves, move{role: role, model: model})
	}
	b.moves[i].saving += saving
}

func (b *partBuilder) addAdviceBasis() {
	p := b.profile
	use := func(kind ItemKind, name string) {
		if used := (usedName{kind: kind, name: name}); !slices.Contains(b.basis.used, used) {
			b.basis.used = append(b.basis.used, used)
		}
	}
	for _, skill := range p.Skills {
		use(SkillItem, skill)
	}
	for _, w := range p.Windows {
		use(RoleItem, w.Role)
		for _, tool := range w.Tools() {
			if server, isServers := strings.CutPrefix(tool.Name, "mcp:"); isServers {
				use(ServerItem, server)
			}
		}
		if b.charged[w] == nil || w.Kind == transcript.Side {
			continue
		}
		counts := make([]bool, len(w.Requests))
		for _, group := range b.charged[w] {
			for _, i := range group.requests {
				counts[i] = true
			}
		}
		trace := replay.New(w, func(i int) bool { return counts[i] }, b.options.Prices)
		if w.Kind == transcript.Main {
			b.basis.main = trace
			b.basis.paid = b.basis.mainSaving.add(&trace)
			continue
		}
		b.basis.childSaving.add(&trace)
		// A job too small to delegate says nothing of what a long stretch would return.
		if intake := w.Read.Value; intake >= replay.LongReading/2 && w.KeptOut.Known() && !w.Inherits && w.Ending == "" {
			b.basis.delegations = append(b.basis.delegations, delegationShape{
				startUp: w.StartUp.Value,
				passed:  (w.Instructions.Value + w.Returned.Value) / intake,
				reread:  w.Reread.Value / intake,
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.roles)) {
		if role := b.roles[name]; role.Replayed > 0 {
			b.basis.roleLosses = append(b.basis.roleLosses, roleLoss{role: name, dollars: -role.Replays.NetSaving().Value})
		}
	}
}

// lifetimeSavings are what each lifetime would have saved, at each of the cautions.
type lifetimeSavings [len(lifetimes)][len(cautions)]float64

// add adds the savings in one window, and returns its replay with no change.
func (s *lifetimeSavings) add(trace *replay.Trace) (paid replay.Replayed) {
	paid = trace.Replay(replay.Change{})
	for l, lifetime := range lifetimes {
		for c, caution := range cautions {
			s[l][c] += paid.Cost - trace.Replay(replay.Change{Lifetime: lifetime, Caution: caution}).Cost
		}
	}
	return paid
}

// An advisedRun is a run as advice sees it.
type advisedRun struct {
	adviceBasis
	id, user string
	client   transcript.Client
}

// A listing is a server, skill or role that a user's client told the model of.
type listing struct {
	user   string
	client transcript.Client
	usedName
}

// A listingCost is what a listing cost to carry in the period.
type listingCost struct {
	listing
	dollars float64
	inMain  float64 // the part of dollars in main windows
	runs    int
	lastRun string
	dearest share // the run in which it cost most
	isUsed  bool
}

// A share is one run's part of a saving.
type share struct {
	run     string
	dollars float64
}

// addBasis keeps what advice needs of a run.
func (r *Review) addBasis(part *Part) {
	run := &advisedRun{adviceBasis: part.basis, id: part.summary.ID, user: part.summary.User, client: part.client}
	r.advised = append(r.advised, run)
	costOf := func(name usedName) *listingCost {
		key := listing{user: run.user, client: run.client, usedName: name}
		if r.listings[key] == nil {
			r.listings[key] = &listingCost{listing: key}
			r.listingOrder = append(r.listingOrder, r.listings[key])
		}
		return r.listings[key]
	}
	for _, name := range run.used {
		costOf(name).isUsed = true
	}
	for _, item := range part.items {
		if item.Kind != ServerItem && item.Kind != SkillItem && item.Kind != RoleItem {
			continue
		}
		cost := costOf(usedName{kind: item.Kind, name: item.Name})
		cost.dollars += item.Dollars
		if item.Role == transcript.MainID {
			cost.inMain += item.Dollars
		}
		if cost.lastRun != run.id {
			cost.lastRun = run.id
			cost.runs++
		}
		if item.Dollars > cost.dearest.dollars {
			cost.dearest = share{run: run.id, dollars: item.Dollars}
		}
	}
}
