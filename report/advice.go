package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// A wordedAdvice is advice with its sentences.
type wordedAdvice struct {
	advice.Advice
	// Text is the change, its basis and the command that would show whether quality holds.
	Text    transcript.Suggestion `doc:"text"`
	Setting string                `doc:"setting"`

	change   string // what to do
	basis    string // what the replay did and assumed
	settings []string
}

func wordAdvice(a advice.Advice) wordedAdvice {
	w := wordedAdvice{Advice: a}
	w.change, w.basis = describeAdvice(a)
	for _, s := range a.Settings {
		if text := (client.Settings{}).How(s); text != "" && !slices.Contains(w.settings, text) {
			w.settings = append(w.settings, text)
		}
	}
	w.Setting = strings.Join(w.settings, "; ")
	w.Text.Purpose = w.change + ". " + w.basis
	if a.Risk == advice.QualityRisk {
		w.Text.Purpose += " It is worth testing. Plan that with `" + testOf(a).Line("") + "`, and run it"
		w.Text.Command = transcript.NewCommand("run", planFile)
	}
	return w
}

func describeAdvice(a advice.Advice) (change, basis string) {
	summaries := fmt.Sprintf("It pays for %s of %dk tokens, each with its request and %dk to %dk tokens read again.",
		english.Plural(a.Summaries, "summary", "summaries"), replay.SummaryTokens/1000, replay.LeastReread/1000, replay.MostReread/1000)
	switch a.Code {
	case advice.CacheLifetime:
		return "Cache " + strings.Join(list.Map(a.Lifetimes, describeLifetime), ", and "),
			"After a pause of five minutes to an hour, only the longer cache is still there. Writing to it costs more, which is counted."
	case advice.Compact:
		return fmt.Sprintf("Summarise conversations when they reach %dk tokens", a.Size/1000), summaries
	case advice.FreshStart:
		return "After a pause, go on from a summary of a long conversation",
			fmt.Sprintf("That is in conversations over %dk tokens whose cache has expired. %s", replay.FreshStartFrom/1000, summaries)
	case advice.StartUp:
		return describeUnused(a.Unused)
	case advice.Delegate:
		r := a.Reading
		return "Hand long reading to a subagent",
			fmt.Sprintf("The main agent read %dk tokens or more in a row %s. A subagent on the same model is taken to "+
				"start at %dk tokens and leave %.0f%% of what it reads in the main window, the medians of %d real ones.",
				replay.LongReading/1000, show.Plural(r.Phases, "time"),
				r.Subagent.StartUp/1000, 100*(r.Subagent.Passed+r.Subagent.Reread), r.Examples)
	case advice.DropRole:
		return "Stop using " + a.Role.Name,
			fmt.Sprintf("Of the %d delegations that could be compared, %d cost less than the same steps without the subagent. "+
				"A second reader may still find more.", a.Role.Replays.Replayed, a.Role.Replays.PaidBack)
	}
	who := a.Role.Name
	if who == transcript.MainID {
		who = "the main agent"
	}
	moves := list.Map(a.Moves, func(m advice.Move) string { return m.To })
	return "Move " + who + " to a cheaper model",
		fmt.Sprintf("These are the same requests at today's prices of %s, which may need more of them or do worse.", firstNames(moves))
}

func firstNames(names []string) string {
	const shown = 4
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	return english.WordSeries(names, "and")
}

func describeLifetime(l advice.Lifetime) string {
	text := "for five minutes"
	if l.Lifetime == replay.OneHour {
		text = "for an hour"
	}
	if l.Option == transcript.ChildCacheLifetime {
		text = "in subagents " + text
	}
	if l.Users != nil {
		text += " (" + firstNames(l.Users) + ")"
	}
	return text
}

func describeUnused(unused advice.Unused) (change, basis string) {
	var counts []string
	basis = fmt.Sprintf("Each was listed to the model in %d or more of a user's runs, and used in none.", advice.EnoughCases)
	for _, kind := range []string{charge.Server, charge.SkillListing, charge.RoleListing} {
		if noun, names := strings.TrimSuffix(kind, " listing"), unused.Names[kind]; names != nil {
			counts = append(counts, english.Plural(len(names), noun, ""))
			basis += fmt.Sprintf(" The most expensive %ss: %s.", noun, firstNames(names))
		}
	}
	if unused.Instructions > 0 {
		basis += fmt.Sprintf(" Instruction files cost $%.2f besides, and trimming them saves in proportion.", unused.Instructions)
	}
	return "Drop " + english.WordSeries(counts, "and") + " that went unused", basis
}

// planFile is the name of a plan in suggested commands.
const planFile = "plan.toml"

func planOf(flags ...string) transcript.Command {
	return transcript.NewCommand(slices.Concat([]string{"plan"}, flags, []string{"-o", planFile})...)
}

// testOf returns the command that plans a test of whether quality holds after a change.
func testOf(a advice.Advice) transcript.Command {
	switch {
	case a.Code == advice.Delegate:
		return planOf("--role", client.Explorer(a.Settings[0].Client))
	case a.Code == advice.CheaperModel && (a.Role.Name == transcript.MainID || !client.CanAskFor(a.Role.Name)):
		return planOf("--model", a.Moves[0].From, "--cheaper", a.Moves[0].To, "--kind", "review")
	case a.Code == advice.CheaperModel:
		return planOf(append(roleFlags(a.Role.Name, a.Role.Findings), "--cheaper", a.Moves[0].To)...)
	case !client.CanAskFor(a.Role.Name):
		return transcript.NewCommand("help", "plan")
	}
	return planOf(roleFlags(a.Role.Name, a.Role.Findings)...)
}

// roleFlags name a role for plan. Left to itself, plan would ask for the project's test command if the role can edit.
func roleFlags(name string, findings int) []string {
	flags := []string{"--role", name}
	switch builtIn := role.BuiltIn("", name); {
	case builtIn != nil && name == client.Explorer(builtIn.Client):
	case findings > 0:
		return append(flags, "--kind", "review")
	case builtIn != nil:
		return append(flags, "--kind", "locate")
	}
	return flags
}
