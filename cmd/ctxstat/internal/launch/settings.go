package launch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/pelletier/go-toml/v2"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// Settings are a client's settings file, or a table within one. They have no type of
// their own because a key that ctxstat has never heard of may be a guard, and must be passed on.
type settings map[string]any

// readSettings reads a JSON or TOML file. One that does not exist is empty.
// One that cannot be read is an error, since a call would lack its guards.
func readSettings(file string) (settings, error) {
	if !exists(file) {
		return settings{}, nil
	}
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	return parseSettings(file, text)
}

func parseSettings(file string, text []byte) (settings, error) {
	s := settings{}
	decode := json.Unmarshal
	if filepath.Ext(file) == ".toml" {
		decode = toml.Unmarshal
	}
	err := decode(text, &s)
	if err == nil || len(bytes.TrimSpace(text)) == 0 {
		return s, nil
	}
	line := 1
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		line += bytes.Count(text[:syntax.Offset], []byte("\n"))
	} else if syntax, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ = syntax.Position()
	}
	return nil, fmt.Errorf("%s:%d: %w; mend it, since trials take their guards from it", file, line, err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

func tableOf(value any) settings {
	if table, is := value.(map[string]any); is {
		return table
	}
	table, _ := value.(settings)
	return table
}

// table returns the table at a path of keys, or nil.
func (s settings) table(keys ...string) settings {
	for _, key := range keys {
		s = tableOf(s[key])
	}
	return s
}

func (s settings) text(key string) string {
	text, _ := s[key].(string)
	return text
}

func (s settings) list(key string) []any {
	list, _ := s[key].([]any)
	return list
}

// texts returns the strings in a list.
func (s settings) texts(key string) (texts []string) {
	for _, value := range s.list(key) {
		if text, is := value.(string); is {
			texts = append(texts, text)
		}
	}
	return texts
}

// add appends strings to a list, unless it has them.
func (s settings) add(key string, texts ...string) {
	for _, text := range texts {
		s.merge(settings{key: []any{text}})
	}
}

func (s settings) keys() []string { return slices.Sorted(maps.Keys(s)) }

// tables returns the values of a table of tables, in the order of their keys.
func (s settings) tables() (tables []settings) {
	for _, key := range s.keys() {
		tables = append(tables, s.table(key))
	}
	return tables
}

func (s settings) drop(keys ...string) {
	for _, key := range keys {
		delete(s, key)
	}
}

// merge lays other settings over these: tables are merged, lists are joined, and any other value replaces the old one.
func (s settings) merge(over settings) {
	for key, value := range over {
		list, isList := value.([]any)
		switch {
		case tableOf(value) != nil:
			if s.table(key) == nil {
				s[key] = settings{}
			}
			s.table(key).merge(tableOf(value))
		case isList:
			joined := append([]any{}, s.list(key)...)
			for _, item := range list {
				if !slices.ContainsFunc(joined, func(old any) bool { return reflect.DeepEqual(old, item) }) {
					joined = append(joined, item)
				}
			}
			s[key] = joined
		default:
			s[key] = value
		}
	}
}

// clone returns a copy whose tables and lists can be changed. The tables within lists are shared.
func (s settings) clone() settings {
	copied := settings{}
	copied.merge(s)
	return copied
}

// blockingEvents are those at which a hook can keep a tool from running, in both clients.
var blockingEvents = []string{"PreToolUse", "PermissionRequest"}

// keepBlockingHooks drops all other hooks from a table of them by event.
func keepBlockingHooks(hooks settings) {
	maps.DeleteFunc(hooks, func(event string, value any) bool {
		_, isEvent := value.([]any)
		return isEvent && !slices.Contains(blockingEvents, event)
	})
}

// handlers returns what a table of hooks runs at some events.
func handlers(hooks settings, events []string) (all []settings) {
	for _, event := range events {
		for _, matcher := range hooks.list(event) {
			for _, handler := range tableOf(matcher).list("hooks") {
				all = append(all, tableOf(handler))
			}
		}
	}
	return all
}

// Commands returns the commands that a file would have a client run, as hooks or MCP servers.
// There are none unless it is a file of settings.
func Commands(name, text string) (commands []string) {
	if !slices.Contains([]string{".mcp.json", "settings.json", "config.toml"}, strings.ToLower(path.Base(name))) {
		return nil
	}
	// Nothing is run from a file that cannot be read.
	decoded, _ := textfile.ReadAll(strings.NewReader(text), name, textfile.MaxBytes)
	s, _ := parseSettings(name, decoded)
	hooks := s.table("hooks")
	for _, entry := range slices.Concat(handlers(hooks, hooks.keys()), s.table("mcpServers").tables(), s.table("mcp_servers").tables()) {
		if command := entry.text("command"); command != "" {
			commands = append(commands, strings.Join(append([]string{command}, entry.texts("args")...), " "))
		}
	}
	return commands
}

// counted returns a phrase such as "3 deny rules", or none for none.
func counted(n int, thing string) []string {
	if n == 0 {
		return nil
	}
	return []string{english.Plural(n, thing, "")}
}

// withoutSecrets returns a URL less its user, password and query.
func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an address that is no URL"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
