package role_test

import (
	"path/filepath"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/role"
)

func TestRolesAreFoundWhereTheClientsLook(t *testing.T) {
	markdown := func(name string) string {
		return "---\nname: " + name + "\ndescription: d\npermissionMode: manual\n---\n"
	}
	dir := lt.Write(t, lt.Files{
		".claude/agents/beyond.md":          markdown("beyond"),
		"repo/.git/HEAD":                    "",
		"repo/.claude/agents/outer.md":      markdown("outer"),
		"repo/web/.claude/agents/inner.md":  markdown("inner"),
		"repo/web/.codex/agents/a/b/c.toml": "name='deep'\ndescription='d'\ndeveloper_instructions='i'\n[hooks]\n",
		"repo/web/.codex/config.toml":       "[agents]\nmax_threads=2\n[agents.declared]\ndescription='d'\nconfig_file='x.toml'\n",
		"repo/web/.codex/x.toml":            "default_permissions=':read-only'\n",
	})
	var loaded []string
	for _, r := range role.Load(filepath.Join(dir, "repo", "web"), "", func(string) string { return "" }) {
		loaded = append(loaded, r.Name+":"+r.Problem+r.Mode)
	}
	lt.List(t, loaded, "declared:", "deep:", "inner:default", "outer:default")
}
