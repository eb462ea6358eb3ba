package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// Client describes Claude Code.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:           transcript.ClaudeCode,
		Name:         "Claude Code",
		Aliases:      []string{"claude"},
		Homes:        homes,
		Identify:     identify,
		Companions:   companions,
		Group:        group,
		Read:         readRun,
		ReadHeadless: readStream,
		Roles:        roleFormat(),
		Keeps: []string{
			".claude", ".claude.json", ".claude.json.backup", ".claude-plugin", ".config/claude", "$" + configVariable,
			"CLAUDE.md", "CLAUDE.local.md", ".mcp.json", "claude_desktop_config.json", "managed-settings.json", "managed-mcp.json",
			"CodingAssistant/ClaudeAgentConfig",
		},
		Setting:    setting,
		Nameless:   []string{"fork", "claude", "workflow-subagent"},
		Explorer:   "Explore",
		CompactsAt: compactsAt,
		Clutter: func(name string) bool {
			// The desktop app's audit log repeats the transcript beside it.
			return name == "tool-results" || name == "audit.jsonl" || strings.HasSuffix(name, ".meta.json")
		},
		IsTranscriptName: func(stem string) bool {
			return descriptor.IsUUID(stem) || strings.HasPrefix(stem, childFilePrefix)
		},
	}
}

const (
	configVariable  = "CLAUDE_CONFIG_DIR"
	projectsFolder  = "projects"
	childFilePrefix = "agent-"
)

func homes(env descriptor.Env) []string {
	own := descriptor.Below(env.Roots(configVariable, ".claude", ".config/claude"), projectsFolder)
	// The desktop app and Xcode run the same client, each with a folder of its own.
	appData := slices.Concat(env.InHome("Library/Application Support", ".config"), env.Roots("APPDATA", "AppData/Roaming"))
	desktop := descriptor.Below(appData, "Claude/local-agent-mode-sessions")
	xcode := env.InHome("Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/" + projectsFolder)
	return slices.Concat(own, desktop, xcode)
}

var layout = descriptor.Family{IsChild: isChildFile, Of: familyOf}

// isChildFile reports whether a file is a subagent's. A file named like a
// session is never one, whatever its first record says.
func isChildFile(file build.File) bool {
	name := descriptor.Stem(file.Path)
	_, inSession := descriptor.SessionFolder(file.Path)
	if strings.HasPrefix(name, childFilePrefix) && (inSession || file.Child) {
		return true
	}
	return file.Agent != "" && !descriptor.IsUUID(name)
}

// familyOf returns the folder and the name of a file's run. The name of a file
// or folder counts for more than the session in its first record, which may have
// been copied from another run.
func familyOf(file build.File) (dir, name string) {
	dir = filepath.Dir(file.Path)
	name = descriptor.Stem(file.Path)
	if folder, inSession := descriptor.SessionFolder(file.Path); inSession && isChildFile(file) {
		dir = filepath.Dir(folder)
		name = filepath.Base(folder)
	}
	if !descriptor.IsUUID(name) && file.Session != "" {
		name = file.Session
	}
	return dir, name
}

func companions(file build.File) []descriptor.Place {
	places := layout.Companions(file, childFilePrefix)
	dir, name := familyOf(file)
	if file.Team != "" || hasPaneTeammate(file.Path, "") {
		places = append(places, descriptor.Place{Path: dir, Reach: descriptor.Folder})
	}
	projects := filepath.Dir(dir)
	if filepath.Base(projects) != projectsFolder {
		return places
	}
	// A run that moved into a worktree leaves its files in two project folders.
	entries, _ := os.ReadDir(projects) // a folder that cannot be listed has no companions to offer
	for _, entry := range entries {
		places = append(places, descriptor.SessionPlaces(filepath.Join(projects, entry.Name()), name)...)
	}
	return places
}
