package launch

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// inClone returns a layer whose guards hold both in a clone and in the checkout.
func (c *claude) inClone(layer claudeLayer, clone string) settings {
	s := layer.clone()
	rules := refusals(s)
	permissions := s.table("permissions")
	permissions.drop("ask")
	for _, rule := range rules {
		permissions.add("deny", rule)
		permissions.add("deny", c.twinRules(rule, layer.base, clone)...)
	}

	files := s.table("sandbox", "filesystem")
	for _, key := range files.keys() {
		names := files.texts(key)
		if names == nil {
			continue
		}
		files.drop(key)
		for _, name := range names {
			name = c.host.absolute(name, layer.base)
			if strings.HasPrefix(key, "deny") {
				files.add(key, name)
			}
			files.add(key, c.checkout.granted(name, clone)...)
		}
	}

	// A hook that names the checkout gets a twin that names the clone. Any other is its own twin.
	if hooks := s.table("hooks"); hooks != nil {
		hooks.merge(replaced(hooks, c.checkout.Root+"/", clone+"/"))
	}
	return s
}

// pathRule matches a rule about files, with its tool and its pattern.
var pathRule = regexp.MustCompile(`^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\(([^!].*)\)$`)

// twinRules returns the rules that make one hold in a clone as it does in the
// checkout, and for the checkout's files when they are reached from a clone.
func (c *claude) twinRules(rule, base, clone string) (twins []string) {
	m := pathRule.FindStringSubmatch(rule)
	if m == nil { // such as a command that names a script in the checkout
		inHome := strings.Replace(c.checkout.Root, c.host.Home, "~", 1)
		return []string{strings.NewReplacer(c.checkout.Root, clone, inHome, clone).Replace(rule)}
	}
	for _, pattern := range c.absolutePatterns(m[2], base) {
		for _, twin := range append(c.checkout.twins(pattern, escaped(clone)), pattern) {
			twins = append(twins, m[1]+"("+rulePath(twin)+")")
		}
	}
	return twins
}

// absolutePatterns returns what a rule's pattern stands for. As in .gitignore, one without a slash holds at any depth.
func (c *claude) absolutePatterns(pattern, base string) (patterns []string) {
	switch {
	case strings.HasPrefix(pattern, "//"):
		if drive := driveInRule.FindStringSubmatch(pattern); drive != nil && filepath.Separator == '\\' {
			return []string{drive[1] + ":/" + drive[2]}
		}
		return []string{pattern[1:]}
	case strings.HasPrefix(pattern, "~/"):
		return []string{escaped(c.host.Home) + pattern[1:]}
	case strings.HasPrefix(pattern, "/"): // from the settings' folder, though people also mean the project's
		return slices.Compact([]string{escaped(base) + pattern, escaped(c.checkout.Root) + pattern})
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	for _, folder := range c.checkout.Folders {
		patterns = append(patterns, c.host.absolute(pattern, escaped(filepath.Join(c.checkout.Root, folder))))
	}
	return patterns
}

// driveInRule matches the form that a Windows path has in a rule: //c/Users.
var driveInRule = regexp.MustCompile(`^//(\w)/(.*)`)

// rulePath returns an absolute pattern as a rule writes it.
func rulePath(pattern string) string {
	if drive := filepath.VolumeName(pattern); drive != "" {
		return "//" + strings.ToLower(drive[:1]) + pattern[len(drive):]
	}
	return "/" + pattern
}

// escaped returns the pattern that matches only a path.
func escaped(name string) string {
	return strings.NewReplacer("[", `\[`, "]", `\]`, "*", `\*`).Replace(filepath.ToSlash(name))
}
