package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// A Draft is a plan for a person to read and correct.
type Draft struct {
	Client transcript.Client
	Repo   string // from the plan's folder, with slashes; empty if the plan lies in it
	// Role is a file, given like Repo, or the name of a built-in role. If it is empty, Cheaper is for the main agent.
	Role           string
	Model, Cheaper string
	Kind           Kind
	Setup, Check   string
	Budget         float64
	Tasks          []repo.Review // of which only a review has a base and a commit
}

var (
	saysReview = regexp.MustCompile(`(?i)review|verif|audit|critic|check`)
	saysLocate = regexp.MustCompile(`(?i)explor|search|locat|\bplan|\bfind|\bmap`)
	saysEdit   = regexp.MustCompile(`(?i)implement|\bfix|\bedit|\bwrit|refactor|debug|\bcoder|worker|general`)
)

// KindFor returns the work that suits a role. Its name says more than its description, and that more than its tools.
func KindFor(r *role.Role) Kind {
	mayEdit := r.CanEdit() || r.Tools == nil && r.Mode != "read-only"
	for _, words := range []string{r.Name, r.Description} {
		switch {
		case saysReview.MatchString(words):
			return Review
		case mayEdit && saysEdit.MatchString(words):
			return Repair
		case saysLocate.MatchString(words):
			return Locate
		}
	}
	if r.CanEdit() && !r.Inherits {
		return Repair
	}
	return Review
}

// tomlText collects the lines of a plan.
type tomlText struct{ strings.Builder }

func assignment[T string | []string](key string, value T) string {
	line, _ := toml.Marshal(map[string]T{key: value}) // any text can be written
	return string(line)
}

// set writes a key, unless its value is empty.
func (t *tomlText) set(key, value string) {
	if value != "" {
		t.WriteString(assignment(key, value))
	}
}

func (t *tomlText) arm(name, role string) {
	t.WriteString("\n[[arm]]\n")
	t.set("name", name)
	if role != "" {
		t.WriteString(assignment("roles", []string{role}))
	}
}

// Text returns the draft as TOML.
func (d Draft) Text() string {
	var t tomlText
	t.WriteString("# Each task is made from real fixes. Strike those that were of no real bug.\n# The keys: ctxstat help run\n\n")
	t.set("client", string(d.Client))
	t.set("repo", d.Repo)
	t.set("kind", string(d.Kind))
	t.set("model", d.Model)
	if d.Cheaper != "" {
		t.set("rule", string(experiment.ModelRule))
	}
	fmt.Fprintf(&t, "budget_usd = %g  # a cap for one call of run\ntimeout = '20m'\n", d.Budget)
	t.set("setup", d.Setup)
	if d.Check != "" {
		t.WriteString(assignment("allow", []string{d.Check, d.Check + " *"}))
	}

	switch {
	case d.Cheaper == "":
		t.arm(experiment.DefaultBaseline, "")
		t.arm("delegated", d.Role)
	case d.Role == "":
		t.arm("current", "")
		t.arm("cheaper", "")
		t.set("model", d.Cheaper)
	default:
		t.arm("current", d.Role)
		t.arm("cheaper", d.Role)
		t.set("role_model", d.Cheaper)
	}
	t.WriteString(d.TasksText())
	if len(d.Tasks) < experiment.FewestPairs {
		t.WriteString(`
# A task to fill in: a commit that brought in a bug, and the bug's place.
# [[task]]
# name = 'discount'
# commit = '4f2a9c1'
# prompt = 'Review the last commit for bugs.'
# bugs = ['src/cart.py:10']
`)
	}
	return t.String()
}

// TasksText returns the draft's tasks as TOML, which can follow any plan.
func (d Draft) TasksText() string {
	var t tomlText
	// A person strikes a task by deleting it, and this line keeps "plan --add" from bringing it back.
	var ids []string
	for _, task := range d.Tasks {
		ids = append(ids, list.Map(task.Fixes, func(f *repo.Fix) string { return f.ID[:ShortFix] })...)
	}
	for line := range slices.Chunk(ids, 8) {
		t.WriteString("\n# Offered once: " + strings.Join(line, " "))
	}
	t.WriteString("\n")
	for _, task := range d.Tasks {
		t.WriteString("\n[[task]]\n")
		t.set("name", d.NameOf(task))
		t.set("prompt", d.promptOf(task))
		t.set("base", profile.ShortID(task.Base))
		t.set("commit", profile.ShortID(task.Commit))
		t.set("check", d.Check)
		t.WriteString("undo = [\n")
		for _, fix := range task.Fixes {
			note := show.Clean(fix.Subject)
			if !fix.HasTest {
				note += " (it came without a test)"
			}
			fmt.Fprintf(&t, "  '%s',  # %s\n", profile.ShortID(fix.ID), note)
		}
		t.WriteString("]\n")
	}
	return t.String()
}

// NameOf names a task after its first fix.
func (d Draft) NameOf(task repo.Review) string {
	return string(d.Kind) + "-" + task.Fixes[0].ID[:ShortFix]
}

// ShortFix is how much of a fix's id is enough to know it by.
const ShortFix = 7

func (d Draft) promptOf(task repo.Review) string {
	switch d.Kind {
	case Locate:
		return "This is yet to be done: \"" + task.Fixes[0].Subject + "\". Which lines of source code must change? " +
			"Give each place as a finding, and change nothing."
	case Repair:
		return "The last commit added tests that fail. Make them pass, without changing them. To run them: " + d.Check
	case Review:
	}
	return "Review the last commit for bugs."
}

var budgetLine = regexp.MustCompile(`(?im)^(\s*budget[_-]usd\s*=\s*)[^\s#]+`)

// Extended returns the text of a plan with the draft's tasks at its end, and with the draft's budget.
func (d Draft) Extended(text string) string {
	text = budgetLine.ReplaceAllString(text, fmt.Sprintf("${1}%g", d.Budget))
	added := "\n" + d.TasksText()
	if strings.Contains(text, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return strings.TrimRight(text, "\r\n") + added
}
