package gemini

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder:       ".gemini",
		Extension:    ".md",
		Parse:        parseRole,
		EditingTools: []string{"replace", "write_file"},
		ShellTools:   []string{"run_shell_command"},
		Narrow:       rolefile.NarrowTo,
	}
}

var builtinTools = strings.Fields("read_file grep_search glob list_directory replace write_file run_shell_command")

func parseRole(d *rolefile.Definition, text string) {
	h, err := rolefile.ReadHeader(text)
	if err != nil {
		d.Problem = err.Error()
		return
	}
	d.Name = h.Text("name")
	d.Model = h.Model()
	if d.Name == "" || h.Text("description") == "" {
		d.Problem = "its header needs a name and a description"
		return
	}
	d.Tools = append([]string{}, h.Entries("tools")...)
	if !h.Has("tools") || slices.Contains(d.Tools, "*") {
		d.Tools = builtinTools
		d.Inherits = true
	}
	h.NoteMisspelt(d, "name", "description", "tools", "model")
}
