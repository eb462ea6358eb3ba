package codex_test

import (
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestEveryPageOfAThreadIsSpend(t *testing.T) {
	first := started().say("one").count(100, 10).say("two").count(130, 5)
	page := thread(root, `"source":"cli","history_base":{"thread_id":"`+root+`"}`).turn(12, "big").
		counter(usage(100, 10), usage(100, 10)).user("again").say("three").counter(usage(225, 17), usage(125, 7))
	for _, order := range [][]*rollout{{first, page}, {page, first}, {page, first, page}} {
		lt.List(t, lt.Requests(read(t, order...).Windows[0]), "100+10", "130+5", "125+7 rewind")
	}
}

func TestTurnThatGoesOnFromAnEarlierTotalCounts(t *testing.T) {
	r := started().say("one").count(100, 10).say("two").count(130, 5).say("three").counter(usage(215, 11), usage(115, 1))
	lt.List(t, lt.Requests(read(t, r).Windows[0]), "100+10", "130+5", "115+1")
}

func TestImportedTurnsCalledNoModel(t *testing.T) {
	run := read(t, thread(root, `"source":"cli"`).event("task_started", `"turn_id":"external-import-turn-1"`).
		user("old").say("old answer").event("task_complete", `"turn_id":"external-import-turn-1"`).
		turn(12, "big").user("go on").say("new").count(100, 10))
	lt.List(t, lt.Requests(run.Windows[0]), "100+10")
	lt.List(t, lt.Reports(run), "main: new")
	lt.Equal(t, run.Windows[0].Inherits, true)
}
