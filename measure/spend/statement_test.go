package spend

import (
	"maps"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestStatementHoldsOnlyItsOwnDaysAndPeople(t *testing.T) {
	on := func(run, user string, days ...transcript.Time) Use {
		use := Use{Run: run, User: user, Client: "c"}
		for _, d := range days {
			use.Times = append(use.Times, d*day)
		}
		return use
	}
	var o Owners
	o.PreferStatements(
		[]Use{on("", "me", 1, 5), on("", "bo@example.invalid", 9)},
		[]Use{
			on("same day", "me", 5), on("between", "me", 3), on("another's", "cy", 5),
			on("team's day", "cy", 9), on("another address", "di@example.invalid", 9), on("undated", "me", 0),
		})
	if got := slices.Sorted(maps.Keys(o.inStatement)); !slices.Equal(got, []string{"same day", "team's day", "undated"}) {
		t.Errorf("got %q", got)
	}
}
