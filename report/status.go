package report

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A status is the state of a conversation under way.
type status struct{ cost, window, carry, keptOut measure.Amount }

// statusOf takes the client's own total, which may be nil, where the profile is nil or has no whole cost.
func statusOf(p *profile.Profile, clientUSD *float64) (s status) {
	if p != nil {
		s.cost = p.Cost
		s.window, s.carry = p.Main().NextRequest()
		s.keptOut = p.KeptOut
	}
	if clientUSD != nil && (!s.cost.Known() || s.cost.AtLeast && *clientUSD > s.cost.Value) {
		s.cost = reported(*clientUSD)
	}
	return s
}

// StatusLine returns one short line on a conversation. What is not known is left out.
func StatusLine(p *profile.Profile, clientUSD *float64) string {
	s := statusOf(p, clientUSD)
	d := newDocument("")
	var parts []string
	if s.cost.Known() {
		parts = append(parts, d.dollars(s.cost).text)
	}
	if s.carry.Known() {
		parts = append(parts, d.dollars(s.carry).text+"/request to carry "+d.compact(s.window).text)
	} else if s.window.Known() {
		parts = append(parts, "carrying "+d.compact(s.window).text)
	}
	if s.keptOut.Known() && s.keptOut.Value != 0 {
		parts = append(parts, "subagents kept out "+d.compact(s.keptOut).text)
	}
	return strings.Join(parts, " · ")
}

type statusJSON struct {
	envelope
	Cost    measure.Amount `json:"cost_usd"`
	Window  measure.Amount `json:"window"`
	Carry   measure.Amount `json:"carry_per_request_usd"`
	KeptOut measure.Amount `json:"kept_out"`
}

// Status returns StatusLine as a document.
func Status(p *profile.Profile, clientUSD *float64) *Document {
	s := statusOf(p, clientUSD)
	d := newDocument("ctxstat")
	d.hideTitleInText = true
	d.say(plain, "%s", StatusLine(p, clientUSD))
	d.toJSON = func(e envelope) jsonDocument {
		return statusJSON{envelope: e, Cost: s.cost, Window: s.window, Carry: s.carry, KeptOut: s.keptOut}
	}
	return d
}
