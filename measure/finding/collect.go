package finding

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/transcript"
)

// Gathered is what the reports of a run say.
type Gathered struct {
	Findings []Finding
	// ClearTurns are those in which a review said, in an exact form, that it found nothing.
	ClearTurns []int
	// Warnings name the lines of the contract that are not counted.
	Warnings []transcript.Warning

	run    *transcript.Run
	seen   history
	raised map[string]*raised // by the finding's key
}

// A raised is a finding with what is known of it only while the run is read.
type raised struct {
	Finding
	statement statement.Statement
	at        transcript.Time
	exact     bool   // it was not guessed from prose
	replaced  bool   // by a final list
	reason    string // the line that gave its outcome
}

// A gatherer goes through the reports of a run in order.
type gatherer struct {
	Gathered
	tree       *Tree
	everything bool
	windows    map[string]*transcript.Window
	asks       map[string][]transcript.Ask // by window
	asked      map[windowTurn]bool         // for a review, as far as that has been looked into
	looked     map[windowTurn]bool         // the window read something itself
	listed     map[windowTurn]bool         // it or a subagent of it gave an exact list

	all   []*raised
	known statement.Index // in step with all
	named []named         // the findings that have an id of the contract; see response.go
}

// Gather returns the findings of a run, each once however often it is raised. Their citations
// are checked against what the agents saw, and then against tree, which may be nil.
//
// One problem is often told several times. A reviewer reports it, a second reviewer does too,
// and the main agent repeats it to the person. That is one finding, with two authors.
//
// Prose is read only where a review was asked for, unless everything is set.
func Gather(run *transcript.Run, tree *Tree, everything bool) *Gathered {
	g := &gatherer{
		Gathered:   Gathered{run: run, seen: history{actions: run.Actions, unseenWork: unseenWork(run)}},
		tree:       tree,
		everything: everything,
		windows:    map[string]*transcript.Window{},
		asks:       map[string][]transcript.Ask{},
		asked:      map[windowTurn]bool{},
		looked:     map[windowTurn]bool{},
		listed:     map[windowTurn]bool{},
	}
	for i := range run.Windows {
		g.windows[run.Windows[i].ID] = &run.Windows[i]
	}
	for _, ask := range run.Asks {
		g.asks[ask.Window] = append(g.asks[ask.Window], ask)
	}
	for i := range run.Actions {
		if a := &run.Actions[i]; !a.Verb.Writes() {
			g.looked[windowTurn{window: a.Window, turn: a.Turn}] = true
		}
	}
	for _, report := range run.Reports {
		g.read(report)
	}
	g.raised = map[string]*raised{}
	for _, r := range g.all {
		if !r.replaced {
			g.Findings = append(g.Findings, r.Finding)
			g.raised[r.Key] = r
		}
	}
	return &g.Gathered
}

// read takes the findings and the outcomes of one report.
func (g *gatherer) read(report transcript.Report) {
	at := windowTurn{window: report.Window, turn: report.Turn}
	readsProse := !report.Interim && (g.everything || !g.listed[at] && g.wasAsked(at))
	c := readExact(report.Text)
	if report.Interim {
		// Of what an agent says between tool calls, only the contract's lines count.
		c = contents{contract: c.contract, findings: c.contract.findings}
	}
	exact := c.isExact()
	if readsProse || c.contract.saysNone {
		c.readProse()
	}
	saysNone := len(c.findings) == 0 && (c.structured && !c.hasVerdict && c.flaw == "" || c.contract.saysNone)
	if saysNone && !slices.Contains(g.ClearTurns, at.turn) {
		g.ClearTurns = append(g.ClearTurns, at.turn)
	}
	if exact && !g.everything {
		g.replaceDrafts(at, c.structured)
	}
	if exact || readsProse {
		g.addFindings(report, c.findings, exact, !exact && !g.everything && g.relays(at))
	}
	g.addOutcomes(report, c.contract)
}

// relays reports whether a window can only be passing on what others found: it
// read nothing itself in the turn, and answers after a review that raised findings.
func (g *gatherer) relays(at windowTurn) bool {
	w := g.windows[at.window]
	if g.looked[at] || w == nil || w.Coverage != transcript.Whole {
		return false
	}
	// Two reviewers that were each handed a diff read nothing, and relay nothing either.
	return slices.ContainsFunc(g.all, func(r *raised) bool { return g.isWithin(r.Mentions[0].Window, at.window) })
}

// isWithin reports whether one window is another, or works for it.
func (g *gatherer) isWithin(id, ancestor string) bool {
	for range len(g.windows) + 1 {
		if id == ancestor || g.windows[id] == nil {
			break
		}
		id = g.windows[id].Parent
	}
	return id == ancestor
}

// replaceDrafts notes that a window has given an exact list. Say that three finders report
// in prose, and their parent sifts that into one list: the prose was only a draft, and so is
// any summary that follows in the turn. A final list, which is one in JSON, also replaces
// the exact findings of the window's subagents.
func (g *gatherer) replaceDrafts(at windowTurn, final bool) {
	for id := range g.windows {
		if g.isWithin(at.window, id) {
			g.listed[windowTurn{window: id, turn: at.turn}] = true
		}
	}
	for _, r := range g.all {
		author := r.Mentions[0]
		isDraft := !r.exact || final && author.Window != at.window && r.Response == ""
		if isDraft && author.Turn == at.turn && g.isWithin(author.Window, at.window) {
			r.replaced = true
		}
	}
}

// addFindings adds the findings of one report. A relay only mentions those that are there.
func (g *gatherer) addFindings(report transcript.Report, findings []statement.Statement, exact, relay bool) {
	// Two findings of one report are two, however alike they sound.
	earlier := len(g.all)
	claimed := map[int]bool{} // the earlier findings that this report has repeated
	for _, s := range findings {
		// Look for an earlier finding in much the same words, and then for one at the same place.
		fingerprint := statement.FingerprintOf(s)
		i, repeated := g.known.Find(fingerprint, earlier)
		if repeated && (i >= earlier || claimed[i]) && g.all[i].Key != s.Key {
			repeated = false
		}
		if !repeated {
			i, repeated = g.known.FindBeside(fingerprint, earlier, func(i int) bool { return !claimed[i] })
		}
		if repeated {
			claimed[i] = true
		}

		var r *raised
		switch {
		case repeated && !g.all[i].replaced:
			r = g.all[i]
			g.raiseAgain(r, report)
		case relay || repeated && !exact:
			continue
		default:
			r = g.newFinding(report, s, exact)
			g.all = append(g.all, r)
			g.known.Add(fingerprint)
		}
		g.noteListed(r, s, report)
	}
}

// newFinding returns a statement as a finding. If it takes the place of drafts, it keeps their authors.
func (g *gatherer) newFinding(report transcript.Report, s statement.Statement, exact bool) *raised {
	s.Places = s.Places[:min(len(s.Places), statement.MaxPlaces)]
	r := &raised{Finding: findingOf(s), statement: s, at: report.Time, exact: exact}
	r.addMention(Mention{Window: report.Window, Turn: report.Turn})
	for i, c := range r.Citations {
		c = checkPast(c, s.Quotes, report.Time, &g.seen, g.tree)
		c.implied = false // it is not stored, and a stored finding must equal a fresh one
		r.Citations[i] = c
	}
	for _, draft := range g.all {
		if exact && draft.replaced && draft.Mentions[0].Turn == report.Turn && statement.SameProblem(draft.statement, s) {
			for _, window := range draft.Windows() {
				r.addAuthor(window)
			}
		}
	}
	return r
}

// raiseAgain notes that a later report has the same problem. A parent that repeats
// its subagent's finding did not find it.
func (g *gatherer) raiseAgain(r *raised, report transcript.Report) {
	r.addMention(Mention{Window: report.Window, Turn: report.Turn})
	if !g.isWithin(r.Mentions[0].Window, report.Window) {
		r.addAuthor(report.Window)
	}
}

func (f *Finding) addAuthor(window string) {
	if !slices.Contains(f.Windows(), window) {
		f.AlsoBy = append(f.AlsoBy, window)
	}
}

// addMention adds a mention, unless f has one in that turn.
func (f *Finding) addMention(mention Mention) {
	if !slices.ContainsFunc(f.Mentions, func(m Mention) bool { return m.Turn == mention.Turn }) {
		f.Mentions = append(f.Mentions, mention)
	}
}

// checkPast checks a citation that was made at some time, by what had been seen then.
// The tree has a say where that leaves a doubt.
func checkPast(c Citation, quotes []string, at transcript.Time, seen *history, tree *Tree) Citation {
	checked, file := seen.check(c, quotes, at)
	inDoubt := checked.State == Unchecked || checked.State == False && mayBeNamesake(file, c, tree)
	if !inDoubt {
		return checked
	}
	if now := tree.confirm(c, quotes); now.State != Unchecked {
		return now
	}
	return checked
}

// mayBeNamesake reports whether a file that was read may only share its name with the
// cited one, as /project/old/a.go does if "a.go" means /project/a.go.
func mayBeNamesake(file string, c Citation, tree *Tree) bool {
	if tree == nil || file == c.Path || file == tree.root+"/"+c.Path {
		return false
	}
	return cite.EndsWith(file, c.Path) && tree.holds(file)
}
