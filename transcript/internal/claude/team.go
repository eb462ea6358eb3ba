package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// In an agent team, the main agent is the lead, and each teammate is a subagent of
// it. They write to each other by name. A teammate's file lies among the lead's
// subagents or, if it ran in a pane of its own, beside the lead's as a session.

// leadName is what teammates call the main agent.
const leadName = "team-lead"

// group sorts transcripts into runs, with each teammate in its lead's.
func group(files []build.File) []descriptor.RunFiles {
	runs := layout.Group(files)
	leads := map[string]int{} // by folder and team
	var joined []int
	for i, run := range runs {
		mate := run.Files[0]
		if mate.Team == "" {
			continue
		}
		key := filepath.Join(filepath.Dir(mate.Path), mate.Team)
		lead, known := leads[key]
		if !known {
			lead = findLead(runs, mate)
			leads[key] = lead
		}
		if lead < 0 {
			continue // it stands as a run by itself
		}
		for _, file := range run.Files {
			file.Child = true
			runs[lead].Files = append(runs[lead].Files, file)
		}
		joined = append(joined, i)
	}
	for _, i := range slices.Backward(joined) {
		runs = slices.Delete(runs, i, i+1)
	}
	return runs
}

// findLead returns the index of the run that started a teammate, or -1.
func findLead(runs []descriptor.RunFiles, mate build.File) int {
	// A team that nobody named is called after the start of its lead's session.
	session, unnamed := strings.CutPrefix(mate.Team, "session-")
	var earlier []int
	for i, run := range runs {
		main := run.Files[0]
		switch {
		case main.Team != "" || main.Child:
		case unnamed && strings.HasPrefix(run.Session, session):
			return i
		case main.Start <= mate.Start && filepath.Dir(main.Path) == filepath.Dir(mate.Path):
			earlier = append(earlier, i)
		}
	}
	slices.SortFunc(earlier, func(a, b int) int { return cmp.Compare(runs[b].Files[0].Start, runs[a].Files[0].Start) })
	for _, i := range earlier {
		if hasPaneTeammate(runs[i].Files[0].Path, mate.Team) {
			return i
		}
	}
	return -1
}

// hasPaneTeammate reports whether a transcript starts a teammate in a team, or in any if that is "".
func hasPaneTeammate(path, team string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // reading the run will say why
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, jsonl.MaxLine)
	for lines.Scan() {
		line := lines.Bytes()
		// The search for a text is as slow as its first byte is common, so the end of it comes first.
		spawned := bytes.Contains(line, []byte(`_spawned"`)) && bytes.Contains(line, []byte(`"teammate_spawned"`))
		if spawned && (team == "" || bytes.Contains(line, []byte(strconv.Quote(team)))) {
			return true
		}
	}
	return false
}

// teammateMessage matches a message, with its sender and its text.
var teammateMessage = regexp.MustCompile(`(?s)<teammate-message teammate_id="([^"]*)"[^>]*>(.*?)</teammate-message>`)

// isFromTeammate reports whether a text is messages within a team, perhaps after a line of the client's.
func isFromTeammate(text []byte) bool {
	const tag = "<teammate-message "
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	return jsonl.HasPrefix(text, tag) || jsonl.HasPrefix(first, "Another Claude session") && jsonl.HasPrefix(rest, tag)
}

// teamMessages reads a text of messages. The lead's are prompts, and a teammate's are its reports.
func (r *reader) teamMessages(w *build.Window, text []byte, at transcript.Time) {
	item := transcript.Item{Kind: transcript.Notice, Label: "teammate message"}
	for _, message := range teammateMessage.FindAllSubmatch(text, -1) {
		sender, body := string(message[1]), bytes.TrimSpace(message[2])
		if sender == leadName {
			r.noteOpeningPrompt(w, body)
			w.Prompt(text, false, at)
			return
		}
		item.Agents = append(item.Agents, sender)
		isBookkeeping := jsonl.HasPrefix(body, `{"type"`) // such as the news that it is idle
		if s := r.spawnByName[sender]; s != nil && s.window == w && !isBookkeeping {
			s.addReport(string(body), at)
		}
	}
	w.Arrive(item, text)
	w.Wake(at)
}

// linkTeammates ties teammates that no id links to the last call before them that gave their name.
func (r *reader) linkTeammates() {
	for _, s := range slices.Backward(r.spawns) {
		for _, w := range r.byName[s.name] {
			startedAfter := len(w.Requests) == 0 || w.Requests[0].Time >= s.at
			if s.name != "" && w.CallID == "" && startedAfter && !s.failed {
				w.CallID = s.callID
			}
		}
	}
}
