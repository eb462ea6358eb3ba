// Package list has the few things for lists and counts that package slices lacks.
package list

import "slices"

// Map returns a new list with each element changed.
func Map[T, U any](list []T, change func(T) U) []U {
	out := slices.Grow([]U(nil), len(list))
	for _, element := range list {
		out = append(out, change(element))
	}
	return out
}

// AddSorted adds names to a sorted list, unless it has them.
func AddSorted(set []string, names ...string) []string {
	for _, name := range names {
		if i, found := slices.BinarySearch(set, name); !found {
			set = slices.Insert(set, i, name)
		}
	}
	return set
}

// OneIf returns 1 for true and 0 for false, for counting.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
