// Package role reads the files that define subagent roles, as Claude Code
// 2.1.358 and Codex 0.177.3 were seen to, and as Cursor documents it.
package role

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A Role is one role file, judged by the client whose folder it is in.
type Role struct {
	Name, File string
	Client     transcript.Client
	// Problem says why the client does not load it. It is empty if it does.
	Problem string
	// Tools are those that a subagent is offered. They are nil for a client
	// without tool lists. Inherits says that they are the parent's whole pool.
	Tools    []string
	Inherits bool
	Denied   []string // by disallowedTools
	Model    string   // empty if inherited
	Mode     string   // its permission or sandbox mode; empty if inherited
	Notes    []transcript.Warning

	user   bool     // from the user's folder, not the project's
	within string   // its path in that folder
	memory bool     // which brings tools of its own
	listed []string // Tools, and those that only Bash displaces
}

// Loaded reports whether the client offers the role.
func (r *Role) Loaded() bool { return r.Problem == "" }

func (r *Role) note(code, format string, args ...any) {
	r.Notes = append(r.Notes, transcript.Warnf(code, format, args...))
}

type format struct {
	client           transcript.Client
	folder, variable string
	extension        string
	nested           bool
	read             func(r *Role, text string)
}

var formats = []format{
	{transcript.ClaudeCode, ".claude", "CLAUDE_CONFIG_DIR", ".md", true, readClaude},
	{transcript.Codex, ".codex", "CODEX_HOME", ".toml", false, readCodex},
	{transcript.Cursor, ".cursor", "CURSOR_CONFIG_DIR", ".md", false, readCursor},
}

// Load returns the roles of a project folder and of the user, whose folders
// are found from home and the clients' variables.
func Load(project, home string, getenv func(string) string) []*Role {
	var all []*Role
	for _, f := range formats {
		own, users := filepath.Join(project, f.folder), getenv(f.variable)
		if users == "" && home != "" {
			users = filepath.Join(home, f.folder)
		}
		var roles []*Role
		if users != "" && !sameFolder(own, users) {
			roles = f.readFolder(filepath.Join(users, "agents"), true)
		}
		roles = append(roles, f.readFolder(filepath.Join(own, "agents"), false)...)
		shadow(roles)
		all = append(all, roles...)
	}
	slices.SortStableFunc(all, func(a, b *Role) int { return cmp.Compare(a.Label(), b.Label()) })
	return all
}

// Label returns the role's name or, if it has none, that of its file.
func (r *Role) Label() string { return cmp.Or(r.Name, filepath.Base(r.File)) }

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// readFolder returns the roles in a folder, in byte order of their paths.
func (f format) readFolder(dir string, user bool) []*Role {
	var roles []*Role
	// A folder that is missing or unreadable defines no roles for the client either.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && !f.nested {
			return fs.SkipDir
		}
		if !entry.IsDir() && strings.HasSuffix(name, f.extension) {
			r := &Role{File: filepath.Join(dir, name), Client: f.client, user: user, within: name}
			f.readFile(r)
			roles = append(roles, r)
		}
		return nil
	})
	slices.SortFunc(roles, func(a, b *Role) int { return cmp.Compare(a.File, b.File) })
	return roles
}

func (f format) readFile(r *Role) {
	if info, err := os.Stat(r.File); err == nil && !info.Mode().IsRegular() {
		r.Problem = "it is not an ordinary file" // and opening a pipe would never return
		return
	}
	file, err := os.Open(r.File)
	var saved bytes.Buffer
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = textfile.ReadAll(io.TeeReader(file, &saved), r.File, textfile.MaxBytes)
	}
	if err != nil {
		r.Problem = "it cannot be read: " + strings.TrimPrefix(strings.TrimPrefix(err.Error(), "open "), r.File+": ")
		return
	}
	if f.parse(r, text); !bytes.HasSuffix(saved.Bytes(), text) {
		r.note("not-utf-8", "It is saved as UTF-16, which the client probably cannot read. Save it as UTF-8.")
	}
}

func (f format) parse(r *Role, text []byte) {
	// A stray byte in a description does not cost a Markdown role its header.
	if f.extension == ".md" {
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	f.read(r, strings.ReplaceAll(string(text), "\r\n", "\n"))
}

// shadow unloads each role that a later one of the same name replaces.
func shadow(roles []*Role) {
	winners := map[string]*Role{}
	for _, r := range slices.Backward(roles) {
		switch winner := winners[r.Name]; {
		case !r.Loaded():
		case winner == nil:
			winners[r.Name] = r
		case winner.user == r.user:
			r.Problem = fmt.Sprintf("%s has the same name. Which one wins is not promised; rename one", winner.within)
		default:
			r.Problem = "the project's role of the same name replaces it"
		}
	}
}

// ParentModes are the permission modes that a Claude Code parent can be in.
func ParentModes() []string {
	return []string{"default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions"}
}

// ModeUnder returns the mode that the role runs in below a parent in some mode.
func (r *Role) ModeUnder(parent string) string {
	if r.Client != transcript.ClaudeCode {
		return r.Mode
	}
	if (parent == "default" || parent == "dontAsk") && r.Mode != "" && r.Mode != "bypassPermissions" {
		return r.Mode
	}
	return parent
}

// CanEdit reports whether the role is offered a tool that is meant for editing.
func (r *Role) CanEdit() bool {
	return slices.ContainsFunc(r.Tools, func(tool string) bool { return tool == "Edit" || tool == "Write" || tool == "NotebookEdit" })
}

// Narrow returns the tools line that would have served the role's runs, and the
// tools that it could do without. called are tools' names as transcripts give them.
func (r *Role) Narrow(called []string) (used, unused []string) {
	for _, tool := range r.listed {
		name := tool
		if rest, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
			server, _, _ := strings.Cut(rest, "__")
			name = "mcp:" + server
		}
		switch {
		case slices.Contains(called, name) || tool == "Agent" && slices.Contains(called, "Task"):
			used = append(used, tool)
		case slices.Contains(r.Tools, tool) && (!r.memory || !slices.Contains(memoryTools, tool)):
			unused = append(unused, tool)
		}
	}
	// A role that inherits can have used more than the pool that is known here.
	for _, name := range called {
		if name = strings.Replace(name, "mcp:", "mcp__", 1); r.Inherits && isTool(name) && !r.denies(name) && !slices.Contains(r.listed, name) {
			used = append(used, name)
		}
	}
	return used, unused
}
