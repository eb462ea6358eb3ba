package claude

import (
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestSettingsNameOnlyWhatWorks(t *testing.T) {
	for want, s := range map[string]transcript.Setting{
		`"skillOverrides": {"a": "off", "b": "off"}`: {Option: transcript.DropSkill, Values: []string{"a", "b"}},
		`"deniedMcpServers": [{"serverName": "a"}]`:  {Option: transcript.DropServer, Values: []string{"a"}},
		`"CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"`:    {Option: transcript.RoleModel, Values: []string{"claude-x"}, Role: "Explore"},
		`model: claude-x in the role's file`:         {Option: transcript.RoleModel, Values: []string{"claude-x"}, Role: "reviewer"},
	} {
		if got := setting(s); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for option, value := range map[transcript.Option]string{transcript.DropSkill: "plugin:a", transcript.MainModel: "gpt-6-luna"} {
		if got := setting(transcript.Setting{Option: option, Values: []string{value}}); got != "" {
			t.Errorf("got %q, which would not work", got)
		}
	}
}
