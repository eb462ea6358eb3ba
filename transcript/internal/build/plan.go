package build

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// Pay notes who pays for the requests from a time on.
func (r *Draft) Pay(payer transcript.Payer, plan string, from transcript.Time) {
	last := len(r.Payments) - 1
	if last < 0 || r.Payments[last].From <= from && (r.Payments[last].Payer != payer || r.Payments[last].Plan != plan) {
		r.Payments = append(r.Payments, transcript.Payment{Payer: payer, Plan: plan, From: from})
	}
}

// NoteLimit notes a reading of a plan's limit, or a stop.
func (r *Draft) NoteLimit(reading transcript.Limit) {
	for i := range slices.Backward(r.Limits) {
		if r.Limits[i].Join(reading) {
			return
		}
	}
	r.Limits = append(r.Limits, reading)
}

// LastTime returns the time of the window's last request, or 0.
func (w *Window) LastTime() transcript.Time {
	if len(w.Requests) == 0 {
		return 0
	}
	return w.Requests[w.lastRequest()].Time
}
