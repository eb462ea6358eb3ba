package finding

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/transcript"
)

// A named is a finding under the id that one report gave it. Every review starts again
// at F1, so "F1 | accepted" has to be matched with the right report.
type named struct {
	*raised
	id, window string
	arrival    arrival
}

// An arrival is where a report entered its parent's window. Reports that returned together share one.
type arrival struct {
	parent  string
	request int
	at      transcript.Time // of a report that entered no request
}

// listOutcomes are the words with which a structured list says what became of a finding.
var listOutcomes = map[string]Response{"fixed": Fixed, "skipped": Skipped, "no_change_needed": Skipped}

// noteListed takes what an exact list says of a finding besides its wording.
func (g *gatherer) noteListed(r *raised, s statement.Statement, report transcript.Report) {
	if outcome := listOutcomes[s.Outcome]; outcome != "" {
		r.Response = outcome
	}
	if s.ID != "" {
		g.named = append(g.named, named{raised: r, id: s.ID, window: report.Window, arrival: g.arrivalOf(report)})
	}
}

// arrivalOf finds the first request of a subagent's parent that had the subagent's report in it.
func (g *gatherer) arrivalOf(report transcript.Report) arrival {
	if w := g.windows[report.Window]; w != nil && g.windows[w.Parent] != nil {
		for i, request := range g.windows[w.Parent].Requests {
			holds := func(item transcript.Item) bool { return slices.Contains(item.Agents, w.ID) }
			if request.Time >= report.Time && slices.ContainsFunc(request.Arrivals, holds) {
				return arrival{parent: w.Parent, request: i}
			}
		}
	}
	return arrival{parent: report.Window, at: report.Time}
}

// addOutcomes gives the outcomes in a report to their findings, and warns of each line that it cannot use.
func (g *gatherer) addOutcomes(report transcript.Report, lines contractLines) {
	warn := func(line, why string) {
		who := "The main agent"
		if w := g.windows[report.Window]; w != nil && w.Kind != transcript.Main {
			who = w.Role
		}
		g.Warnings = append(g.Warnings, contractWarning(who, line, why))
	}
	for _, line := range lines.unreadable {
		warn(line, whyUnreadable)
	}
	// Match all lines first, since two that disagree about one finding cancel each other.
	meant := make([][]*raised, len(lines.outcomes))
	given := map[*raised][]Response{}
	for i, line := range lines.outcomes {
		meant[i] = g.meantBy(line)
		if len(meant[i]) == 1 && !slices.Contains(given[meant[i][0]], line.outcome) {
			given[meant[i][0]] = append(given[meant[i][0]], line.outcome)
		}
	}
	for i, line := range lines.outcomes {
		switch {
		case len(meant[i]) == 0:
			warn(line.text, "fits no finding")
		case len(meant[i]) > 1:
			warn(line.text, `fits several findings, and needs a role or a place, as in "reviewer F1" or "F1 a.go:10"`)
		case len(given[meant[i][0]]) > 1:
			warn(line.text, "is one of several outcomes for the same finding")
		default:
			r := meant[i][0]
			r.Response = line.outcome
			r.ByContract = true
			r.reason = line.text
			r.replaced = false // the parent has weighed it, so it was no mere draft
		}
	}
}

// meantBy returns the latest finding that fits an outcome's id, role and place, or
// all that do in reports that returned together.
func (g *gatherer) meantBy(line outcomeLine) (meant []*raised) {
	// A word before the id that is nobody's role, such as "Finding", narrows nothing down.
	isRole := slices.ContainsFunc(g.named, func(n named) bool { return g.hasRole(n.window, line.role) })
	var latest arrival
	for _, n := range slices.Backward(g.named) {
		fits := n.id == line.id && (!isRole || g.hasRole(n.window, line.role)) &&
			(line.places == nil || slices.ContainsFunc(n.statement.Places, line.places[0].Overlaps))
		if !fits || slices.Contains(meant, n.raised) {
			continue
		}
		if meant == nil {
			latest = n.arrival
		}
		if n.arrival == latest {
			meant = append(meant, n.raised)
		}
	}
	return meant
}

func (g *gatherer) hasRole(window, role string) bool {
	w := g.windows[window]
	return w != nil && strings.EqualFold(w.Role, role)
}
