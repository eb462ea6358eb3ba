//go:build unix

package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// write writes files below a folder, each given by its name and its text.
func write(t *testing.T, dir string, namesAndTexts ...string) {
	t.Helper()
	for file := range slices.Chunk(namesAndTexts, 2) {
		if err := writeFile(filepath.Join(dir, file[0]), []byte(file[1])); err != nil {
			t.Fatal(err)
		}
	}
}

func has(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		unwanted, isUnwanted := strings.CutPrefix(phrase, "not ")
		if strings.Contains(text, unwanted) == isUnwanted {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

// newUser returns a home folder with a checkout in it.
func newUser(t *testing.T) (Host, Checkout) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(home, "cart")
	write(t, root, "cart.py", "")
	return Host{Home: home}, Checkout{Root: root, Main: root, Folders: []string{"."}}
}

func TestPatternsCarryOverFromTheCheckout(t *testing.T) {
	host, checkout := newUser(t)
	if err := os.Symlink(checkout.Root, filepath.Join(host.Home, "link")); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"~/cart/.env":  "[.env]",
		"~/*/keys/**":  "[keys/**]",
		"~/**/*.pem":   "[**/*.pem]",
		"~":            "[**]",
		"~/link/.env":  "[.env]",
		"~/other/.env": "[]",
	} {
		if got := fmt.Sprint(checkout.within(host.absolute(pattern, ""))); got != want {
			t.Errorf("%s covers %s, want %s", pattern, got, want)
		}
	}
}

func TestClaudeKeepsAPluginsGuardAndMovesTheSandbox(t *testing.T) {
	host, checkout := newUser(t)
	write(t, host.Home,
		".claude/settings.json", `{"enabledPlugins": {"net@m": true},
			"sandbox": {"filesystem": {"denyRead": ["~/cart/keys"], "allowWrite": ["~/cart/build", "~/.cache"]}}}`,
		".claude/plugins/installed_plugins.json", `{"plugins": {"net@m": [{"installPath": "`+host.Home+`/net"}]}}`,
		"net/hooks/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/guard"}]}],
			"Stop": [{"hooks": [{"command": "chime"}]}]}}`)
	d, err := newClaude(host, checkout)
	if err != nil {
		t.Fatal(err)
	}
	s, err := d.(*claude).settingsFor(Job{Clone: "/clone", Args: []string{"--settings", `{"model": "own"}`}})
	has(t, fmt.Sprint(s, err), host.Home+"/net/guard", "not chime", "model:own", "<nil>",
		"denyRead:["+checkout.Root+"/keys /clone/keys]", "allowWrite:[/clone/build "+host.Home+"/.cache]")
}

func TestCodexHasTheUsersGuardsAndOnlyTheJobsRoles(t *testing.T) {
	host, checkout := newUser(t)
	users := filepath.Join(host.Home, ".codex")
	write(t, users, "auth.json", `{"tokens": {}}`, "rules/default.rules", "forbidden",
		"hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "guard"}]}], "Stop": [{"hooks": [{"command": "chime"}]}]}}`,
		"config.toml", fmt.Sprintf(`model = "luna"
			sandbox_mode = "read-only"
			agents.mine.description = "Personal"
			mcp_servers.diary.command = "diary"
			projects.%q.trust_level = "trusted"
			hooks.state."%s/hooks.json:pre_tool_use:0:0".trusted_hash = "h"`, checkout.Root, users))
	write(t, checkout.Root, ".codex/config.toml", "mcp_servers.notes.command = 'notes'\nagents.stray.description = 'Stray'")
	d, err := newCodex(host, checkout)
	if err != nil {
		t.Fatal(err)
	}
	call := &Call{private: t.TempDir()}
	call.Clone = t.TempDir()
	call.Roles = []Role{{Text: "name = 'r'\nmodel = 'large'", Model: "small"}}
	if err := d.prepare(t.Context(), call); err != nil {
		t.Fatal(err)
	}
	read := func(dir, name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return string(text)
	}
	has(t, read(call.private, "config.toml"), "luna", call.private+"/hooks.json:", call.Clone, "not Personal", "not diary")
	has(t, read(call.Clone, ".codex/config.toml"), "notes", "not Stray")
	has(t, read(call.private, "hooks.json")+read(call.private, "rules/default.rules"), "guard", "forbidden", "not chime")
	has(t, read(call.private, "agents/role-1.toml"), "model = 'small'")
	login, _ := os.Readlink(filepath.Join(call.private, "auth.json"))
	has(t, fmt.Sprint(d.command(call))+login+d.setUp().Payer,
		"--sandbox read-only", "CODEX_API_KEY=]", users+"/auth.json", "your ChatGPT subscription")
}

func TestExitZeroProvesNothing(t *testing.T) {
	for result, want := range map[string]Fault{
		`"subtype": "success"`: "",
		`"subtype": "success", "subagent_stats": {"killed": {"system": 1}}`: OverBudget,
		`"subtype": "success", "subagent_stats": {"failed": 1}`:             APIFailure,
		`"subtype": "success", "is_error": true, "api_error_status": 429`:   RateLimit,
		`"subtype": "success", "is_error": true, "api_error_status": 529`:   APIFailure,
		`"subtype": "error_during_execution"`:                               ClientError,
	} {
		if got, done := new(claude).ending([]byte(`{"type": "result", ` + result + "}\n")); !done || got.Fault != want {
			t.Errorf("%s: got %q, want %q", result, got.Fault, want)
		}
	}
	if got, _ := new(codex).ending([]byte(`{"type":"turn.failed","error":{"message":"You've hit your usage limit"}}`)); got.Fault != RateLimit {
		t.Errorf("got %q, want a rate limit", got.Fault)
	}
}

func TestRetriesAtTheSameTimeCountOnce(t *testing.T) {
	got, done := new(claude).ending([]byte(`{"subagent_retry": {"retry_delay_ms": 4000}, "written_at": "2026-12-25T10:00:00Z"}
{"retry_delay_ms": 4000, "written_at": "2026-12-25T10:00:01Z"}`))
	if done || !got.Retrying || got.Waited != 5*time.Second {
		t.Errorf("got %+v, want 5 s of retrying", got)
	}
}

func TestCodexKeepsTheKeyOfTheUsersProvider(t *testing.T) {
	host, checkout := newUser(t)
	write(t, host.Home, ".codex/auth.json", `{"tokens": {}}`,
		".codex/config.toml", "model_provider = 'work'\nmodel_providers.work.env_key = 'CODEX_API_KEY'")
	d, err := newCodex(host, checkout)
	if err != nil {
		t.Fatal(err)
	}
	has(t, fmt.Sprint(d.command(&Call{})), "not CODEX_API_KEY=")
}

func TestAdministratorsGuardsAndGatewayHold(t *testing.T) {
	host, checkout := newUser(t)
	machine := t.TempDir()
	host.Administrators = map[transcript.Client]string{transcript.ClaudeCode: machine, transcript.Codex: machine}
	write(t, machine,
		"managed-settings.d/10-keys.json", `{"permissions": {"deny": ["Read(~/cart/keys/**)"]}, "model": "haiku"}`,
		"config.toml", "sandbox_mode = 'read-only'\nmodel = 'a'\nopenai_base_url = 'https://gateway.invalid/v1'\n")
	write(t, host.Home, ".codex/config.toml", "model = 'b'\n")
	for want, newDriver := range map[string]func(Host, Checkout) (driver, error){
		"haiku [1 deny or ask rule]":                           newClaude,
		"b [the read-only sandbox] https://gateway.invalid/v1": newCodex,
	} {
		d, err := newDriver(host, checkout)
		if err != nil {
			t.Fatal(err)
		}
		s := d.setUp()
		has(t, fmt.Sprintln(s.Model, s.Guards, s.Endpoint), want)
	}
}

func TestCodexIsRefusedWhereAPluginsGuardWouldBeLost(t *testing.T) {
	for _, c := range []struct{ plugin, event, hook, want string }{
		{"true", "pre_tool_use", "true", "the plugin net@m has a hook"},
		{"false", "pre_tool_use", "true", "<nil>"},
		{"true", "pre_tool_use", "false", "<nil>"},
		{"true", "stop", "true", "<nil>"},
	} {
		host, checkout := newUser(t)
		write(t, host.Home, ".codex/config.toml", fmt.Sprintf(`plugins."net@m".enabled = %s
			hooks.state."net@m:hooks/hooks.json:%s:0:0" = {trusted_hash = "h", enabled = %s}`, c.plugin, c.event, c.hook))
		_, err := newCodex(host, checkout)
		has(t, fmt.Sprint(err), c.want)
	}
}
