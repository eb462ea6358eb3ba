package finding

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/transcript"
)

// Prose is read only where a review was asked for. An explorer's map of the code
// cites lines and speaks of errors just as a review does, and only the request tells them apart.

// askBytes is how far into a prompt its request is looked for. Further on come plans
// and pasted text, which mention reviews without asking for one.
const askBytes = 400

var (
	reviewingRole = lazy.Regexp(`(?i)review|audit|critic|verif|hunter|finder|sentinel`)
	asksForReview = lazy.Regexp(`(?i)\b(?:(?:re-?)?review(?:s|er|ers|ing)?|audit(?:or|ing)?|critique|proofread|pentest)\b` +
		`|\b(?:find|look|looking|search|check|scan|hunt|spot|identify|flag|report)\b[^.\n]{0,80}` +
		`\b(?:bugs|issues|problems|faults|flaws|defects|mistakes|vulnerabilities|regressions|inconsistencies)\b` +
		`|\b(?:security|vulnerability) (?:scan|check|analysis)|what(?:'s| is) wrong with`)
	// Whatever asksForReview matches holds one of these, which are far quicker to look for.
	requestStems = strings.Fields("review audit critique proofread pentest bugs issues problems faults flaws " +
		"defects mistakes vulnerabilit regressions inconsistencies security wrong")
	// pastReview matches talk of a review that has been done: "address the review comments".
	pastReview = lazy.Regexp(`(?i)\breview(?:er)?(?:'?s)? (?:comment|feedback|finding|suggestion|note|thread|said|fix)\w*` +
		`|\b(?:from|after|address|addressing|per|fix|in) (?:\S+ ){0,3}?review(?:er)?s?\b`)
)

func isRequestForReview(ask transcript.Ask) bool {
	text := ask.Text[:min(len(ask.Text), askBytes)]
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(requestStems, func(stem string) bool { return strings.Contains(lower, stem) }) {
		return false
	}
	if !asksForReview().MatchString(text) {
		return false
	}
	ahead := pastReview().ReplaceAllString(text, "")
	return ahead == text || asksForReview().MatchString(ahead)
}

// A windowTurn is one window's part in a turn.
type windowTurn struct {
	window string
	turn   int
}

// wasAsked reports whether a window was asked for a review: a subagent by its role,
// its instructions or a skill, and the main agent by the turn's prompt or a skill.
func (g *gatherer) wasAsked(at windowTurn) bool {
	asked, known := g.asked[at]
	if !known {
		asked = g.findRequest(at)
		g.asked[at] = asked
	}
	return asked
}

// findRequest is wasAsked without its memory.
func (g *gatherer) findRequest(at windowTurn) bool {
	w := g.windows[at.window]
	if at.window == transcript.MainID || w == nil {
		// A headless log does not hold its prompt.
		return g.asks[at.window] == nil || slices.ContainsFunc(g.asks[at.window], func(ask transcript.Ask) bool {
			return ask.Turn == at.turn && isRequestForReview(ask)
		})
	}
	if reviewingRole().MatchString(w.Role) || slices.ContainsFunc(g.asks[w.ID], isRequestForReview) {
		return true
	}
	// Where its instructions are not logged, the person's prompt stands in for them.
	hasInstructions := slices.ContainsFunc(g.asks[w.ID], func(ask transcript.Ask) bool { return ask.Text != "" })
	return !hasInstructions && g.wasAsked(windowTurn{window: transcript.MainID, turn: at.turn})
}
