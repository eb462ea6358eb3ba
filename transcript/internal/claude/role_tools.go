package claude

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

var (
	// inheritedTools are what a role without a tools line is offered, besides MCP tools.
	inheritedTools = strings.Fields("Agent Bash Edit NotebookEdit Read Skill ToolSearch WebFetch WebSearch Write")
	// otherBuiltInTools are the rest of those that have been seen.
	otherBuiltInTools = strings.Fields(`AskUserQuestion CronCreate CronDelete CronList EnterPlanMode EnterWorktree
		ExitPlanMode ExitWorktree Glob Grep ListAgents Monitor PowerShell ReportFindings ScheduleWakeup SendMessage
		StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate Workflow`)

	roleEditingTools = []string{"Edit", "Write", "NotebookEdit"}
	memoryTools      = []string{"Read", "Write", "Edit"}
	roleSearchTools  = []string{"Grep", "Glob"}
)

func isKnownTool(name string) bool {
	return slices.Contains(inheritedTools, name) || slices.Contains(otherBuiltInTools, name) ||
		strings.HasPrefix(name, "mcp__")
}

func roleCanEdit(d *rolefile.Definition) bool {
	return slices.ContainsFunc(d.Tools, func(tool string) bool { return slices.Contains(roleEditingTools, tool) })
}

// toolEntry is a name, perhaps with a specifier: "Bash(git diff:*)".
var toolEntry = regexp.MustCompile(`([^\s,(]+)(\([^)]*\)?)?`)

// toolNames returns the names in a list of tools, and those that had a specifier.
func toolNames(list string) (all, specified []string) {
	for _, match := range toolEntry.FindAllStringSubmatch(list, -1) {
		name, specifier := match[1], match[2]
		if name == "Task" { // its older name
			name = "Agent"
		}
		all = append(all, name)
		if specifier != "" {
			specified = append(specified, name)
		}
	}
	return all, specified
}

// offerTools works out the tools that the role's subagents get: those listed or
// inherited, plus those that memory brings, less those denied or displaced.
func offerTools(d *rolefile.Definition, h rolefile.Header) {
	listed, specified := toolNames(h.List("tools"))
	d.Inherits = !h.Has("tools") || slices.Contains(listed, "*")
	if d.Inherits {
		d.Tools = slices.Clone(inheritedTools)
	} else {
		offerListed(d, listed)
	}
	if !h.Has("tools") {
		d.Note("no-tools-line", "It has no tools line, so it inherits the parent's tools, editing and MCP tools included.")
	}
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(specified))) {
		if tool != "Agent" && slices.Contains(d.Tools, tool) {
			d.Note("specifier-ignored", "The specifier in %s(...) limits nothing: the whole tool is offered.", tool)
		}
	}
	offerMemory(d, h.Text("memory"))
	denyTools(d, h.List("disallowedTools"))

	d.Listed = slices.Clone(d.Tools)
	if !slices.Contains(d.Tools, "Bash") {
		if slices.Contains(d.Tools, "PowerShell") && !roleCanEdit(d) {
			d.Note("writes-through-bash", "It has no editing tool, but can still write through PowerShell.")
		}
		return
	}
	// With Bash, the client leaves searching to the shell.
	d.Tools = slices.DeleteFunc(d.Tools, func(tool string) bool { return slices.Contains(roleSearchTools, tool) })
	if len(d.Tools) < len(d.Listed) {
		d.Note("search-through-bash", "Beside Bash it gets no Grep or Glob, unless the session names them in --allowedTools.")
	}
	if !roleCanEdit(d) {
		d.Note("writes-through-bash", "It has no editing tool, but can still write through Bash.")
	}
}

func offerListed(d *rolefile.Definition, listed []string) {
	var unknown []string
	for _, name := range listed {
		if isKnownTool(name) {
			d.Tools = withNames(d.Tools, name)
		} else {
			unknown = append(unknown, name)
		}
	}
	switch {
	case len(listed) == 0:
		d.Note("no-tools", "Its tools list is empty, which grants nothing. To inherit all tools, remove the line.")
	case len(unknown) == len(listed):
		d.Note("unknown-tools", "No name in its tools list is a known tool (names are case-sensitive), "+
			"so it probably refuses to start.")
	case unknown != nil:
		d.Note("unknown-tools", "Not known as tools, and probably dropped: %s. Names are case-sensitive.",
			strings.Join(unknown, ", "))
	}
}

func offerMemory(d *rolefile.Definition, memory string) {
	switch memory {
	case "":
	case "user", "project", "local":
		if !roleCanEdit(d) {
			d.Note("memory-adds-tools", "memory: %s adds Read, Write and Edit to its tools.", memory)
		}
		d.Forced = memoryTools
		d.Tools = withNames(d.Tools, memoryTools...)
	default:
		d.Note("invalid-memory", "memory: %s is ignored. It can be user, project or local.", memory)
	}
}

func denyTools(d *rolefile.Definition, list string) {
	denied, specified := toolNames(list)
	if slices.Contains(denied, "*") {
		d.Note("denylist-void", "The * in disallowedTools voids that whole list.")
		return
	}
	for _, name := range denied {
		if isKnownTool(name) {
			d.Denied = withNames(d.Denied, name)
		} else {
			d.Note("unknown-tools", "%s in disallowedTools is not known as a tool, and probably denies nothing. "+
				"Names are case-sensitive.", name)
		}
	}
	if len(specified) > 0 {
		d.Note("specifier-ignored", "The specifier in disallowedTools removes the whole of %s.", specified[0])
	}
	d.Tools = slices.DeleteFunc(d.Tools, func(tool string) bool { return roleDenies(d, tool) })
	if roleDenies(d, "Edit") && slices.Contains(d.Tools, "Write") {
		d.Note("denies-edit-only", "It denies Edit, but can still change files with Write.")
	}
}

// roleDenies reports whether disallowedTools names a tool, or its MCP server.
func roleDenies(d *rolefile.Definition, tool string) bool {
	return slices.ContainsFunc(d.Denied, func(name string) bool {
		server := strings.TrimSuffix(name, "__*") + "__"
		return name == tool || strings.HasPrefix(name, "mcp__") && strings.HasPrefix(tool, server)
	})
}

// withNames adds the names that a list does not have yet.
func withNames(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// narrowTools returns the tools line that would have served a role's runs, and the
// tools that it could do without. called has an MCP server's tools as "mcp:<server>".
func narrowTools(d *rolefile.Definition, called []string) (used, unused []string) {
	for _, tool := range d.Listed {
		name := tool
		if rest, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
			server, _, _ := strings.Cut(rest, "__")
			name = "mcp:" + server
		}
		switch {
		case slices.Contains(called, name), tool == "Agent" && slices.Contains(called, "Task"):
			used = append(used, tool)
		case slices.Contains(d.Tools, tool) && !slices.Contains(d.Forced, tool):
			unused = append(unused, tool)
		}
	}
	if !d.Inherits {
		return used, unused
	}
	// A role that inherits can have used more than the tools that are known here.
	for _, name := range called {
		name = strings.Replace(name, "mcp:", "mcp__", 1)
		if isKnownTool(name) && !roleDenies(d, name) && !slices.Contains(d.Listed, name) {
			used = append(used, name)
		}
	}
	return used, unused
}
