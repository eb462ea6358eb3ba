package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inRepository returns a person in a repository with a role, who has the fake client.
func inRepository(t *testing.T) *person {
	t.Helper()
	p := newPerson(t)
	p.startRepository()
	root, err := filepath.EvalSymlinks(p.dir)
	check(t, err)
	p.dir = root
	return p
}

// inTrial returns what a shell command prints in a trial of a lesson.
func (p *person) inTrial(command string) string {
	p.Helper()
	p.ok("run --role reviewer --yes 'RUN " + command + "'")
	return p.calls()[0].Output
}

func (p *person) lacks(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			p.Errorf("%q is in:\n%s", phrase, text)
		}
	}
}

func TestTrialHasTheUsersGuardsAndGatewayButNothingPersonal(t *testing.T) {
	p := inRepository(t)
	p.write(filepath.Join(p.home, ".claude/settings.json"), `{
		"model": "haiku", "apiKeyHelper": "echo key", "env": {"ANTHROPIC_BASE_URL": "https://me:secret@gateway.test/v1"},
		"permissions": {"deny": ["Read(/`+p.dir+`/keys/**)"], "ask": ["Bash(git push *)"], "allow": ["Bash(rm *)", "mcp__notes"]},
		"sandbox": {"enabled": true}, "enabledPlugins": {"mine@market": true},
		"hooks": {"PreToolUse": [{"hooks": [{"command": "guard"}]}], "Stop": [{"hooks": [{"command": "chime"}]}]}}`)
	p.write(".git/info/exclude", "/samples\n/.claude/settings*\n/tools\n.env\n")
	p.write(".claude/settings.local.json", `{"permissions": {"deny": ["Edit(/cart.py)"]}, "enabledMcpjsonServers": ["notes"],
		"hooks": {"PreToolUse": [{"hooks": [{"command": "grep -q .env || sh \"$CLAUDE_PROJECT_DIR\"/tools/guard.sh"}]}]}}`)
	p.write("tools/guard.sh", "exit 2")
	p.write(".env", "secret")
	p.write(".mcp.json", `{"mcpServers": {"notes": {"command": "notes"}, "unapproved": {"command": "other"}}}`)

	_, shown, _ := p.run("run --role reviewer 'RUN cat tools/guard.sh' --yes")
	p.has(shown, "Model: haiku, from your settings", "Endpoint: https://gateway.test/v1", "Paid by: the API key from your apiKeyHelper",
		"Your guards: 3 deny or ask rules, 2 blocking hooks, the sandbox", "MCP servers: notes")
	call := p.calls()[1]
	p.has(call.Settings, `"model":"haiku"`, `"apiKeyHelper":"echo key"`, "me:secret@gateway.test", `"sandbox":{"enabled":true}`,
		`"Read(/`+call.Dir+`/keys/**)"`, `"Edit(/`+call.Dir+`/cart.py)"`, `"Edit(/`+p.dir+`/**)"`, `"Bash(git push *)"`,
		`"command":"guard"`, `"allow":["mcp__notes"]`)
	p.lacks(call.Settings+call.Servers+fmt.Sprint(call.Files), `"ask"`, "chime", "mine@market", "unapproved", ".env ]", ".env .git")
	p.same("the server, and the hook's script", call.Servers+call.Output, `{"mcpServers":{"notes":{"command":"notes"}}}exit 2`)
	p.has(strings.Join(call.Args, " "), "Agent(fork)")
}

func TestSettingsThatCannotBeKeptStopTheRun(t *testing.T) {
	for settings, want := range map[string]string{
		"{\n\"permissions\": }":                "settings.json:2: ",
		`{"cleanupPeriodDays": "INVALID"}`:     "would ignore your settings and their guards, for this value: cleanupPeriodDays",
		`{"permissions": {"deny": ["Agent"]}}`: "keeps an agent from delegating to reviewer",
	} {
		p := inRepository(t)
		p.write(filepath.Join(p.home, ".claude/settings.json"), settings)
		stdout, stderr, code := p.run("run --role reviewer Review --yes")
		p.has(stdout+stderr, want)
		p.same("exit, and calls", fmt.Sprint(code, len(p.calls())), "1 0")
	}
}

func TestSubscriptionPaysUnlessTheKeyWasApproved(t *testing.T) {
	const key = "sk-ant-0123456789abcdefghij"
	for _, c := range []struct{ state, payer, key string }{
		{`{}`, "the API key in ANTHROPIC_API_KEY", key},
		{`{"oauthAccount": {}}`, "the Claude subscription", ""},
		{`{"oauthAccount": {}, "customApiKeyResponses": {"approved": ["0123456789abcdefghij"]}}`, "the API key in", key},
	} {
		p := inRepository(t)
		p.env["ANTHROPIC_API_KEY"] = key
		p.write(filepath.Join(p.home, ".claude.json"), c.state)
		_, shown, _ := p.run("run --role reviewer Review --yes")
		p.has(shown, "Paid by: "+c.payer)
		p.same("the client's key", p.calls()[0].Key, c.key)
	}
}

func TestPaidTrialsCountAgainWhenThePlanChangesBack(t *testing.T) {
	p := inRepository(t)
	for _, step := range []struct {
		prompt, model string
		calls         int
	}{{"one", "haiku", 2}, {"two", "haiku", 2}, {"one", "opus", 2}, {"one", "haiku", 0}, {"two", "haiku", 0}} {
		p.write(filepath.Join(p.home, ".claude/settings.json"), `{"model": "`+step.model+`"}`)
		p.writePlan("", "prompt = '"+step.prompt+"'")
		p.ok("run trial.toml --yes")
		p.same(fmt.Sprint("calls for ", step), len(p.calls()), step.calls)
		p.expect("runs --experiment trial", "runs.#=2")
	}
}

func TestTrialThatTimedOutIsDoneAgainWithMoreTime(t *testing.T) {
	p := inRepository(t)
	p.writePlan("timeout = '2s'", "prompt = 'HANG ALONE'")
	p.ok("run trial.toml --yes", "t1, single: it timed out after 2s", "the arm delegated did not delegate")
	p.env["QUICK"] = "yes"
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{never_accepted} {never_accepted}] exit 0")
	p.writePlan("timeout = '1m'", "prompt = 'HANG ALONE'")
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{accepted} {accepted}] exit 0")
	p.expect("runs --experiment trial", "runs.#=2")
}

func TestOutageIsNoResultAndNoWork(t *testing.T) {
	p := inRepository(t)
	p.writePlan("timeout = '2s'", "prompt = 'RETRY HANG'")
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{failed} {skipped}] exit 1")
	p.writePlan("", "prompt = 'RETRY'")
	p.expect("run trial.toml --yes", "verdicts.0.baseline.elapsed_s.value=1", "verdicts.0.baseline.elapsed_s.basis=estimated")
}

func TestCommandToResumeKeepsTheCap(t *testing.T) {
	p := inRepository(t)
	p.writePlan("", "prompt = 'NO_LOGIN'")
	stdout, _, _ := p.run("run trial.toml --yes --budget 0.5 --keep=false")
	p.has(stdout, "ctxstat run trial.toml --budget 0.5")
}

func TestTrialThatCouldReadTheAnswersIsLeftOut(t *testing.T) {
	p := inRepository(t)
	const bug = "\nbugs = 'cart.py:2'"
	p.writePlan("", "prompt = 'RUN cat /etc/hosts'"+bug, "prompt = 'RUN git -C "+p.dir+" log'"+bug, "prompt = 'RUN cat "+p.dir+"/cart.py'")
	p.expect("run trial.toml --yes", "trials.0.left_out=false", "trials.2.left_out=true", "trials.4.left_out=false", "verdicts.0.tasks=2")
	p.ok("compare --experiment trial", "(t2, single) is left out of the verdict")

	p.writePlan("name = 'second'", twoBugs)
	p.commit("Keep a copy", "old/plan.txt", p.read("trial.toml"))
	p.expect("run trial.toml --yes", "trials.0.left_out=true", "verdicts.#=0", "warnings.0.code=plan-in-history")
	p.ok("compare --experiment second", "the plan is in the history of its clone")
}

func TestOutputReplacesNoInputOfAPlan(t *testing.T) {
	p := inRepository(t)
	p.write("prompt.md", "Review.")
	p.writePlan("", "prompt_file = 'prompt.md'")
	_, stderr, _ := p.run("run trial.toml --yes -o ./prompt.md")
	p.has(stderr, "would overwrite an input")
	_, stderr, _ = p.run("run trial.toml --yes -o nowhere/verdict.md")
	p.has(stderr, "there is no folder nowhere")
	p.same("the prompt, and calls", fmt.Sprint(p.read("prompt.md"), len(p.calls())), "Review.0")
}

func TestLinksDoNotLeadATrialToTheUsersFiles(t *testing.T) {
	p := inRepository(t)
	outside := filepath.Join(p.home, "notes")
	p.write(outside, "mine")
	check(t, os.Symlink(filepath.Join(p.dir, "cart.py"), "into"))
	check(t, os.Symlink(outside, "out"))
	p.commit("Add links")
	p.same("in the trial", p.inTrial("git status -s; echo new >into; echo new >out; cat cart.py"), "new")
	p.same("the user's files", p.read("cart.py")+p.read(outside), code("x * 100")+"mine")
}

func TestBranchesShowTheSameDiffInATrial(t *testing.T) {
	p := inRepository(t)
	p.git("branch", "-M", "main")
	p.git("checkout", "-qb", "tax")
	p.commit("Add tax", "tax.py", "")
	const command = "git branch --show-current; git diff --name-only main...HEAD; git log --all --topo-order --format=%s"
	p.same("in a lesson", p.inTrial(command), "tax\ntax.py\nAdd tax\nStart")

	// After the merge, a task at that commit still sees its branch's work, and nothing later.
	p.git("checkout", "-q", "main")
	p.git("merge", "-q", "--no-ff", "tax", "-m", "Merge")
	p.git("branch", "fix-the-answer")
	p.writePlan("", "commit = 'tax'\nprompt = 'RUN "+command+"; git branch --list fix*'")
	p.ok("run trial.toml --yes")
	p.same("in a plan", p.calls()[0].Output, "tax\ntax.py\nAdd tax\nStart")
}

func TestOrdinaryRepositoriesWork(t *testing.T) {
	p := inRepository(t)
	const id = "0123456789abcdef"
	p.commit("Add a logo", ".gitattributes", "*.png filter=lfs\n", "web/page.py", "",
		"logo.png", "version https://git-lfs.github.com/spec/v1\noid sha256:"+id+"\nsize 6\n")
	p.write(".git/lfs/objects/01/23/"+id, "large\n")
	p.git("init", "-q", "lib")
	p.write("lib/a.py", "submodule\n")
	p.git("-C", "lib", "add", ".")
	p.git("-C", "lib", "commit", "-qm", "Start")
	p.commit("Add a submodule")
	p.write("lib/a.py", "changed\n")
	p.git("init", "-q", "nested")
	p.write("nested/b.py", "nested\n")
	p.write(filepath.Join(p.home, ".gitconfig"), "[filter \"lfs\"]\nprocess = missing\nrequired = true\n")

	p.writePlan("", "prompt = 'RUN cat logo.png lib/a.py; git status -s'")
	p.ok("run trial.toml --yes")
	p.same("in a plan", p.calls()[0].Output, "large\nsubmodule")
	t.Chdir("web")
	p.same("in a lesson from a subfolder", p.inTrial("ls; cat ../lib/a.py ../nested/b.py; git status --porcelain"),
		"page.py\nchanged\nnested\n M lib\n?? nested/")
}

func TestPartialCloneIsRefusedBeforeAnythingIsSpent(t *testing.T) {
	p := inRepository(t)
	p.commit("Go on", "cart.py", code("x"))
	p.git("config", "uploadpack.allowFilter", "true")
	p.git("clone", "-q", "--filter=blob:none", "file://"+p.dir, "partial")
	t.Chdir("partial")
	_, stderr, _ := p.run("run --role reviewer Review --yes")
	p.has(stderr, "is a partial clone that lacks 1 object", "git fetch --refetch --no-filter")
	p.git("fetch", "--refetch", "--no-filter")
	p.ok("run --role reviewer Review --yes")
}

func TestProbeSeesAFileThatGitIgnores(t *testing.T) {
	p := inRepository(t)
	p.commit("Ignore text", ".gitignore", "*.txt\n", ".claude/agents/reviewer.md", reviewerRole+"WRITES")
	stdout, _, _ := p.run("run --role reviewer --probe --yes")
	p.has(stdout, "write: broken. It changed new.txt.")
}

func TestStrictGitSettingsDoNotStopATrial(t *testing.T) {
	p := inRepository(t)
	p.write(filepath.Join(p.home, ".gitconfig"), "[safe]\nbareRepository = explicit\n[core]\nautocrlf = input\nsafecrlf = true\n")
	p.write("notes.txt", "note\r\n")
	p.same("in the trial", p.inTrial("cat notes.txt"), "note")
}

func TestLinkedSettingsFolderLosesOnlyItsRoles(t *testing.T) {
	p := inRepository(t)
	check(t, os.Rename(".claude", "shared"))
	check(t, os.Symlink("shared", ".claude"))
	p.commit("Share the settings", "shared/rules/style.md", "Be brief.")
	p.same("in the trial", p.inTrial("git status -s; ls .claude; cat .claude/rules/style.md"), "rules\nBe brief.")
}

func TestHooksFindTheirScriptsInATrial(t *testing.T) {
	for _, command := range []string{
		`$CLAUDE_PROJECT_DIR/.venv/bin/python tools/guard.py tools/keys.py`,
		`python3 $(git rev-parse --show-toplevel)/tools/guard.py`,
		`cd tools && python3 guard.py`,
		`timeout 10 python3 tools/guard.py`,
	} {
		p := inRepository(t)
		p.commit("Ignore tools", ".gitignore", "tools\n.venv\n")
		p.write(".claude/settings.local.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "`+command+`"}]}]}}`)
		p.write(".venv/bin/python", "")
		p.write("tools/guard.py", "import rules\nrules.forbid('keys.py')")
		p.write("tools/rules.py", "")
		p.write("tools/keys.py", "secret")
		p.same(command, p.inTrial("ls tools"), "guard.py\nrules.py")
	}
}

func TestHookThatFailsOnlyInTheCloneStopsTheTrial(t *testing.T) {
	const needsPackages = "test -f packages/rules || { echo no packages/rules >&2; exit 1; }"
	for _, c := range []struct {
		name, script, setup string
		isRefused           bool
	}{
		{name: "it lacks its packages", script: needsPackages, isRefused: true},
		{name: "they are installed", script: needsPackages, setup: "setup = 'PATH=$TEST_PATH; mkdir packages && touch packages/rules'"},
		{name: "it always fails", script: "exit 1"},
		{name: "it blocks", script: "exit 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := inRepository(t)
			p.commit("Add a guard", ".gitignore", "packages\n", "guard.sh", c.script,
				".claude/settings.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "/bin/sh $CLAUDE_PROJECT_DIR/guard.sh"}]}]}}`)
			p.write("packages/rules", "")
			p.writePlan(c.setup, "prompt = 'Review it'")
			stdout, stderr, code := p.run("run trial.toml --yes")
			p.same("exit code and calls", fmt.Sprint(code != exitOK, len(p.calls()) == 0), fmt.Sprint(c.isRefused, c.isRefused))
			if c.isRefused {
				p.has(stdout+stderr, "guard.sh", "packages/rules", "setup")
			}
		})
	}
}

func TestServerDoesNotBringLaterCodeIntoATask(t *testing.T) {
	p := inRepository(t)
	p.commit("Fix the discount", "cart.py", "fixed", "notes.py", "notes\n",
		".claude/settings.json", `{"enableAllProjectMcpServers": true}`,
		".mcp.json", `{"mcpServers": {"cart": {"command": "python3", "args": ["cart.py"]}, "notes": {"command": "./notes.py"}}}`)
	p.writePlan("", "commit = 'HEAD~'\nprompt = 'RUN cat notes.py; head -1 cart.py'")
	p.ok("run trial.toml --yes")
	p.same("in the trial", p.calls()[0].Output, "notes\ndef discount(x):")
}

func TestServerIsGivenTheCloneInPlaceOfTheCheckout(t *testing.T) {
	p := inRepository(t)
	p.write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true}`)
	p.write(".mcp.json", `{"mcpServers": {"files": {"command": "files", "args": [".", "`+p.dir+`", "/usr"]}}}`)
	p.ok("run --role reviewer Review --yes")
	for _, call := range p.calls() {
		p.has(call.Servers, `[".","`+call.Dir+`","/usr"]`)
	}
}

func TestOnlyAPathToTheAnswersLeavesATrialOut(t *testing.T) {
	p := inRepository(t)
	moved := filepath.Join(p.home, "my cart")
	p.git("clone", "-q", p.dir, moved)
	p.dir = moved
	t.Chdir(moved)
	for command, leftOut := range map[string]bool{
		`cd .claude && wc ../cart.py`:   false,
		`grep -c "from ../lib" cart.py`: false,
		`ls ~ /`:                        false,
		`git -C "` + moved + `" log`:    true,
		`git -C ~/my\ cart log`:         true,
		`git -C "$HOME"/"my cart" log`:  true,
		`git -C ../stage log`:           true,
	} {
		p.writePlan("", "bugs = 'cart.py:2'\nprompt = 'RUN "+command+"'")
		p.expect("run trial.toml --yes", fmt.Sprint("trials.0.left_out=", leftOut))
	}
}

func TestVariablesDoNotLeadATrialToTheCheckoutsCode(t *testing.T) {
	p := inRepository(t)
	p.env["PYTHONPATH"] = p.dir + ":" + p.dir + "/samples"
	p.writePlan("", `prompt = 'RUN echo $PYTHONPATH'`+"\n"+`check = 'test "${PYTHONPATH%:*}" = "$PWD"'`)
	p.same("statuses", p.statuses("run trial.toml --yes"), "[{accepted} {accepted}] exit 0")
	call := p.calls()[0]
	p.same("the agent's paths, of which the clone lacks the second", call.Output, call.Dir+":"+p.dir+"/samples")
}
