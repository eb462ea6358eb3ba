package role

import (
	"slices"
	"strings"
)

var (
	// pool is what a role without a tools line is offered, besides MCP tools.
	pool = strings.Fields("Agent Bash Edit NotebookEdit Read Skill ToolSearch WebFetch WebSearch Write")
	// otherTools are the rest of the built-in tools that have been seen.
	otherTools = strings.Fields(`AskUserQuestion CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep
		ListAgents Monitor ReportFindings ScheduleWakeup SendMessage StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate Workflow`)
	claudeKeys = strings.Fields(`name description tools disallowedTools model permissionMode memory background color effort hooks isolation
		maxTurns mcpServers skills initialPrompt`)
	// lookalikes are keys of other file types, without their separators.
	lookalikes = map[string]string{"allowedtools": "tools", "tool": "tools", "deniedtools": "disallowedTools", "permissions": "permissionMode"}
)

func readClaude(r *Role, text string) {
	r.Tools = []string{}
	h, err := readHeader(text)
	r.Name, r.Model = h.text("name"), strings.TrimPrefix(h.text("model"), "inherit")
	switch {
	case err != nil:
		r.Problem = err.Error()
	case r.Name == "":
		r.Problem = "it has no name"
	case strings.Contains(r.Name, ":"):
		r.Problem = "its name has a colon"
	case h.text("description") == "":
		r.Problem = "it has no description"
	}
	if h.cutShort {
		r.note("header-cut-short", "A --- within a line ends its header early, and the keys after that are lost.")
	}
	for _, key := range h.keys {
		if meant := likeKey(key, claudeKeys); meant != "" {
			r.note("misspelt-field", "The field %s is ignored. The client's name for it is %s.", key, meant)
		}
	}
	if !r.Loaded() {
		return
	}
	if h.repaired {
		r.note("header-repaired", "Its header is not valid YAML. Claude Code repairs it, and then reads a trailing # comment as part of the value.")
	}
	if mode := h.text("permissionMode"); slices.Contains(ParentModes(), mode) {
		r.Mode = mode
	} else if mode != "" {
		r.note("invalid-mode", "permissionMode %s is ignored. It can be %s.", mode, strings.Join(ParentModes(), ", "))
	}
	r.offer(h)
	if slices.Contains(r.Tools, "Bash") && !r.CanEdit() {
		r.note("writes-through-bash", "It has no editing tool, but can still write through Bash.")
	}
}

// likeKey returns the known key that an unknown one was probably meant as, or "".
func likeKey(key string, known []string) string {
	if slices.Contains(known, key) {
		return ""
	}
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(key))
	for _, candidate := range known {
		if oneEditApart(bare, strings.ToLower(strings.ReplaceAll(candidate, "_", ""))) {
			return candidate
		}
	}
	return lookalikes[bare]
}

// oneEditApart reports whether a letter added, dropped, changed or swapped makes two words equal.
func oneEditApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// offer works out the tools that the role's subagents get.
func (r *Role) offer(h header) {
	listed, specified := h.names("tools")
	if r.Inherits = h.values["tools"] == nil || slices.Contains(listed, "*"); r.Inherits {
		r.Tools = slices.Clone(pool)
		if h.values["tools"] == nil {
			r.note("no-tools-line", "It has no tools line, so it inherits the parent's tools, editing and MCP tools included.")
		}
	} else {
		r.offerListed(listed)
	}
	if slices.Contains(specified, "Bash") {
		r.note("specifier-ignored", "The specifier in Bash(...) limits nothing: the whole tool is offered.")
	}
	if slices.Contains([]string{"user", "project", "local"}, h.text("memory")) {
		r.add("Read", "Write", "Edit")
	}
	if denied, _ := h.names("disallowedTools"); slices.Contains(denied, "*") {
		r.note("denylist-void", "The * in disallowedTools voids that whole list.")
	} else {
		r.Tools = slices.DeleteFunc(r.Tools, func(tool string) bool { return slices.Contains(denied, tool) })
	}
	// With Bash, the client leaves searching to the shell.
	if slices.Contains(r.Tools, "Bash") {
		r.Tools = slices.DeleteFunc(r.Tools, func(tool string) bool { return tool == "Grep" || tool == "Glob" })
	}
}

func (r *Role) offerListed(listed []string) {
	var unknown []string
	for _, name := range listed {
		if slices.Contains(pool, name) || slices.Contains(otherTools, name) || strings.HasPrefix(name, "mcp__") {
			r.add(name)
		} else {
			unknown = append(unknown, name)
		}
	}
	switch {
	case len(listed) == 0:
		r.note("no-tools", "Its tools list is empty, so it starts with no tools at all.")
	case len(unknown) == len(listed):
		r.note("unknown-tools", "No name in its tools list is a known tool (names are case-sensitive), so it is listed but refuses to start.")
	case unknown != nil:
		r.note("unknown-tools", "Not known as tools, and probably dropped: %s. Names are case-sensitive.", strings.Join(unknown, ", "))
	}
}

func (r *Role) add(tools ...string) {
	for _, tool := range tools {
		if !slices.Contains(r.Tools, tool) {
			r.Tools = append(r.Tools, tool)
		}
	}
}
