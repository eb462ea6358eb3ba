package report

import (
	"fmt"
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
	ClientStatus
}

// A ClientStatus is what the client itself says of the conversation. What it does not say is nil.
type ClientStatus struct {
	USD *float64
	// These are the used parts of a plan's limits, in per cent.
	FiveHours *float64 `doc:"five_hour_percent"`
	Week      *float64 `doc:"seven_day_percent"`
	CacheWarm *bool    `doc:"cache_warm"`
}

// statusOf takes the client's own total where the profile is nil or has no whole cost.
func statusOf(p *profile.Profile, told ClientStatus) (s status) {
	s.ClientStatus = told
	if p != nil {
		s.Cost = p.Cost
		s.Window, s.PerRequest = p.Main().NextRequest()
		s.KeptOut = p.KeptOut
	}
	if told.USD != nil && (!s.Cost.Known() || s.Cost.AtLeast && *told.USD > s.Cost.Value) {
		s.Cost = doc.Reported(*told.USD)
	}
	return s
}

// StatusLine returns one short line on a conversation. What is not known is left out.
func StatusLine(p *profile.Profile, told ClientStatus) string {
	s := statusOf(p, told)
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
	if told.FiveHours != nil {
		parts = append(parts, fmt.Sprintf("5h limit %.0f%%", *told.FiveHours))
	}
	if told.Week != nil {
		parts = append(parts, fmt.Sprintf("week %.0f%%", *told.Week))
	}
	if told.CacheWarm != nil {
		parts = append(parts, map[bool]string{true: "cache warm", false: "cache cold"}[*told.CacheWarm])
	}
	return strings.Join(parts, " · ")
}

// Status returns StatusLine as a document.
func Status(p *profile.Profile, told ClientStatus) *Page {
	s := statusOf(p, told)
	d := newPage("ctxstat")
	d.HideTitleInText = true
	d.Say(doc.Plain, "%s", StatusLine(p, told))
	d.Result = s
	return d
}
