package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
)

func TestStatusIsOneLineAndNeverAnError(t *testing.T) {
	p := newPerson(t)
	for stdin, want := range map[string]string{
		`{"transcript_path": "` + delegatedFile + `"}`:                        "$0.171 · ~$0.003/request to re-send ~14.4k · subagents kept out ~2.5k\n",
		`{"transcript_path": "gone.jsonl", "cost": {"total_cost_usd": 0.25}}`: "$0.250\n",
		`{"transcript_path": "samples/lesson/review.diff"}`:                   "\n",
		"no JSON": "\n",
	} {
		p.stdin = stdin
		if stdout, stderr, code := p.run("status"); stdout != want || stderr != "" || code != exitOK {
			t.Errorf("%s gives %q, %q and exit %d; want %q", stdin, stdout, stderr, code, want)
		}
	}
	if session.Exists(filepath.Join(p.home, ".local")) {
		t.Error("status made a database")
	}
	p.stdin = `{"transcript_path": "` + delegatedFile + `"}`
	p.golden("json/status.json", folded(p.ok("status --format json")))
}

func TestStatusForgetsTheWindowAtACompaction(t *testing.T) {
	p := newPerson(t)
	p.write(delegatedFile, p.read(delegatedFile)+`{"type":"system","subtype":"compact_boundary","uuid":"c"}`+"\n")
	p.stdin = `{"transcript_path": "` + delegatedFile + `"}`
	p.expect("status", "window.value=null", "carry_per_request_usd.value=null")
}

func TestPluginNamesWhatIsThere(t *testing.T) {
	p := newPerson(t)
	var market struct{ Plugins []struct{ Source string } }
	check(t, json.Unmarshal([]byte(p.read(filepath.Join(moduleDir, ".claude-plugin/marketplace.json"))), &market))
	hooks := filepath.Join(moduleDir, market.Plugins[0].Source, "hooks")
	p.has(p.read(filepath.Join(hooks, "hooks.json")), `"ctxstat import --hook"`, `"./command.ts"`)
	_, stderr, _ := p.run("profile gone.jsonl")
	const phrase = "does not exist" // by which the plugin tells a conversation that has not begun
	p.has(stderr, phrase)
	p.has(p.read(filepath.Join(hooks, "command.ts")), phrase)
}
