package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Plural returns "1 run" or "2 runs".
func Plural[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// MoreOrLess returns the word that goes with the magnitude of a difference.
func MoreOrLess(difference float64) string {
	if difference < 0 {
		return "less"
	}
	return "more"
}

// FirstFew joins up to limit names, and counts the rest: "a, b and 3 more".
func FirstFew(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// JoinNonEmpty joins the parts that are not empty.
func JoinNonEmpty(separator string, parts ...string) string {
	isEmpty := func(part string) bool { return part == "" }
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), isEmpty), separator)
}

// RelativeTo returns a file's path from dir if it lies there, and else the path
// unchanged. Both are written with slashes.
func RelativeTo(dir, file string) string {
	if dir == "" {
		return file
	}
	if file == dir {
		return "."
	}
	return strings.TrimPrefix(file, dir+"/")
}
