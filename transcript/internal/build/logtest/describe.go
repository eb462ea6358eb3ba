package logtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

func each[T any](list []T, describe func(T) string) []string {
	var all []string
	for _, element := range list {
		all = append(all, strings.Join(strings.Fields(describe(element)), " "))
	}
	return all
}

// unless returns a value that is not the usual one.
func unless[T ~string](value, usual T) T {
	if value == usual {
		return ""
	}
	return value
}

// Children describes the windows after the main one, as in "main>a1 subagent reviewer missing".
// Whole coverage is left out.
func Children(run *transcript.Run) []string {
	return each(run.Windows[1:], func(w transcript.Window) string {
		return fmt.Sprintf("%s>%s %s %s %s", w.Parent, w.ID, w.Kind, w.Role, unless(w.Coverage, transcript.Whole))
	})
}

// Requests describes a window's requests by prompt and output tokens, as in
// "100+2 open rewind". A final meter is left out.
func Requests(w transcript.Window) []string {
	return each(w.Requests, func(r transcript.Request) string {
		return fmt.Sprintf("%d+%d %s %s", r.Prompt(), r.Output, unless(r.Meter, transcript.Final), r.Break)
	})
}

// Models returns the model of each of a window's requests.
func Models(w transcript.Window) []string {
	return each(w.Requests, func(r transcript.Request) string { return r.Model })
}

// Turns returns the turn of each of a window's requests.
func Turns(w transcript.Window) []int {
	var turns []int
	for _, r := range w.Requests {
		turns = append(turns, r.Turn)
	}
	return turns
}

// Seconds returns the length of each span in which a window worked.
func Seconds(w transcript.Window) []int {
	var seconds []int
	for _, span := range w.Spans {
		seconds = append(seconds, int(span.End-span.Start)/1000)
	}
	return seconds
}

// Items describes items by kind, words and the windows that they concern, as in "result 3 a1".
func Items(items []transcript.Item) []string {
	return each(items, func(item transcript.Item) string {
		notes := slices.Clone(item.Agents)
		if item.Opaque {
			notes = append(notes, "opaque")
		}
		return fmt.Sprintf("%s %d %s", item.Kind, item.Raw, strings.Join(notes, " "))
	})
}

// Actions describes a run's actions, as in "main edit /repo/a.go done".
func Actions(run *transcript.Run) []string {
	return each(run.Actions, func(a transcript.Action) string {
		return fmt.Sprintf("%s %s %s %s", a.Window, a.Verb, a.Path, a.Status)
	})
}

// Reports describes a run's reports, as in "a1: all good".
func Reports(run *transcript.Run) []string {
	return each(run.Reports, func(r transcript.Report) string { return r.Window + ": " + r.Text })
}

// Codes returns the codes of warnings.
func Codes(warnings []transcript.Warning) []string {
	return each(warnings, func(w transcript.Warning) string { return w.Code })
}
