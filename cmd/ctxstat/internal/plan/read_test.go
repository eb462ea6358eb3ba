package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/list"
)

const clean = `client = "codex"
budget_usd = 5
timeout = "20m"
[[arm]]
name = "a"
[[arm]]
name = "b"
[[task]]
name = "t"
prompt = """one
two"""
bugs = ["src/cart.py:10-12"]
`

func describe(t *testing.T, text string) string {
	t.Helper()
	p, err := Parse("p.toml", []byte(text))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(p.Client, p.Budget, p.Timeout, list.Map(p.Arms, Arm.String), p.Tasks[0].Prompt, p.Tasks[0].Bugs)
}

func TestPlanAsPeopleTypeIt(t *testing.T) {
	for old, typed := range map[string]string{
		"\n": "\r\n", `"codex"`: `"Codex"`, "budget_usd": "Budget-USD", "20m": "20 minutes", "[[task]]": "[Task]",
		`["src/cart.py:10-12"]`: `'.\src\cart.py:10–12'`, ":10-12": "#L10-L12",
	} {
		if got, want := describe(t, strings.ReplaceAll(clean, old, typed)), describe(t, clean); got != want {
			t.Errorf("with %q: got %s, want %s", typed, got, want)
		}
	}
}

func TestWhatIsAmbiguousIsRefusedWithItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{`"20m"`, "20", "p.toml:3: timeout must be a time with its unit"},
		{"= 5", `= "$5"`, "p.toml:2: budget_usd must be a number"},
		{"= 5", "= inf", "p.toml:2: budget_usd must be a number"},
		{`"b"`, `"A"`, `p.toml:7: the name "A" is taken`},
		{`"b"`, "“b”", "replace the curly quotes"},
		{`"b"`, "'b'\nrepeats = 2", "p.toml:8: there is no key \"repeats\" here"},
		{"[[arm]]", "[arm]", "begin each arm and task with [[arm]]"},
		{"= 5", "= " + strings.Repeat("[", 100_000), "p.toml:2: "},
	} {
		if got := describe(t, strings.ReplaceAll(clean, c[0], c[1])); !strings.Contains(got, c[2]) {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add("arm = [{name = 'a'}, 1]\ntask.bugs = [{at = 1}, []]")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "file") || strings.Contains(strings.ToLower(text), "roles") {
			t.Skip("it would open a file of this machine")
		}
		if _, err := Parse("p.toml", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "p.toml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
