package repo

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A hunk is one place that a change touched, without any context.
type hunk struct {
	path             string
	oldFrom, newFrom int // the lines that come before it, on each side
	old, new         []string
}

// hunkHead matches the first line and the number of lines of each side.
var hunkHead = regexp.MustCompile(`^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?`)

// hunks returns what changed from one commit to another.
func (s *Stage) hunks(ctx context.Context, from, to string) ([]hunk, error) {
	diff, err := s.bare.pipe(ctx, "", "diff-tree", "-r", "-p", "-U0", "--no-prefix", "--no-renames", from, to)
	var hunks []hunk
	var path string
	var current *hunk // nil within a file's header
	for line := range strings.SplitSeq(diff, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			current = nil
		case strings.HasPrefix(line, "@@ "):
			m := hunkHead.FindStringSubmatch(line)
			hunks = append(hunks, hunk{path: path, oldFrom: linesBefore(m[1], m[2]), newFrom: linesBefore(m[3], m[4])})
			current = &hunks[len(hunks)-1]
		case current == nil && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) && line[4:] != "/dev/null":
			path = strings.TrimSuffix(line[4:], "\t") // git ends a name that has a space with a tab
		case current != nil && strings.HasPrefix(line, "-"):
			current.old = append(current.old, line[1:])
		case current != nil && strings.HasPrefix(line, "+"):
			current.new = append(current.new, line[1:])
		}
	}
	return hunks, err
}

// linesBefore reads a side's first line. A side without lines names the one before it.
func linesBefore(first, isEmpty string) int {
	n, _ := strconv.Atoi(first) // it is all digits
	if isEmpty != "" {
		return n
	}
	return n - 1
}

// lines returns the lines of a commit's files, by path. It leaves out those that the commit lacks.
func (s *Stage) lines(ctx context.Context, commit string, paths []string) (map[string][]string, error) {
	files := map[string][]string{}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) == 0 {
		return files, nil
	}
	out, err := s.bare.pipe(ctx, commit+":"+strings.Join(paths, "\n"+commit+":")+"\n", "cat-file", "--batch=%(objectsize)")
	for _, path := range paths {
		var head string
		head, out, _ = strings.Cut(out, "\n")
		if size, err := strconv.Atoi(head); err == nil && size < len(out) {
			files[path] = strings.Split(out[:size], "\n")
			out = out[size+1:]
		}
	}
	return files, err
}

// grep returns what "git grep" prints, under a flag, of any of some texts in a commit.
func (s *Stage) grep(ctx context.Context, flag, commit string, texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	// It fails if there is none.
	out, _ := s.bare.pipe(ctx, strings.Join(texts, "\n")+"\n", "grep", "-I", "-F", "-z", "--no-color", flag, "-f", "-", commit)
	return out
}
