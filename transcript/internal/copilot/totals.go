package copilot

import (
	"fmt"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// An account is what a shutdown gives a total for.
type account struct{ agent, model string }

// everyone is the agent of a total that is not split by agent.
const everyone = "*"

// totals are a shutdown's figures.
type totals map[account]spent

func (t totals) addModels(agent string, v *fastjson.Value) {
	jsonl.Fields(v, func(model []byte, metrics *fastjson.Value) {
		requests := int(jsonl.Count(metrics, "requests", "count"))
		t[account{agent, string(model)}] = spent{Usage: usageOf(metrics.Get("usage")), requests: requests}
	}, "modelMetrics")
}

func (t totals) sum() (all spent) {
	for _, total := range t {
		all = all.add(total)
	}
	return all
}

// since returns the increase over earlier totals. One that fell was reset, as by a compaction, and is all new.
func (t totals) since(before totals) totals {
	increase := totals{}
	for of, total := range t {
		if total.holds(before[of]) {
			total = total.less(before[of])
		}
		if total != (spent{}) {
			increase[of] = total
		}
	}
	return increase
}

// A history is what the shutdowns so far tell of how to read the next.
type history struct {
	byModel, byAgent totals // of the last one
	resumed          bool   // a launch has begun since then
	runsOn           bool   // the client is known to carry its totals over from launch to launch
	logsOutput       bool   // some message has given its own output
}

// carriesTotalsOver reports whether a version is 1.0.66 or later.
func carriesTotalsOver(version string) bool {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // what it lacks stays 0
	return slices.Compare([]int{major, minor, patch}, []int{1, 0, 66}) >= 0
}

// next returns what a shutdown says was used since the one before. logged is what the events have since then.
func (h *history) next(shutdown *fastjson.Value, logged spent) totals {
	byModel := totals{}
	byModel.addModels(everyone, shutdown)
	byAgent := totals{}
	jsonl.Fields(shutdown, func(agent []byte, metrics *fastjson.Value) {
		if string(agent) == "main" {
			agent = nil
		}
		byAgent.addModels(string(agent), metrics)
	}, "agentMetrics")

	h.runsOn = h.runsOn || len(byAgent) > 0 || h.resumed && h.showsUpgrade(byModel, logged)
	// Agents' totals have no known increase over a total that was not split.
	followsUnsplit := len(h.byAgent) == 0 && len(h.byModel) > 0 && len(byModel) > 0
	var increase totals
	switch {
	case len(byAgent) > 0 && !followsUnsplit:
		increase = byAgent.since(h.byAgent)
	case h.runsOn || !h.resumed:
		increase = byModel.since(h.byModel)
	default:
		increase = byModel.since(nil)
	}
	h.byModel = byModel
	h.byAgent = byAgent
	h.resumed = false
	return increase
}

// showsUpgrade reports whether totals run on from the last, in a session whose first version would not
// do so. A resume names no version, so the launch's own responses have to tell.
func (h *history) showsUpgrade(now totals, logged spent) bool {
	for of, before := range h.byModel {
		if !now[of].holds(before) {
			return false
		}
	}
	increase := now.since(h.byModel).sum()
	switch {
	case increase == now.sum():
		return false // both readings agree
	case logged.Output > 0:
		return increase.Output == logged.Output
	case logged.requests > 0 && h.logsOutput:
		return true // only later versions leave the output out of messages
	}
	return increase.requests == logged.requests
}
