package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

func newCodex(host Host, checkout Checkout) (_ driver, err error) {
	c := &codex{host: host, checkout: checkout, project: map[string]settings{}}
	c.usersHome = cmp.Or(host.getenv("CODEX_HOME"), filepath.Join(host.Home, ".codex"))
	if resolved, err := filepath.EvalSymlinks(c.usersHome); err == nil {
		c.usersHome = resolved // as Codex names it
	}
	c.login, _ = readSettings(filepath.Join(c.usersHome, "auth.json")) // the client says what is wrong with it
	c.users, err = readSettings(filepath.Join(c.usersHome, "config.toml"))
	if err != nil {
		return nil, err
	}
	c.hooks, err = readSettings(filepath.Join(c.usersHome, "hooks.json"))
	if err != nil {
		return nil, err
	}
	keepBlockingHooks(c.hooks.table("hooks"))
	keepBlockingHooks(c.users.table("hooks"))
	c.personal = settings{}
	if dir := host.Administrators[transcript.Codex]; dir != "" {
		c.personal, err = readSettings(filepath.Join(dir, "config.toml"))
		if err != nil {
			return nil, err
		}
	}
	c.personal.merge(c.users)
	c.personal.merge(c.personal.table("profiles", c.personal.text("profile")).clone())
	c.merged = c.personal.clone()
	c.allHooks = c.hooks.table("hooks").clone()
	if err := c.readProject(); err != nil {
		return nil, err
	}
	c.allHooks.merge(c.merged.table("hooks"))

	inKeyring := slices.Contains([]string{"keyring", "auto"}, c.personal.text("cli_auth_credentials_store"))
	if inKeyring && len(c.login) == 0 && c.provider().text("env_key") == "" {
		return nil, errors.New("a trial cannot reach a Codex login that is kept in a keyring; " +
			`set cli_auth_credentials_store = "file" in your config.toml, and log in again`)
	}
	return c, c.checkPluginGuards()
}

// pluginGuard matches the key under which Codex notes its trust in a plugin's hook that can block a tool. Its group is the plugin.
var pluginGuard = regexp.MustCompile(`^([^/\\:]+@[^/\\:]+):.*:(?:pre_tool_use|permission_request):\d+:\d+$`)

// checkPluginGuards refuses a set-up in which a plugin guards the tools, since a call has no plugins.
func (c *codex) checkPluginGuards() error {
	trust := c.personal.table("hooks", "state")
	for _, key := range trust.keys() {
		m := pluginGuard.FindStringSubmatch(key)
		if m == nil || trust.table(key)["enabled"] == false {
			continue
		}
		if plugin := c.personal.table("plugins", m[1]); plugin != nil && plugin["enabled"] != false {
			return fmt.Errorf("the plugin %s has a hook that can block a tool, and it would not run in a trial; "+
				"copy it to your own hooks.json, and use /hooks in Codex to trust the copy and turn off the plugin's", m[1])
		}
	}
	return nil
}

// trusted reports whether the user lets Codex load the checkout's own settings.
func (c *codex) trusted() bool {
	dirs := []string{c.checkout.Main}
	for _, folder := range c.checkout.Folders {
		dirs = append(dirs, filepath.Join(c.checkout.Root, folder))
	}
	for dir, project := range c.users.table("projects") {
		resolved, _ := filepath.EvalSymlinks(dir) // a folder that is gone is none of these
		if slices.Contains(dirs, resolved) && tableOf(project).text("trust_level") == "trusted" {
			return true
		}
	}
	return false
}

func (c *codex) readProject() error {
	if !c.trusted() {
		return nil
	}
	for _, name := range c.checkout.InFolders(codexSettings) {
		file := filepath.Join(c.checkout.Root, name)
		config, err := readSettings(file)
		if err != nil {
			return err
		}
		hooks, err := readSettings(filepath.Join(filepath.Dir(file), "hooks.json"))
		if err != nil {
			return err
		}
		if len(config) > 0 {
			c.project[name] = config
		}
		c.merged.merge(config)
		c.allHooks.merge(hooks.table("hooks"))
	}
	return nil
}

// provider returns the table of the provider that the user has chosen, which a project cannot change.
func (c *codex) provider() settings {
	return c.personal.table("model_providers", c.personal.text("model_provider"))
}

// ruleFiles returns the user's files of allowed and forbidden commands, from their Codex home.
func (c *codex) ruleFiles() []string {
	names, _ := fs.Glob(os.DirFS(c.usersHome), "rules/*.rules") // the pattern is valid
	return names
}

// sandboxMode returns the sandbox of a call, or "" where the user's own profile of permissions
// is, which the flag would replace. A call is never without one, and never has a wider one than theirs.
func (c *codex) sandboxMode() string {
	switch profile := c.merged.text("default_permissions"); {
	case profile != "" && profile != ":danger-full-access":
		return ""
	case c.merged.text("sandbox_mode") == "read-only":
		return "read-only"
	}
	return "workspace-write"
}

func (c *codex) setUp() SetUp {
	s := SetUp{
		Model:    c.merged.text("model"),
		Effort:   c.merged.text("model_reasoning_effort"),
		Current:  c.checkout.InFolders(".codex/rules", ".codex/hooks.json", ".codex/hooks"),
		Settings: c.checkout.InFolders(codexSettings),
		Hidden:   slices.Sorted(maps.Keys(c.project)),
	}
	if !c.trusted() {
		s.Unread = map[string]string{}
		for _, name := range s.Settings {
			s.Unread[name] = "Codex reads it only in a project that you trust; start Codex here, and trust the folder"
		}
	}
	s.Endpoint, s.Payer = c.account()
	s.Guards = []string{"the " + cmp.Or(c.sandboxMode(), c.merged.text("default_permissions")) + " sandbox"}
	s.Guards = append(s.Guards, counted(len(c.ruleFiles()), "rules file")...)
	s.Guards = append(s.Guards, counted(len(handlers(c.allHooks, blockingEvents)), "blocking hook")...)
	servers := settings{}
	for _, name := range s.Hidden {
		servers.merge(c.project[name].table("mcp_servers"))
	}
	s.Servers = servers.keys()
	s.addScripts(c.checkout, handlers(c.allHooks, c.allHooks.keys()), servers.tables())
	// An old commit's settings are not the user's, where the checkout has none.
	for _, name := range c.checkout.InFolders(codexSettings) {
		if c.project[name] == nil {
			s.Current = append(s.Current, name)
		}
	}
	return s
}

func (c *codex) account() (endpoint, payer string) {
	provider := c.provider()
	endpoint = withoutSecrets(cmp.Or(provider.text("base_url"), c.personal.text("openai_base_url"), c.host.getenv("OPENAI_BASE_URL")))
	if name := c.personal.text("model_provider"); name != "" && name != "openai" {
		endpoint = cmp.Or(endpoint, "the provider "+name)
		if key := provider.text("env_key"); key != "" {
			return endpoint, "the API key in " + key
		}
		if provider["requires_openai_auth"] != true {
			return endpoint, "your account with the provider " + name
		}
	}
	endpoint = cmp.Or(endpoint, "OpenAI")
	switch {
	case c.login.text("OPENAI_API_KEY") != "" && c.login.text("auth_mode") != "chatgpt":
		return endpoint, "the API key that you logged in with"
	case c.login["tokens"] != nil:
		return endpoint, "your ChatGPT subscription"
	case len(c.login) == 0 && c.host.getenv("CODEX_API_KEY") != "":
		return endpoint, "the API key in CODEX_API_KEY"
	}
	return endpoint, "your Codex login"
}

func (c *codex) forbids(role string) error {
	if c.merged.table("agents")["enabled"] == false {
		return errors.New("agents.enabled = false in your Codex settings keeps an agent from delegating to " + role +
			"; take it out to test the role")
	}
	return nil
}

// usersConfigFor returns the config.toml of a call's home: the user's, less what is personal.
func (c *codex) usersConfigFor(call *Call) settings {
	config := c.inClone(c.users, call.Clone)
	config.drop("mcp_servers", "plugins", "marketplaces", "notify", "projects", "sqlite_home", "log_dir",
		"developer_instructions", "model_instructions_file")
	config.merge(settings{"features": settings{"memories": false}})
	for _, key := range config.keys() {
		if strings.HasSuffix(key, "_file") || strings.HasSuffix(key, "_json") {
			config[key] = c.host.absolute(config.text(key), c.usersHome)
		}
	}
	if c.trusted() {
		config["projects"] = settings{call.Clone: settings{"trust_level": "trusted"}}
	}
	// A hook runs only if the user has trusted it, which is noted under the path of its file.
	moved := strings.NewReplacer(c.usersHome, call.private, c.checkout.Root, call.Clone, c.checkout.Main, call.Clone)
	trust := config.table("hooks", "state")
	for _, key := range trust.keys() {
		trust[moved.Replace(key)] = trust[key]
	}
	return config
}

// inClone returns settings without the roles that they declare, and with their paths carried over to a clone.
func (c *codex) inClone(original settings, clone string) settings {
	config := original.clone()
	maps.DeleteFunc(config.table("agents"), func(_ string, value any) bool { return tableOf(value) != nil })

	if servers := config.table("mcp_servers"); servers != nil {
		config["mcp_servers"] = c.checkout.serversIn(servers, clone)
	}

	workspace := config.table("sandbox_workspace_write")
	roots := workspace.texts("writable_roots")
	workspace.drop("writable_roots")
	for _, root := range roots {
		workspace.add("writable_roots", c.checkout.granted(c.host.absolute(root, c.usersHome), clone)...)
	}

	profiles := config.table("permissions")
	for _, profile := range profiles.keys() {
		files := profiles.table(profile, "filesystem")
		for _, name := range files.keys() {
			if !strings.HasPrefix(name, "~") && !filepath.IsAbs(name) {
				continue // such as ":workspace_roots", which is the clone by itself
			}
			access := files[name]
			for _, twin := range c.checkout.twins(c.host.absolute(name, ""), clone) {
				files[strings.TrimSuffix(twin, "/**")] = access
				if access == "write" {
					files[name] = "read"
				}
			}
		}
	}
	return config
}
