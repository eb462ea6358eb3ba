package spend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gonum.org/v1/gonum/stat"

	"github.com/ctxstat/ctxstat/measure/spend/internal/replay"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// This file has the changes that an advisor tries, but for the cache's lifetime.

func firstNames(names []string) string {
	const shown = 4
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	return english.WordSeries(names, "and")
}

func (t *outcome) merge(u *outcome) {
	for i, saving := range u.savings {
		t.savings[i] += saving
	}
	t.shares = append(t.shares, u.shares...)
	t.clients = append(t.clients, u.clients...)
}

// try replays a change in the main windows whose client has a lever, and to which it can make a difference.
func (a *advisor) try(change replay.Change, lever transcript.Option, matters func(*replay.Trace) bool) *outcome {
	t := &outcome{}
	for _, run := range a.advised {
		if matters(&run.main) && run.offers(lever) {
			a.replayMain(t, run, change)
		}
	}
	return t
}

func describeSummaries(t *outcome) string {
	return fmt.Sprintf("It pays for %s of %dk tokens, each with its request and %dk to %dk tokens read again.",
		english.Plural(t.summaries, "summary", "summaries"),
		replay.SummaryTokens/1000, replay.LeastReread/1000, replay.MostReread/1000)
}

// nearBest is the share of the best saving for which a later, and so rarer, compaction is preferred. It is a choice.
const nearBest = 0.8

func (a *advisor) tryCompacting() {
	var outcomes []*outcome
	chosen := 0
	for i, size := range compactSizes {
		exceeds := func(t *replay.Trace) bool { return t.Peak > size }
		outcomes = append(outcomes, a.try(replay.Change{CompactAt: size}, transcript.CompactAt, exceeds))
		if outcomes[i].saving() > max(outcomes[chosen].saving(), 0) {
			chosen = i
		}
	}
	best := outcomes[chosen].saving()
	for i, t := range outcomes {
		if best > 0 && t.saving() >= nearBest*best {
			chosen = i
		}
	}
	size := compactSizes[chosen]
	t := outcomes[chosen]
	advice := Advice{
		Code:     Compact,
		Risk:     BehaviourRisk,
		Change:   fmt.Sprintf("Compact at %dk tokens", size/1000),
		Basis:    describeSummaries(t),
		Settings: t.settings(transcript.CompactAt, strconv.FormatInt(size, 10)),
		Gauge:    a.overGauge(size),
	}
	if a.offer(advice, t) {
		a.joint.CompactAt = size
	}
}

func (a *advisor) tryFreshStarts() {
	matters := func(t *replay.Trace) bool { return t.Peak > replay.FreshStartFrom && t.HasIdleMiss() }
	t := a.try(replay.Change{FreshStart: true}, transcript.CompactNow, matters)
	a.joint.FreshStart = a.offer(Advice{
		Code:   FreshStart,
		Risk:   BehaviourRisk,
		Change: "After a long pause, go on from a summary",
		Basis: fmt.Sprintf("That is in conversations over %dk tokens whose cache has expired. %s",
			replay.FreshStartFrom/1000, describeSummaries(t)),
		Settings: t.settings(transcript.CompactNow, ""),
		Gauge:    a.idleGauge(),
	}, t)
}

var leverOfListing = map[ItemKind]transcript.Option{
	ServerItem: transcript.DropServer,
	SkillItem:  transcript.DropSkill,
	RoleItem:   transcript.DropRole,
}

// tryDroppingListings needs no replay: what an unused listing cost to carry is measured.
func (a *advisor) tryDroppingListings() {
	unused := slices.DeleteFunc(slices.Clone(a.listingOrder), func(l *listingCost) bool {
		return l.isUsed || l.runs < enoughCases
	})
	slices.SortStableFunc(unused, func(x, y *listingCost) int { return cmp.Compare(y.dollars, x.dollars) })
	advice := Advice{Code: StartUp, Risk: BehaviourRisk, Gauge: a.startUpGauge()}
	var t outcome
	names := map[ItemKind][]string{}
	for _, l := range unused {
		t.merge(&outcome{savings: certain(l.dollars), shares: []share{l.dearest}})
		if names[l.kind] == nil { // one example of each setting
			advice.Settings = append(advice.Settings, client.Setting(l.client, leverOfListing[l.kind], l.name))
		}
		if !slices.Contains(names[l.kind], l.name) {
			names[l.kind] = append(names[l.kind], l.name)
		}
	}
	var counts, sentences []string
	for _, kind := range []ItemKind{ServerItem, SkillItem, RoleItem} {
		if noun := strings.TrimSuffix(string(kind), " listing"); names[kind] != nil {
			counts = append(counts, english.Plural(len(names[kind]), noun, ""))
			sentences = append(sentences, fmt.Sprintf("The dearest %ss: %s.", noun, firstNames(names[kind])))
		}
	}
	advice.Change = "Drop " + english.WordSeries(counts, "and") + " that went unused"
	advice.Basis = fmt.Sprintf("Each was listed to the model in %d or more of a user's runs, and used in none. %s",
		enoughCases, strings.Join(sentences, " "))
	var instructions float64
	for _, file := range a.DearestOf(InstructionsItem) {
		instructions += file.Dollars
	}
	if instructions > leastSaving*a.Total.Cost().Value {
		advice.Basis += fmt.Sprintf(" Instruction files cost $%.2f besides, and trimming them saves in proportion.", instructions)
	}
	if !a.offer(advice, &t) {
		return
	}
	for _, l := range unused {
		a.droppedOf[l.user] += l.inMain
		a.droppedOthers += l.dollars - l.inMain
	}
}

// tryDelegating models a subagent on the median of the real ones. The quartiles give the range.
func (a *advisor) tryDelegating() {
	var startUps, passed, reread []float64
	for _, run := range a.advised {
		for _, d := range run.delegations {
			startUps = append(startUps, d.startUp)
			passed = append(passed, d.passed)
			reread = append(reread, d.reread)
		}
	}
	if len(startUps) < enoughCases {
		return
	}
	for i, caution := range cautions {
		quantile := func(values []float64) float64 {
			slices.Sort(values)
			return stat.Quantile(0.25+caution/2, stat.Empirical, values, nil)
		}
		a.subagents[i] = replay.Subagent{StartUp: int64(quantile(startUps)), Passed: quantile(passed), Reread: quantile(reread)}
	}
	usual := &a.subagents[1]
	t := a.try(replay.Change{Subagent: usual}, transcript.Delegate, (*replay.Trace).HasReading)
	advice := Advice{
		Code:   Delegate,
		Risk:   BehaviourRisk,
		Change: "Hand long stretches of reading to a subagent",
		Basis: fmt.Sprintf("The main agent had %s of %dk tokens or more. A subagent on the same model is taken to "+
			"start at %dk tokens and leave %.0f%% of its intake in the parent, the medians of %d real ones.",
			english.Plural(t.stretches, "stretch", ""), replay.LongReading/1000,
			usual.StartUp/1000, 100*(usual.Passed+usual.Reread), len(startUps)),
		Settings: t.settings(transcript.Delegate, ""),
		Gauge:    a.delegatedGauge(),
	}
	if a.offer(advice, t) {
		a.joint.Subagent = usual
	}
}

func certain(dollars float64) [len(cautions)]float64 { return [...]float64{dollars, dollars, dollars} }

func (a *advisor) tryDroppingRoles() {
	for _, role := range a.Roles() {
		if role.Replayed < enoughCases || role.Replays.NetSaving().Value >= 0 {
			continue
		}
		var t outcome
		for _, run := range a.advised {
			for _, loss := range run.roleLosses {
				if loss.role == role.Name {
					t.add(run, certain(loss.dollars))
				}
			}
		}
		a.offer(Advice{
			Code:   DropRole,
			Risk:   QualityRisk,
			Change: "Stop using " + role.Name,
			Basis: fmt.Sprintf("%d of its %d replayed delegations paid back, against the same work done inline. "+
				"A second reader may still find more.", role.PaidBack, role.Replayed),
			Settings: t.settings(transcript.DropRole, role.Name),
			Gauge:    a.roleGauge(role.Name, ""),
			Test:     testOfRole(role),
		}, &t)
	}
}

func testOfRole(role *Role) transcript.Command {
	if role.Findings > 0 {
		return transcript.NewCommand("plan", "--role", role.Name, "-o", "plan.toml")
	}
	return transcript.NewCommand("run", "--role", role.Name, "PROMPT")
}

func (a *advisor) tryCheaperModels() {
	type target struct {
		model  string
		client transcript.Client
	}
	outcomes := map[string]*outcome{}
	savingOf := map[string]map[target]float64{}
	for _, run := range a.advised {
		for _, m := range run.moves {
			if outcomes[m.role] == nil {
				outcomes[m.role] = &outcome{}
				savingOf[m.role] = map[target]float64{}
			}
			outcomes[m.role].add(run, certain(m.saving))
			savingOf[m.role][target{model: m.model, client: run.client}] += m.saving
		}
	}
	for _, role := range a.Roles() {
		saved := savingOf[role.Name]
		isMain := role.Name == transcript.MainID
		if saved == nil || !isMain && role.Delegations < enoughCases {
			continue
		}
		advice := Advice{
			Code:   CheaperModel,
			Risk:   QualityRisk,
			Change: "Move " + role.Name + " to a cheaper model",
			Test:   transcript.NewCommand("plan", "--role", role.Name, "-o", "plan.toml"),
		}
		lever := transcript.RoleModel
		key := "role_model"
		if isMain {
			lever = transcript.MainModel
			key = "model"
			advice.Change = "Move the main agent to a cheaper model"
			advice.Test = transcript.NewCommand("help", "run")
		}
		targets := slices.SortedFunc(maps.Keys(saved), func(x, y target) int {
			return cmp.Or(cmp.Compare(saved[y], saved[x]), cmp.Compare(x.model, y.model), cmp.Compare(x.client, y.client))
		})
		var models []string
		for i, t := range targets {
			models = addOnce(models, t.model)
			// Each client's setting names the model that saves most in it.
			if !slices.ContainsFunc(targets[:i], func(u target) bool { return u.client == t.client }) {
				advice.Settings = addOnce(advice.Settings, client.Setting(t.client, lever, t.model))
			}
		}
		advice.Basis = fmt.Sprintf("These are the same requests at the prices of %s, which may need more of them or do worse. "+
			`To test that, run a plan in your project with rule = "model", and an arm for each %s.`, firstNames(models), key)
		advice.Gauge = a.roleGauge(role.Name, models[0])
		a.offer(advice, outcomes[role.Name])
	}
}

// addOnce adds a text to a list, unless it is empty or there already.
func addOnce(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
