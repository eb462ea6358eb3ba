package fake

import (
	"fmt"
	"strings"
)

// A Call is a tool call with its result.
type Call struct {
	// Details, if set, are logged beside the result.
	Details *Details

	tool   string
	input  input
	result string

	// A call that starts a subagent has these, and gets its result by running it.
	role *Role
	work func(*Window)
}

// Read is a Read of a whole file. Its result has numbered lines.
func Read(path, content string) Call {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d\t%s", i+1, line)
	}
	return Call{tool: "Read", input: input{FilePath: path}, result: strings.Join(lines, "\n")}
}

// Bash is a shell command that succeeds.
func Bash(command, output string) Call {
	return Call{tool: "Bash", input: input{Command: command}, result: output}
}

// Edit is an edit that succeeds.
func Edit(path, from, to string) Call {
	return Call{tool: "Edit", input: input{FilePath: path, OldString: from, NewString: to}, result: "Updated " + path}
}

// A Role is a kind of subagent. An empty Model is the parent's.
type Role struct {
	Name, Model string
	Tools       []string
	// Instructions is the size in tokens of its own prompt and of the tools that it loads.
	Instructions int64
}

// Spawn starts a foreground subagent. work writes its replies, of which the last is its report.
func Spawn(role Role, prompt string, work func(*Window)) Call {
	return Call{
		tool:  "Agent",
		input: input{SubagentType: role.Name, Description: role.Name, Prompt: prompt},
		role:  &role,
		work:  work,
	}
}
