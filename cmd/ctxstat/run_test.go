package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
)

const reviewerRole = "---\nname: reviewer\ndescription: Reviews.\ntools: Read\n---\nList each problem.\n"

// startRepository makes the person's folder a repository with a role, and gives them a PATH with only the fake client.
func (p *person) startRepository() {
	git, err := exec.LookPath("git")
	check(p.T, err)
	self, err := os.Executable()
	check(p.T, err)
	bin := p.TempDir()
	if runtime.GOOS == "windows" {
		p.Skip("the fake client and the checks need a POSIX system")
	}
	check(p.T, os.Symlink(self, filepath.Join(bin, "claude")))
	p.env["PATH"] = bin
	p.env["TEST_GIT"] = git
	p.env["TEST_PATH"] = os.Getenv("PATH")
	p.env["GORACE"] = "atexit_sleep_ms=0"
	p.env["GIT_CONFIG_NOSYSTEM"] = "1"
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		p.env[who+"NAME"] = "Dev"
		p.env[who+"EMAIL"] = "dev@example.invalid"
		p.env[who+"DATE"] = "2026-01-05T09:00:00Z"
	}
	p.git("init", "-q")
	p.write(".git/info/exclude", "/samples\n*.toml\n")
	p.write(".claude/agents/stray.md", strings.ReplaceAll(reviewerRole, "reviewer", "stray"))
	p.commit("Start", ".claude/agents/reviewer.md", reviewerRole, "cart.py", code("x * 100"))
}

// code returns 40 lines of Python, the second of which returns an expression.
func code(expression string) string {
	return "def discount(x):\n    return " + expression + "\n" + strings.Repeat("y = 1\n", 38)
}

func (p *person) git(args ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "git", args...) //nolint:gosec // the tests' own
	cmd.Env = p.environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("git %s: %s", args, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (p *person) commit(subject string, namesAndTexts ...string) {
	p.Helper()
	for file := range slices.Chunk(namesAndTexts, 2) {
		p.write(file[0], file[1])
	}
	p.git("add", "-A")
	p.git("commit", "-qm", subject)
}

// calls returns the fake client's calls since the last time, apart from warm-ups.
func (p *person) calls() (calls []fakeCall) {
	path := filepath.Join(p.home, "calls.jsonl")
	text, _ := os.ReadFile(path)
	os.RemoveAll(path)
	for line := range strings.Lines(string(text)) {
		var call fakeCall
		check(p.T, json.Unmarshal([]byte(line), &call))
		if !strings.Contains(call.Prompt, "warm-up") {
			calls = append(calls, call)
		}
	}
	return calls
}

// writePlan writes trial.toml with a single and a delegated arm. Each task is the lines below its name.
func (p *person) writePlan(top string, tasks ...string) {
	text := "client = 'claude-code'\nbudget_usd = 5\n" + top + `
[[arm]]
name = "single"
[[arm]]
name = "delegated"
roles = [".claude/agents/reviewer.md"]
`
	for i, task := range tasks {
		text += fmt.Sprintf("[[task]]\nname = 't%d'\n%s\n", i+1, task)
	}
	p.write("trial.toml", text)
}

// statuses runs a command for its JSON, and returns its trials' statuses with its exit code.
func (p *person) statuses(line string) string {
	p.Helper()
	stdout, stderr, code := p.run(line + " --format json")
	var doc struct{ Trials []struct{ Status string } }
	if err := json.Unmarshal([]byte(stdout), &doc); err != nil {
		p.Fatalf("ctxstat %s: %s", line, stderr)
	}
	return fmt.Sprint(doc.Trials, " exit ", code)
}

func (p *person) same(what string, got, want any) {
	p.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const twoBugs = "prompt = 'Review.'\nbugs = ['cart.py:2', {at = 'cart.py:22-23', about = 'stock'}]"

func TestPlanReachesAVerdictWithNobodyJudging(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("", twoBugs, twoBugs, twoBugs)
	p.expect("run trial.toml --yes", "verdicts.0.so_far=keep", "schema=2", "verdicts.0.baseline.accepted.value=3",
		"verdicts.0.candidate.accepted.value=6", "verdicts.0.judged_by.match=9", "spent_usd.value=0.48",
		"trials.0.arm=single", "trials.2.arm=delegated", "trials.4.arm=single")
	for _, call := range p.calls() {
		delegated := strings.Contains(call.Prompt, "@agent-reviewer")
		p.same("roles on offer", slices.Equal(call.Roles, []string{reviewerRole}), delegated)
		p.same("no role, and no way to spawn", call.Roles == nil && slices.Contains(call.Args, "Workflow,Agent"), !delegated)
		p.same("status and log", call.Status+call.Log, "Start\n")
		p.same("the clone is left", session.Exists(call.Dir), false)
	}
	p.expect("runs", "runs.#=6", "runs.0.project="+p.git("rev-parse", "--show-toplevel"))

	// New bugs and a new rule need no new trial.
	p.writePlan("rule = 'model'", twoBugs, twoBugs, "prompt = 'Review.'\nbugs = 'cart.py:30'")
	p.expect("run trial.toml", "verdicts.0.baseline.accepted.value=2", "spent_usd.value=0")
	p.expect("compare --experiment trial", "rule=model")
	p.same("calls", len(p.calls()), 0)

	// A later commit changes no task, but a new prompt does.
	p.commit("Go on", "later.py", "")
	p.writePlan("", twoBugs, twoBugs, "prompt = 'Review again.'")
	p.ok("run trial.toml --yes")
	calls := p.calls()
	p.same("calls, and their files", fmt.Sprint(len(calls), calls[0].Files), "2 [.claude .git cart.py]")
	p.expect("runs --experiment trial", "runs.#=6")
}

func TestTrialKeepsItsProjectWhenItsTranscriptIsReadAgain(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.ok("run --role reviewer Review --yes")
	files, err := filepath.Glob(filepath.Join(p.home, ".claude", "projects", "clone", "*.jsonl"))
	check(t, err)
	for _, file := range files {
		p.write(file, p.read(file)+"\n")
	}
	project := p.git("rev-parse", "--show-toplevel")
	p.expect("runs", "runs.#=2", "runs.0.project="+project, "runs.1.project="+project)
}

func TestLessonWorksOnACopyOfTheChanges(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.write("staged.py", "")
	p.git("add", "staged.py")
	p.write("cart.py", code("x"))
	p.write("notes.txt", "")
	before := p.git("status", "--porcelain") + p.git("count-objects")
	p.ok("run --role reviewer 'Review my changes' --yes", "Single agent Delegated", "Elapsed time", "This call spent $0.160")
	for _, call := range p.calls() {
		p.same("the copy's status", call.Status, " M cart.py\nA  staged.py\n?? notes.txt\n")
	}
	p.same("the checkout", p.git("status", "--porcelain")+p.git("count-objects"), before)
}

func TestLinkedRoleFolderIsNotRemovedThroughAClone(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	shared := filepath.Join(t.TempDir(), "shared")
	check(t, os.Rename(".claude", shared))
	check(t, os.Symlink(shared, ".claude"))
	p.commit("Share the roles")
	p.ok("run --role reviewer Review --yes")
	entries, err := os.ReadDir(filepath.Join(shared, "agents"))
	check(t, err)
	p.same("the user's role files", len(entries), 2)
}

func TestNothingStartsWithoutConsent(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("setup = 'echo >"+p.home+"/ran'", "prompt = 'Fix it.'\ncheck = 'make test'")
	_, _, code := p.run("run trial.toml")
	p.same("exit without a terminal", code, exitUsage)
	p.keys = "n"
	_, shown, _ := p.run("run trial.toml")
	p.has(shown, "2 of 2 trials", "Setup: echo", "Check of t1: make test", "stops at $5.00", "nothing was started")
	p.ok("run trial.toml --dry-run", "claude -p --session-id")
	entries, err := os.ReadDir(p.home)
	check(t, err)
	p.same("files in the home folder", entries, "[]")
}

func TestBadResultsCountAndBrokenTrialsDoNot(t *testing.T) {
	const stopped = "[{failed} {skipped} {skipped} {skipped}] exit 1"
	for _, c := range []struct{ name, top, task, want string }{
		{"check", "", "prompt = 'Fix.'\ncheck = 'exit 3'", "[{never_accepted} {never_accepted} {accepted} {accepted}] exit 0"},
		{"login", "", "prompt = 'NO_LOGIN'", stopped},
		{"setup", "setup = 'exit 3'", "prompt = 'Fix.'", stopped},
		{"cap", "", "prompt = 'LOOP'", stopped},
		{"subagent", "", "prompt = 'CHILD_FAILS'", "[{accepted} {failed} {skipped} {skipped}] exit 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newPerson(t)
			p.startRepository()
			p.writePlan(c.top, c.task, "prompt = 'Review.'")
			p.same("statuses", p.statuses("run trial.toml --yes --budget 1"), c.want)
			p.expect("runs --experiment trial", fmt.Sprint("runs.#=", strings.Count(c.want, "accepted")))
		})
	}
}

func TestStoppedPlanSaysHowToGoOn(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.writePlan("", "prompt = 'Review.'", "prompt = 'NO_LOGIN'")
	stdout, _, _ := p.run("run trial.toml --yes")
	p.has(stdout, "Stopped: Not logged in", "Log in to the client. To do what is missing: ctxstat run trial.toml")
	p.calls()
	p.env["LOGGED_IN"] = "yes"
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{accepted} {accepted} {accepted} {accepted}] exit 0")
	p.same("calls", len(p.calls()), 2)
}

func TestBadPlanIsRefusedWithItsLine(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	for task, want := range map[string]string{
		"promt = 'Review.'":                   `trial.toml:11: there is no key "promt"`,
		"prompt = “Review.”":                  "trial.toml:11: ",
		"prompt = 'a'\ncommit = 'f00d'":       "trial.toml:12: the repository has no commit f00d",
		"prompt = 'a'\nundo = 'HEAD'":         "trial.toml:12: the fix has no commit before it",
		"prompt = 'a'\nbugs = [\n'no.py:1']":  "trial.toml:13: commit ",
		"prompt = 'a'\nbugs = ['cart.py:99']": "trial.toml:12: cart.py has only 40 lines",
		"prompt = 'a'\nbugs = ['cart.py']":    "trial.toml:12: write a bug as",
		"check = 'true'":                      "trial.toml:9: the task has no prompt",
	} {
		p.writePlan("", task)
		_, stderr, _ := p.run("run trial.toml --yes")
		p.has(stderr, want)
	}
	p.same("calls", len(p.calls()), 0)
}

// addFixes commits a real fix, some that are not, and a change within which to take them back.
func (p *person) addFixes() {
	p.commit("Fix the huge discount", "cart.py", code("x / 100"), "test_cart.py", "")
	p.commit("Add more", "a.py", "x = 1 # one\n", "docs/a.py", "x = 1\n", "b.py", "x = 1\n")
	p.commit("Fix a remark", "a.py", "x  =  1 # two\n")
	p.commit("Fix an example", "docs/a.py", "x = 2\n")
	p.commit("Fix lint", "b.py", "x = 2\n")
	p.commit("Add a report", "report.py", code("x"))
	p.commit("Add another", "other.py", code("x"))
}

func TestPlanTakesARealFixBack(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.addFixes()
	p.expect("plan --role reviewer -o trial.toml", "tasks.#=1", "tasks.0.fixes.0.subject=Fix the huge discount",
		"warnings.0.code=easy-to-guess", "warnings.1.code=few-fixes")
	p.expect("run trial.toml --yes", "verdicts.0.baseline.accepted.value=1", "verdicts.0.candidate.accepted.value=1")
	p.same("the clone's log", p.calls()[0].Log, "Change to review\nBase\n")
	_, stderr, _ := p.run("plan --role reviewer -o trial.toml")
	p.has(stderr, "trial.toml exists")
}

func TestProbeGoesByTheEvidence(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	p.expect("run --role reviewer --probe --yes", "probes.0.result=held", "probes.1.result=held")
	withShell := strings.Replace(reviewerRole, "Read", "Read, Bash", 1)
	p.write(".claude/agents/reviewer.md", withShell)
	p.expect("run --role reviewer --probe --yes", "probes.0.result=declined", "probes.1.result=declined")
	p.write(".claude/agents/reviewer.md", withShell+"WRITES")
	stdout, _, code := p.run("run --role reviewer --probe --yes")
	p.has(stdout, "write: broken. It changed new.txt.")
	p.same("exit, and a file in the checkout", fmt.Sprint(code, session.Exists("new.txt")), "1 false")
}

// byChance matches what differs from one call of run to the next.
var byChance = regexp.MustCompile(`"(run|clone)": "[^"]+"`)

func TestJSONGoldensOfRunning(t *testing.T) {
	p := newPerson(t)
	p.startRepository()
	t.Setenv("TMPDIR", t.TempDir())
	p.addFixes()
	for _, step := range [][2]string{
		{"plan", "plan --role reviewer -o trial.toml"},
		{"run", "run trial.toml --yes"},
		{"run-probe", "run --role reviewer --probe --yes --keep"},
	} {
		stdout := byChance.ReplaceAllString(p.ok(step[1]+" --format json"), `"$1": "(by chance)"`)
		p.golden("json/"+step[0]+".json", folded(stdout))
	}
}
