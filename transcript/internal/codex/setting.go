package codex

import (
	"strconv"

	"github.com/ctxstat/ctxstat/transcript"
)

// setting gives the settings that version 0.177.3 was seen to heed. It has none for the cache.
func setting(option transcript.Option, value string) string {
	switch option {
	case transcript.CompactAt:
		return "model_auto_compact_token_limit = " + value + " in ~/.codex/config.toml"
	case transcript.CompactNow:
		return "/compact"
	case transcript.Delegate:
		return `"Leave any search through many files to an explorer subagent." in AGENTS.md`
	case transcript.MainModel:
		return "model = " + strconv.Quote(value) + " in ~/.codex/config.toml"
	case transcript.RoleModel:
		return "model = " + strconv.Quote(value) + " in the role's file in .codex/agents"
	case transcript.DropRole:
		return "stop asking for " + value + ", and remove any file of it from .codex/agents"
	}
	return ""
}
