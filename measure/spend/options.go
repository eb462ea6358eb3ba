// Package spend is the cost review: where the money went in a period, and what
// each role did with its part. It is observation, and gives no verdict.
//
// A review takes three steps. [FindOwners] settles which run pays for a request
// that several hold. [NewPart] measures each run, which is the slow step and can
// be done concurrently. [Review.Add] then adds up the parts, and [Review.Advise]
// replays them to say what to change.
package spend

import (
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Options say what a review covers. The zero value covers all time, with days in
// UTC and the built-in prices.
type Options struct {
	Period   Period
	Prices   *price.Table // nil for the built-in ones
	Owners   Owners
	Projects Projects
	Groups   *Groups
	// By, if it is set, are the breakdowns that [Review.Rows] combines.
	By []Dimension
	// Redactor, if it is set, leaves out titles, paths and branches, and hides the private names of models.
	Redactor ledger.Redactor
	// Cheaper is the model to which roles are repriced. If it is empty, each
	// model's next cheaper one is used.
	Cheaper string
	// Role, unless it is empty, confines the review to the windows of that role, in any letter case.
	Role string
	// Now tells whether the period is still under way.
	Now time.Time
}

func (o Options) withDefaults() Options {
	if o.Prices == nil {
		o.Prices = price.Builtin()
	}
	if o.Period.Zone == nil {
		o.Period.Zone = time.UTC
	}
	return o
}

// Redacts reports whether names are left out.
func (o Options) Redacts() bool { return o.Redactor != "" }

// ModelName returns the name under which a model is shown.
func (o Options) ModelName(id string) string { return o.Redactor.Model(o.Prices.Name(id)) }

// Covers reports whether the review covers the windows of a role.
func (o Options) Covers(role string) bool { return o.Role == "" || strings.EqualFold(o.Role, role) }

// Before returns the month before the period, if the period is a month.
func (o Options) Before() (Period, bool) {
	return Month(o.Period.From.AddDate(0, 0, -1)), o.Period.IsMonth()
}

// UnderWay reports whether the period has begun and not yet ended.
func (o Options) UnderWay() bool {
	return !o.Period.IsAll() && o.Period.Has(transcript.Time(o.Now.UnixMilli()))
}
