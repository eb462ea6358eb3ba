package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/report"
)

// A keyboard returns the next key that a person presses.
type keyboard func() (rune, error)

// keyboardOf returns the keyboard of a terminal, or nil if file is none.
func keyboardOf(file *os.File) keyboard {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) {
		return nil
	}
	var typed []byte // ahead of the prompts
	return func() (rune, error) {
		if len(typed) == 0 {
			state, err := term.MakeRaw(fd)
			if err != nil {
				return 0, err
			}
			defer term.Restore(fd, state) //nolint:errcheck // nothing more can be done for the terminal
			buffer := make([]byte, 64)
			n, err := file.Read(buffer)
			typed = buffer[:n]
			// An arrow key's sequence ends in a letter, which must not count as one.
			if n == 0 || typed[0] == '\x1b' {
				typed = nil
				return 0, err
			}
		}
		key := rune(typed[0])
		typed = typed[1:]
		return key, nil
	}
}

// A judgeCase is one thing to decide: a finding, a defect or, with neither, that a run has no findings.
type judgeCase struct {
	profile  *measure.Profile
	judgment measure.Judgment
	id       string
	finding  *measure.Finding
	defect   *measure.Defect
	// blindAs is shown in place of the run and role, when those are hidden.
	blindAs string
}

// casesOf returns what is open in a run or, with again, all there is.
func casesOf(p *measure.Profile, blindAs string, again bool) []judgeCase {
	var cases []judgeCase
	for i, j := range p.Judgeable() {
		c := judgeCase{profile: p, judgment: j.Judgment, id: j.ID, blindAs: blindAs}
		if i < len(p.Findings) {
			c.finding = &p.Findings[i]
		} else {
			c.defect = &p.Defects[i-len(p.Findings)]
		}
		if again || j.Status == measure.Unjudged {
			cases = append(cases, c)
		}
	}
	if len(p.Findings) == 0 && !p.Accepted.Known() {
		cases = append(cases, judgeCase{profile: p, judgment: p.NoFindings(), blindAs: blindAs})
	}
	return cases
}

var statusOfKey = map[rune]measure.Status{'a': measure.Accepted, 'r': measure.Rejected, 'd': measure.Duplicate}

// A terminal in raw mode sends these as keys, in place of a signal and the end of input.
const (
	ctrlC = '\x03'
	ctrlD = '\x04'
)

// goThrough asks about each case, and stores each answer as it is given. It
// returns how many were judged.
func (a *app) goThrough(ctx context.Context, cases []judgeCase) (int, error) {
	judged := map[int]bool{}
	for i := 0; i < len(cases); i++ {
		c := &cases[i]
		choices := "[a]ccept  [r]eject  [d]uplicate"
		keys := "ard"
		if c.judgment.Subject == measure.OfNone {
			choices = "[a]ccept that it has none"
			keys = "a"
		}
		a.show(*c, i+1, len(cases))
		fmt.Fprintf(a.stderr, "%s  [s]kip  [b]ack  [q]uit: ", choices)
		key, err := a.nextKey(keys + "sbq ")
		if status := statusOfKey[key]; status != "" {
			c.judgment.Status = status
			judged[i] = true
			err = a.db.Judge(ctx, c.profile.ID, []measure.Judgment{c.judgment}, a.account(), a.clock())
		}
		fmt.Fprintf(a.stderr, "%s\n\n", echoOf(key))
		if err != nil || key == 'q' {
			return len(judged), err
		}
		if key == 'b' {
			i = max(i-2, -1) // the loop adds one, which gives the case before, or the first again
		}
	}
	return len(judged), nil
}

// echoOf returns the word that confirms a key.
func echoOf(key rune) string {
	switch key {
	case 'b':
		return "back"
	case 'q':
		return "quit"
	}
	return cmp.Or(string(statusOfKey[key]), "skipped")
}

// nextKey waits for one of the valid keys, in either case. The end of input counts as q.
func (a *app) nextKey(valid string) (rune, error) {
	for {
		key, err := a.terminal()
		if err == io.EOF || key == ctrlC || key == ctrlD { //nolint:errorlint // Read returns it bare
			return 'q', nil
		}
		key = unicode.ToLower(key)
		if err != nil || strings.ContainsRune(valid, key) {
			return key, err
		}
	}
}

// show prints a case: a line of facts, and then its text.
func (a *app) show(c judgeCase, n, of int) {
	facts := []string{fmt.Sprintf("%d of %d", n, of), cmp.Or(c.blindAs, c.id)}
	var body []string
	switch {
	case c.finding != nil:
		facts = append(facts, c.finding.Severity)
		if c.blindAs == "" {
			facts = append(facts, "from "+cmp.Or(c.finding.Role, "a person"))
		}
		body = append(report.Wrap("  ", c.finding.Text), citedLines(c.profile.Project, c.finding.Citations)...)
	case c.defect != nil:
		facts = append(facts, "integration defect")
		body = report.Wrap("  ", report.DescribeDefect(c.profile, *c.defect, a.zone))
	default:
		body = report.Wrap("  ", "No finding was found in run "+c.profile.ShortID()+c.profile.Turns.String()+".")
	}
	if c.judgment.Status != measure.Unjudged && c.judgment.Subject != measure.OfNone {
		facts = append(facts, "now "+string(c.judgment.Status))
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	heading := report.Wrap("", strings.Join(facts, " · "))
	fmt.Fprintln(a.stderr, strings.Join(slices.Concat(heading, body), "\n"))
}

// The most citations of a finding, and lines of a citation, that are shown.
const (
	shownCitations = 4
	shownLines     = 5
)

// citedLines returns each citation's state and, where the project is at hand, its lines as they are now.
func citedLines(project string, citations []review.Citation) []string {
	var tree *review.Tree
	if filepath.IsAbs(project) {
		opened, root, err := openTree(project)
		if err == nil {
			defer root.Close()
			tree = opened
		}
	}
	var lines []string
	for _, c := range citations[:min(len(citations), shownCitations)] {
		code := tree.Lines(c, shownLines)
		c.Path = strings.TrimPrefix(c.Path, project+"/")
		if c.State == review.False {
			lines = append(lines, report.Wrap("  ! ", "false: it cites "+c.Objection())...)
			continue
		}
		lines = append(lines, report.Wrap("  ", fmt.Sprintf("%s: %s", c, c.State))...)
		for i, line := range code {
			numbered := fmt.Sprintf("  %5d | %s", c.Line+i, strings.ReplaceAll(line, "\t", "    "))
			lines = append(lines, report.Cut(numbered))
		}
	}
	return lines
}
