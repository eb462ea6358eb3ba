package plan

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

const (
	maxBytes   = 1 << 20
	maxRepeats = 100
)

// Read reads a plan and the files that it names. An error has the line that it is about.
func Read(file string) (*Plan, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, textfile.Explain(file, err)
	}
	defer opened.Close()
	text, err := textfile.ReadAll(opened, file, maxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(file, text)
}

// Parse is Read for a plan's text.
func Parse(file string, text []byte) (*Plan, error) {
	t, err := parse(file, text)
	if err != nil {
		return nil, err
	}
	t.only("name client model effort budget_usd timeout repeats setup allow repo rule margin require kind arm task")
	p := &Plan{
		Name:   cmp.Or(t.text("name"), strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))),
		File:   file,
		Repo:   t.beside(t.text("repo")),
		Setup:  t.text("setup"),
		Allow:  t.texts("allow"),
		source: t,
	}
	p.readSettings(t)
	arms := names{}
	for _, arm := range t.tables("arm", "") {
		p.Arms = append(p.Arms, p.readArm(arm, arms))
	}
	tasks := names{}
	for _, task := range t.tables("task", "") {
		p.Tasks = append(p.Tasks, p.readTask(task, tasks))
	}
	if len(p.Arms) < 2 && (p.Require == 0 || p.Arms == nil) {
		t.fail("arm", "a plan needs two [[arm]] tables: the baseline, and what to hold against it; with require, one is enough")
	}
	return p, t.err
}

// beside returns a path that the plan names, which is relative to the plan.
func (d *document) beside(name string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(d.file), name)
}

func (p *Plan) readSettings(t *table) {
	var known bool
	p.Client, known = client.Parse(strings.ReplaceAll(t.text("client"), " ", "-"))
	if !known {
		t.fail("client", `client must be "claude-code" or "codex"`)
	}
	p.Budget = t.number("budget_usd", 0)
	if p.Budget == 0 {
		t.fail("budget_usd", "the plan needs a cap on money; add a line such as budget_usd = 10")
	}
	p.Rule = experiment.Rule(cmp.Or(strings.ToLower(t.text("rule")), string(experiment.RoleRule)))
	if p.Rule != experiment.RoleRule && p.Rule != experiment.ModelRule {
		t.fail("rule", `rule must be "role" or "model"`)
	}
	p.Margin = t.share("margin", experiment.ParseMargin)
	p.Require = t.share("require", experiment.ParseShare)
	p.Kind = Kind(cmp.Or(strings.ToLower(t.text("kind")), string(Review)))
	if !slices.Contains(Kinds(), p.Kind) {
		t.fail("kind", `kind must be "review", "locate" or "fix"`)
	}
	repeats := t.number("repeats", 1)
	p.Repeats = int(repeats)
	if float64(p.Repeats) != repeats || repeats > maxRepeats {
		t.fail("repeats", "repeats must be a whole number up to %d", maxRepeats)
	}
	p.Timeout = DefaultTimeout
	if written, given := t.values["timeout"]; given {
		p.Timeout = parseDuration(fmt.Sprint(written))
	}
	if p.Timeout <= 0 {
		t.fail("timeout", `timeout must be a time with its unit, such as "20m" or "90s"`)
	}
}

var longUnit = regexp.MustCompile(`(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?|\s`)

// parseDuration reads "20m" or "20 minutes". It returns 0 for what is no duration.
func parseDuration(text string) time.Duration {
	d, _ := time.ParseDuration(longUnit.ReplaceAllString(strings.ToLower(text), "$1$2$3"))
	return d
}

// names are those of the arms, or of the tasks, so far.
type names map[string]bool

// take returns a table's name, which no other may have in any spelling.
func (taken names) take(t *table) string {
	name := t.text("name")
	switch {
	case name == "":
		t.fail("name", `a name is missing; add a line such as name = "first"`)
	case taken[experiment.Fold(name)]:
		t.fail("name", "the name %q is taken; give each its own", name)
	}
	taken[experiment.Fold(name)] = true
	return name
}

func (p *Plan) readTask(t *table, taken names) Task {
	t.only("name prompt prompt_file base commit undo bugs check score")
	task := Task{
		Name:   taken.take(t),
		Prompt: t.text("prompt"),
		Check:  t.text("check"),
		Score:  t.text("score"),
		base:   t.text("base"),
		commit: t.text("commit"),
		undo:   slices.DeleteFunc(t.texts("undo"), func(fix string) bool { return fix == "" }),
		source: t,
	}
	if file := t.text("prompt_file"); file != "" {
		p.Inputs = append(p.Inputs, t.beside(file))
		text, err := textfile.Read(t.beside(file))
		if task.Prompt != "" {
			t.fail("prompt_file", "give prompt or prompt_file, not both")
		} else if err != nil {
			t.fail("prompt_file", "%v", err)
		}
		task.Prompt = strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
	}
	if task.Prompt == "" {
		t.fail("prompt", "the task has no prompt; write what the agent is to do")
	}
	for _, bug := range t.tables("bugs", "at") {
		task.Bugs = append(task.Bugs, readBug(bug))
	}
	switch {
	case task.base != "" && (len(task.undo) == 0 || p.Kind != Review):
		t.fail("base", "base goes with undo, in a review")
	case len(task.undo) == 0 || p.Kind == Review:
	case len(task.undo) > 1 || task.commit != "":
		t.fail("undo", "a %s task starts just before its one fix, so give one undo and no commit", p.Kind)
	case p.Kind == Repair && task.Check == "":
		t.fail("check", "a fix task needs a check, such as check = 'npm test'")
	}
	return task
}

var bugPlace = regexp.MustCompile(`^(.+?)\s*[:#]\s*L?(\d{1,9})(?:\s*\p{Pd}\s*L?(\d{1,9}))?$`)

func readBug(t *table) profile.Bug {
	t.only("at about")
	var place finding.Citation
	if m := bugPlace.FindStringSubmatch(t.text("at")); m != nil {
		place.Path = path.Clean(strings.ReplaceAll(m[1], `\`, "/"))
		place.Line, _ = strconv.Atoi(m[2])
		place.End, _ = strconv.Atoi(cmp.Or(m[3], m[2]))
	}
	if place.Line < 1 || place.End < place.Line {
		t.fail("at", `write a bug as "file.py:10" or "file.py:10-12"`)
	}
	return profile.Bug{Name: cmp.Or(t.text("about"), place.String()), Places: []finding.Citation{place}}
}
