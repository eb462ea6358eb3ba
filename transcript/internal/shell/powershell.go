package shell

import (
	"regexp"
	"strings"
)

// powerShellPiece matches the text of a statement, quotations included, and then what ends it.
var powerShellPiece = regexp.MustCompile(`((?:"[^"]*"|'[^']*'|>&|[^;&|\n])*)(&&|\|\||[;&|\n]|$)`)

// FromPowerShell returns a command for Parse that does what can be told of a
// PowerShell one. Only git and changes of folder mean the same in both languages,
// so every other statement becomes a program whose effects are unseen.
func FromPowerShell(command string) string {
	var out strings.Builder
	for _, piece := range powerShellPiece.FindAllStringSubmatch(command, -1) {
		statement, separator := strings.TrimSpace(piece[1]), piece[2]
		if statement == "" {
			continue
		}
		program, arguments, _ := strings.Cut(strings.ReplaceAll(statement, `\`, "/"), " ")
		switch strings.ToLower(program) {
		case "git", "git.exe":
			out.WriteString("git " + strings.ReplaceAll(arguments, "$null", "/dev/null"))
		case "cd", "set-location", "push-location":
			out.WriteString("cd " + strings.TrimPrefix(arguments, "-Path "))
		default:
			out.WriteString("powershell")
		}
		out.WriteString(" " + separator + " ")
	}
	return out.String()
}
