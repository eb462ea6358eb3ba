package charge

import (
	"maps"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestUsageExportHoldsOnlyItsOwnTimesAndPeople(t *testing.T) {
	on := func(run, user string, hours ...transcript.Time) Use {
		use := Use{Run: run, User: user, Client: "c"}
		for _, h := range hours {
			use.Times = append(use.Times, h*60*60*1000)
		}
		return use
	}
	var o Owners
	o.PreferExports(
		[]Use{on("", "me", 1, 5), on("", "bo@example.invalid", 9)},
		[]Use{
			on("same hour", "me", 5), on("between", "me", 3), on("another's", "cy", 5),
			on("team's hour", "cy", 9), on("another address", "di@example.invalid", 9), on("undated", "me", 0),
		})
	if got := slices.Sorted(maps.Keys(o.inExport)); !slices.Equal(got, []string{"same hour", "team's hour", "undated"}) {
		t.Errorf("got %q", got)
	}
}
