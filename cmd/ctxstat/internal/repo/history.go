package repo

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The sizes of the commits that make a task, in source lines added and removed.
const (
	largestFix     = 40 // a larger one is seldom a single bug
	mostFixedFiles = 3
	smallestChange = 30 // in less, the bug would stand out
	largestChange  = 400
)

// How far the search goes, in commits.
const (
	searchedCommits = 2000
	triedChanges    = 10 // for each fix; later ones are ever less likely to take it back
)

var (
	saysFix = regexp.MustCompile(`(?i)\b(fix(e[sd])?|bug ?fix|hotfix|repair(s|ed)?|correct(s|ed)?|prevent(s|ed)?)\b`)
	// saysChore matches the subjects of fixes to something other than what the program does.
	saysChore = regexp.MustCompile(`(?i)^(docs?|tests?|ci|build|chore|style|refactor|revert)\b|\((docs?|tests?|ci|deps)\)|` +
		`\b(lint\w*|golangci|clippy|gofmt|formatting|typos?|spelling|comments?|warnings?|flaky|readme|the (build|tests?))\b`)
)

// A Fix is a commit that mended a bug, and a later one within which it can be taken back.
type Fix struct {
	ID, Subject string
	Change      string
	HasTest     bool // it came with one, which is good evidence of a real bug

	age int // in commits
}

// A logEntry is a commit with the size of its change.
type logEntry struct {
	id, subject string
	sources     []string
	lines       int // of the sources
	hasTest     bool
}

// Fixes returns up to n fixes in the history of a commit, the newest first. It
// takes those that came with a test before any others.
func (s *Stage) Fixes(ctx context.Context, head string, n int) ([]Fix, error) {
	log, err := s.log(ctx, head)
	if err != nil {
		return nil, err
	}
	var fixes []Fix
	used := map[string]bool{} // tasks that shared a change would not be independent
	for _, withTest := range []bool{true, false} {
		for i, c := range log {
			if len(fixes) == n || c.hasTest != withTest || !s.isFix(ctx, c) {
				continue
			}
			if change := s.changeFor(ctx, c, log[:i], used); change != "" {
				used[change] = true
				fixes = append(fixes, Fix{ID: c.id, Subject: c.subject, Change: change, HasTest: c.hasTest, age: i})
			}
		}
	}
	slices.SortFunc(fixes, func(a, b Fix) int { return a.age - b.age })
	return fixes, ctx.Err()
}

// log returns the commits that are no merges, the newest first.
func (s *Stage) log(ctx context.Context, head string) ([]logEntry, error) {
	out, err := s.bare.git(ctx, "log", "--topo-order", "--no-merges", "--min-parents=1", "--no-renames",
		"--no-show-signature", "--numstat", "--format=%x00%H %s", "--max-count="+strconv.Itoa(searchedCommits), head)
	var log []logEntry
	for _, text := range splitList(out) {
		var c logEntry
		title, stats, _ := strings.Cut(text, "\n")
		c.id, c.subject, _ = strings.Cut(title, " ")
		for line := range strings.SplitSeq(stats, "\n") {
			if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
				c.count(fields[0], fields[1], fields[2])
			}
		}
		log = append(log, c)
	}
	return log, err
}

// count adds a line of --numstat.
func (c *logEntry) count(added, removed, file string) {
	c.hasTest = c.hasTest || kindOf(file) == testFile
	if kindOf(file) != sourceFile {
		return
	}
	c.sources = append(c.sources, file)
	for _, lines := range []string{added, removed} {
		n, _ := strconv.Atoi(lines) // a binary file has "-"
		c.lines += n
	}
}

func (s *Stage) isFix(ctx context.Context, c logEntry) bool {
	isSmall := c.lines > 0 && c.lines <= largestFix && len(c.sources) <= mostFixedFiles
	if !isSmall || !saysFix.MatchString(c.subject) || saysChore.MatchString(c.subject) {
		return false
	}
	for _, file := range c.sources {
		// If the fix made a file, taking it back would leave no line to point at.
		if text, existed := s.File(ctx, c.id+"~", file); !existed || isGenerated(text) {
			return false
		}
	}
	patch, err := s.sourcePatch(ctx, c.id)
	return err == nil && changesCode(patch)
}

// changeFor returns the nearest of the later commits that can be reviewed with a fix taken back, or "".
func (s *Stage) changeFor(ctx context.Context, fix logEntry, later []logEntry, used map[string]bool) string {
	tried := 0
	for _, c := range slices.Backward(later) {
		if used[c.id] || c.lines < smallestChange || c.lines > largestChange || tried == triedChanges {
			continue
		}
		tried++
		if _, err := s.takeBack(ctx, c.id, fix.id); err == nil {
			return c.id
		}
	}
	return ""
}
