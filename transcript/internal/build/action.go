package build

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// Step records the actions of one command or edit. A call may take several
// steps, as a script does that runs several tools. If id names an open call, the
// step is one of its steps, and adds to the label and the files of its result.
func (w *Window) Step(id string, step Call, result ToolResult) {
	call := w.callFor(id)
	if result.Output == nil {
		result.Output = result.Text
	}

	effects := step.Effects
	if step.Command == "" && len(effects) == 0 {
		return
	}
	// Such a call counts as a lookup unless one of its steps changes something.
	call.Lookup = true

	dir := shell.Resolve(w.dir, step.Dir)
	if step.Command != "" {
		command := step.Command
		if result.Status != transcript.Denied {
			w.run.commands = append(w.run.commands, command)
		}
		if step.PowerShell {
			command = shell.FromPowerShell(command)
		}
		script := shell.Parse(command, dir)
		dir = "" // a script's paths are already resolved
		w.addGlances(call.request, script, result.Status, result.Time)
		effects = scriptEffects(script, result)
		call.Label = cmp.Or(call.Label, script.Program)
	}

	for _, action := range effects {
		action.Window = w.ID
		action.Time = result.Time
		action.Tool = step.Tool
		action.Continues = action.Verb == transcript.Conflict && strings.Contains(step.Command, " --continue")
		action.Status = cmp.Or(action.Status, result.Status)
		action.Path = shell.Resolve(dir, action.Path)
		call.note(&action)
		if action.Status == transcript.Done && action.View != nil {
			action.View = w.run.views.keep(*action.View, result)
		}
		if action.Status != transcript.Failed {
			w.actions.add(call.request, action)
		}
	}
}

// note collects what an action says about the call's result: which files it
// holds, what to label it, and whether the call did more than look.
func (c *openCall) note(action *transcript.Action) {
	if action.Verb != transcript.Read && action.Verb != transcript.Search {
		c.changes = true
	}
	ran := action.Status == transcript.Done || action.Status == transcript.Unlogged
	switch {
	case ran && action.Verb == transcript.Read && !slices.Contains(c.files, action.Path):
		c.files = append(c.files, action.Path)
	case c.Label == "" && action.Verb != transcript.Search:
		c.Label = action.Path
	}
}

// addGlances records the files that a command may have shown without being known to have read them.
func (w *Window) addGlances(request int, script shell.Script, status transcript.CallStatus, at transcript.Time) {
	if status == transcript.Denied {
		return
	}
	paths := script.Glances
	if status == transcript.Failed {
		// In "cat a.go && make", the file was shown even if make failed.
		for _, effect := range script.Effects {
			if effect.Verb == transcript.Read {
				paths = append(paths, effect.Path)
			}
		}
	}
	for _, path := range paths {
		w.actions.add(request, transcript.Action{
			Window: w.ID,
			Time:   at,
			Verb:   transcript.Glance,
			Status: transcript.Done,
			Path:   path,
		})
	}
}

// scriptEffects returns what a command is known to have done.
func scriptEffects(script shell.Script, result ToolResult) []transcript.Action {
	effects := script.Effects
	if len(effects) == 1 {
		effects[0].View = script.View
	}
	if result.Status == transcript.Denied {
		return effects
	}
	failed := result.Status == transcript.Failed
	writes := slices.ContainsFunc(effects, func(a transcript.Action) bool { return a.Verb.Writes() })
	reads := slices.ContainsFunc(effects, func(a transcript.Action) bool { return a.Verb == transcript.Read })

	// A command that failed may have written before it did.
	if script.Unseen || (failed && writes) {
		unseen := transcript.Action{Verb: transcript.Unseen, Path: script.Dir, Status: transcript.Done}
		effects = append(effects, unseen)
	}

	// A merge that conflicts fails, unless the script hides that, as "git merge x | tail"
	// does. If such a script also prints files, git's words could be a quotation.
	mayConflict := failed || (script.MergeMasked && !reads)
	if script.Merges && mayConflict {
		effects = append(effects, conflicts(script.Dir, result.Output)...)
	}
	return effects
}

// conflictLine matches git's report of a conflict. The one group that matches is the file.
var conflictLine = regexp.MustCompile(`(?m)^CONFLICT \([^)\n]+\): ` +
	`(?:Merge conflict in (.+)|(.+?) (?:deleted in|renamed to|added in) |(\S+))`)

// conflicts returns an action for each conflict that git, run in dir, reported.
func conflicts(dir string, output []byte) []transcript.Action {
	var actions []transcript.Action
	for _, match := range conflictLine.FindAllSubmatch(output, -1) {
		file := strings.TrimSpace(string(bytes.Join(match[1:], nil)))
		actions = append(actions, transcript.Action{
			Verb:   transcript.Conflict,
			Path:   shell.Resolve(dir, file),
			Status: transcript.Done,
		})
	}
	return actions
}
