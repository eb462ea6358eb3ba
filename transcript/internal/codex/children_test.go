package codex_test

import (
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

// spawning is a root that has started kid, as multi-agent version 2 logs it.
func spawning() *rollout {
	return started().call("c1", "spawn_agent", `{"agent_type":"reviewer"}`).count(100, 10).
		event("item_completed", `"item":{"type":"SubAgentActivity","id":"c1","kind":"started","agent_path":"/root/check","agent_thread_id":"`+kid+`"}`).
		output("c1", "check")
}

func working(r *rollout) *rollout {
	return r.turn(21, "small").user("check it").say("all good").count(50, 5)
}

func replaying(fields string) *rollout {
	return thread(kid, spawnedBy(root)+`,"forked_from_id":"`+root+`"`+fields).add("session_meta", `"id":"`+root+`","source":"cli"`).
		turn(11, "big").user("go").say("the parent's words")
}

func TestChildPaysOnlyForItsOwnRequests(t *testing.T) {
	for name, c := range map[string]struct {
		child *rollout
		kind  string
	}{
		"unforked":                       {thread(kid, spawnedBy(root)), "subagent"},
		"forked, with usage replayed":    {replaying("").count(100, 10).record("old", 100, 10).count(100, 10), "fork"},
		"forked, counting from zero":     {replaying(""), "fork"},
		"replayed, and then from zero":   {replaying("").count(100, 10).restart(), "fork"},
		"forked, with a stated boundary": {replaying(`,"subagent_history_start_ordinal":9`).turn(25, "big").count(5000, 900), "fork"},
	} {
		t.Run(name, func(t *testing.T) {
			run := read(t, spawning(), working(c.child))
			lt.List(t, lt.Children(run), "main>"+kid+" "+c.kind+" reviewer")
			lt.List(t, lt.Requests(run.Windows[0]), "100+10")
			lt.List(t, lt.Requests(run.Windows[1]), "50+5")
			lt.List(t, lt.Models(run.Windows[1]), "small")
			lt.List(t, lt.Reports(run), kid+": all good")
		})
	}
}

func TestForkedRootIsARunOfItsOwn(t *testing.T) {
	fork := thread(kid, `"source":"exec","forked_from_id":"`+root+`","history_base":{"thread_id":"`+root+`"}`)
	fork.in, fork.out = 100, 10
	runs := lt.Runs(t, lt.Write(t, lt.Files{"a.jsonl": started().say("one").count(100, 10).String(), "b.jsonl": working(fork).String()}))
	lt.Equal(t, len(runs), 2)
	lt.List(t, lt.Requests(runs[1].Windows[0]), "50+5")
	lt.Equal(t, runs[1].Windows[0].Inherits, true)
}

func TestForkWithNoVisibleBoundaryIsNotSilentlyFree(t *testing.T) {
	run := read(t, thread(kid, `"source":"cli","forked_from_id":"`+root+`"`).user("old").count(100, 10).user("new").count(130, 5))
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
	lt.List(t, lt.Codes(run.Warnings), "fork-unclear")

	idle := read(t, spawning(), replaying("").count(100, 10))
	lt.List(t, lt.Codes(idle.Warnings))
}

func TestTwinChildrenBothCount(t *testing.T) {
	run := read(t, spawning(), working(thread(kid, spawnedBy(root))), working(thread(id(19), spawnedBy(root))))
	lt.List(t, append(lt.Requests(run.Windows[1]), lt.Requests(run.Windows[2])...), "50+5", "50+5")
	if run.Windows[1].Requests[0].Key == run.Windows[2].Requests[0].Key {
		t.Error("the two requests have one key")
	}
}

func TestReportOfVersionOneEntersTwice(t *testing.T) {
	status := `{"agent_id":"` + kid + `","status":{"completed":"all good"}}`
	run := read(t, started().call("c1", "spawn_agent", `{"agent_type":"reviewer"}`).call("c2", "spawn_agent", "{}").count(100, 10).
		output("c1", `{"agent_id":"`+kid+`"}`).event("collab_agent_spawn_end", `"call_id":"c2","new_thread_id":null`).output("c2", "too many agents").
		call("c3", "wait_agent", `{"targets":["`+kid+`"]}`).count(120, 5).
		output("c3", status).user("<subagent_notification>"+status+"</subagent_notification>").count(150, 5))
	main := run.Windows[0]
	lt.List(t, lt.Children(run), "main>"+kid+" subagent reviewer missing")
	lt.List(t, lt.Items(main.Requests[0].Reply), "brief 1 "+kid, "call 1")
	lt.List(t, lt.Items(main.Requests[2].Arrivals), "result 2 "+kid, "notice 2 "+kid)
	lt.List(t, lt.Reports(run), kid+": all good")
	lt.Equal(t, lt.Turns(main), []int{1, 1, 1})
}

func TestChildWhoseFileEndsBeforeItsReportIsPartial(t *testing.T) {
	parent := spawning().user(`<subagent_notification>{"agent_id":"` + kid + `","status":{"completed":"a bug"}}</subagent_notification>`)
	run := read(t, parent, working(thread(kid, spawnedBy(root))))
	lt.List(t, lt.Children(run), "main>"+kid+" subagent reviewer partial")
	lt.List(t, lt.Reports(run), kid+": a bug")

	run = read(t, parent, working(thread(kid, spawnedBy(root))).say("a bug").count(60, 5))
	lt.List(t, lt.Children(run), "main>"+kid+" subagent reviewer")

	run = read(t, parent, working(thread(kid, spawnedBy(root))).event("task_complete", `"turn_id":"t"`))
	lt.List(t, lt.Children(run), "main>"+kid+" subagent reviewer")
}

func TestReportOfVersionTwoIsAMessage(t *testing.T) {
	parent := spawning().item("agent_message",
		`"author":"/root/check","recipient":"/root","content":[{"text":"Message Type: FINAL_ANSWER\nPayload:\nall good"}]`).count(150, 5)
	child := thread(kid, spawnedBy(root)).turn(21, "small").
		item("agent_message", `"author":"/root","recipient":"/root/check","content":[{"text":"NEW_TASK"},{"encrypted_content":"AA BB"}]`).count(50, 5)
	run := read(t, parent, child)
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 1 "+kid, "notice 6 "+kid)
	lt.List(t, lt.Items(run.Windows[1].Requests[0].Arrivals), "prompt 1 opaque")
	lt.List(t, lt.Reports(read(t, parent)), kid+": all good")
}

func TestNestedChildIsAddressedFromItsParentsPath(t *testing.T) {
	grandchild := id(30)
	middle := thread(kid, spawnedBy(root)).turn(21, "small").call("c2", "followup_task", `{"target":"deep"}`).count(50, 5)
	run := read(t, spawning(), middle, working(thread(grandchild, strings.Replace(spawnedBy(kid), "/root/check", "/root/check/deep", 1))))
	lt.List(t, lt.Children(run), "main>"+kid+" subagent reviewer", kid+">"+grandchild+" subagent reviewer")
	lt.List(t, lt.Items(run.Windows[1].Requests[0].Reply), "brief 1 "+grandchild)
}

func TestChildWithoutItsParent(t *testing.T) {
	run := read(t, working(thread(kid, spawnedBy(root))))
	lt.Equal(t, run.Session, root)
	lt.Equal(t, run.Windows[0].Coverage, transcript.Missing)
}

func TestClientsOwnChoreMissesNoParent(t *testing.T) {
	run := read(t, working(thread(kid, `"source":{"subagent":"memory"}`)))
	lt.List(t, lt.Children(run), "main>"+kid+" side memory")
	lt.Equal(t, run.Windows[0].Coverage, transcript.Whole)
}

const command = `"item":{"type":"CommandExecution","id":"e1","command":["sh","-c","cat a.go"],"status":"completed"}`

func reviewed() *rollout {
	return thread(root, `"source":"exec"`).event("item_completed", `"thread_id":"`+kid+`",`+command).user("<user_action>one finding</user_action>").
		event("item_completed", `"item":{"type":"ExitedReviewMode","review_output":{"findings":[]}}`).say("one finding")
}

func TestReviewRunsInAChildThatTheRootOnlyRepeats(t *testing.T) {
	reviewer := thread(kid, `"source":{"subagent":"review"},"parent_thread_id":"`+root+`"`).event("item_completed", `"thread_id":"`+kid+`",`+command)
	run := read(t, reviewed(), working(reviewer))
	lt.List(t, lt.Requests(run.Windows[0]))
	lt.List(t, lt.Children(run), "main>"+kid+" subagent review")
	lt.List(t, lt.Actions(run), kid+" read /repo/a.go done")
	lt.List(t, lt.Reports(run), kid+": all good")

	alone := read(t, reviewed())
	lt.List(t, lt.Children(alone), "main>"+kid+" subagent review missing")
	lt.List(t, lt.Reports(alone), kid+`: {"findings":[]}`)
}

func TestConversationGoesOnAfterAReview(t *testing.T) {
	main := read(t, reviewed().user("fix it now").say("fixed").count(100, 5)).Windows[0]
	lt.List(t, lt.Items(main.Requests[0].Arrivals), "notice 2 "+kid, "notice 2 "+kid, "prompt 3")
	lt.List(t, lt.Items(main.Requests[0].Reply), "text 1")
}

func TestSideThreadWithoutRequestsIsKeptForItsChild(t *testing.T) {
	chore := thread(id(15), `"source":{"subagent":"memory"},"parent_thread_id":"`+root+`"`)
	run := read(t, started(), chore, working(thread(kid, spawnedBy(id(15)))))
	lt.List(t, lt.Children(run), "main>"+id(15)+" side memory", id(15)+">"+kid+" subagent reviewer")
}

func TestChildWhoseTurnEndsInAnErrorWasFailedByTheAPI(t *testing.T) {
	for ending, want := range map[string]transcript.Ending{`"error":{"message":"429"}`: transcript.APIError, `"error":null`: ""} {
		run := read(t, spawning(), working(thread(kid, spawnedBy(root))).event("task_complete", ending))
		lt.Equal(t, run.Windows[1].Ending, want)
	}
}
