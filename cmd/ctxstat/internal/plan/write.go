package plan

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Draft is a plan for a person to read and correct.
type Draft struct {
	RoleFile string // from the plan's folder, with slashes
	Repo     string // likewise; empty if the plan lies in it
	Client   transcript.Client
	Fixes    []repo.Fix
}

// EnoughTasks is the fewest tasks that can give a significant verdict.
const EnoughTasks = 6

// dollarsPerTask is the cap that a draft proposes: as much as the one-line lesson has for its one task.
const dollarsPerTask = 2

// Budget returns the cap that the draft proposes, in dollars.
func (d Draft) Budget() int { return dollarsPerTask * max(len(d.Fixes), 1) }

// Text returns the draft as TOML.
func (d Draft) Text() string {
	var b strings.Builder
	set := func(key, value string) {
		line, _ := toml.Marshal(map[string]string{key: value}) // any text can be written
		b.Write(line)
	}
	b.WriteString("# Each task takes a real fix back within a later commit, and asks for a review.\n" +
		"# Strike those whose fix was of no real bug. The keys: ctxstat help run\n\n")
	set("client", string(d.Client))
	if d.Repo != "" {
		set("repo", d.Repo)
	}
	fmt.Fprintf(&b, "budget_usd = %d  # a cap for one call of run, not an estimate\n", d.Budget())
	b.WriteString("timeout = '20m'\n# setup = 'npm ci'\n# allow = ['npm test *']\n")
	b.WriteString("\n[[arm]]\nname = 'single'\n\n[[arm]]\nname = 'delegated'\n")
	roles, _ := toml.Marshal(map[string][]string{"roles": {d.RoleFile}})
	b.Write(roles)

	for _, fix := range d.Fixes {
		fmt.Fprintf(&b, "\n# %s\n", show.Clean(fix.Subject))
		if !fix.HasTest {
			b.WriteString("# It came without a test.\n")
		}
		b.WriteString("[[task]]\n")
		set("name", TaskName(fix))
		set("commit", profile.ShortID(fix.Change))
		set("undo", profile.ShortID(fix.ID))
		set("prompt", "Review the last commit for bugs.")
	}
	if len(d.Fixes) < EnoughTasks {
		b.WriteString(`
# A task to fill in: a commit that brought in a bug, and the bug's place.
# [[task]]
# name = 'discount'
# commit = '4f2a9c1'
# prompt = 'Review the last commit for bugs.'
# bugs = ['src/cart.py:10']
`)
	}
	return b.String()
}

// TaskName names the task that takes a fix back.
func TaskName(fix repo.Fix) string { return "fix-" + fix.ID[:7] }
