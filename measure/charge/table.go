package charge

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
)

// A sum is the figures of some charges.
type sum[S any] interface{ Plus(S) S }

// A Table holds charges, in the order in which their labels were first met. That keeps
// sums of dollars the same from one call to the next. The zero Table is empty.
type Table[S sum[S]] struct {
	// A month of a team has many rows and few names, so a row holds only the numbers of its names.
	names []string
	rows  []row[S]
	index *index // nil until something is added, and after Pack
}

type key [labelCount]uint32

var seed = maphash.MakeSeed()

func (k *key) hash() uint64 { return maphash.Comparable(seed, *k) }

type row[S any] struct {
	key key
	sum S
}

type index struct {
	numberOf map[string]uint32
	// rowOf goes by the hash of a key, which is a tenth of its size. If another key has taken that, it goes by the next that is free.
	rowOf map[uint64]int
	last  key // neighbouring charges share most labels, which then need no looking up
}

// Add adds a charge.
func (t *Table[S]) Add(at *Labels, s S) {
	if t.index == nil {
		t.names = []string{""}
		t.index = &index{numberOf: map[string]uint32{"": 0}, rowOf: map[uint64]int{}}
	}
	k := &t.index.last
	for label, name := range at {
		if name != t.names[k[label]] {
			k[label] = t.number(name)
		}
	}
	r := t.rowFor(k)
	r.sum = r.sum.Plus(s)
}

// rowFor returns the row that has a key, and adds an empty one if there is none.
func (t *Table[S]) rowFor(k *key) *row[S] {
	for hash := k.hash(); ; hash++ {
		i, isTaken := t.index.rowOf[hash]
		if !isTaken {
			i = len(t.rows)
			t.index.rowOf[hash] = i
			t.addRow(k)
		}
		if t.rows[i].key == *k {
			return &t.rows[i]
		}
	}
}

func (t *Table[S]) addRow(k *key) {
	if len(t.rows) == cap(t.rows) {
		t.rows = slices.Grow(t.rows, len(t.rows)) // append would add only a quarter, and so copy far more
	}
	t.rows = append(t.rows, row[S]{key: *k})
}

func (t *Table[S]) number(name string) uint32 {
	n, known := t.index.numberOf[name]
	if !known {
		n = uint32(len(t.names))
		t.index.numberOf[name] = n
		t.names = append(t.names, name)
	}
	return n
}

// Pack frees what is needed only for adding. Nothing may be added afterwards.
func (t *Table[S]) Pack() { t.index = nil }

// Each gives every charge. The labels may be changed, and last only until the next.
func (t *Table[S]) Each() iter.Seq2[*Labels, S] {
	return func(yield func(*Labels, S) bool) {
		var at Labels
		for i := range t.rows {
			for label, n := range t.rows[i].key {
				at[label] = t.names[n]
			}
			if !yield(&at, t.rows[i].sum) {
				return
			}
		}
	}
}

// All returns all the charges.
func (t *Table[S]) All() Selection[S] {
	s := Selection[S]{table: t, rows: make([]int32, len(t.rows))}
	for i := range s.rows {
		s.rows[i] = int32(i)
	}
	return s
}

// Where is All followed by Where.
func (t *Table[S]) Where(label Label, values ...string) Selection[S] {
	return t.All().Where(label, values...)
}

// A Selection is some of the charges of a table.
type Selection[S sum[S]] struct {
	table *Table[S]
	rows  []int32
}

// Where returns the charges whose label has one of some values.
func (s Selection[S]) Where(label Label, values ...string) Selection[S] {
	return s.WhereFunc(label, func(value string) bool { return slices.Contains(values, value) })
}

// WhereFunc returns the charges whose label passes a test.
func (s Selection[S]) WhereFunc(label Label, passes func(value string) bool) Selection[S] {
	out := Selection[S]{table: s.table}
	for _, i := range s.rows {
		if passes(s.table.names[s.table.rows[i].key[label]]) {
			out.rows = append(out.rows, i)
		}
	}
	return out
}

// Empty reports whether there is no charge, not even one of unknown size.
func (s Selection[S]) Empty() bool { return len(s.rows) == 0 }

// Total returns the sum of the charges.
func (s Selection[S]) Total() (total S) {
	for _, i := range s.rows {
		total = total.Plus(s.table.rows[i].sum)
	}
	return total
}

// A Group is the sum of the charges that agree in some labels.
type Group[S any] struct {
	Values []string // of those labels
	Sum    S
}

// By groups the charges by some labels. The groups add up to the total.
func (s Selection[S]) By(labels ...Label) []Group[S] {
	groupOf, count := s.numberGroups(labels)
	groups := make([]Group[S], count)
	for n, i := range s.rows {
		r, g := &s.table.rows[i], &groups[groupOf[n]]
		if g.Values == nil {
			g.Values = list.Map(labels, func(label Label) string { return s.table.names[r.key[label]] })
		}
		g.Sum = g.Sum.Plus(r.sum)
	}
	return groups
}

// numberGroups returns the group of each charge, numbered in the order met.
// All charges begin in one group, and each label in turn splits the groups.
func (s Selection[S]) numberGroups(labels []Label) (groupOf []uint32, count int) {
	type split struct{ group, name uint32 }
	groupOf = make([]uint32, len(s.rows))
	count = min(len(s.rows), 1)
	for _, label := range labels {
		numberOf := map[split]uint32{}
		for n, i := range s.rows {
			by := split{group: groupOf[n], name: s.table.rows[i].key[label]}
			number, known := numberOf[by]
			if !known {
				number = uint32(len(numberOf))
				numberOf[by] = number
			}
			groupOf[n] = number
		}
		count = len(numberOf)
	}
	return groupOf, count
}
