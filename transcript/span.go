package transcript

import (
	"cmp"
	"slices"
	"sort"
)

// Union returns the time that some spans cover, as spans that are apart and in order.
func Union(spans []Span) []Span {
	spans = slices.Clone(spans)
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	union := spans[:0]
	for _, span := range spans {
		if last := len(union) - 1; last >= 0 && span.Start <= union[last].End {
			union[last].End = max(union[last].End, span.End)
		} else {
			union = append(union, span)
		}
	}
	return union
}

// Within returns the parts of s that lie in a Union.
func (s Span) Within(union []Span) []Span {
	var parts []Span
	first := sort.Search(len(union), func(i int) bool { return union[i].End > s.Start })
	for _, other := range union[first:] {
		if other.Start >= s.End {
			break
		}
		if other.End > other.Start {
			parts = append(parts, Span{Start: max(s.Start, other.Start), End: min(s.End, other.End), Turn: s.Turn})
		}
	}
	return parts
}

// Without returns the parts of s that lie outside a Union.
func (s Span) Without(union []Span) []Span {
	var parts []Span
	for _, hole := range s.Within(union) {
		if hole.Start > s.Start {
			parts = append(parts, Span{Start: s.Start, End: hole.Start, Turn: s.Turn})
		}
		s.Start = hole.End
	}
	if s.End > s.Start {
		parts = append(parts, s)
	}
	return parts
}
