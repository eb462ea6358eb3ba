package repo

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The size of a fix that makes a task. A larger one is seldom a single bug.
const (
	largestFix     = 40 // source lines, added and removed
	mostFixedFiles = 3
)

// How far the search goes.
const (
	searchedCommits = 2000
	mostFixes       = 100
	fixesAtOnce     = 8 // each runs git several times
)

var (
	saysFix = regexp.MustCompile(`(?i)\b(fix(e[sd])?|bug ?fix|hotfix|repair(s|ed)?|correct(s|ed)?|prevent(s|ed)?)\b`)
	// saysChore matches the subjects of fixes to something other than what the program does.
	saysChore = regexp.MustCompile(`(?i)^(docs?|tests?|ci|build|chore|style|refactor|revert)\b|\((docs?|tests?|ci|deps)\)|` +
		`\b(\w*lint\w*|golangci|clippy|gofmt|flake8|formatting|typos?|spelling|comments?|warnings?|flaky|readme|docs|docstrings?|` +
		`documentation|(the|failing|unit) tests?|tests|fix\w* (\w+ )?test)\b`)
	// saysCosmetic matches those that mostly are, unless a test came with them.
	saysCosmetic = regexp.MustCompile(`(?i)\b(typing|typed?|types|annotations?|mypy|pyright|help|builds?|compil\w+|merge|rebase|` +
		`messages?|wording|text|imports?|style|format|test|review)\b`)
)

// A History is the recent commits of a repository, and the fixes among them.
type History struct {
	// Fixes are those that came with a test, and then the others, the newest first.
	Fixes []*Fix

	stage    *Stage
	mainline []*logEntry // each commit's first parent, the oldest first
	commits  map[string]*logEntry
}

// A logEntry is a commit with the size of its change from its first parent.
type logEntry struct {
	id, subject string
	parents     []string
	sources     []string
	lines       int // of the sources
	allLines    int
	// arrival is the place on the mainline from which on it is in the history, or -1 until that is known.
	arrival int
}

// History reads the history of a commit, and finds the fixes that skip does not rule out.
func (s *Stage) History(ctx context.Context, head string, skip func(id string) bool) (*History, error) {
	log, err := s.log(ctx, head)
	if err != nil {
		return nil, err
	}
	h := &History{stage: s, commits: map[string]*logEntry{}}
	for _, c := range log {
		h.commits[c.id] = c
	}
	for c := h.commits[head]; c != nil; c = h.commits[cmp.Or(c.parents...)] {
		h.mainline = append(h.mainline, c)
	}
	slices.Reverse(h.mainline)
	for i, c := range h.mainline {
		h.arrive(c, i)
	}

	// A fix that was copied to another branch is in the history twice. To skip one copy is to skip both.
	seen := map[string]bool{}
	for _, c := range log {
		if !skip(c.id) {
			continue
		}
		if fix, err := s.Fix(ctx, c.id); err == nil {
			seen[fix.digest()] = true
		}
	}
	likely := slices.DeleteFunc(log, func(c *logEntry) bool { return !c.looksLikeFix() })
	for batch := range slices.Chunk(likely, fixesAtOnce) {
		if len(h.Fixes) == mostFixes {
			break
		}
		for _, fix := range s.fixesOf(ctx, batch) {
			if len(h.Fixes) == mostFixes || seen[fix.digest()] {
				continue
			}
			if fix.HasTest || !saysCosmetic.MatchString(fix.Subject) && !fix.onlyRewords() {
				h.Fixes = append(h.Fixes, fix)
				seen[fix.digest()] = true
			}
		}
	}
	tested := slices.DeleteFunc(slices.Clone(h.Fixes), func(f *Fix) bool { return !f.HasTest })
	h.Fixes = slices.Concat(tested, slices.DeleteFunc(h.Fixes, func(f *Fix) bool { return f.HasTest }))
	return h, ctx.Err()
}

// fixesOf takes some commits apart side by side, and returns in order those that are fixes.
func (s *Stage) fixesOf(ctx context.Context, commits []*logEntry) []*Fix {
	fixes := make([]*Fix, len(commits))
	var group sync.WaitGroup
	for i, c := range commits {
		group.Go(func() {
			if fix, err := s.Fix(ctx, c.id); err == nil {
				fix.Subject = c.subject
				fixes[i] = fix
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(fixes, func(f *Fix) bool { return f == nil })
}

// arrive notes that a commit and its ancestors are in the history by a place on the mainline.
func (h *History) arrive(c *logEntry, place int) {
	if c == nil || c.arrival >= 0 {
		return
	}
	c.arrival = place
	for _, parent := range c.parents {
		h.arrive(h.commits[parent], place)
	}
}

// log returns the latest commits, the newest first.
func (s *Stage) log(ctx context.Context, head string) ([]*logEntry, error) {
	out, err := s.bare.git(ctx, "log", "--topo-order", "--diff-merges=first-parent", "--no-renames", "--no-show-signature",
		"--numstat", "--format=%x00%H %P%n%s", "--max-count="+strconv.Itoa(searchedCommits), head)
	var log []*logEntry
	for _, text := range splitList(out) {
		lines := strings.Split(text+"\n", "\n")
		ids := strings.Fields(lines[0])
		c := &logEntry{id: ids[0], parents: ids[1:], subject: lines[1], arrival: -1}
		for _, line := range lines[2:] {
			if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
				c.count(fields[0], fields[1], fields[2])
			}
		}
		log = append(log, c)
	}
	return log, err
}

// count adds a line of --numstat, in which a binary file has no numbers.
func (c *logEntry) count(added, removed, file string) {
	plus, _ := strconv.Atoi(added)
	minus, _ := strconv.Atoi(removed)
	c.allLines += plus + minus
	if kindOf(file) == sourceFile {
		c.sources = append(c.sources, file)
		c.lines += plus + minus
	}
}

func (c *logEntry) looksLikeFix() bool {
	isSmall := c.lines > 0 && c.lines <= largestFix && len(c.sources) <= mostFixedFiles
	return isSmall && len(c.parents) == 1 && saysFix.MatchString(c.subject) && !saysChore.MatchString(c.subject)
}
