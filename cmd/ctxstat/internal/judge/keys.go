package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure/judgment"
)

var statusOfKey = map[rune]judgment.Status{
	'a': judgment.Accepted,
	'r': judgment.Rejected,
	'd': judgment.Duplicate,
	'n': judgment.NotAFinding,
}

// goThrough asks about each case, and stores each answer as it is given. It
// returns how many were judged.
func (j *Sitting) goThrough(ctx context.Context, cases []question) (int, error) {
	judged := map[int]bool{}
	for i := 0; i < len(cases); i++ {
		c := &cases[i]
		j.show(ctx, cases, i)
		choices, keys := c.choices()
		fmt.Fprintf(j.Stderr, "%s  [s]kip  [b]ack  [q]uit: ", choices)

		key, err := j.NextKey(keys + "sbq ")
		if status := statusOfKey[key]; status != "" {
			judged[i] = true
			err = j.answer(ctx, c, status)
		}
		fmt.Fprintf(j.Stderr, "%s\n\n", echoOf(key))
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
func (j *Sitting) answer(ctx context.Context, c *question, status judgment.Status) error {
	c.judgment.Status = status
	for _, each := range append([]question{*c}, c.twins...) {
		each.judgment.Status = status
		if err := j.DB.Judge(ctx, each.profile.ID, []judgment.Judgment{each.judgment}, j.Account(), j.Clock()); err != nil {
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
