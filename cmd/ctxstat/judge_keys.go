package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/ctxstat/ctxstat/measure/judgment"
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

var statusOfKey = map[rune]judgment.Status{
	'a': judgment.Accepted,
	'r': judgment.Rejected,
	'd': judgment.Duplicate,
	'n': judgment.NotAFinding,
}

// A terminal in raw mode sends these as keys, in place of a signal and the end of input.
const (
	ctrlC = '\x03'
	ctrlD = '\x04'
)

// goThrough asks about each case, and stores each answer as it is given. It
// returns how many were judged.
func (j *judging) goThrough(ctx context.Context, cases []judgeCase) (int, error) {
	judged := map[int]bool{}
	for i := 0; i < len(cases); i++ {
		c := &cases[i]
		j.show(ctx, cases, i)
		choices, keys := c.choices()
		fmt.Fprintf(j.stderr, "%s  [s]kip  [b]ack  [q]uit: ", choices)

		key, err := j.nextKey(keys + "sbq ")
		if status := statusOfKey[key]; status != "" {
			judged[i] = true
			err = j.answer(ctx, c, status)
		}
		fmt.Fprintf(j.stderr, "%s\n\n", echoOf(key))
		j.quit = key == 'q'
		if err != nil || j.quit {
			return len(judged), err
		}
		if key == 'b' {
			i = max(i-2, -1) // the loop adds one, which gives the case before, or the first again
		}
	}
	return len(judged), nil
}

// answer stores a status for a case and for its twins.
func (j *judging) answer(ctx context.Context, c *judgeCase, status judgment.Status) error {
	c.judgment.Status = status
	for _, each := range append([]judgeCase{*c}, c.twins...) {
		each.judgment.Status = status
		if err := j.db.Judge(ctx, each.profile.ID, []judgment.Judgment{each.judgment}, j.account(), j.clock()); err != nil {
			return err
		}
	}
	return nil
}

// echoOf returns the word that confirms a key.
func echoOf(key rune) string {
	switch key {
	case 'b':
		return "back"
	case 'q':
		return "quit"
	}
	return cmp.Or(strings.ReplaceAll(string(statusOfKey[key]), "-", " "), "skipped")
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
