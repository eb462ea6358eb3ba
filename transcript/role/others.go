package role

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// codexKeys are the fields of a role, and the settings of config.toml that roles commonly repeat.
var codexKeys = strings.Fields(`name description developer_instructions nickname_candidates model model_provider model_reasoning_effort
	model_reasoning_summary model_verbosity model_context_window model_auto_compact_token_limit model_instructions_file service_tier personality
	sandbox_mode sandbox_workspace_write approval_policy web_search mcp_servers skills features tools shell_environment_policy agents
	model_providers model_supports_reasoning_summaries review_model tool_output_token_limit project_doc_max_bytes project_doc_fallback_filenames
	hide_agent_reasoning show_raw_agent_reasoning compact_prompt profile profiles history notify`)

func readCodex(r *Role, text string) {
	var file struct {
		Name, Description, Model string
		Instructions             string `toml:"developer_instructions"`
		Sandbox                  string `toml:"sandbox_mode"`
	}
	meta, err := toml.Decode(text, &file)
	if err != nil {
		r.Problem = "it is not valid TOML (" + strings.TrimPrefix(err.Error(), "toml: ") + ")"
		return
	}
	r.Name, r.Model, r.Mode = strings.TrimSpace(file.Name), file.Model, file.Sandbox
	for _, field := range [][2]string{{"developer_instructions", file.Instructions}, {"description", file.Description}, {"name", file.Name}} {
		if strings.TrimSpace(field[1]) == "" {
			r.Problem = "it has no " + field[0]
		}
	}
	var unknown []string
	for _, key := range meta.Keys() {
		switch {
		case len(key) == 1 && key[0] == "tools" && meta.Type("tools") != "Hash":
			r.Problem = "Codex has no tool list, and drops a role with one"
		case !slices.Contains(codexKeys, key[0]) && !slices.Contains(unknown, key[0]):
			unknown = append(unknown, key[0])
			r.Problem = "Codex drops a role with an unknown key, and ctxstat does not know " + strings.Join(unknown, " or ")
			if meant := likeKey(key[0], codexKeys); meant != "" {
				r.note("misspelt-field", "The field %s is probably meant as %s.", key[0], meant)
			}
		}
	}
	if r.Loaded() && r.Mode == "read-only" {
		r.note("sandbox-ignored", "Codex 0.177 ignores a role's read-only sandbox_mode: the subagent can write whenever its parent can.")
	}
}

var cursorKeys = strings.Fields("name description model readonly is_background")

func readCursor(r *Role, text string) {
	h, err := readHeader(text)
	if err != nil && !errors.Is(err, errNoHeader) {
		r.note("header-invalid", "What Cursor makes of this file is not known: %v.", err)
	}
	r.Name, r.Model = cmp.Or(h.text("name"), strings.TrimSuffix(filepath.Base(r.File), ".md")), h.model()
	switch readonly := h.text("readonly"); strings.ToLower(readonly) {
	case "true":
		r.Mode = "readonly"
	case "", "false":
	default:
		r.note("invalid-mode", "readonly: %s may be ignored. Write true or false.", readonly)
	}
	for _, key := range h.keys {
		if key == "tools" || key == "disallowedTools" || key == "permissionMode" {
			r.note("misspelt-field", "The field %s is Claude Code's, and limits nothing in Cursor. Use readonly: true.", key)
		} else if meant := likeKey(key, cursorKeys); meant != "" {
			r.note("misspelt-field", "The field %s is ignored. The client's name for it is %s.", key, meant)
		}
	}
}
