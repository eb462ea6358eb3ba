package launch

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
)

// An arm may replace the project's settings and its MCP servers. The guards stay, whatever its files say,
// and so do the endpoint and the payer that the user was told of.

// accountVariable matches the variables that choose where requests go, and who pays.
var accountVariable = regexp.MustCompile(`^(ANTHROPIC_|AWS_|GOOGLE_|CLOUD_ML_|CLAUDE_CODE_(USE|SKIP|OAUTH)_)|(?i:_PROXY$)`)

// fixedKeys are the settings that no arm can change. It can only add to the rules that deny, and to the hooks.
var fixedKeys = []string{"sandbox", "disableAllHooks", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "forceLoginMethod"}

// confineSettings takes out of an arm's own settings, in its clone, whatever could loosen a guard.
func (c *claude) confineSettings(job Job) error {
	for _, name := range c.checkout.InFolders(projectSettings) {
		file := filepath.Join(job.Clone, name)
		if !job.Replaces(name) || !exists(file) {
			continue
		}
		own, err := readSettings(file)
		if err != nil {
			return err
		}
		own.drop(fixedKeys...)
		own.table("permissions").drop("allow", "defaultMode", "additionalDirectories")
		own.table("hooks").drop("PermissionRequest") // which could answer for the user
		maps.DeleteFunc(own.table("env"), func(name string, _ any) bool { return accountVariable.MatchString(name) })
		if err := writeJSON(file, own); err != nil {
			return err
		}
	}
	return nil
}

// layersFor returns the layers of a job. Of a file that it replaces only the guards remain, and its own comes last.
func (c *claude) layersFor(job Job) ([]claudeLayer, error) {
	layers := slices.Clone(c.layers)
	for i, layer := range c.layers {
		if layer.inProject == "" || !job.Replaces(layer.inProject) {
			continue
		}
		guards := layer.clone()
		maps.DeleteFunc(guards, func(key string, _ any) bool {
			return !slices.Contains(fixedKeys, key) && key != "permissions" && key != "hooks" && key != "env"
		})
		maps.DeleteFunc(guards.table("env"), func(name string, _ any) bool { return !accountVariable.MatchString(name) })
		layers[i].settings = guards

		own, err := readSettings(filepath.Join(job.Clone, layer.inProject))
		if err != nil {
			return nil, err
		}
		dropPersonal(own)
		layers = append(layers, claudeLayer{settings: own, base: layer.base})
	}
	return layers, nil
}

// serversFor returns the MCP servers of a job. To put a list of them in an arm is to approve them.
func (c *claude) serversFor(job Job) (settings, error) {
	const list = ".mcp.json"
	if !job.Replaces(list) {
		return c.servers, nil
	}
	own, err := readSettings(filepath.Join(job.Clone, list))
	return own.table("mcpServers").clone(), err
}
