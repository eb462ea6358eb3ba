package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/profile"
)

const rightDiscount = "def discount(x):\n    # Divide, since x is given in per cent.\n    return x / 100\n"

// startWithAFix makes a repository in which a fix came with a comment, a test, a doc and a changelog.
func (p *person) startWithAFix() {
	p.startRepository()
	rest := strings.Repeat("y = 1\n", 38)
	p.commit("Add notes", "CHANGES.md", "- First.\n", "test_cart.py", "def test_old():\n    pass\n", "guide.md", "Intro.\n")
	p.commit("Fix the huge discount on every cart", "cart.py", rightDiscount+rest,
		"CHANGES.md", "- The discount was too large.\n- First.\n", "guide.md", "Intro.\nA discount is divided by a hundred.\n",
		"test_cart.py", "def test_old():\n    pass\n\n\n@slow\ndef test_discount_is_divided():\n    assert ok\n")
	p.commit("Add stock", "stock.py", "# Divide, since x is given in per cent.\n"+code("1"),
		"test_cart.py", "def test_old():\n    pass\n\n\n@slow\ndef test_discount_is_divided():\n    assert fine\n\n\ndef test_new():\n    pass\n")
}

// preview returns the first trial of a dry run of trial.toml, with its clone.
func (p *person) preview() (clone string, bugs string) {
	p.Setenv("TMPDIR", p.TempDir())
	var doc struct {
		Trials []struct {
			Clone string
			Bugs  [][]profile.Lines
		}
	}
	check(p.T, json.Unmarshal([]byte(p.ok("run trial.toml --dry-run --keep --format json")), &doc))
	return doc.Trials[0].Clone, fmt.Sprint(doc.Trials[0].Bugs)
}

func TestNothingGivesABugAway(t *testing.T) {
	p := newPerson(t)
	p.startWithAFix()
	p.ok("plan --role reviewer -o trial.toml")
	clone, bugs := p.preview()
	p.same("the bug", bugs, "[[{cart.py 1 5}]]")
	everything := p.git("-C", clone, "log", "-p") + p.read(filepath.Join(clone, "review.diff"))
	p.has(everything, "+ return x * 100", "test_old", "test_new")
	for _, tell := range []string{"per cent", "too large", "hundred", "is_divided", "@slow", "assert", "huge"} {
		p.same("the clone has "+tell, strings.Contains(everything, tell), false)
	}
	p.same("status", p.git("-C", clone, "status", "--porcelain"), "")
}

func TestLocateAsksWhereBeforeTheFix(t *testing.T) {
	p := newPerson(t)
	p.startWithAFix()
	p.expect("plan --role Explore -o trial.toml", "kind=locate", "tasks.#=1")
	p.expect("run trial.toml --yes", "verdicts.0.quality.baseline=1")
	calls := p.calls()
	p.has(calls[0].Prompt, "Fix the huge discount", "at most 6 findings")
	p.same("the log", calls[0].Log, "Add notes\nStart\n")
	p.has(calls[1].Prompt, "@agent-Explore")
	p.has(strings.Join(calls[1].Args, " "), "Workflow,Agent(fork),Agent(Plan),Agent(general-purpose),Agent(claude),Agent(statusline-setup) ")
}

func TestFixTaskKeepsItsTests(t *testing.T) {
	p := newPerson(t)
	p.startWithAFix()
	p.write(filepath.Join(p.home, "check.sh"), `PATH=$TEST_PATH; ! grep -q divided test_cart.py || grep -q "/ 100" cart.py`)
	p.write(filepath.Join(p.home, "check"), "#!/bin/sh\n. $HOME/check.sh\n")
	check(t, os.Chmod(filepath.Join(p.home, "check"), 0o700)) //nolint:gosec // it has to be run
	p.expect("plan --role reviewer --kind fix --check true -o none.toml", "tasks.#=0")
	p.expect("plan --role reviewer --kind fix --check "+filepath.Join(p.home, "check")+" -o trial.toml", "tasks.#=1")
	planned := p.read("trial.toml")
	prompt := regexp.MustCompile(`(?m)^prompt = .*`)
	for work, want := range map[string]string{
		"echo x / 100 >cart.py": "[{accepted} {accepted}] exit 0",
		"echo >test_cart.py":    "[{never_accepted} {never_accepted}] exit 0",
	} {
		p.write("trial.toml", prompt.ReplaceAllString(planned, "prompt = 'RUN "+work+"'"))
		p.same(work, p.statuses("run trial.toml --yes"), want)
	}
	p.expect("compare --experiment trial", "verdicts.0.quality.measure=finished")
	p.calls()
	p.write("trial.toml", strings.ReplaceAll(planned, filepath.Join(p.home, "check"), "true"))
	p.same("a check that passes already", fmt.Sprint(p.statuses("run trial.toml --yes"), len(p.calls())), "[{skipped} {skipped}] exit 00")
}

func TestAddKeepsWhatAPersonStruck(t *testing.T) {
	p := newPerson(t)
	p.startWithAFix()
	p.ok("plan --role reviewer -o trial.toml")
	struck, _, _ := strings.Cut(p.read("trial.toml"), "[[task]]")
	p.write("trial.toml", "# mine\n"+struck)
	_, stderr, _ := p.run("plan trial.toml --add 1")
	p.has(stderr, "no more fixes")

	p.commit("Fix the stock", "stock.py", code("2"))
	p.commit("Add more", "more.py", code("3"))
	p.expect("plan trial.toml --add 5", "tasks.#=1", "tasks.0.fixes.#=1", "tasks.0.fixes.0.subject=Fix the stock")
	p.same("what was there is kept", strings.HasPrefix(p.read("trial.toml"), "# mine\n"+strings.TrimSpace(struck)), true)
}

func TestAnySetUpIsAnArm(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.commit("Add rules", "CLAUDE.md", "long", ".claude/settings.json", `{"permissions": {"deny": ["Read(secret)"]}, "sandbox": {"enabled": true}}`)
	p.write(".claude/agents/reviewer.md", reviewerRole+"New.")
	p.write("lean.txt", "short")
	p.write("loose.json", `{"sandbox": {"enabled": false}, "disableAllHooks": true, "skillOverrides": {"a": "off"}}`)
	p.write("servers.json", `{"mcpServers": {"docs": {"command": "serve", "args": ["--all"]}}}`)
	const plan = `client = "claude-code"
budget_usd = 5
[[arm]]
name = "old"
roles = [".claude/agents/reviewer.md@HEAD"]
[[arm]]
name = "lean"
files = {"CLAUDE.md" = "lean.txt", "cart.py" = "", ".claude/settings.json" = "loose.json", ".mcp.json" = "servers.json"}
[[task]]
name = "t"
prompt = "RUN cat CLAUDE.md .claude/settings.json"
score = "echo 3/4"
`
	p.write("trial.toml", plan)
	_, question, _ := p.run("run trial.toml")
	p.has(question, "Hook or server of lean: serve --all")
	p.expect("run trial.toml --yes", "verdicts.0.quality.measure=score", "verdicts.0.quality.candidate=0.75")
	calls := p.calls()
	p.same("the old role", calls[0].Roles, []string{reviewerRole})
	p.same("the lean clone", calls[1].Output+calls[1].Status, `short{"skillOverrides":{"a":"off"}}`)
	p.same("a file that was taken out", slices.Contains(calls[1].Files, "cart.py"), false)
	p.has(calls[1].Settings+calls[1].Servers, "Read(secret)", `"enabled":true`, "skillOverrides", `"serve"`)

	for old, bad := range map[string]string{"@HEAD": "@nowhere", `"cart.py"`: `"../x"`, `"CLAUDE.md"`: `".claude/hooks/a"`, "lean.txt": "no.txt"} {
		p.write("trial.toml", strings.Replace(plan, old, bad, 1))
		_, stderr, _ := p.run("run trial.toml --yes")
		before, _, _ := strings.Cut(plan, old)
		p.has(stderr, fmt.Sprintf("trial.toml:%d:", 1+strings.Count(before, "\n")))
	}
}

func TestBadScoreStopsThePlanAndLosesNoTrial(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("", "prompt = 'Do.'\nscore = 'echo 80'")
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{accepted} {skipped}] exit 1")
}

func TestJobsShareOneCap(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("", "prompt = 'LOOP'", "prompt = 'LOOP'", "prompt = 'Later.'")
	p.same("statuses", p.statuses("run trial.toml --yes --jobs 2 --budget 1"), "[{failed} {skipped} {failed} {skipped} {skipped} {skipped}] exit 1")
}

func TestGateHoldsTheLastArmToWhatIsRequired(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("require = '100%'", twoBugs)
	p.expect("run trial.toml --yes --gate", "gate.passed=true", "gate.reached=1", "estimate_usd.value=2")
	p.writePlan("require = 0.75", "prompt = 'Review.'\nbugs = ['cart.py:2', 'cart.py:35']")
	p.same("statuses", p.statuses("run trial.toml --gate"), "[{accepted} {accepted}] exit 1")
	stdout, _, code := p.run("compare --experiment trial --gate")
	p.has(fmt.Sprint(stdout, code), "The gate fails: delegated reached 50%, and 75% is required.")
	p.same("exit", code, 1)
}

func TestGateFailsAPlanThatStoppedHalfway(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("require = 0.75", twoBugs, "prompt = 'LOOP'\nbugs = ['cart.py:2']")
	p.same("statuses", p.statuses("run trial.toml --yes --budget 1"), "[{accepted} {accepted} {failed} {skipped}] exit 1")
	stdout, _, code := p.run("compare --experiment trial --gate")
	p.has(stdout, "The gate fails: the plan stopped after 2 of its 4 trials.")
	p.same("exit", code, 1)
}

func TestFixThatIsOnTwoBranchesMakesOneTask(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.git("branch", "stable")
	p.commit("Fix the huge discount on every cart", "cart.py", code("x / 100"))
	p.git("checkout", "-q", "stable")
	p.commit("Fix the huge discount on every cart (backport)", "cart.py", code("x / 100"))
	p.git("merge", "-m", "Merge", "-")
	p.expect("plan --role Explore -o trial.toml", "tasks.#=1")
	_, stderr, _ := p.run("plan trial.toml --add 1")
	p.has(stderr, "no more fixes")
}

func TestFixTaskHasTheTestsAsTheFixLeftThem(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.commit("Add a check", "tests/old.py", "assert huge\n")
	p.git("rm", "-q", "tests/old.py")
	p.commit("Fix the discount", "cart.py", code("x / 100"), "tests/new.py", "assert small\n", "tests/cart.bin", "\x00")
	p.expect("plan --role reviewer --check 'PATH=$TEST_PATH; grep -q / cart.py' -o trial.toml", "tasks.#=1")
	clone, _ := p.preview()
	p.same("the tests", p.git("-C", clone, "ls-files", "tests"), "tests/cart.bin\ntests/new.py")
	p.same("the code", p.read(filepath.Join(clone, "cart.py")), code("x * 100"))
}

func TestFixOfNoBugMakesNoTask(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.commit("Fix pager test race by raising early", "cart.py", code(`f"{x}: " f"{y}"`), "test_cart.py", "assert ok\n")
	p.commit("Fix multiple strings in one line", "cart.py", code(`f"{x}: {y}"`))
	p.expect("plan --role Explore -o trial.toml", "tasks.#=0")
	p.commit("Trim it", "cart.py", code(`x.strip(" ")`))
	p.commit("Fix the trimming of tabs", "cart.py", code(`x.strip()`))
	p.expect("plan --role Explore -o other.toml", "tasks.#=1")
}

func TestAddGetsPastTheFixesThatMadeNoTask(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	// The check passes only at the fixes whose test is the second line of the code.
	for i, isShown := range []bool{true, false, false, true, false, false} {
		value := fmt.Sprint("x + ", i)
		test := fmt.Sprint("other ", i)
		if isShown {
			test = value
		}
		p.commit("Fix the sum", "cart.py", code(value), "test_cart.py", test+"\n")
	}
	const command = "plan --role reviewer --check 'PATH=$TEST_PATH; grep -qFf test_cart.py cart.py' --tasks 1 -o "
	p.expect(command+"trial.toml", "tasks.#=1")
	p.expect("plan trial.toml --add 1", "tasks.#=1")
	stdout, _, _ := p.run(strings.Replace(command, "grep", "false", 1) + "none.toml")
	p.has(stdout, "Only 3 of the 6 fixes")
}

func TestFileThatTheClientWouldNotReadIsRefused(t *testing.T) {
	p := inRepository(t)
	bin := p.env["PATH"]
	check(t, os.Symlink(filepath.Join(bin, "claude"), filepath.Join(bin, "codex"))) // a dry run only looks for it
	p.write("lean/config.toml", "model_verbosity = 'low'")
	dryRun := func(client, files string) string {
		const plan = "client = '%s'\nbudget_usd = 5\n[[arm]]\nname = 'a'\n[[arm]]\nname = 'b'\nfiles = {%s}\n[[task]]\nname = 't'\nprompt = 'Do.'\n"
		p.write("trial.toml", fmt.Sprintf(plan, client, files))
		_, stderr, _ := p.run("run trial.toml --dry-run")
		return stderr
	}
	p.has(dryRun("claude-code", "'.claude/settings.local.json' = ''"), "trial.toml:7: .claude/settings.local.json would change nothing")
	p.has(dryRun("codex", "'.codex' = 'lean'"), "trial.toml:7: .codex/config.toml would change nothing")
	p.write(filepath.Join(p.home, ".codex/config.toml"), "[projects.'"+p.dir+"']\ntrust_level = 'trusted'\n")
	p.has(dryRun("codex", "'.codex' = 'lean'"), "2 of 2 trials to do")
}
