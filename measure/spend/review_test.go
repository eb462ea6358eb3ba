package spend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

var november = charge.MonthOf(time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC))

func reviewOf(t *testing.T, o Options, runs ...transcript.Tally) *Review {
	t.Helper()
	var err error
	o.Prices = tallytest.Prices()
	o.Clients = client.Settings{}
	if o.Owners, err = charge.FindOwners(func(visit func(string, transcript.Time, []charge.Copy)) error {
		for _, run := range runs {
			visit(run.ID, run.End, charge.CopiesOf(&ledger.Ledger{Tally: run}))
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
		by := [][]charge.Label{{charge.Day, charge.Source, charge.Role}, {charge.User, charge.Model}}[seed%2]
		r := reviewOf(t, Options{Scope: charge.Scope{Period: november}, By: by}, runs...)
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
		if r.Summary().Total.Usage.Output != output {
			t.Fatalf("seed %d: the total has %d output tokens, want %d", seed, r.Summary().Total.Usage.Output, output)
		}
		total, c := r.Summary().Total.Cost, r.InPeriod().Total().Parts
		var ofRuns measure.Sum
		for _, run := range runs {
			ofRuns.Add(profile.Of(&ledger.Ledger{Tally: run}, profile.Options{Prices: tallytest.Prices()}).Cost)
		}
		checkCost(t, "the runs' own profiles", ofRuns.Amount(), 100*reviewOf(t, Options{}, runs...).Summary().Total.Cost.Value, false)
		checkCost(t, "all kinds of token", total, 100*c.Total(), false)
		var sources, items, rows float64
		for _, s := range r.Summary().BySource {
			sources += s.Cost.Value
			if s.Name == charge.Undivided {
				t.Errorf("seed %d: every request has its items, but $%v is unknown", seed, s.Cost.Value)
			}
		}
		for _, item := range r.Contents.All().By(charge.Kind, charge.Name) {
			items += item.Sum.Cost().Value
		}
		for _, row := range r.Summary().Rows {
			rows += row.Cost.Value
		}
		for name, sum := range map[string]float64{"the sources": sources, "the items": items, "the rows": rows} {
			checkCost(t, name, total, 100*sum, false)
		}
		for name, slices := range map[string][]Slice{
			"role": r.Summary().ByRole, "model": r.Summary().ByModel, "project": Breakdown(r.InPeriod(), charge.Project), "user": r.Summary().ByUser, "day": r.Summary().ByDay,
			"branch": r.Summary().ByBranch, "team": r.Summary().ByTeam,
		} {
			sum := Combine(name, slices)
			checkCost(t, "by "+name, sum.Cost, 100*total.Value, false)
			if sum.Usage != r.Summary().Total.Usage {
				t.Fatalf("seed %d: by %s has %+v, and the total %+v", seed, name, sum.Usage, r.Summary().Total.Usage)
			}
		}
	}
}

func TestARequestBelongsToTheMonthOfItsOwnTime(t *testing.T) {
	run := tallytest.Run("a", tallytest.Main(
		spent(1, "10-31 23:30"), spent(2, "11-30 12:00"), spent(4, "11-30 23:30"), spent(8, "undated")))
	for offset, want := range map[int]float64{0: 6, 1: 3} {
		r := reviewOf(t, Options{Scope: charge.Scope{Period: charge.MonthOf(time.Date(2026, 11, 1, 0, 0, 0, 0, time.FixedZone("", offset*3600)))}}, run)
		checkCost(t, fmt.Sprint("UTC+", offset), r.Summary().Total.Cost, want, false)
		if len(r.Warnings()) != 1 || r.Warnings()[0].Code != "undated" {
			t.Errorf("warnings are %v, want one about the undated request", r.Warnings())
		}
	}
	checkCost(t, "all time", reviewOf(t, Options{Scope: charge.Scope{Period: charge.Period{Zone: time.UTC}}}, run).Summary().Total.Cost, 15, false)
}

func TestARequestThatTwoRunsHoldCountsOnce(t *testing.T) {
	original := tallytest.Run("original", tallytest.Main(spent(1, "11-02 09:00")))
	resumed := tallytest.Run("copy", tallytest.Main(original.Windows[0].Requests[0], spent(2, "11-03 09:00")))
	forked := tallytest.Run("fork", tallytest.Main(spent(4, "11-04 09:00")))
	forked.Inherited = original.Windows[0].Requests
	r := reviewOf(t, Options{Scope: charge.Scope{Period: november}}, resumed, forked, original)
	checkCost(t, "the total", r.Summary().Total.Cost, 7, false)
	checkCost(t, "the original", r.Summary().ByProject[2].Cost, 1, false)
	checkCost(t, "the fork without its original", reviewOf(t, Options{Scope: charge.Scope{Period: november}}, forked).Summary().Total.Cost, 5, false)
}

func TestUnpricedModelIsShownAndMakesAFloor(t *testing.T) {
	unpriced := spent(9, "11-02 10:00")
	unpriced.Model = "unheard-of"
	r := reviewOf(t, Options{Scope: charge.Scope{Period: november}}, tallytest.Run("a", tallytest.Main(spent(1, "11-02 09:00"), unpriced)))
	checkCost(t, "the total", r.Summary().Total.Cost, 1, true)
	if s := r.Summary().ByModel[1]; s.Name != "unheard-of" || s.Cost.Known() || s.Usage.Write != 4500 || r.Warnings()[0].Code != "unpriced" {
		t.Errorf("got %+v with the warnings %v", s, r.Warnings())
	}
}

func TestAMonthUnderWayIsHeldAgainstAsMuchOfTheOneBefore(t *testing.T) {
	runs := []transcript.Tally{
		tallytest.Run("web", tallytest.Main(spent(1, "10-05 09:00"), spent(50, "10-25 09:00"), spent(2, "11-05 09:00"))),
		tallytest.Run("api", tallytest.Main(spent(4, "11-06 09:00"))),
	}
	r := reviewOf(t, Options{Scope: charge.Scope{Period: november, Now: time.Date(2026, 11, 10, 0, 0, 0, 0, time.UTC)}}, runs...)
	checkCost(t, "October", r.Summary().Previous.Cost, 51, false)
	checkCost(t, "October to date", r.Earlier().Total().Cost(), 1, false)
	r = reviewOf(t, Options{Scope: charge.Scope{Period: november, Now: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}}, runs...)
	if cause := r.Summary().Change; cause.Project != "/work/web" || math.Abs(cause.ProjectChange+0.49) > 1e-9 {
		t.Errorf("the largest cause is %+v, want the fall of 49 cents in web", cause)
	}
}

func TestRoleIsRepricedOnTheNextCheaperModel(t *testing.T) {
	run := tallytest.Run("a", tallytest.Main(spent(1, "11-02 09:00")), tallytest.Child("reviewer", spent(30, "11-02 09:01")))
	r := reviewOf(t, Options{Scope: charge.Scope{Period: november}}, run)
	role := r.Roles()[0]
	checkCost(t, "delegated", r.Summary().Delegated.Cost, 30, false)
	checkCost(t, "the cheaper model", role.CheaperCost, 3, false)
	if role.CheaperCost.Basis != measure.Modelled || role.Delegations != 1 ||
		role.StartUp.Value != 15_000 || role.CostPerAccepted.Known() {
		t.Errorf("got %+v", role)
	}
}

func TestWebSearchesAreCharged(t *testing.T) {
	request := spent(0, "11-02 09:00")
	request.Model = "claude-sonnet-4-5"
	request.Searches = 3
	r := NewReview(Options{})
	r.Add(NewPart(&ledger.Ledger{Tally: tallytest.Run("a", tallytest.Main(request))}, "", nil, r.Options))
	checkCost(t, "three searches at $10 a thousand", r.Summary().Total.Cost, 3, false)
	checkCost(t, "their source", r.Summary().BySource[0].Cost, 3, false)
}

func TestAMissIsOfMoreThanFiveThousandTokens(t *testing.T) {
	for lost, want := range map[int64]int64{5_000: 0, 5_001: 1} {
		run := tallytest.Run("a", tallytest.Main(tallytest.Request(0, 10_000, 0), tallytest.Request(10_000-lost, lost, 0)))
		if got := *reviewOf(t, Options{}, run).Summary().Misses.Requests; got != want {
			t.Errorf("sending %d tokens again makes %d misses, want %d", lost, got, want)
		}
	}
}
