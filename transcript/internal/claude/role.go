package claude

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// roleFormat reads role files as version 2.1.358 was seen to.
func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder:       ".claude",
		Variable:     configVariable,
		Extension:    ".md",
		Nested:       true,
		Upward:       true,
		Parse:        parseRole,
		EditingTools: roleEditingTools,
		ShellTools:   []string{"Bash", "PowerShell"},
		ParentModes:  permissionModes,
		ModeUnder:    modeUnder,
		NotesUnder:   notesUnder,
		Narrow:       narrowTools,
		BuiltIn: []rolefile.Definition{
			{Name: "Explore", Description: "Searches the code.", Tools: []string{"Bash", "Glob", "Grep", "Read"}},
			{Name: "Plan", Description: "Plans a change.", Tools: []string{"Bash", "Glob", "Grep", "Read"}},
			{Name: "general-purpose", Tools: slices.Concat(roleEditingTools, []string{"Bash"}), Inherits: true},
		},
	}
}

var (
	permissionModes = []string{"default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions"}

	roleKeys = strings.Fields(`name description tools disallowedTools model permissionMode memory background color
		effort hooks isolation maxTurns mcpServers skills initialPrompt`)
	roleLookalikes = map[string]string{
		"allowedtools": "tools", "allowtools": "tools",
		"deniedtools": "disallowedTools", "denytools": "disallowedTools",
		"permissions": "permissionMode", "permission": "permissionMode", "mode": "permissionMode",
	}
)

func parseRole(d *rolefile.Definition, text string) {
	h, err := rolefile.ReadHeader(text)
	d.Name = h.Text("name")
	d.Model = h.Model()
	d.Description = h.Text("description")
	d.Tools = []string{}
	switch {
	case err != nil:
		d.Problem = err.Error()
	case d.Name == "":
		d.Problem = "it has no name; the file's name is not used in its place"
	case strings.Contains(d.Name, ":"):
		d.Problem = "its name has a colon"
	case h.Text("description") == "":
		d.Problem = "it has no description"
	}
	noteIgnoredKeys(d, h)
	if d.Problem != "" {
		return
	}
	if h.Repaired {
		d.Note("header-repaired", "Its header is not valid YAML. Claude Code repairs it, "+
			"and then reads a trailing # comment as part of the value.")
	}
	readMode(d, h.Text("permissionMode"))
	offerTools(d, h)
}

func noteIgnoredKeys(d *rolefile.Definition, h rolefile.Header) {
	if h.CutShort {
		d.Note("header-cut-short", "A --- within a line ends its header early, and the keys after that are lost.")
	}
	for _, key := range h.Keys {
		if key == "readonly" {
			d.Note("misspelt-field", "The field readonly is Cursor's, and Claude Code ignores it. Give a tools line instead.")
		}
		d.NoteMisspelt(key, roleKeys, roleLookalikes)
	}
}

func readMode(d *rolefile.Definition, mode string) {
	if mode == "manual" { // its newer name
		mode = "default"
	}
	if mode != "" && !slices.Contains(permissionModes, mode) {
		d.Note("invalid-mode", "permissionMode %s is ignored. It can be %s.", mode, strings.Join(permissionModes, ", "))
		return
	}
	d.Mode = mode
	switch mode {
	case "acceptEdits", "auto":
		d.Note("mode-widens", "Its permissionMode %s lets it edit unasked, "+
			"even under a parent in default or dontAsk mode.", mode)
	case "bypassPermissions":
		d.Note("mode-ignored", "Its permissionMode bypassPermissions has no effect: it runs in its parent's mode.")
	}
}

// modeUnder gives a role its own mode only below a parent that would ask or refuse.
func modeUnder(own, parent string) string {
	cautiousParent := parent == "default" || parent == "dontAsk"
	if cautiousParent && own != "" && own != "bypassPermissions" {
		return own
	}
	return parent
}

func notesUnder(own, parent string) []transcript.Warning {
	// bypassPermissions has a note under any parent.
	if own == "" || own == "bypassPermissions" || modeUnder(own, parent) == own {
		return nil
	}
	return []transcript.Warning{
		transcript.Warnf("mode-overridden", "Its permissionMode %s has no effect under a parent in %s mode.", own, parent),
	}
}
