package opencode

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

func roleFormat() rolefile.Format {
	return rolefile.Format{
		Folder:       ".opencode",
		UserFolder:   ".config/opencode",
		Variable:     "OPENCODE_CONFIG_DIR",
		Extension:    ".md",
		Parse:        parseRole,
		EditingTools: []string{"edit"},
		ShellTools:   []string{"bash"},
	}
}

// actions are what a role can be denied. "edit" covers every tool that writes files.
var actions = []string{"read", "grep", "glob", "edit", "bash"}

// A rule allows or denies an action on what a pattern matches. The last that matches counts.
type rule struct{ Action, Resource, Effect string }

func parseRole(d *rolefile.Definition, text string) {
	h, err := rolefile.ReadHeader(text)
	if err != nil && !errors.Is(err, rolefile.ErrNoHeader) {
		d.Note("header-invalid", "What OpenCode makes of this file is not known: %v.", err)
	}
	d.Name = strings.TrimSuffix(filepath.Base(d.File), ".md")
	d.Model = h.Model()
	if h.Text("mode") == "primary" {
		d.Problem = "its mode is primary, so no agent can delegate to it"
		return
	}
	rules := rulesOf(h)
	d.Tools = []string{}
	for _, action := range actions {
		if denies(rules, action) {
			d.Denied = append(d.Denied, action)
		} else {
			d.Tools = append(d.Tools, action)
		}
	}
	d.Inherits = d.Denied == nil
	if !h.Has("permissions") {
		h.NoteMisspelt(d, "description", "mode", "model", "permission", "tools")
	}
}

// rulesOf returns a header's rules in any of their three forms, the preferred form last.
func rulesOf(h rolefile.Header) (rules []rule) {
	var switches map[string]bool
	h.Decode("tools", &switches)
	// A value with patterns of its own leaves some use of the action, and is passed over.
	var effects map[string]yaml.Node
	h.Decode("permission", &effects)
	for _, action := range slices.Concat([]string{"*"}, actions) {
		if on, given := switches[action]; given && !on {
			rules = append(rules, rule{Action: action, Effect: "deny"})
		} else if given {
			rules = append(rules, rule{Action: action, Effect: "allow"})
		}
		if effect, given := effects[action]; given {
			rules = append(rules, rule{Action: action, Effect: effect.Value})
		}
	}
	var listed []rule
	h.Decode("permissions", &listed)
	return append(rules, listed...)
}

// denies reports whether rules leave no use of an action at all.
func denies(rules []rule, action string) (denied bool) {
	for _, r := range rules {
		applies := r.Action == action || r.Action == "*" || r.Action == "shell" && action == "bash"
		switch {
		case applies && r.Effect != "deny":
			denied = false
		case applies && (r.Resource == "" || r.Resource == "*"):
			denied = true
		}
	}
	return denied
}
