package charge

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure/list"
)

type count int

func (c count) Plus(d count) count { return c + d }

func TestGroupsAreThoseOfAPlainList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"", "a", "b", "c"}
	for _, labels := range [][]Label{{Role}, {Role, Model}, {Name, Day, Role}} {
		var table Table[count]
		var want []Group[count]
		for range 300 {
			var at Labels
			for _, label := range []Label{Role, Model, Day, Name} {
				at[label] = names[random.IntN(len(names))]
			}
			amount := count(random.IntN(100))
			table.Add(&at, amount)

			values := list.Map(labels, func(label Label) string { return at[label] })
			i := slices.IndexFunc(want, func(g Group[count]) bool { return slices.Equal(g.Values, values) })
			if i < 0 {
				i = len(want)
				want = append(want, Group[count]{Values: values})
			}
			want[i].Sum += amount
		}
		if got := table.All().By(labels...); !reflect.DeepEqual(got, want) {
			t.Errorf("by %d: got %v, want %v", labels, got, want)
		}
	}
}

func TestChargesWithOneHashStayApart(t *testing.T) {
	var table Table[count]
	table.Add(&Labels{Role: "a"}, 1)
	keyOfB := key{Role: table.number("b")}
	table.index.rowOf[keyOfB.hash()] = 0 // the row of a

	table.Add(&Labels{Role: "b"}, 10)
	table.Add(&Labels{Role: "b"}, 100)
	want := []Group[count]{{Values: []string{"a"}, Sum: 1}, {Values: []string{"b"}, Sum: 110}}
	if got := table.All().By(Role); !reflect.DeepEqual(got, want) || len(table.rows) != 2 {
		t.Errorf("got %v in %d rows, want %v in 2", got, len(table.rows), want)
	}
}
