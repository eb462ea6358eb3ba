package profile

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Options say how a ledger is to be measured.
type Options struct {
	Prices    *price.Table // nil for the built-in ones
	Lines     bool         // measure sizes in lines, not tokens
	Turns     measure.Turns
	Judgments []judgment.Judgment
	// Pays, if it is set, tells whether the run pays for a request that it holds or inherited. Else it pays for all that it made.
	Pays func(*transcript.Request) bool
	// SkipItems leaves out what each item cost and each window's Sources, for a caller that goes through many runs.
	SkipItems bool
}

// A Profile is all that is derived from a Ledger.
type Profile struct {
	*transcript.Tally // cut to Turns
	Turns             measure.Turns
	// TurnCount is that of the whole run.
	TurnCount int `doc:"turns"`
	Lines     bool
	Trial     ledger.Trial
	// Name names the run in a command, as one unquoted word. It is the short id unless the caller knows better.
	Name string

	Windows    []*Window      `doc:"windows"` // the main window first, then each parent before its children
	Usage      *measure.Usage `doc:"usage"`   // nil if none was recorded
	Processed  measure.Amount `doc:"processed"`
	Cost       measure.Amount `doc:"cost_usd"`
	LikelyCost measure.Amount `doc:"likely_cost_usd"`
	Growth     measure.Amount `doc:"growth"` // of the main window
	Readings   []Reading      `doc:"snapshots"`
	ByTurn     []Turn         `doc:"by_turn"`
	// Prompts has the first words of each turn, while the transcript exists. They are not stored.
	Prompts map[int]string
	// Elapsed is the time in which any agent worked, Waiting the rest of the turns,
	// and Wall that from the first prompt to the end, in seconds.
	Elapsed measure.Amount `doc:"elapsed_s"`
	Waiting measure.Amount `doc:"waiting_s"`
	Wall    measure.Amount `doc:"wall_s"`
	// SubagentsRead, Repeated and KeptOut are the sums over all delegations.
	SubagentsRead measure.Amount `doc:"intake"`
	Repeated      measure.Amount `doc:"repeated"`
	KeptOut       measure.Amount `doc:"kept_out"`
	Quality
	Warnings []transcript.Warning

	byID      map[string]*Window
	adopted   []Bill // of the inherited requests that it pays for, since their own run is not stored
	snapshots snapshotGrowth
}

// shortID is how many digits of an id are shown: enough for millions of runs.
const shortID = 10

// ShortID returns the start of the run's id, which names it on the command line.
func (p *Profile) ShortID() string { return ShortID(p.ID) }

// ShortID returns the start of a run's id.
func ShortID(id string) string { return id[:min(len(id), shortID)] }

// Of measures a ledger, which it does not change.
func Of(ledger *ledger.Ledger, options Options) *Profile {
	part := ledger.Cut(options.Turns)
	p := &Profile{
		Tally:     &part.Tally,
		Turns:     options.Turns,
		TurnCount: ledger.TurnCount(),
		Lines:     options.Lines,
		Trial:     ledger.Trial,
		Prompts:   ledger.Prompts,
		Name:      ShortID(ledger.ID) + options.Turns.String(),
		byID:      map[string]*Window{},
		snapshots: growthBetween(part.Snapshots),
	}

	// Each window by itself first, and then what passed between them.
	below := map[string][]*Window{} // by the parent's id
	for i := range part.Windows {
		w := newWindow(&part.Windows[i], options)
		p.byID[w.ID] = w
		below[w.Parent] = append(below[w.Parent], w)
	}
	for _, write := range part.Writes {
		if w := p.byID[write.Window]; w != nil {
			w.Writes = append(w.Writes, write)
		}
	}
	p.descend(below[""][0], below)
	p.findRepeats()
	for _, w := range p.Windows {
		measureChildren(w, below[w.ID], options)
	}
	for i := range part.Inherited {
		if r := &part.Inherited[i]; options.Pays != nil && options.Turns == (measure.Turns{}) && options.Pays(r) {
			p.adopted = append(p.adopted, BillFor(r, options.Prices))
		}
	}
	if p.SnapshotsOnly() && !options.Lines {
		p.measureSnapshots()
	}

	p.Growth = p.Main().Growth
	p.Readings = list.Map(p.Snapshots, contextReading)
	p.totalSpend()
	p.totalTime(ledger.Reader)
	p.totalDelegations()
	p.divideByTurn()
	p.qualify(options.Prices)
	if !options.SkipItems {
		for _, w := range p.Windows {
			w.describe(options.Lines)
		}
	}
	p.judge(ledger, options.Judgments)
	return p
}

// newWindow measures all that can be told of a window without the others.
func newWindow(logged *transcript.Window, options Options) *Window {
	w := &Window{Window: logged, Model: cmp.Or(usualModel(logged.Requests), logged.AskedModel)}
	if w.Kind.Delegated() {
		w.Handover = Handover{IsSet: true, CutShort: w.Ending}
	}
	w.attribute(options.Lines, options.Prices)
	w.bill(options)
	w.findMisses()
	if !options.Lines && !options.SkipItems {
		w.priceItems()
	}
	w.Elapsed, _ = timeSpent(w.Spans, w.Waits)
	return w
}

// descend lists a window and those below it.
func (p *Profile) descend(w *Window, below map[string][]*Window) {
	p.Windows = append(p.Windows, w)
	for _, child := range below[w.ID] {
		child.Depth = w.Depth + 1
		p.descend(child, below)
	}
}

// measureChildren measures a window's delegations, which are among the windows below it.
func measureChildren(w *Window, below []*Window, options Options) {
	children := map[string]*Window{}
	for _, child := range below {
		if child.Kind.Delegated() {
			children[child.ID] = child
		}
	}
	if len(children) == 0 {
		return
	}
	delegate(w, children)
	findRereads(w, children)
	replayer := newReplayer(w, children, options.Prices)
	for _, child := range children {
		whole := child.completed(w, options)
		child.Without = replayer.replay(whole)
		child.ModelDiscount = replayer.modelDiscount(whole)
	}
}

// totalSpend adds up the usage and the cost of all windows.
func (p *Profile) totalSpend() {
	var usage measure.Usage
	var cost measure.Sum
	incomplete := p.Damaged()
	for _, w := range p.Windows {
		if w.Usage != nil {
			usage = usage.Add(*w.Usage)
			p.Usage = &usage
		}
		for i := range w.Requests {
			if w.Requests[i].Meter != transcript.Unmetered {
				cost.Add(w.Bills[i].Cost)
			}
		}
		incomplete = incomplete || p.Lacks(w)
	}
	for _, bill := range p.adopted {
		usage = usage.Add(bill.Usage)
		p.Usage = &usage
		cost.Add(bill.Cost)
	}
	if p.Usage == nil {
		return
	}
	p.Cost = cost.Amount().AtLeastIf(incomplete)
	p.LikelyCost = p.Cost.Likely()
	p.Processed = usage.Tokens().AtLeastIf(incomplete)

	// In a run that logs usage, a whole window that only handed its work on is a known zero.
	for _, w := range p.Windows {
		if len(w.Requests) == 0 && w.Coverage == transcript.Whole {
			w.Usage = &measure.Usage{}
			w.Cost = measure.Amount{Basis: measure.Reported}
		}
	}
}

func (p *Profile) totalDelegations() {
	if p.SnapshotsOnly() {
		return
	}
	var read, repeated, keptOut measure.Sum
	for _, w := range p.Delegations() {
		read.Add(w.Read)
		repeated.Add(w.Repeated)
		keptOut.Add(w.LeastKeptOut())
	}
	p.SubagentsRead = read.Amount()
	p.Repeated = repeated.Amount()
	p.KeptOut = TotalKeptOut(keptOut)
}

// Lacks reports whether a window had requests whose tokens the run's totals leave out.
func (p *Profile) Lacks(w *Window) bool {
	if p.Totalled {
		return false
	}
	if w.Coverage != transcript.Whole {
		return true
	}
	// A lump holds the tokens of the responses that have no usage of their own.
	lumps := 0
	turns := map[int]bool{} // with such responses
	for i := range w.Requests {
		lumps += list.OneIf(w.Requests[i].Meter == transcript.Lump)
		if w.Requests[i].Meter == transcript.Unmetered {
			turns[w.Requests[i].Turn] = true
		}
	}
	if p.TotalsOnly {
		return lumps < len(turns) // each is of one call of the client
	}
	return lumps == 0 && len(turns) > 0
}

// lacksSummaries reports whether requests that the client made for itself, as for a compaction, are in no log.
func (p *Profile) lacksSummaries() bool {
	return slices.ContainsFunc(p.Windows, func(w *Window) bool {
		return w.Kind == transcript.Side && w.Coverage != transcript.Whole && p.Lacks(w)
	})
}

// Main returns the main window.
func (p *Profile) Main() *Window { return p.Windows[0] }

// Delegations returns the windows of the subagents and forks.
func (p *Profile) Delegations() []*Window {
	return slices.DeleteFunc(slices.Clone(p.Windows), func(w *Window) bool { return !w.Kind.Delegated() })
}

// SnapshotsOnly reports whether all that is known of the run is /context output.
func (p *Profile) SnapshotsOnly() bool {
	return len(p.Snapshots) > 0 && len(p.Tally.Windows) == 1 && len(p.Tally.Windows[0].Requests) == 0
}

// RoleOf returns the role of the window with an id.
func (p *Profile) RoleOf(id string) string {
	if w := p.byID[id]; w != nil {
		return w.Role
	}
	return "subagent"
}

// Replays returns the sum of the replays of the run's delegations.
func (p *Profile) Replays() (sum Replays) {
	for _, w := range p.Delegations() {
		sum.Add(w)
	}
	return sum
}

// CostWithoutSubagents returns what the run would have cost without any of its
// delegations, by the model. It is unknown unless each could be replayed.
func (p *Profile) CostWithoutSubagents() measure.Amount {
	cost := p.Cost.Likely()
	for _, w := range p.Delegations() {
		cost = cost.Minus(w.Without.Extra)
	}
	return cost
}

func (p *Profile) warn(code, format string, args ...any) {
	p.Warnings = append(p.Warnings, transcript.Warnf(code, format, args...))
}
