package spend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

var november = Month(time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC))

func reviewOf(t *testing.T, o Options, runs ...transcript.Tally) *Review {
	t.Helper()
	var err error
	o.Prices = tallytest.Prices()
	if o.Owners, err = FindOwners(func(visit func(string, transcript.Time, []Claim)) error {
		for _, run := range runs {
			visit(run.ID, run.End, ClaimsOf(&ledger.Ledger{Tally: run}))
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	r := NewReview(o)
	for i, run := range runs {
		r.Add(NewPart(&ledger.Ledger{Tally: run}, fmt.Sprint("user", i%3), nil, o))
	}
	return r
}

// spent returns a request that costs so many cents, at a time such as "11-30 23:30".
func spent(cents int64, at string) transcript.Request {
	r := tallytest.Request(0, 500*cents, 0)
	if when, err := time.Parse("2006-01-02 15:04", "2026-"+at); err == nil {
		r.Time = transcript.Time(when.UnixMilli())
	}
	return r
}

func checkCost(t *testing.T, name string, got measure.Amount, cents float64, floor bool) {
	t.Helper()
	if !got.Known() || math.Abs(got.Value*100-cents) > 1e-6 || got.AtLeast != floor {
		t.Errorf("%s costs %+v, want %v cents with floor %v", name, got, cents, floor)
	}
}

func TestEveryBreakdownAddsUpToItsTotal(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		var runs []transcript.Tally
		for i := range 8 {
			runs = append(runs, tallytest.Random(random, fmt.Sprint("run", i), true))
		}
		by := [][]Dimension{{ByDay, BySource, ByRole}, {ByUser, ByModel}}[seed%2]
		r := reviewOf(t, Options{Period: november, By: by}, runs...)
		var output int64
		for _, run := range runs {
			for _, w := range run.Windows {
				for _, request := range w.Requests {
					if request.Time.In(time.UTC).Month() == time.November {
						output += request.Output
					}
				}
			}
		}
		if r.Total.Usage.Output != output {
			t.Fatalf("seed %d: the total has %d output tokens, want %d", seed, r.Total.Usage.Output, output)
		}
		total, c := r.Total.Cost(), r.Classes
		checkCost(t, "all kinds of token", total, 100*(c.Input+c.Write+c.Read+c.Output+c.Fees), false)
		var sources, items, rows float64
		for _, s := range r.BySource() {
			sources += s.Cost().Value
			if s.Name == SourceUnknown {
				t.Errorf("seed %d: every request has its items, but $%v is unknown", seed, s.Cost().Value)
			}
		}
		for _, item := range r.Items() {
			items += item.Dollars
		}
		for _, row := range r.Rows() {
			rows += row.Cost().Value
		}
		for name, sum := range map[string]float64{"the sources": sources, "the items": items, "the rows": rows} {
			checkCost(t, name, total, 100*sum, false)
		}
		for name, slices := range map[string][]Slice{
			"role": r.ByRole(), "model": r.ByModel(), "project": r.ByProject(), "user": r.ByUser(), "day": r.ByDay(),
			"branch": r.ByBranch(), "team": r.ByTeam(),
		} {
			sum := Combine(name, slices)
			checkCost(t, "by "+name, sum.Cost(), 100*total.Value, false)
			if sum.Usage != r.Total.Usage {
				t.Fatalf("seed %d: by %s has %+v, and the total %+v", seed, name, sum.Usage, r.Total.Usage)
			}
		}
	}
}

func TestARequestBelongsToTheMonthOfItsOwnTime(t *testing.T) {
	run := tallytest.Run("a", tallytest.Main(
		spent(1, "10-31 23:30"), spent(2, "11-30 12:00"), spent(4, "11-30 23:30"), spent(8, "undated")))
	for offset, want := range map[int]float64{0: 6, 1: 3} {
		r := reviewOf(t, Options{Period: Month(time.Date(2026, 11, 1, 0, 0, 0, 0, time.FixedZone("", offset*3600)))}, run)
		checkCost(t, fmt.Sprint("UTC+", offset), r.Total.Cost(), want, false)
		if len(r.Warnings()) != 1 || r.Warnings()[0].Code != "undated" {
			t.Errorf("warnings are %v, want one about the undated request", r.Warnings())
		}
	}
	checkCost(t, "all time", reviewOf(t, Options{Period: Period{Zone: time.UTC}}, run).Total.Cost(), 15, false)
}

func TestZeroOptionsMeanAllTimeInUTCAtBuiltInPrices(t *testing.T) {
	requests := []transcript.Request{spent(1, "11-30 23:30"), spent(2, "11-30 23:31"), spent(4, "11-30 23:32")}
	for i := range requests {
		requests[i].Model = "claude-sonnet-4-5"
	}
	ledger := &ledger.Ledger{Tally: tallytest.Run("a", tallytest.Main(requests[0]), tallytest.Child("c", requests[1]))}
	ledger.Inherited = requests[2:]
	var want float64
	for i := range requests {
		want += profile.BillFor(&requests[i], price.Builtin()).Cost.Value
	}

	noZone := Period{From: november.From, Until: november.Until}
	for name, o := range map[string]Options{"zero options": {}, "a period without a zone": {Period: noZone}} {
		r := NewReview(o)
		r.Add(NewPart(ledger, "", nil, o))
		checkCost(t, name, r.Total.Cost(), 100*want, false)
		if days := r.ByDay(); len(days) != 1 || days[0].Name != "2026-11-30" {
			t.Errorf("%s: the days are %+v, want 30 November", name, days)
		}
	}

	var charged measure.Sum
	Owners{}.Charges(profile.Of(ledger, profile.Options{}), nil, func(c Charge) { charged.Add(c.Bill.Cost) })
	checkCost(t, "charges without prices", charged.Amount(), 100*want, false)
}

func TestARequestThatTwoRunsHoldCountsOnce(t *testing.T) {
	original := tallytest.Run("original", tallytest.Main(spent(1, "11-02 09:00")))
	resumed := tallytest.Run("copy", tallytest.Main(original.Windows[0].Requests[0], spent(2, "11-03 09:00")))
	forked := tallytest.Run("fork", tallytest.Main(spent(4, "11-04 09:00")))
	forked.Inherited = original.Windows[0].Requests
	r := reviewOf(t, Options{Period: november}, resumed, forked, original)
	checkCost(t, "the total", r.Total.Cost(), 7, false)
	checkCost(t, "the original", r.ByProject()[2].Cost(), 1, false)
	checkCost(t, "the fork without its original", reviewOf(t, Options{Period: november}, forked).Total.Cost(), 5, false)
}

func TestUnpricedModelIsShownAndMakesAFloor(t *testing.T) {
	unpriced := spent(9, "11-02 10:00")
	unpriced.Model = "unheard-of"
	r := reviewOf(t, Options{Period: november}, tallytest.Run("a", tallytest.Main(spent(1, "11-02 09:00"), unpriced)))
	checkCost(t, "the total", r.Total.Cost(), 1, true)
	if s := r.ByModel()[1]; s.Name != "unheard-of" || s.Cost().Known() || s.Usage.Write != 4500 || r.Warnings()[0].Code != "unpriced" {
		t.Errorf("got %+v with the warnings %v", s, r.Warnings())
	}
}

func TestAMonthUnderWayIsHeldAgainstAsMuchOfTheOneBefore(t *testing.T) {
	runs := []transcript.Tally{
		tallytest.Run("web", tallytest.Main(spent(1, "10-05 09:00"), spent(50, "10-25 09:00"), spent(2, "11-05 09:00"))),
		tallytest.Run("api", tallytest.Main(spent(4, "11-06 09:00"))),
	}
	r := reviewOf(t, Options{Period: november, Now: time.Date(2026, 11, 10, 0, 0, 0, 0, time.UTC)}, runs...)
	checkCost(t, "October", r.Previous.Cost(), 51, false)
	checkCost(t, "October to date", r.Comparable.Cost(), 1, false)
	if r.LargestCause().Project != "/work/api" {
		t.Errorf("the largest cause is %+v, want the rise in api", r.LargestCause())
	}
	r = reviewOf(t, Options{Period: november, Now: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}, runs...)
	if cause := r.LargestCause(); cause.Project != "/work/web" || math.Abs(cause.Change+0.49) > 1e-9 {
		t.Errorf("the largest cause is %+v, want the fall of 49 cents in web", cause)
	}
}

func TestRoleIsRepricedOnTheNextCheaperModel(t *testing.T) {
	run := tallytest.Run("a", tallytest.Main(spent(1, "11-02 09:00")), tallytest.Child("reviewer", spent(30, "11-02 09:01")))
	r := reviewOf(t, Options{Period: november}, run)
	role := r.Roles()[0]
	checkCost(t, "delegated", r.Delegated.Cost(), 30, false)
	checkCost(t, "the cheaper model", role.CheaperCost(), 3, false)
	if role.CheaperCost().Basis != measure.Modelled || role.Delegations != 1 ||
		role.StartUp().Value != 15_000 || role.CostPerAccepted().Known() {
		t.Errorf("got %+v", role)
	}
}
