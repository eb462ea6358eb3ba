package codex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// roleFormat reads role files as version 0.177.3 was seen to.
func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder: ".codex", Variable: homeVariable, Extension: ".toml", Nested: true, Parse: parseRole,
		Settings: "config.toml", Declared: declaredRoles,
	}
}

// declaredRoles returns the roles that a config.toml declares as
//
//	[agents.NAME]
//	config_file = "roles/name.toml"
func declaredRoles(settings string) []rolefile.Definition {
	var config struct{ Agents map[string]toml.Primitive }
	meta, err := toml.Decode(settings, &config)
	if err != nil {
		return nil // the client would not start at all
	}
	var roles []rolefile.Definition
	for _, name := range slices.Sorted(maps.Keys(config.Agents)) {
		var role struct {
			Description string
			File        string `toml:"config_file"`
		}
		// The table also holds plain settings, such as max_threads.
		if meta.PrimitiveDecode(config.Agents[name], &role) == nil && role.File != "" {
			roles = append(roles, rolefile.Definition{Name: name, File: role.File, Description: role.Description})
		}
	}
	return roles
}

var (
	// roleKeys are the fields of a role, and the settings of config.toml, any of which it may repeat.
	roleKeys = strings.Fields(`name description nickname_candidates
		agents allow_login_shell analytics approval_policy approvals_reviewer apps apps_mcp_product_sku audio
		auto_review background_terminal_max_timeout chatgpt_base_url check_for_update_on_startup
		cli_auth_credentials_store compact_prompt debug default_permissions desktop developer_instructions
		disable_paste_burst features feedback file_opener forced_chatgpt_workspace_id forced_login_method
		ghost_snapshot hide_agent_reasoning history hooks instructions js_repl_node_module_dirs js_repl_node_path
		log_dir marketplaces memories model notice notify openai_base_url oss_provider otel permissions personality
		plan_mode_reasoning_effort plugins profile profiles projects realtime review_model sandbox_mode
		sandbox_workspace_write service_tier shell_environment_policy show_raw_agent_reasoning skills sqlite
		sqlite_home suppress_unstable_features_warning tool_output_token_limit tool_suggest tools tui web_search
		windows
		model_auto_compact_token_limit model_auto_compact_token_limit_scope model_catalog_json model_context_window
		model_instructions_file model_provider model_providers model_reasoning_effort model_reasoning_summary
		model_supports_reasoning_summaries model_verbosity
		mcp_servers mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store
		include_apps_instructions include_collaboration_mode_instructions include_environment_context
		include_permissions_instructions
		project_doc_fallback_filenames project_doc_max_bytes project_root_markers`)
	roleLookalikes = map[string]string{
		"prompt":  "developer_instructions",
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
	declared := d.Name != ""
	d.Name = cmp.Or(strings.TrimSpace(file.Name), d.Name)
	d.Model = file.Model
	d.Mode = file.Sandbox
	switch {
	case d.Name == "":
		d.Problem = "it has no name"
	case strings.TrimSpace(file.Description+d.Description) == "":
		d.Problem = "it has no description"
	case strings.TrimSpace(file.Instructions) == "" && !declared:
		d.Problem = "it has no developer_instructions"
		if meta.IsDefined("instructions") {
			d.Note("misspelt-field", "The field instructions is probably meant as developer_instructions.")
		}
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
		case strings.HasPrefix(key, "experimental_"): // these come and go
		case !slices.Contains(roleKeys, key) && !slices.Contains(unknown, key):
			unknown = append(unknown, key)
			d.Problem = "Codex drops a role with an unknown key, and ctxstat does not know " + strings.Join(unknown, " or ")
			if meant := rolefile.Meant(key, roleKeys, roleLookalikes); meant != "" {
				d.Note("misspelt-field", "The field %s is probably meant as %s.", key, meant)
			}
		}
	}
}
