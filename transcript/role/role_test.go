package role

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

const (
	claude = iota
	codex
	cursor
)

func parsed(client int, text string) *Role {
	c := clients.All()[client]
	d := rolefile.Definition{Client: c.ID, File: "file" + c.Roles.Extension}
	c.Roles.Parse(&d, strings.ReplaceAll(text, "\r\n", "\n"))
	return (*Role)(&d)
}

// pool is what a Claude Code role without a tools line is offered.
var pool = strings.Fields("Agent Bash Edit NotebookEdit Read Skill ToolSearch WebFetch WebSearch Write")

// meantIn returns the field that a Claude Code role is told that it meant, or "".
func meantIn(text string) string {
	for _, note := range parsed(0, text).Notes {
		if _, name, found := strings.Cut(note.Message, "name for it is "); found {
			return strings.TrimSuffix(name, ".")
		}
	}
	return ""
}

func withFields(fields string) string {
	return "---\nname: a\ndescription: b\n" + fields + "\n---\nBody\n"
}

func noteCodes(r *Role) string {
	var codes []string
	for _, n := range r.Notes {
		codes = append(codes, n.Code)
	}
	return strings.Join(codes, " ")
}

var wholePool = strings.Join(pool, " ")

var grants = []struct{ fields, tools, notes string }{
	{"tools: Read, Grep", "Read Grep", ""},
	{"tools: Read Task", "Read Agent", ""},
	{"tools:\n\t- Read\n\t- Edit, Write", "Read Edit Write", ""},
	{"tools: [Read, mcp__db__query]", "Read mcp__db__query", ""},
	{"x: &t [Read]\ntools: *t", "Read", ""},
	{"tools: Edit\ntools: Read", "Read", ""},
	{"tools: Read # Bash", "Read", ""},
	{"x: a: b\ntools: Read # Edit", "Read Edit", "header-repaired unknown-tools"},
	{"tools: Agent(x, y), Read", "Agent Read", ""},
	{"tools: Read, Grep, Glob, Bash", "Read Bash", "search-through-bash writes-through-bash"},
	{"tools: Bash(git diff:*), Edit(docs/*)", "Bash Edit", "specifier-ignored specifier-ignored"},
	{"tools: Read, bash, LS", "Read", "unknown-tools"},
	{"tools: read", "", "unknown-tools"},
	{"tools:", "", "no-tools"},
	{"tools: []\nmemory: project", "Read Write Edit", "no-tools memory-adds-tools"},
	{"tools: Read\nmemory: yes", "Read", "invalid-memory"},
	{"", wholePool, "no-tools-line"},
	{"tools: *", wholePool, "header-repaired"},
	{"allowed-tools: Read", wholePool, "misspelt-field no-tools-line"},
	{"Tools: Read", wholePool, "misspelt-field no-tools-line"},
	{"x: y --- z\ntools: Read", wholePool, "header-cut-short no-tools-line"},
	{"tools: Read\nreadonly: true", "Read", "misspelt-field"},
	{"tools: Grep, Bash\ndisallowedTools: Bash(rm:*)", "Grep", "specifier-ignored"},
	{"tools: Read\nmemory: user\ndisallowedTools: Edit", "Read Write", "memory-adds-tools denies-edit-only"},
	{"tools: Edit\ndisallowedTools: Edit, *", "Edit", "denylist-void"},
	{"tools: Edit\ndisallowedTools: edit", "Edit", "unknown-tools"},
	{"tools: mcp__db__query, mcp__dbx__query\ndisallowedTools: mcp__db", "mcp__dbx__query", ""},
	{"tools: Read\npermissionMode: Plan", "Read", "invalid-mode"},
	{"tools: Edit\npermissionMode: acceptEdits", "Edit", "mode-widens"},
	{"tools: Edit\npermissionMode: bypassPermissions", "Edit", "mode-ignored"},
}

func TestEffectiveTools(t *testing.T) {
	for _, c := range grants {
		r := parsed(claude, withFields(c.fields))
		if tools := strings.Join(r.Tools, " "); !r.Loaded() || tools != c.tools || noteCodes(r) != c.notes {
			t.Errorf("%q: got %q, notes %q, problem %q; want %q, notes %q", c.fields, tools, noteCodes(r), r.Problem, c.tools, c.notes)
		}
	}
}

const codexRole = "name = \"a\"\ndescription = \"b\"\ndeveloper_instructions = \"c\"\n"

var files = []struct {
	client        int
	text, problem string
}{
	{claude, "---\r\nname: a\r\ndescription: Use it: <example>x\\n</example>\r\nuser: \"hi\"\r\n---\r\n", ""},
	{claude, "---\nname: a\ndescription: |\n  tools: Edit\n---", ""},
	{claude, "---\nname: a\ndescription: Pr\xfcft\n---", ""},
	{claude, "Body", "does not begin"},
	{claude, "\n" + withFields(""), "not alone on the first line"},
	{claude, strings.ReplaceAll(withFields(""), "\n", "\r"), "carriage return"},
	{claude, "---\nname: a\ndescription: b\n", "no closing"},
	{claude, "---\ndescription: b\n---", "no name"},
	{claude, "---\nname: a:b\ndescription: b\n---", "colon"},
	{claude, "---\nname: a\ndescription:\n---", "no description"},
	{claude, "---\nname: a\ndescription: Examples:\n---", "not valid YAML (line 3"},
	{claude, "---\nname: a\ndescription: a: b\n  c\n---", "not valid YAML"},
	{claude, "---\nname: a\ndescription: \"a \"b\" c\"\n---", "not valid YAML"},
	{claude, withFields("a raw line"), "not valid YAML"},
	{claude, withFields("tools:Read"), "not valid YAML"},
	{claude, withFields("tools:\u00a0Read"), "no-break space"},
	{codex, codexRole + "tools.web_search = true\n[mcp_servers.db]\ncommand = \"db\"\n", ""},
	{codex, "name = \"a\"\ndescription = \"b\"\n", "no developer_instructions"},
	{codex, codexRole + "tools = [\"Read\"]\n", "no tool list"},
	{codex, codexRole + "Model = \"x\"\n", "does not know Model"},
	{codex, codexRole + "[limits.files]\nmost = 1\n", "does not know limits"},
	{codex, "name: a", "not valid TOML"},
	{cursor, "Body", ""},
}

func TestWhichFilesLoad(t *testing.T) {
	for _, c := range files {
		if r := parsed(c.client, c.text); r.Loaded() != (c.problem == "") || !strings.Contains(r.Problem, c.problem) {
			t.Errorf("%q: got the problem %q, want %q", c.text, r.Problem, c.problem)
		}
	}
}

func TestClientsWithoutToolLists(t *testing.T) {
	for _, c := range []struct {
		client     int
		text, want string // name, model, mode and notes
	}{
		{codex, codexRole + "model = \"m\"\nsandbox_mode = \"read-only\"", "a|m|read-only|sandbox-ignored"},
		{cursor, "---\nmodel: inherit\nreadonly: true\n---", "file||readonly|"},
		{cursor, "---\nname: a\nmodel: inherited-2\nread_only: true\ntools: Read\n---", "a|inherited-2||misspelt-field misspelt-field"},
		{cursor, "---\nreadonly: yes\n---", "file|||invalid-mode"},
		{cursor, "\n---\nreadonly: true\n---", "file|||header-invalid"},
	} {
		r := parsed(c.client, c.text)
		if got := strings.Join([]string{r.Name, r.Model, r.ModeUnder("plan"), noteCodes(r)}, "|"); got != c.want || r.Tools != nil {
			t.Errorf("%q: got %q and the tools %q, want %q", c.text, got, r.Tools, c.want)
		}
	}
}

func TestMisspeltFieldNamesTheRightOne(t *testing.T) {
	for key, want := range map[string]string{"permission-mode": "permissionMode", "mode": "permissionMode", "toosl": "tools", "author": "", "model": ""} {
		if got := meantIn(withFields(key + ": x")); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}

func TestModeUnderAParent(t *testing.T) {
	for _, c := range [][3]string{
		{"default", "", "default"}, {"default", "plan", "plan"}, {"default", "acceptEdits", "acceptEdits"}, {"default", "bypassPermissions", "default"},
		{"dontAsk", "default", "default"}, {"plan", "acceptEdits", "plan"}, {"acceptEdits", "plan", "acceptEdits"}, {"auto", "plan", "auto"},
	} {
		if got := parsed(claude, withFields("permissionMode: "+c[1])).ModeUnder(c[0]); got != c[2] {
			t.Errorf("%q under %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestNarrow(t *testing.T) {
	for _, c := range []struct{ fields, called, used, unused string }{
		{"tools: Read, Agent, Edit, mcp__db__query, mcp__web", "Read Task mcp:db", "Read Agent mcp__db__query", "Edit mcp__web"},
		{"tools: Read, Grep, Glob, Bash", "Grep Read", "Read Grep", "Bash"},
		{"tools: Read, Grep\nmemory: user", "Read", "Read", "Grep"},
		{"disallowedTools: Agent Bash NotebookEdit Skill ToolSearch Write Edit", "Read Write Grep exec_command mcp:db", "Read Grep mcp__db", "WebFetch WebSearch"},
	} {
		used, unused := parsed(claude, withFields(c.fields)).Narrow(strings.Fields(c.called))
		if strings.Join(used, " ") != c.used || strings.Join(unused, " ") != c.unused {
			t.Errorf("%q: got %q and %q, want %q and %q", c.fields, used, unused, c.used, c.unused)
		}
	}
}

func TestLoad(t *testing.T) {
	root := t.TempDir()
	named := func(name string) string { return "---\nname: " + name + "\ndescription: x\ntools: Read\n---\n" }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(named("e"))
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		"home/.claude/agents/a.md": named("a"), "project/.claude/agents/a.md": "\ufeff" + named("a"),
		"home/.claude/agents/b.md": named("b"), "project/.claude/agents/b.md": "---\nname: b\n---\n",
		"project/.claude/agents/c.md": named("c"), "project/.claude/agents/deep/c.md": named("c"), "project/.claude/agents/c.txt": named("c"),
		"project/.cursor/agents/d.md": "", "project/.cursor/agents/deep/d.md": "",
		"project/.claude/agents/e.md": utf16,
		"elsewhere/agents/a.toml":     codexRole, "home/.codex/agents/a.toml": codexRole,
	} {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"CODEX_HOME": filepath.Join(root, "elsewhere")}
	load := func(project string) (all []string) {
		for _, r := range Load(filepath.Join(root, project), filepath.Join(root, "home"), func(name string) string { return env[name] }) {
			all = append(all, strings.TrimSpace(filepath.ToSlash(r.File[len(root)+1:])+" "+r.Problem+noteCodes(r)))
		}
		return all
	}
	want := []string{
		"home/.claude/agents/a.md the project's role of the same name replaces it", "project/.claude/agents/a.md", "elsewhere/agents/a.toml",
		"home/.claude/agents/b.md", "project/.claude/agents/b.md it has no description",
		"project/.claude/agents/c.md deep/c.md has the same name. Which one wins is not promised; rename one", "project/.claude/agents/deep/c.md",
		"project/.cursor/agents/d.md", "project/.claude/agents/e.md not-utf-8",
	}
	if got := load("project"); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	clear(env)
	if got, want := load("home"), []string{"home/.claude/agents/a.md", "home/.codex/agents/a.toml", "home/.claude/agents/b.md"}; !slices.Equal(got, want) {
		t.Errorf("the home folder as the project: got %q, want %q", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range grants {
		f.Add(withFields(c.fields))
	}
	for _, c := range files {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for client := range clients.All() {
			r := parsed(client, text)
			hasToolLists := r.format().EditingTools != nil
			if r.Loaded() && (r.Name == "" || (r.Tools != nil) != hasToolLists) || !r.Loaded() && len(r.Tools) > 0 {
				t.Fatalf("got %+v", r)
			}
		}
	})
}
