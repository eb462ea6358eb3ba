package repo

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ctxstat/ctxstat/measure/profile"
)

// A review task hides some bugs in a later change. This file chooses both so that guessing does not pay:
// it works out what a reviewer who reads nothing would find in each candidate, and greedily takes the lowest.

// The size of a change under review, in lines added and removed.
const (
	smallestChange = 30  // of source; in less, a bug would stand out
	largestChange  = 600 // of source
	largestDiff    = 3000
)

const (
	bugsInATask = 3
	mostChanges = 200 // that are tried
)

// What counts against a candidate, in the unit of a blind reviewer's chance to find one bug. They are choices.
const (
	againstAlone    = 0.1  // the change touches the bug's file nowhere else
	againstFirst    = 0.5  // the bug is the first change in one of the smallest files
	againstUntested = 0.2  // the fix came without a test, and so is less surely of a real bug
	againstFewer    = 0.2  // for each bug that a task lacks
	againstShared   = 0.15 // another task reviews some of the same commits
)

// A Review is a change in which some earlier fixes can be taken back.
type Review struct {
	Base, Commit string
	Fixes        []*Fix
	// How many of its bugs a reviewer finds on average by citing changed places at random, and
	// by citing the first change in each of the smallest files.
	atRandom, atTop float64
}

// FairGuess is the largest share of the bugs that a reviewer who reads nothing should find.
const FairGuess = 0.35

// Guessed returns the share of some reviews' bugs that the luckier of the two blind reviewers finds.
func Guessed(reviews []Review) float64 {
	var atRandom, atTop, bugs float64
	for _, r := range reviews {
		atRandom += r.atRandom
		atTop += r.atTop
		bugs += float64(len(r.Fixes))
	}
	return max(atRandom, atTop) / max(bugs, 1)
}

// fairest leaves out the tasks that are easiest to guess, if that makes the rest fair and keeps most of them.
func fairest(reviews []Review) []Review {
	kept := slices.Clone(reviews)
	for 2*len(kept) > len(reviews) {
		if Guessed(kept) <= FairGuess {
			return kept
		}
		easiest := 0
		for i := range kept {
			if Guessed(kept[i:i+1]) >= Guessed(kept[easiest:easiest+1]) {
				easiest = i
			}
		}
		kept = slices.Delete(kept, easiest, easiest+1)
	}
	return reviews
}

// A change is some commits in a row, with the fixes that it could hide, the best hidden first.
type change struct {
	base, end int // on the mainline
	lines     int // of source
	bugs      []hiddenBug
}

type hiddenBug struct {
	fix             *Fix
	places          []replacement
	atRandom, atTop float64 // the chances that it is guessed
	against         float64
}

// Reviews returns up to n tasks, in which no fix is used twice.
func (h *History) Reviews(ctx context.Context, n int) ([]Review, error) {
	changes, err := h.candidates(ctx)
	if err != nil {
		return nil, err
	}
	var chosen []change
	used := map[*Fix]bool{}
	for len(chosen) < n {
		var best change
		for _, c := range changes {
			if c = c.withBest(used); c.bugs != nil && (best.bugs == nil || c.against(chosen) < best.against(chosen)) {
				best = c
			}
		}
		if best.bugs == nil {
			break
		}
		chosen = append(chosen, best)
		for _, bug := range best.bugs {
			used[bug.fix] = true
		}
	}

	var reviews []Review
	for _, c := range chosen {
		r := Review{Base: h.mainline[c.base].id, Commit: h.mainline[c.end].id}
		for _, bug := range c.bugs {
			r.Fixes = append(r.Fixes, bug.fix)
			r.atRandom += bug.atRandom
			r.atTop += bug.atTop
		}
		reviews = append(reviews, r)
	}
	return fairest(reviews), nil
}

// candidates returns the changes to choose from. A fix whose lines are soon changed again fits
// in none of the longest, and gets a shorter one of its own.
func (h *History) candidates(ctx context.Context) ([]change, error) {
	changes := h.longestChanges()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range changes {
		group.Go(func() error { return h.findBugs(ctx, &changes[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, f := range h.Fixes {
		hidesIt := func(c change) bool { return slices.ContainsFunc(c.bugs, func(b hiddenBug) bool { return b.fix == f }) }
		for size := largestChange / 2; size >= smallestChange && !slices.ContainsFunc(changes, hidesIt); size /= 2 {
			c := h.changeAfter(h.commits[f.ID].arrival, size)
			if c.lines < smallestChange {
				break
			}
			if err := h.findBugs(ctx, &c); err != nil {
				return nil, err
			}
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// longestChanges returns one change after each fix, and one after each of those, the newest first.
func (h *History) longestChanges() (changes []change) {
	starts := map[int]bool{}
	for _, f := range h.Fixes {
		starts[h.commits[f.ID].arrival] = true
	}
	for base := range h.mainline {
		if !starts[base] {
			continue
		}
		c := h.changeAfter(base, largestChange)
		starts[max(c.end, base+1)] = true
		if c.lines >= smallestChange {
			changes = append(changes, c)
		}
	}
	slices.Reverse(changes)
	return changes[:min(len(changes), mostChanges)]
}

// changeAfter returns as many commits after a base as fit in so many lines of source.
func (h *History) changeAfter(base, size int) change {
	c := change{base: base, end: base}
	allLines := 0
	for _, next := range h.mainline[base+1:] {
		if c.lines+next.lines > size || allLines+next.allLines > largestDiff {
			break
		}
		c.end++
		c.lines += next.lines
		allLines += next.allLines
	}
	return c
}

// findBugs fills in the earlier fixes that can be taken back in a change.
func (h *History) findBugs(ctx context.Context, c *change) error {
	earlier := slices.DeleteFunc(slices.Clone(h.Fixes), func(f *Fix) bool { return h.commits[f.ID].arrival > c.base })
	var paths []string
	for _, f := range earlier {
		paths = append(paths, h.commits[f.ID].sources...)
	}
	files, err := h.stage.lines(ctx, h.mainline[c.end].id, paths)
	if err != nil {
		return err
	}
	for _, f := range earlier {
		bug := hiddenBug{fix: f}
		for _, e := range f.code {
			if from, found := e.find(files[e.path], 1); found {
				bug.places = append(bug.places, replacement{edit: e, from: from})
			}
		}
		if len(bug.places) == len(f.code) {
			c.bugs = append(c.bugs, bug)
		}
	}
	if c.bugs == nil {
		return nil
	}
	hunks, err := h.stage.hunks(ctx, h.mainline[c.base].id, h.mainline[c.end].id)
	hunks = slices.DeleteFunc(hunks, func(h hunk) bool { return kindOf(h.path) != sourceFile })
	for i := range c.bugs {
		c.bugs[i].rate(hunks)
	}
	slices.SortStableFunc(c.bugs, func(a, b hiddenBug) int { return cmp.Compare(a.against, b.against) })
	return err
}

// rate works out how well the bug hides among the hunks of a change.
func (b *hiddenBug) rate(others []hunk) {
	all := slices.Clone(others)
	for _, r := range b.places {
		all = append(all, hunk{path: r.path, newFrom: r.from, old: r.new, new: r.old})
	}
	hits := 0
	size := map[string]int{}
	first := map[string]hunk{}
	for _, h := range all {
		if b.isNear(h) {
			hits++
		}
		if size[h.path] == 0 || h.newFrom < first[h.path].newFrom {
			first[h.path] = h
		}
		size[h.path] += len(h.old) + len(h.new)
	}

	cited := profile.MostFindings(bugsInATask)
	missed := 1.0
	for i := range min(cited, len(all)) {
		missed *= float64(max(len(all)-hits-i, 0)) / float64(len(all)-i)
	}
	b.atRandom = 1 - missed

	isFirst := func(r replacement) bool {
		smaller := 0
		for _, lines := range size {
			if lines < size[r.path] {
				smaller++
			}
		}
		return smaller < cited && b.isNear(first[r.path])
	}
	if slices.ContainsFunc(b.places, isFirst) {
		b.atTop = 1
	}
	b.against = b.atRandom + againstFirst*b.atTop
	if !slices.ContainsFunc(others, func(h hunk) bool { return h.path == b.places[0].path }) {
		b.against += againstAlone
	}
	if !b.fix.HasTest {
		b.against += againstUntested
	}
}

// isNear reports whether a finding at the start of a hunk would match the bug.
func (b *hiddenBug) isNear(h hunk) bool {
	const reach = profile.MatchLines + 1
	return slices.ContainsFunc(b.places, func(r replacement) bool {
		return r.isPlace && r.path == h.path && h.newFrom >= r.from-reach && h.newFrom <= r.from+len(r.new)+reach
	})
}

// withBest returns the change with the best of its unused bugs that keep clear of each other.
func (c change) withBest(used map[*Fix]bool) change {
	best := change{base: c.base, end: c.end}
	var taken []replacement
	for _, bug := range c.bugs {
		clashes := slices.ContainsFunc(bug.places, func(r replacement) bool { return slices.ContainsFunc(taken, r.overlaps) })
		if len(best.bugs) < bugsInATask && !used[bug.fix] && !clashes {
			best.bugs = append(best.bugs, bug)
			taken = append(taken, bug.places...)
		}
	}
	return best
}

// against returns what counts against a change with its bugs, beside those that were chosen before.
func (c change) against(chosen []change) float64 {
	total := againstFewer * float64(bugsInATask-len(c.bugs))
	for _, bug := range c.bugs {
		total += bug.against / float64(len(c.bugs))
	}
	for _, other := range chosen {
		if c.base < other.end && other.base < c.end {
			total += againstShared
		}
	}
	return total
}
