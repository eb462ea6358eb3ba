package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// addQuestions answers what one would otherwise read the candidate's transcripts to learn.
func (d comparePage) addQuestions() {
	p := d.candidate.Profile
	if len(p.Delegations()) == 0 {
		return
	}
	lines := doc.Bullets{"Did the main agent read the same files itself? " + d.sharedFilesAnswer(p)}
	for _, group := range groupByRole(p.Delegations()) {
		role := roleName(group.role)
		lines = append(lines,
			fmt.Sprintf("Which tools did %s use? %s", role, toolsAnswer(group.windows)),
			fmt.Sprintf("Did %s write anything? %s", role, writesAnswer(p, group.windows)),
		)
	}
	d.Add(doc.Heading("What the subagents did"), lines)
}

// lackTranscripts reports whether any of the windows is not logged in full. If so, "no" cannot be the answer.
func lackTranscripts(windows []*profile.Window) bool {
	return slices.ContainsFunc(windows, func(w *profile.Window) bool { return w.Coverage != transcript.Whole })
}

func (d comparePage) sharedFilesAnswer(p *profile.Profile) string {
	var files []string
	var reread measure.Sum
	later := false
	for _, w := range p.Delegations() {
		if w.Parent == transcript.MainID && w.SharedFiles != nil {
			later = later || w.SharedLater
			files = append(files, w.SharedFiles...)
			reread.Add(w.Reread)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)

	switch {
	case len(files) > 0 && reread.Amount().Value > 0:
		return fmt.Sprintf("Yes: %s. Reading them again cancels %s of what was kept out.",
			pathList(p, files), d.size(p, reread.Amount()))
	case later:
		return fmt.Sprintf("Yes, after it delegated: %s.", pathList(p, files))
	case len(files) > 0:
		return fmt.Sprintf("Yes, before it delegated: %s.", pathList(p, files))
	case lackTranscripts(p.Delegations()):
		return "Unknown, without the subagents' whole transcripts."
	}
	return "No."
}

func toolsAnswer(windows []*profile.Window) string {
	var tools []profile.Share
	for _, w := range windows {
		for _, tool := range w.Tools() {
			tools = addShare(tools, tool)
		}
	}
	calls := list.Map(tools, func(t profile.Share) string { return fmt.Sprintf("%s (%d)", t.Name, t.Count) })

	switch {
	case len(calls) > 0 && lackTranscripts(windows):
		return strings.Join(calls, ", ") + "; the rest is unknown."
	case len(calls) > 0:
		return strings.Join(calls, ", ") + "."
	case lackTranscripts(windows):
		return "Unknown."
	}
	return "None."
}

func writesAnswer(p *profile.Profile, windows []*profile.Window) string {
	paths := map[transcript.CallStatus][]string{}
	unseenCommands := 0 // that may or may not have written
	for _, w := range windows {
		for _, write := range w.Writes {
			if write.Unseen {
				unseenCommands += write.Count
			} else if !slices.Contains(paths[write.Outcome], write.Path) {
				paths[write.Outcome] = append(paths[write.Outcome], write.Path)
			}
		}
	}

	var answer string
	switch {
	case len(paths[transcript.Done]) > 0:
		answer = "Yes: " + pathList(p, paths[transcript.Done]) + "."
	case len(paths[transcript.Unlogged]) > 0:
		answer = "It tried, with a result that is not logged: " + pathList(p, paths[transcript.Unlogged]) + "."
	case lackTranscripts(windows):
		answer = "Unknown, without its whole transcript."
	case unseenCommands > 0:
		answer = "Not that the log shows."
	default:
		answer = "No."
	}
	if unseenCommands > 0 {
		answer += fmt.Sprintf(" %s could not be judged.", show.Plural(unseenCommands, "shell command"))
	}
	return answer
}
