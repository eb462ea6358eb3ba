package report

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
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
		s.cost = doc.Reported(*clientUSD)
	}
	return s
}

// StatusLine returns one short line on a conversation. What is not known is left out.
func StatusLine(p *profile.Profile, clientUSD *float64) string {
	s := statusOf(p, clientUSD)
	d := newPage("")
	var parts []string
	if s.cost.Known() {
		parts = append(parts, d.Dollars(s.cost).Text)
	}
	if s.carry.Known() {
		parts = append(parts, d.Dollars(s.carry).Text+"/request to carry "+d.Compact(s.window).Text)
	} else if s.window.Known() {
		parts = append(parts, "carrying "+d.Compact(s.window).Text)
	}
	if s.keptOut.Known() && s.keptOut.Value != 0 {
		parts = append(parts, "subagents kept out "+d.Compact(s.keptOut).Text)
	}
	return strings.Join(parts, " · ")
}

type statusJSON struct {
	doc.Envelope
	Cost    measure.Amount `json:"cost_usd"`
	Window  measure.Amount `json:"window"`
	Carry   measure.Amount `json:"carry_per_request_usd"`
	KeptOut measure.Amount `json:"kept_out"`
}

// Status returns StatusLine as a document.
func Status(p *profile.Profile, clientUSD *float64) *Page {
	s := statusOf(p, clientUSD)
	d := newPage("ctxstat")
	d.HideTitleInText = true
	d.Say(doc.Plain, "%s", StatusLine(p, clientUSD))
	d.JSON = func(e doc.Envelope) doc.JsonDocument {
		return statusJSON{Envelope: e, Cost: s.cost, Window: s.window, Carry: s.carry, KeptOut: s.keptOut}
	}
	return d
}
