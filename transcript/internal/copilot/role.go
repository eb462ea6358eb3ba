package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder:       ".github",
		UserFolder:   ".copilot",
		Variable:     "COPILOT_HOME",
		Extension:    ".md",
		Parse:        parseRole,
		EditingTools: editingTools,
		ShellTools:   []string{"bash"},
	}
}

var (
	editingTools = []string{"edit", "create", "apply_patch"}
	builtinTools = []string{"view", "rg", "glob", "edit", "create", "bash"}
	// aliases are the words of a role file that stand for tools with other names.
	aliases = map[string][]string{
		"*":       builtinTools,
		"read":    {"view"},
		"search":  {"rg", "glob"},
		"grep":    {"rg", "glob"},
		"edit":    {"edit", "create"},
		"write":   {"edit", "create"},
		"execute": {"bash"},
		"shell":   {"bash"},
	}
)

// granted returns the tools that some words of a role file grant.
func granted(words []string) []string {
	tools := []string{}
	for _, word := range words {
		word = strings.ToLower(word)
		meant, isAlias := aliases[word]
		if !isAlias {
			meant = []string{word}
		}
		for _, tool := range meant {
			if !slices.Contains(tools, tool) {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// grantsNoEditing reports whether a list of tools in an event is known to hold none for editing.
func grantsNoEditing(list []*fastjson.Value) bool {
	var words []string
	for _, word := range list {
		words = append(words, string(word.GetStringBytes()))
	}
	edits := func(tool string) bool { return slices.Contains(editingTools, tool) }
	return words != nil && !slices.ContainsFunc(granted(words), edits)
}

func parseRole(d *rolefile.Definition, text string) {
	h, err := rolefile.ReadHeader(text)
	if err != nil {
		d.Problem = err.Error()
		return
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(d.File), ".md"), ".agent")
	d.Name = cmp.Or(h.Text("name"), stem)
	d.Model = h.Model()
	d.Tools = granted(h.Entries("tools"))
	if !h.Has("tools") {
		d.Tools = builtinTools
		d.Inherits = true
	}
	h.NoteMisspelt(d, "name", "description", "tools", "model")
}
