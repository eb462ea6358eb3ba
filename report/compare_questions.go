package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// questions answers what the exercise asks about the delegated run.
func (c comparison) questions() {
	p := c.Candidate
	if len(p.Delegations()) == 0 {
		return
	}
	c.add(heading("What the subagents did"))
	var lines bullets
	for _, group := range byRole(p.Delegations()) {
		lines = append(lines, c.toolsLine(group), c.writesLine(p, group))
	}
	c.add(append(bullets{c.sharedLine(p)}, lines...))
}

func allWhole(windows []*measure.Window) bool {
	return !slices.ContainsFunc(windows, func(w *measure.Window) bool { return w.Coverage != transcript.Whole })
}

func (c comparison) sharedLine(p *measure.Profile) string {
	const question = "Did the main agent read the same files itself? "
	var files []string
	var reread measure.Sum
	for _, w := range p.Delegations() {
		if w.Parent == transcript.MainID && w.SharedFiles != nil {
			files = append(files, w.SharedFiles...)
			reread.Add(w.Reread)
		}
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	switch {
	case len(files) > 0 && reread.Amount().Value > 0:
		return fmt.Sprintf("%sYes: %s. Reading them again cancels %s %ss of what was kept out.", question, pathsOf(p, files), c.count(reread.Amount()).text, unitOf(p))
	case len(files) > 0:
		return fmt.Sprintf("%sYes, before it delegated: %s.", question, pathsOf(p, files))
	case !allWhole(p.Delegations()):
		return question + "Unknown, without the subagents' whole transcripts."
	}
	return question + "No."
}

func (c comparison) toolsLine(group []*measure.Window) string {
	var tools []measure.Share
	for _, w := range group {
		for _, tool := range w.Tools() {
			tools = addShare(tools, tool)
		}
	}
	answer := strings.Join(mapList(tools, func(t measure.Share) string { return fmt.Sprintf("%s (%d)", t.Name, t.Count) }), ", ")
	if !allWhole(group) && answer == "" {
		answer = "Unknown"
	} else if !allWhole(group) {
		answer += "; the rest is unknown"
	}
	return fmt.Sprintf("Which tools did %s use? %s.", spokenRole(group[0].Role), cmp.Or(answer, "None"))
}

func (c comparison) writesLine(p *measure.Profile, group []*measure.Window) string {
	paths, unseen := map[transcript.Outcome][]string{}, 0
	for _, w := range group {
		for _, write := range w.Writes {
			if write.Unseen {
				unseen += write.Count
			} else if !slices.Contains(paths[write.Outcome], write.Path) {
				paths[write.Outcome] = append(paths[write.Outcome], write.Path)
			}
		}
	}
	answer := "No."
	switch {
	case paths[transcript.Done] != nil:
		answer = "Yes: " + pathsOf(p, paths[transcript.Done]) + "."
	case paths[transcript.Unlogged] != nil:
		answer = "It tried, with a result that is not logged: " + pathsOf(p, paths[transcript.Unlogged]) + "."
	case !allWhole(group):
		answer = "Unknown, without its whole transcript."
	case unseen > 0:
		answer = "Not that the log shows."
	}
	if unseen > 0 {
		answer += fmt.Sprintf(" %s could not be judged.", plural(unseen, "shell command"))
	}
	return fmt.Sprintf("Did %s write anything? %s", spokenRole(group[0].Role), answer)
}
