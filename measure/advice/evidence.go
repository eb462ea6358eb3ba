package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// Evidence is what advice needs of one run, besides its charges.
type Evidence struct {
	id, user string
	client   transcript.Client
	main     replay.Trace
	paid     replay.Replayed // the main window's replay with no change
	// These are what other lifetimes of the cache would have saved in the main window, and in
	// the subagents. Nothing else is tried on the subagents, so their traces need not be kept.
	mainSavings, childSavings lifetimeSavings

	delegations []delegationShape
	used        []thing
	roles       []RoleRecord
}

// A delegationShape is a real delegation, as the model for others. The last two are shares of what it read.
type delegationShape struct{ startUp, passed, reread float64 }

// A thing is a server, skill or role, by its kind and name as labels of a charge.
type thing struct{ kind, name string }

// A RoleRecord is what a role's windows came to.
type RoleRecord struct {
	Name                  string
	Delegations, Findings int
	Replays               profile.Replays
}

// Gather returns the evidence in a user's run. windows are those of it that began in the period.
func Gather(p *profile.Profile, user string, windows []*profile.Window, scope charge.Scope, clients Clients) Evidence {
	e := Evidence{id: p.ID, user: user, client: p.Client}
	counted := map[*profile.Window][]bool{}
	scope.EachRequest(p, func(r charge.Billed) {
		if r.Index < 0 || !r.HasRates() || r.Window.Kind == transcript.Side || !scope.Period.Has(r.Time) {
			return
		}
		if counted[r.Window] == nil {
			counted[r.Window] = make([]bool, len(r.Window.Requests))
		}
		counted[r.Window][r.Index] = true
	})
	for _, skill := range p.Skills {
		e.use(charge.SkillListing, skill)
	}
	for _, w := range p.Windows {
		e.use(charge.RoleListing, w.Role)
		for _, tool := range w.Tools() {
			if server, isServers := strings.CutPrefix(tool.Name, "mcp:"); isServers {
				e.use(charge.Server, server)
			}
		}
		if counts := counted[w]; counts != nil {
			trace := replay.New(w, func(i int) bool { return counts[i] }, scope.Prices)
			if clients != nil {
				trace.CompactsAt = clients.CompactsAt(p.Client, w.Limit, w.Bills[len(w.Bills)-1].Rates.Window)
			}
			e.addTrace(w, trace)
		}
	}
	for _, w := range windows {
		i := slices.IndexFunc(e.roles, func(r RoleRecord) bool { return r.Name == w.Role })
		if i < 0 {
			i = len(e.roles)
			e.roles = append(e.roles, RoleRecord{Name: w.Role})
		}
		e.roles[i].Findings += len(p.FindingsOf(w))
		if w.Kind.Delegated() {
			e.roles[i].Delegations++
			e.roles[i].Replays.Add(w)
		}
	}
	return e
}

func (e *Evidence) use(kind, name string) {
	if used := (thing{kind: kind, name: name}); !slices.Contains(e.used, used) {
		e.used = append(e.used, used)
	}
}

func (e *Evidence) addTrace(w *profile.Window, trace replay.Trace) {
	if w.Kind == transcript.Main {
		e.main = trace
		e.paid = e.mainSavings.add(&trace)
		return
	}
	e.childSavings.add(&trace)
	// A job too small to delegate says nothing of what a long one would return.
	if read := w.Read.Value; read >= replay.LongReading/2 && w.KeptOut.Known() && !w.Inherits && w.Ending == "" {
		e.delegations = append(e.delegations, delegationShape{
			startUp: w.StartUp.Value,
			passed:  (w.Instructions.Value + w.Returned.Value) / read,
			reread:  w.Reread.Value / read,
		})
	}
}

// An Advisor holds the evidence of many runs. The zero Advisor has none.
type Advisor struct {
	runs     []*Evidence
	roles    map[string]*roleEvidence
	listings []*listingCost // in the order met
	costOf   map[listing]*listingCost
	guessed  float64 // the dollars of unpriced models
}

// AddGuessed adds what some requests would cost if their unpriced models had the prices of the nearest ones.
func (a *Advisor) AddGuessed(dollars float64) { a.guessed += dollars }

// A roleEvidence is a role's record over all runs, with what dropping it or moving it to a cheaper model would save.
type roleEvidence struct {
	RoleRecord
	dropping effect
	moves    []*moveEvidence
}

type moveEvidence struct {
	Move
	effect
	largest float64 // the saving that gave From
}

// A listing is a server, skill or role that a user's client told the model of.
type listing struct {
	user   string
	client transcript.Client
	thing
}

// A listingCost is what a listing cost to keep in context in the period.
type listingCost struct {
	listing
	dollars float64
	inMain  float64 // the part of dollars in main windows
	runs    int
	latest  share // of the run that is being added
	largest share
	isUsed  bool
}

// Add adds a run that spent something in the period.
func (a *Advisor) Add(run Evidence, charges *charge.Charges) {
	if a.runs == nil {
		a.roles = map[string]*roleEvidence{}
		a.costOf = map[listing]*listingCost{}
	}
	a.addRoles(&run, charges)
	a.addListings(&run, charges)
	run.roles = nil // so that a month of runs takes less memory
	run.used = nil
	a.runs = append(a.runs, &run)
}

func (a *Advisor) addRoles(run *Evidence, charges *charge.Charges) {
	named := func(name string) *roleEvidence {
		if a.roles[name] == nil {
			a.roles[name] = &roleEvidence{RoleRecord: RoleRecord{Name: name}}
		}
		return a.roles[name]
	}
	for _, record := range run.roles {
		role := named(record.Name)
		role.Delegations += record.Delegations
		role.Findings += record.Findings
		role.Replays.Merge(record.Replays)
		role.dropping.add(run, certain(-record.Replays.NetSaving().Value))
	}
	for _, g := range charges.Requests.All().By(charge.Role, charge.Model, charge.Cheaper) {
		from, to := g.Values[1], g.Values[2]
		if to == "" {
			continue
		}
		role := named(g.Values[0])
		i := slices.IndexFunc(role.moves, func(m *moveEvidence) bool { return m.Client == run.client && m.To == to })
		if i < 0 {
			i = len(role.moves)
			role.moves = append(role.moves, &moveEvidence{Move: Move{Client: run.client, From: from, To: to}})
		}
		move := role.moves[i]
		move.add(run, certain(g.Sum.CheaperSaving))
		if g.Sum.CheaperSaving > move.largest {
			move.largest = g.Sum.CheaperSaving
			move.From = from
		}
	}
}

func (a *Advisor) addListings(run *Evidence, charges *charge.Charges) {
	costOf := func(t thing) *listingCost {
		key := listing{user: run.user, client: run.client, thing: t}
		if a.costOf[key] == nil {
			a.costOf[key] = &listingCost{listing: key}
			a.listings = append(a.listings, a.costOf[key])
		}
		return a.costOf[key]
	}
	for _, used := range run.used {
		costOf(used).isUsed = true
	}
	for at, content := range charges.Contents.Each() {
		if optionToDrop[at[charge.Kind]] == "" || at[charge.Name] == "" {
			continue
		}
		cost := costOf(thing{kind: at[charge.Kind], name: at[charge.Name]})
		dollars := content.Cost().Value
		cost.dollars += dollars
		if at[charge.Role] == transcript.MainID {
			cost.inMain += dollars
		}
		if cost.latest.run != run.id {
			cost.latest = share{run: run.id}
			cost.runs++
		}
		cost.latest.dollars += dollars
		if cost.latest.dollars > cost.largest.dollars {
			cost.largest = cost.latest
		}
	}
}

// rolesByCost returns the roles, the most expensive first.
func (s *session) rolesByCost() (roles []*roleEvidence) {
	groups := s.now.By(charge.Role)
	slices.SortFunc(groups, func(a, b charge.Group[charge.Spend]) int {
		return cmp.Or(cmp.Compare(b.Sum.Cost().Value, a.Sum.Cost().Value), cmp.Compare(a.Values[0], b.Values[0]))
	})
	for _, g := range groups {
		if role := s.roles[g.Values[0]]; role != nil {
			roles = append(roles, role)
		}
	}
	return roles
}
