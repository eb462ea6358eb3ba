package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A claudeLayer is one file of settings, less what a call does not take from it.
type claudeLayer struct {
	settings
	base      string // the folder from which its paths start
	inProject string // its file's path from the root, if it is one that the project shares
}

const projectSettings = ".claude/settings.json"

func newClaude(host Host, checkout Checkout) (driver, error) {
	c := &claude{host: host, checkout: checkout, merged: settings{}, servers: settings{}}
	c.config = cmp.Or(host.getenv("CLAUDE_CONFIG_DIR"), filepath.Join(host.Home, ".claude"))
	// The client notes here what the user has agreed to.
	state, err := readSettings(filepath.Join(cmp.Or(host.getenv("CLAUDE_CONFIG_DIR"), host.Home), ".claude.json"))
	if err != nil {
		return nil, err
	}
	agreed := settings{}
	for _, folder := range checkout.Folders {
		agreed.merge(state.table("projects", filepath.ToSlash(filepath.Join(checkout.Main, folder))))
		agreed.merge(state.table("projects", filepath.ToSlash(filepath.Join(checkout.Root, folder))))
	}
	if err := c.readLayers(agreed["hasTrustDialogAccepted"] == true); err != nil {
		return nil, err
	}
	if err := c.readServers(agreed); err != nil {
		return nil, err
	}
	c.account, err = c.findAccount(state)
	return c, err
}

// readLayers reads the settings files, the weakest first.
func (c *claude) readLayers(trusted bool) error {
	type source struct {
		file, base string
		inProject  string
	}
	sources := []source{{file: filepath.Join(c.config, "settings.json"), base: c.config}}
	for _, folder := range c.checkout.Folders {
		dir := filepath.Join(c.checkout.Root, folder)
		sources = append(sources, source{file: filepath.Join(dir, projectSettings), base: dir, inProject: path.Join(folder, projectSettings)})
	}
	for _, root := range slices.Compact([]string{c.checkout.Main, c.checkout.Root}) {
		for _, folder := range c.checkout.Folders {
			file := filepath.Join(root, folder, ".claude", "settings.local.json")
			sources = append(sources, source{file: file, base: filepath.Join(c.checkout.Root, folder)})
		}
	}
	if dir := c.host.Administrators[transcript.ClaudeCode]; dir != "" {
		more, _ := fs.Glob(os.DirFS(dir), "managed-settings.d/*.json") // the pattern is valid
		for _, name := range append([]string{"managed-settings.json"}, more...) {
			sources = append(sources, source{file: filepath.Join(dir, name), base: c.checkout.Root})
		}
	}

	for _, source := range sources {
		s, err := readSettings(source.file)
		if err != nil {
			return err
		}
		c.merged.merge(s)
		if source.inProject != "" && !trusted {
			s.table("permissions").drop("allow")
		}
		dropPersonal(s)
		c.layers = append(c.layers, claudeLayer{settings: s, base: source.base, inProject: source.inProject})
	}
	return c.readPluginHooks()
}

// reachesFiles matches a rule about the shell or about files.
var reachesFiles = regexp.MustCompile(`^(Bash|PowerShell|Monitor|Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\b`)

// dropPersonal takes out of settings what would spoil a comparison, and any right that reaches beyond the clone:
// with nobody watching, a call runs only the commands that its plan shows. The client takes the project's own
// hooks and plugins from the clone.
func dropPersonal(s settings) {
	s.drop("agent", "outputStyle", "statusLine", "subagentStatusLine", "enabledPlugins", "extraKnownMarketplaces")
	keepBlockingHooks(s.table("hooks"))
	permissions := s.table("permissions")
	allowed := slices.DeleteFunc(permissions.texts("allow"), reachesFiles.MatchString)
	permissions.drop("allow", "defaultMode", "additionalDirectories")
	permissions.add("allow", allowed...)
}

// readPluginHooks adds a layer for each plugin of the user's, with only its hooks that can block a tool.
func (c *claude) readPluginHooks() error {
	installed, err := readSettings(filepath.Join(c.config, "plugins", "installed_plugins.json"))
	if err != nil {
		return err
	}
	enabled := c.merged.table("enabledPlugins")
	for _, name := range enabled.keys() {
		copies := installed.table("plugins").list(name)
		if enabled[name] == false || len(copies) == 0 {
			continue
		}
		dir := tableOf(copies[0]).text("installPath")
		hooks, err := pluginHooks(dir)
		if err != nil {
			return err
		}
		c.layers = append(c.layers, claudeLayer{settings: settings{"hooks": hooks}, base: dir})
		c.merged.merge(settings{"hooks": hooks})
	}
	return nil
}

func pluginHooks(dir string) (settings, error) {
	manifest, err := readSettings(filepath.Join(dir, ".claude-plugin", "plugin.json"))
	if err != nil {
		return nil, err
	}
	hooks := manifest.table("hooks").clone()
	for _, name := range append(manifest.texts("hooks"), "hooks/hooks.json", cmp.Or(manifest.text("hooks"), "hooks/hooks.json")) {
		file, err := readSettings(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		hooks.merge(file.table("hooks"))
	}
	keepBlockingHooks(hooks)
	hooks = replaced(hooks, "${CLAUDE_PLUGIN_ROOT}", filepath.ToSlash(dir))
	for _, handler := range handlers(hooks, blockingEvents) {
		if command := handler.text("command"); command != "" && handler["args"] == nil {
			handler["command"] = "export CLAUDE_PLUGIN_ROOT=" + transcript.Quote(dir) + "; " + command
		}
	}
	return hooks, nil
}

// replaced returns a copy of settings with one text in place of another, in all of their strings.
func replaced(s settings, before, after string) (out settings) {
	inner := func(text string) string {
		quoted, _ := json.Marshal(text) // any text can be written
		return string(quoted[1 : len(quoted)-1])
	}
	whole, _ := json.Marshal(s) // it was read from JSON
	_ = json.Unmarshal([]byte(strings.ReplaceAll(string(whole), inner(before), inner(after))), &out)
	return out
}

// readServers finds the project's MCP servers that the user has approved. Left to
// itself, a headless client would start the others as well.
func (c *claude) readServers(agreed settings) error {
	agreed.merge(c.merged)
	disabled := append(agreed.texts("disabledMcpjsonServers"), agreed.texts("disabledMcpServers")...)
	for _, name := range c.checkout.InFolders(".mcp.json") {
		file, err := readSettings(filepath.Join(c.checkout.Root, name))
		if err != nil {
			return err
		}
		for name, server := range file.table("mcpServers") {
			approved := agreed["enableAllProjectMcpServers"] == true || slices.Contains(agreed.texts("enabledMcpjsonServers"), name)
			if approved && !slices.Contains(disabled, name) {
				c.servers[name] = server
			}
		}
	}
	return nil
}

// getenv returns a variable as the client sees it: its settings beat the shell.
func (c *claude) getenv(name string) string {
	if value, isSet := c.merged.table("env")[name]; isSet {
		return fmt.Sprint(value)
	}
	return c.host.getenv(name)
}

func (c *claude) setUp() SetUp {
	hooks := c.merged.table("hooks")
	s := SetUp{
		Model:    cmp.Or(c.getenv("ANTHROPIC_MODEL"), c.merged.text("model")),
		Effort:   cmp.Or(c.getenv("CLAUDE_CODE_EFFORT_LEVEL"), c.merged.text("effortLevel")),
		Endpoint: c.account.endpoint,
		Payer:    c.account.payer,
		Servers:  c.servers.keys(),
		Current:  c.checkout.InFolders(projectSettings, ".claude/hooks"),
		Settings: c.checkout.InFolders(projectSettings),
	}
	s.Unread = map[string]string{}
	for _, name := range c.checkout.InFolders(".claude/settings.local.json") {
		s.Unread[name] = "every trial has your own local settings; put the arm's in " + projectSettings
	}
	s.Guards = counted(len(refusals(c.merged)), "deny or ask rule")
	s.Guards = append(s.Guards, counted(len(handlers(hooks, blockingEvents)), "blocking hook")...)
	if c.merged.table("sandbox")["enabled"] == true {
		s.Guards = append(s.Guards, "the sandbox")
	}
	commands := append(handlers(hooks, hooks.keys()), settings{"command": c.merged.text("apiKeyHelper")})
	s.addScripts(c.checkout, commands, c.servers.tables())
	return s
}

// refusals returns the rules that stop a tool. With nobody to ask, a rule to ask is one of them.
func refusals(s settings) []string {
	return append(s.table("permissions").texts("deny"), s.table("permissions").texts("ask")...)
}

func (c *claude) forbids(role string) error {
	for _, rule := range refusals(c.merged) {
		if slices.Contains([]string{"Agent", "Task", "Agent(" + role + ")", "Task(" + role + ")"}, rule) {
			return fmt.Errorf("the rule %s in your Claude Code settings keeps an agent from delegating to %s; take it out to test the role", rule, role)
		}
	}
	return nil
}

// settingsFor returns the settings of a call: all the layers, with their paths carried over to its clone.
func (c *claude) settingsFor(job Job) (settings, error) {
	layers, err := c.layersFor(job)
	if err != nil {
		return nil, err
	}
	// The client takes only one --settings, so an arm's own joins ours.
	if _, given := cutSettingsFlag(job.Args); given != "" {
		own, err := parseSettings("--settings", []byte(given))
		if !strings.HasPrefix(strings.TrimSpace(given), "{") {
			own, err = readSettings(c.host.absolute(given, job.Dir()))
		}
		if err != nil {
			return nil, err
		}
		layers = append(layers, claudeLayer{settings: own, base: c.checkout.Root})
	}

	turnedOff := c.merged.table("enabledPlugins").clone()
	maps.DeleteFunc(turnedOff, func(_ string, enabled any) bool { return enabled != false })
	all := settings{"permissions": settings{}, "env": settings{}, "enabledPlugins": turnedOff}
	for _, layer := range layers {
		all.merge(c.inClone(layer, job.Clone))
	}
	all.table("permissions").add("deny", "Edit("+rulePath(escaped(c.checkout.Root)+"/**")+")")
	for _, variable := range c.variables(job) {
		name, value, _ := strings.Cut(variable, "=")
		all.table("env")[name] = value
	}
	return all, nil
}

// cutSettingsFlag returns arguments without --settings, and its value.
func cutSettingsFlag(args []string) (others []string, value string) {
	for i, arg := range args {
		if value, found := strings.CutPrefix(arg, "--settings="); found {
			return slices.Concat(args[:i], args[i+1:]), value
		}
		if arg == "--settings" && i+1 < len(args) {
			return slices.Concat(args[:i], args[i+2:]), args[i+1]
		}
	}
	return args, ""
}
