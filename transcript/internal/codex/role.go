package codex

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// roleFormat reads role files as version 0.177.3 was seen to.
func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder: ".codex", Variable: homeVariable, Extension: ".toml", Nested: true, Parse: parseRole,
		Settings: "config.toml", Declared: declaredRoles,
		BuiltIn: []rolefile.Definition{{Name: "explorer", Description: "Searches the code."}, {Name: "worker"}},
	}
}

// declaredRoles returns the roles that a config.toml declares as
//
//	[agents.NAME]
//	config_file = "roles/name.toml"
func declaredRoles(settings string) []rolefile.Definition {
	config, err := readTable(settings)
	if err != nil {
		return nil // the client would not start at all
	}
	agents := config.table("agents")
	var roles []rolefile.Definition
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		// The table also holds plain settings, such as max_threads.
		if role := agents.table(name); role.text("config_file") != "" {
			roles = append(roles,
				rolefile.Definition{Name: name, File: role.text("config_file"), Description: role.text("description")})
		}
	}
	return roles
}

// A table is TOML whose keys are not known beforehand.
type table map[string]any

func (t table) table(key string) table {
	inner, _ := t[key].(map[string]any)
	return inner
}

func (t table) text(key string) string {
	text, _ := t[key].(string)
	return text
}

// readTable parses TOML. Its errors complete "Not loaded: ...".
func readTable(text string) (t table, err error) {
	err = toml.Unmarshal([]byte(text), &t)
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := failure.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	return t, nil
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

// maxRole is the size of the largest role that is parsed, in bytes. The parser's time grows
// with the square of the keys. It refuses by itself what nests more than 10,000 deep.
const maxRole = 128 << 10

func parseRole(d *rolefile.Definition, text string) {
	if len(text) > maxRole {
		d.Problem = fmt.Sprintf("it is larger than the %d KiB that ctxstat reads", maxRole>>10)
		return
	}
	file, err := readTable(text)
	if err != nil {
		d.Problem = err.Error()
		return
	}
	for _, key := range []string{"name", "description", "model", "developer_instructions", "sandbox_mode"} {
		if _, isText := file[key].(string); !isText && file[key] != nil {
			d.Problem = "it is not valid TOML (" + key + " must be text in quotes)"
			return
		}
	}
	declared := d.Name != ""
	d.Name = cmp.Or(strings.TrimSpace(file.text("name")), d.Name)
	d.Description = cmp.Or(file.text("description"), d.Description)
	d.Model = file.text("model")
	d.Mode = file.text("sandbox_mode")
	switch {
	case d.Name == "":
		d.Problem = "it has no name"
	case strings.TrimSpace(d.Description) == "":
		d.Problem = "it has no description"
	case strings.TrimSpace(file.text("developer_instructions")) == "" && !declared:
		d.Problem = "it has no developer_instructions"
		if file["instructions"] != nil {
			d.Note("misspelt-field", "The field instructions is probably meant as developer_instructions.")
		}
	}
	checkRoleKeys(d, file)
	if d.Problem == "" && d.Mode == "read-only" {
		d.Note("sandbox-ignored", "Codex 0.177 ignores a role's read-only sandbox_mode: "+
			"the subagent can write whenever its parent can.")
	}
}

func checkRoleKeys(d *rolefile.Definition, file table) {
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(file)) {
		switch {
		case key == "tools" && file.table(key) == nil:
			d.Problem = "Codex has no tool list, and drops a role with one"
		case strings.HasPrefix(key, "experimental_"): // these come and go
		case !slices.Contains(roleKeys, key):
			unknown = append(unknown, key)
			if meant := rolefile.Meant(key, roleKeys, roleLookalikes); meant != "" {
				d.Note("misspelt-field", "The field %s is probably meant as %s.", key, meant)
			}
		}
	}
	if unknown != nil {
		d.Problem = "Codex drops a role with an unknown key, and ctxstat does not know " + strings.Join(unknown, " or ")
	}
}
