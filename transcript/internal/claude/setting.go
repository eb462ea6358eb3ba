package claude

import (
	"fmt"
	"strconv"

	"github.com/ctxstat/ctxstat/transcript"
)

// compactBuffer is by how many tokens a compaction comes before the end of the window.
const compactBuffer = 33_000

// setting gives the settings that version 2.1.358 was seen to heed.
func setting(option transcript.Option, value string) string {
	inSettings := func(format string, args ...any) string {
		return fmt.Sprintf(format, args...) + " in ~/.claude/settings.json"
	}
	switch option {
	case transcript.CacheLifetime:
		return inSettings(`"promptCacheTtl": %q`, value)
	case transcript.ChildCacheLifetime:
		return inSettings(`"subagentPromptCacheTtl": %q`, value)
	case transcript.CompactAt:
		tokens, _ := strconv.Atoi(value)
		return inSettings(`"autoCompactWindow": %d`, tokens+compactBuffer)
	case transcript.CompactNow:
		return "/compact"
	case transcript.Delegate:
		return `"Leave any search through many files to the Explore subagent." in CLAUDE.md`
	case transcript.MainModel:
		return inSettings(`"model": %q`, value)
	case transcript.RoleModel:
		return "model: " + value + " in the role's file in .claude/agents"
	case transcript.DropServer:
		return "/mcp, and disable " + value
	case transcript.DropSkill:
		return inSettings(`"skillOverrides": {%q: "off"}`, value)
	case transcript.DropRole:
		return inSettings(`"permissions": {"deny": [%q]}`, "Agent("+value+")")
	}
	return ""
}
