package claude_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func from(sender, words string) string {
	return `<teammate-message teammate_id="` + sender + `" color="blue">` + "\n" + words + "\n</teammate-message>"
}

func leading(team string) *log {
	return newLog().prompt("go").
		reply("r1", 100, 5, call("c1", "Agent", `{"subagent_type":"reviewer","name":"ada","prompt":"look"}`)).
		result("c1", "Started.").with(`"toolUseResult":{"status":"teammate_spawned","team_name":"`+team+`"}`).
		reply("r2", 110, 1).wait(20).prompt("Another Claude session sent a message:\n"+from("ada", "it leaks")).
		reply("r3", 130, 1)
}

func teammate(l *log) string {
	return l.wait(3).prompt(from("team-lead", "other words")).
		reply("k1", 50, 5, call("s", "SendMessage", `{"to":"team-lead","message":"it leaks"}`)).result("s", "Sent.").String()
}

func TestTeammateIsASubagentOfItsLead(t *testing.T) {
	const pane = "99999999-9999-4999-8999-999999999999"
	inPane := func(team string) string {
		l := &log{name: "p", session: pane, parent: "null", fields: `"teamName":"` + team + `","agentName":"ada",`}
		return teammate(l)
	}
	for name, c := range map[string]struct {
		team, id string
		files    lt.Files
	}{
		"with its role":   {"crew", "a1", lt.Files{metaFile("a1"): `{"agentType":"ada","customAgentType":"reviewer"}`}},
		"by name only":    {"crew", "a1", lt.Files{metaFile("a1"): `{"agentType":"ada"}`}},
		"in a pane":       {"session-" + session[:8], pane, lt.Files{pane + ".jsonl": inPane("session-" + session[:8])}},
		"in a named team": {"crew", pane, lt.Files{pane + ".jsonl": inPane("crew")}},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[mainFile] = leading(c.team).String()
			if c.id == "a1" {
				c.files[childFile("a1")] = teammate(child("a1"))
			}
			run := lt.Run(t, c.files)
			lt.List(t, lt.Children(run), "main>"+c.id+" subagent reviewer")
			lt.List(t, lt.Reports(run), c.id+": it leaks")
			lt.Equal(t, lt.Turns(run.Windows[0]), []int{1, 1, 1})
			lt.Equal(t, run.Windows[0].Requests[2].Arrivals[0].Agents, []string{c.id})
		})
	}
}

func TestTeammateWithoutAFileReportsByItsMessages(t *testing.T) {
	lt.List(t, lt.Reports(leading("crew").read(t)), "c1: it leaks")
}

func TestForkedSkillIsADelegation(t *testing.T) {
	kid := child("a1").wait(1).prompt("the skill").reply("k1", 50, 5, text("it leaks")).String()
	called := newLog().prompt("go").reply("r1", 100, 5, call("c1", "Skill", `{"skill":"look"}`)).wait(5).
		result("c1", "it leaks").with(`"toolUseResult":{"status":"forked","agentId":"a1"}`).reply("r2", 120, 1)
	main := lt.Run(t, lt.Files{mainFile: called.String(), childFile("a1"): kid}).Windows[0]
	lt.List(t, lt.Items(main.Requests[0].Reply), "brief 2 a1")
	lt.List(t, lt.Items(main.Requests[1].Arrivals), "result 2 a1")

	typed := newLog().prompt("/look").wait(5).add("system", `"subtype":"local_command","content":"it leaks"`).
		prompt("go").reply("r1", 100, 1)
	main = lt.Run(t, lt.Files{mainFile: typed.String(), childFile("a1"): kid}).Windows[0]
	lt.List(t, lt.Items(main.Requests[0].Arrivals), "prompt 1", "notice 2 a1", "prompt 1")

	plain := newLog().prompt("go").reply("r1", 100, 5, call("c1", "Skill", `{"skill":"look"}`)).result("c1", "Launching").read(t)
	lt.List(t, lt.Children(plain))
}

func TestEachAttemptOfAFallbackIsARequestAtItsOwnModel(t *testing.T) {
	attempts := func(firstOutput string) *transcript.Run {
		counts := `{"input_tokens":210,"output_tokens":25,"iterations":[` +
			`{"type":"message","model":"first","input_tokens":100,"output_tokens":` + firstOutput + `},` +
			`{"type":"fallback_message","model":"second","input_tokens":110,"output_tokens":20}]}`
		return newLog().prompt("go").add("assistant", message("r1", `"end_turn"`, counts, text("ok"))).read(t)
	}
	run := attempts("5")
	lt.List(t, append(lt.Requests(run.Windows[0]), lt.Requests(run.Windows[1])...), "110+20", "100+5 rewind")
	lt.List(t, append(lt.Models(run.Windows[0]), lt.Models(run.Windows[1])...), "second", "first")
	lt.List(t, lt.Codes(attempts("0").Warnings), "declined-attempt")
}

func TestSubagentThatWasCutShortSaysSo(t *testing.T) {
	stopped := launched().prompt("<task-notification><tool-use-id>c1</tool-use-id><status>killed</status>").read(t)
	lt.Equal(t, stopped.Windows[1].Ending, transcript.Killed)

	kid := child("a1").prompt("check it").reply("k1", 50, 1).
		add("assistant", `"isApiErrorMessage":true,"message":{"model":"<synthetic>","content":"API Error"}`)
	run := lt.Run(t, lt.Files{mainFile: delegating().String(), childFile("a1"): kid.String()})
	lt.Equal(t, run.Windows[1].Ending, transcript.APIError)
}

func TestPowerShellIsJudgedByItsGitCommands(t *testing.T) {
	command := `{"command":"cd src; git checkout -- sub\\a.go; Get-Item x | rm"}`
	run := newLog().prompt("go").reply("r1", 100, 1, call("c1", "PowerShell", command)).result("c1", "").read(t)
	lt.List(t, lt.Actions(run), "main restore /repo/src/sub/a.go done", "main unseen /repo done")
}
