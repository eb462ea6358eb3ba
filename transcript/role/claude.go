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
	// lookalikes are keys of other file types, without their separators, and what they stand for.
	lookalikes = map[string]string{
		"allowedtools": "tools", "allowtools": "tools", "deniedtools": "disallowedTools", "denytools": "disallowedTools",
		"permissions": "permissionMode", "permission": "permissionMode", "mode": "permissionMode",
		"instructions": "developer_instructions", "prompt": "developer_instructions", "sandbox": "sandbox_mode", "background": "is_background",
	}
	memoryTools = []string{"Read", "Write", "Edit"}
	searchTools = []string{"Grep", "Glob"}
)

func readClaude(r *Role, text string) {
	r.Tools = []string{}
	h, err := readHeader(text)
	r.Name, r.Model = h.text("name"), h.model()
	switch {
	case err != nil:
		r.Problem = err.Error()
	case r.Name == "":
		r.Problem = "it has no name; the file's name is not used in its place"
	case strings.Contains(r.Name, ":"):
		r.Problem = "its name has a colon"
	case h.text("description") == "":
		r.Problem = "it has no description"
	}
	if h.cutShort {
		r.note("header-cut-short", "A --- within a line ends its header early, and the keys after that are lost.")
	}
	for _, key := range h.keys {
		if key == "readonly" {
			r.note("misspelt-field", "The field readonly is Cursor's, and Claude Code ignores it. Give a tools line instead.")
		}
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
	switch r.Mode {
	case "acceptEdits", "auto":
		r.note("mode-widens", "Its permissionMode %s lets it edit unasked, even under a parent in default or dontAsk mode.", r.Mode)
	case "bypassPermissions":
		r.note("mode-ignored", "Its permissionMode bypassPermissions has no effect: it runs in its parent's mode.")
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
	if meant := lookalikes[bare]; slices.Contains(known, meant) {
		return meant
	}
	for _, candidate := range known {
		if oneEditApart(bare, strings.ToLower(strings.ReplaceAll(candidate, "_", ""))) {
			return candidate
		}
	}
	return ""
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
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(specified))) {
		if tool != "Agent" && slices.Contains(r.Tools, tool) {
			r.note("specifier-ignored", "The specifier in %s(...) limits nothing: the whole tool is offered.", tool)
		}
	}
	if memory := h.text("memory"); slices.Contains([]string{"user", "project", "local"}, memory) {
		if !r.CanEdit() {
			r.note("memory-adds-tools", "memory: %s adds Read, Write and Edit to its tools.", memory)
		}
		r.memory = true
		r.add(memoryTools...)
	} else if memory != "" {
		r.note("invalid-memory", "memory: %s is ignored. It can be user, project or local.", memory)
	}
	r.deny(h)
	// With Bash, the client leaves searching to the shell.
	if r.listed = slices.Clone(r.Tools); slices.Contains(r.Tools, "Bash") {
		r.Tools = slices.DeleteFunc(r.Tools, func(tool string) bool { return slices.Contains(searchTools, tool) })
	}
	if len(r.Tools) < len(r.listed) {
		r.note("search-through-bash", "Beside Bash it gets no Grep or Glob, unless the session names them in --allowedTools.")
	}
}

// deny applies disallowedTools.
func (r *Role) deny(h header) {
	denied, specified := h.names("disallowedTools")
	if slices.Contains(denied, "*") {
		r.note("denylist-void", "The * in disallowedTools voids that whole list.")
		return
	}
	for _, name := range denied {
		if !isTool(name) {
			r.note("unknown-tools", "%s in disallowedTools is not known as a tool, and probably denies nothing. Names are case-sensitive.", name)
		} else if !slices.Contains(r.Denied, name) {
			r.Denied = append(r.Denied, name)
		}
	}
	if len(specified) > 0 {
		r.note("specifier-ignored", "The specifier in disallowedTools removes the whole of %s.", specified[0])
	}
	r.Tools = slices.DeleteFunc(r.Tools, r.denies)
	if r.denies("Edit") && slices.Contains(r.Tools, "Write") {
		r.note("denies-edit-only", "It denies Edit, but can still change files with Write.")
	}
}

// denies reports whether disallowedTools names a tool, or its MCP server.
func (r *Role) denies(tool string) bool {
	return slices.ContainsFunc(r.Denied, func(name string) bool {
		return name == tool || strings.HasPrefix(name, "mcp__") && strings.HasPrefix(tool, strings.TrimSuffix(name, "__*")+"__")
	})
}

func isTool(name string) bool {
	return slices.Contains(pool, name) || slices.Contains(otherTools, name) || strings.HasPrefix(name, "mcp__")
}

func (r *Role) offerListed(listed []string) {
	var unknown []string
	for _, name := range listed {
		if isTool(name) {
			r.add(name)
		} else {
			unknown = append(unknown, name)
		}
	}
	switch {
	case len(listed) == 0:
		r.note("no-tools", "Its tools list is empty, which grants nothing. To inherit all tools, remove the line.")
	case len(unknown) == len(listed):
		r.note("unknown-tools", "No name in its tools list is a known tool (names are case-sensitive), so it probably refuses to start.")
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
