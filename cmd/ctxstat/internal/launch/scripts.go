package launch

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A clone may lack a script that a hook or a server runs: Git may ignore it, or the commit may be older.
// The hook then lets every tool run, or none. This file finds those scripts. A file that a command only
// mentions is not among them, since it may be a secret.

// addScripts notes the files that some hooks and servers run. A hook may be a guard, so it must be that of
// today. A server, or a file that is loaded, may be the very code of a task, so the commit's own comes first.
func (s *SetUp) addScripts(c Checkout, hooks, servers []settings) {
	guards := c.scripts(hooks)
	s.Current = append(s.Current, guards...)
	s.Needed = c.withLoaded(append(guards, c.scripts(servers)...))
}

// scripts returns the files of the checkout that some hooks or servers run, from its root.
func (c Checkout) scripts(handlers []settings) (files []string) {
	for _, handler := range handlers {
		parsed, err := syntax.NewParser().Parse(strings.NewReader(commandLine(handler)), "")
		if err != nil {
			continue
		}
		for _, folder := range c.Folders {
			files = append(files, c.scriptsOfLine(parsed, filepath.Join(c.Root, folder))...)
		}
	}
	return files
}

// commandLine returns what a hook or a server runs, as shell text in which its variables still expand.
func commandLine(handler settings) string {
	line := handler.text("command")
	for _, arg := range handler.texts("args") {
		line += ` "` + arg + `"`
	}
	return line
}

func (c Checkout) scriptsOfLine(line *syntax.File, dir string) (files []string) {
	config := &expand.Config{
		Env: expand.ListEnviron("CLAUDE_PROJECT_DIR="+dir, "PWD="+dir),
		// Within a path, a command is nearly always "git rev-parse --show-toplevel".
		CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(out, c.Root)
			return err
		},
	}
	for node := range syntax.Preorder(line) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		var words []string
		for _, arg := range call.Args {
			word, _ := expand.Literal(config, arg) // on failure it is empty, and names no file
			words = append(words, word)
		}
		if len(words) == 2 && words[0] == "cd" {
			dir = from(dir, words[1])
		}
		files = append(files, c.scriptsOfCommand(words, dir)...)
	}
	return files
}

// interpreter matches a program that runs the script named after it.
var interpreter = regexp.MustCompile(`^(\w*sh|python[\d.]*|node|deno|bun|ruby|perl|php|uvx?|npx|tsx|env|exec|timeout|source|\.)$`)

// scriptsOfCommand returns a command's program and, if that is an interpreter, its script, where the checkout has them.
func (c Checkout) scriptsOfCommand(words []string, dir string) (files []string) {
	for i, word := range words {
		name, inside := c.file(from(dir, word))
		if inside {
			files = append(files, name)
		}
		isProgram := i == 0 || inside
		if isProgram && !interpreter.MatchString(filepath.Base(word)) {
			break // the rest are its arguments
		}
	}
	return files
}

var (
	// loadingLine matches a line with which a script loads another.
	loadingLine = regexp.MustCompile(`(?m)^\s*(import|from|source|\.) .*|\b(require|from ['"]).*`)
	moduleName  = regexp.MustCompile(`[\w-]+`)
)

// withLoaded returns some scripts, and the files of the same kind beside them that they load.
func (c Checkout) withLoaded(scripts []string) []string {
	for i := 0; i < len(scripts); i++ { // the list grows
		script := scripts[i]
		if path.Ext(script) == "" {
			continue // its kind is unknown, and it may be a compiled program
		}
		text, _ := os.ReadFile(filepath.Join(c.Root, script)) // what cannot be read loads nothing
		lines := strings.Join(loadingLine.FindAllString(string(text), -1), "\n")
		for _, word := range moduleName.FindAllString(lines, -1) {
			name, inside := c.file(filepath.Join(c.Root, path.Dir(script), word+path.Ext(script)))
			if inside && !slices.Contains(scripts, name) {
				scripts = append(scripts, name)
			}
		}
	}
	return scripts
}

// file returns an absolute path from the checkout's root, and whether it is a file within the checkout.
func (c Checkout) file(name string) (relative string, inside bool) {
	relative, _ = filepath.Rel(c.Root, name) // on failure it is empty, and so not local
	info, err := os.Stat(name)
	return filepath.ToSlash(relative), err == nil && info.Mode().IsRegular() && filepath.IsLocal(relative)
}

// from returns the path that a name has for a command in a folder.
func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
