package claude

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

func FuzzRoleIsOfferedNoDeniedOrUnknownTool(f *testing.F) {
	f.Add("tools: Read, Edit, mcp__db__query, Reed\ndisallowedTools: Edit, mcp__db")
	f.Add("memory: project\ndisallowedTools: [Write]")
	f.Fuzz(func(t *testing.T, fields string) {
		var d rolefile.Definition
		parseRole(&d, "---\nname: a\ndescription: b\n"+fields+"\n---\n")
		for _, tool := range d.Tools {
			if roleDenies(&d, tool) || !isKnownTool(tool) {
				t.Fatalf("%s is offered: %+v", tool, d)
			}
		}
	})
}
