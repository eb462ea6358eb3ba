// Package spend is the cost review: where the money of many runs went in a period,
// and what each role did with its part. It is observation, and gives no verdict.
//
// A review takes three steps. [charge.FindOwners] settles which run pays for a request that
// several hold. [NewPart] works out each run's charges, which is the slow step: it can be done
// concurrently, and its result can be kept. [Review.Add] then adds up the parts, and every
// figure in [Review.Summary] is a filter and a grouping of their charges.
package spend

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
)

// Options say what a review covers. The zero value covers all time.
type Options struct {
	charge.Scope
	Projects Projects
	Groups   *Groups
	// By, if it is set, are the labels of the summary's Rows.
	By []charge.Label
	// Turns are those of a run that count. It is for the part of one run, and the zero value is all.
	Turns measure.Turns
	// OmitsLimits is for a review of only some of a person's work, since all of it fills their limits.
	OmitsLimits bool
	// Clients tells which changes can be advised. Without it, none are.
	Clients advice.Clients
}
