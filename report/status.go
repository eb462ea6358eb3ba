package report

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
)

// A status is the state of a conversation under way.
type status struct {
	Cost       measure.Amount `doc:"cost_usd"`
	Window     measure.Amount `doc:"window"`
	PerRequest measure.Amount `doc:"carry_per_request_usd"`
	KeptOut    measure.Amount `doc:"kept_out"`
}

// statusOf takes the client's own total, which may be nil, where the profile is nil or has no whole cost.
func statusOf(p *profile.Profile, clientUSD *float64) (s status) {
	if p != nil {
		s.Cost = p.Cost
		s.Window, s.PerRequest = p.Main().NextRequest()
		s.KeptOut = p.KeptOut
	}
	if clientUSD != nil && (!s.Cost.Known() || s.Cost.AtLeast && *clientUSD > s.Cost.Value) {
		s.Cost = doc.Reported(*clientUSD)
	}
	return s
}

// StatusLine returns one short line on a conversation. What is not known is left out.
func StatusLine(p *profile.Profile, clientUSD *float64) string {
	s := statusOf(p, clientUSD)
	d := newPage("")
	var parts []string
	if s.Cost.Known() {
		parts = append(parts, d.Dollars(s.Cost).Text)
	}
	if s.PerRequest.Known() {
		parts = append(parts, d.Dollars(s.PerRequest).Text+"/request to re-send "+d.Compact(s.Window).Text)
	} else if s.Window.Known() {
		parts = append(parts, "re-sending "+d.Compact(s.Window).Text)
	}
	if s.KeptOut.Known() && s.KeptOut.Value != 0 {
		parts = append(parts, "subagents kept out "+d.Compact(s.KeptOut).Text)
	}
	return strings.Join(parts, " · ")
}

// Status returns StatusLine as a document.
func Status(p *profile.Profile, clientUSD *float64) *Page {
	s := statusOf(p, clientUSD)
	d := newPage("ctxstat")
	d.HideTitleInText = true
	d.Say(doc.Plain, "%s", StatusLine(p, clientUSD))
	d.Result = s
	return d
}
