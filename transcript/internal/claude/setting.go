package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// compactBuffer is by how many tokens a compaction comes before the end of the window.
	compactBuffer = 33_000
	// defaultCompactWindow is the default of autoCompactWindow, where the model's own window is larger.
	defaultCompactWindow = 400_000
)

func compactsAt(_, modelWindow int64) int64 {
	return min(cmp.Or(modelWindow, defaultCompactWindow), defaultCompactWindow) - compactBuffer
}

func inSettings(format string, args ...any) string {
	return fmt.Sprintf(format, args...) + " in ~/.claude/settings.json"
}

// setting gives the settings that version 2.1.358 was seen to heed.
func setting(s transcript.Setting) string {
	if !canSet(s.Option, s.Value()) {
		return ""
	}
	each := func(format string) string {
		var entries []string
		for _, value := range s.Values {
			if s.Option == transcript.DropRole {
				value = "Agent(" + value + ")"
			}
			entries = append(entries, fmt.Sprintf(format, value))
		}
		return strings.Join(entries, ", ")
	}
	switch s.Option {
	case transcript.CacheLifetime:
		return inSettings(`"promptCacheTtl": %q`, s.Value())
	case transcript.ChildCacheLifetime:
		return inSettings(`"subagentPromptCacheTtl": %q`, s.Value())
	case transcript.CompactAt:
		tokens, _ := strconv.Atoi(s.Value())
		return inSettings(`"autoCompactWindow": %d`, tokens+compactBuffer)
	case transcript.CompactNow:
		return "/compact"
	case transcript.Delegate:
		return `"Leave any search through many files to the Explore subagent." in CLAUDE.md`
	case transcript.MainModel:
		return inSettings(`"model": %q`, s.Value())
	case transcript.RoleModel:
		return roleModelSetting(s.Role, s.Value())
	case transcript.DropServer:
		return inSettings(`"deniedMcpServers": [%s]`, each(`{"serverName": %q}`))
	case transcript.DropSkill:
		return inSettings(`"skillOverrides": {%s}`, each(`%q: "off"`))
	case transcript.DropRole:
		return inSettings(`"permissions": {"deny": [%s]}`, each("%q"))
	}
	return ""
}

// canSet is false for another maker's model, and for what comes with a plugin or an account and so goes only as a whole.
func canSet(option transcript.Option, value string) bool {
	switch option {
	case transcript.MainModel, transcript.RoleModel:
		return strings.HasPrefix(value, "claude-")
	case transcript.DropSkill:
		return !strings.Contains(value, ":")
	case transcript.DropServer:
		return !strings.HasPrefix(value, "claude_ai_") && !strings.HasPrefix(value, "plugin_")
	}
	return true
}

// roleModelSetting uses the environment for a role that has no file of the user's.
func roleModelSetting(role, model string) string {
	switch {
	case slices.Contains([]string{"general-purpose", "claude", "workflow-subagent", transcript.UnknownRole}, role):
		return inSettings(`"env": {"CLAUDE_CODE_SUBAGENT_MODEL": %q}`, model)
	case slices.Contains([]string{"Explore", "Plan", "claude-code-guide", "statusline-setup"}, role) || strings.Contains(role, ":"):
		return inSettings(`"env": {"CLAUDE_CODE_SUBAGENT_MODEL": %q, "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}`, model) +
			", which moves every subagent"
	}
	return "model: " + model + " in the role's file in .claude/agents"
}
