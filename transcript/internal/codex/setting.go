package codex

import (
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// setting gives the settings that version 0.177.3 was seen to heed. It has none for the cache.
func setting(s transcript.Setting) string {
	const inConfig = " in ~/.codex/config.toml"
	model := strconv.Quote(s.Value())
	isModel := s.Option == transcript.MainModel || s.Option == transcript.RoleModel
	if isModel && !strings.HasPrefix(s.Value(), "gpt-") {
		return ""
	}
	switch s.Option {
	case transcript.CompactAt:
		return "model_auto_compact_token_limit = " + s.Value() + inConfig
	case transcript.CompactNow:
		return "/compact"
	case transcript.Delegate:
		// A subagent otherwise starts with the whole conversation.
		return `"Leave any search through many files to a subagent, spawned with fork_turns set to none." in AGENTS.md`
	case transcript.MainModel:
		return "model = " + model + inConfig
	case transcript.RoleModel:
		switch s.Role {
		case reviewRole:
			return "review_model = " + model + inConfig
		case defaultRole, "explorer", "worker": // which have no file
			return "agents.default_subagent_model = " + model + inConfig
		}
		return "model = " + model + " in the role's file in .codex/agents"
	case transcript.DropRole:
		return "stop asking for " + strings.Join(s.Values, ", ") + ", and remove any file of it from .codex/agents"
	}
	return ""
}

// compactsAt is 90% of the model's window. The log gives 95% of that.
func compactsAt(loggedWindow, _ int64) int64 { return loggedWindow * 90 / 95 }
