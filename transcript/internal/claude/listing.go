package claude

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// notInToolNames matches what a server's name loses in the names of its tools.
var notInToolNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// listedEntries returns the servers, skills, roles or files that an attachment lists.
// size is the length of all the text that it was sent as.
func listedEntries(attachment *fastjson.Value, kind string, size int) (entries []transcript.Entry) {
	add := func(kind transcript.EntryKind, name, text []byte) {
		size -= len(text)
		if last := len(entries) - 1; last >= 0 && entries[last].Name == string(name) {
			entries[last].Weight += len(text)
		} else if len(text) > 0 {
			entries = append(entries, transcript.Entry{Kind: kind, Name: string(name), Weight: len(text)})
		}
	}
	addFile := func(file *fastjson.Value) {
		path := shell.Resolve("", jsonl.String(file, "path"))
		add(transcript.FileEntry, []byte(path), file.GetStringBytes("content"))
	}
	switch kind {
	case "instructions":
		for _, file := range attachment.GetArray("files") {
			addFile(file)
		}
	case "nested_memory":
		addFile(attachment.Get("content"))
	case "skill_listing":
		listing := attachment.GetStringBytes("content")
		if isFull(listing) {
			add(transcript.SkillEntry, nil, listing)
		} else {
			eachListed(listing, func(name, line []byte) { add(transcript.SkillEntry, name, line) })
		}
	case "agent_listing_delta":
		builtIn := attachment.GetArray("builtInTypes")
		for _, text := range attachment.GetArray("addedLines") {
			eachListed(text.GetStringBytes(), func(name, line []byte) {
				if !slices.ContainsFunc(builtIn, func(v *fastjson.Value) bool { return bytes.Equal(v.GetStringBytes(), name) }) {
					add(transcript.RoleEntry, name, line)
				}
			})
		}
	case "deferred_tools_delta": // a deferred tool costs only its name
		for _, text := range attachment.GetArray("addedLines") {
			if rest, isServers := bytes.CutPrefix(text.GetStringBytes(), []byte("mcp__")); isServers {
				server, _, _ := bytes.Cut(rest, []byte("__"))
				add(transcript.ServerEntry, server, text.GetStringBytes())
			}
		}
	case "mcp_instructions_delta":
		blocks := attachment.GetArray("addedBlocks")
		names := attachment.GetArray("addedNames")
		for i := range min(len(blocks), len(names)) {
			server := notInToolNames.ReplaceAll(names[i].GetStringBytes(), []byte("_"))
			add(transcript.ServerEntry, server, blocks[i].GetStringBytes())
		}
	}
	if entries != nil && size > 0 {
		entries = append(entries, transcript.Entry{Weight: size})
	}
	return entries
}

// isFull reports whether a listing of skills is at the client's cap, which is 8,000 or 30,000 characters by
// the model. What one skill leaves is then filled by the others, so none has a cost of its own.
func isFull(listing []byte) bool {
	size := utf8.RuneCount(listing)
	return size > 7_600 && size < 8_400 || size > 28_500
}

// eachListed visits the lines of a list of "- name: description", each with the name that it belongs to.
func eachListed(text []byte, visit func(name, line []byte)) {
	var name []byte
	for line := range bytes.Lines(text) {
		if rest, opens := bytes.CutPrefix(line, []byte("- ")); opens {
			// A description may have a list of its own, whose points are seldom one word.
			if word, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(": ")); !bytes.Contains(word, []byte(" ")) {
				name = word
			}
		}
		if name != nil {
			visit(name, line)
		}
	}
}

// noteTypedSkill notes a skill that a person called up as a command.
func (r *reader) noteTypedSkill(record *fastjson.Value) {
	text := record.GetStringBytes("message", "content")
	if jsonl.HasPrefix(text, "<command-") {
		r.run.NoteSkill(bytes.TrimPrefix(jsonl.Between(text, "command-name"), []byte("/")))
	}
}
