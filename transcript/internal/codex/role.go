package codex

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// roleFormat reads role files as version 0.177.3 was seen to.
func roleFormat() rolefile.Format {
	return rolefile.Format{Folder: ".codex", Variable: homeVariable, Extension: ".toml", Parse: parseRole}
}

var (
	// roleKeys are the fields of a role, and the settings of config.toml that roles commonly repeat.
	roleKeys = strings.Fields(`name description developer_instructions nickname_candidates model model_provider
		model_reasoning_effort model_reasoning_summary model_verbosity model_context_window
		model_auto_compact_token_limit model_instructions_file service_tier personality sandbox_mode
		sandbox_workspace_write approval_policy web_search mcp_servers skills features tools shell_environment_policy
		agents model_providers model_supports_reasoning_summaries review_model tool_output_token_limit
		project_doc_max_bytes project_doc_fallback_filenames hide_agent_reasoning show_raw_agent_reasoning
		compact_prompt profile profiles history notify`)
	roleLookalikes = map[string]string{
		"instructions": "developer_instructions", "prompt": "developer_instructions",
		"sandbox": "sandbox_mode", "allowedtools": "tools", "allowtools": "tools",
	}
)

func parseRole(d *rolefile.Definition, text string) {
	var file struct {
		Name, Description, Model string
		Instructions             string `toml:"developer_instructions"`
		Sandbox                  string `toml:"sandbox_mode"`
	}
	meta, err := toml.Decode(text, &file)
	if err != nil {
		d.Problem = "it is not valid TOML (" + strings.TrimPrefix(err.Error(), "toml: ") + ")"
		return
	}
	d.Name = strings.TrimSpace(file.Name)
	d.Model = file.Model
	d.Mode = file.Sandbox
	switch {
	case d.Name == "":
		d.Problem = "it has no name"
	case strings.TrimSpace(file.Description) == "":
		d.Problem = "it has no description"
	case strings.TrimSpace(file.Instructions) == "":
		d.Problem = "it has no developer_instructions"
	}
	checkRoleKeys(d, meta)
	if d.Problem == "" && d.Mode == "read-only" {
		d.Note("sandbox-ignored", "Codex 0.177 ignores a role's read-only sandbox_mode: "+
			"the subagent can write whenever its parent can.")
	}
}

func checkRoleKeys(d *rolefile.Definition, meta toml.MetaData) {
	var unknown []string
	for _, path := range meta.Keys() {
		key := path[0]
		switch {
		case len(path) == 1 && key == "tools" && meta.Type("tools") != "Hash":
			d.Problem = "Codex has no tool list, and drops a role with one"
		case !slices.Contains(roleKeys, key) && !slices.Contains(unknown, key):
			unknown = append(unknown, key)
			d.Problem = "Codex drops a role with an unknown key, and ctxstat does not know " + strings.Join(unknown, " or ")
			if meant := rolefile.Meant(key, roleKeys, roleLookalikes); meant != "" {
				d.Note("misspelt-field", "The field %s is probably meant as %s.", key, meant)
			}
		}
	}
}
