package opencode

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

const storageFolder = "storage"

func isStorage(path string) bool {
	if filepath.Base(path) != storageFolder {
		return false
	}
	for _, folder := range []string{"session", "message", "part"} {
		if info, err := os.Stat(filepath.Join(path, folder)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// A storage is the archive of version 1.1, with a file for each record:
//
//	session/PROJECT/SESSION.json
//	message/SESSION/MESSAGE.json
//	part/MESSAGE/PART.json
//
// Ids, and so the names of the files, sort by time.
type storage struct{ root string }

// files returns the records in a folder, in order. A folder that is not there has none.
func (st storage) files(folder ...string) []string {
	dir := filepath.Join(st.root, filepath.Join(folder...))
	names, _ := fs.Glob(os.DirFS(dir), "*.json") // the pattern is valid
	return descriptor.Below([]string{dir}, names...)
}

// content returns what a file holds. One that cannot be read is empty, and so counts as damaged.
func content(path string) []byte {
	text, _ := os.ReadFile(path)
	return text
}

func (st storage) sessions(root string) []session {
	var all []session
	var parser fastjson.Parser
	projects, _ := os.ReadDir(filepath.Join(st.root, "session")) // isStorage has seen it
	for _, project := range projects {
		files := st.files("session", project.Name())
		isRoot := func(file string) bool { return descriptor.Stem(file) == root }
		if root != "" && !slices.ContainsFunc(files, isRoot) {
			continue
		}
		for _, file := range files {
			record, _ := parser.ParseBytes(content(file)) // its messages count even if it is damaged
			s := session{
				id:      descriptor.Stem(file),
				parent:  jsonl.String(record, "parentID"),
				dir:     jsonl.String(record, "directory"),
				title:   jsonl.String(record, "title"),
				version: jsonl.String(record, "version"),
				created: jsonl.Millis(record, "time", "created"),
			}
			if root == "" {
				st.stamp(&s)
			}
			all = append(all, s)
		}
	}
	return all
}

// stamp counts a session's messages, and finds when the last of them changed.
func (st storage) stamp(s *session) {
	for _, file := range st.files("message", s.id) {
		if info, err := os.Stat(file); err == nil {
			s.messages++
			s.changed = max(s.changed, transcript.Time(info.ModTime().UnixMilli()))
		}
	}
}

func (st storage) messages(s session, visit func(kind string, message []byte, parts [][]byte)) {
	for _, file := range st.files("message", s.id) {
		var parts [][]byte
		for _, part := range st.files("part", descriptor.Stem(file)) {
			parts = append(parts, content(part))
		}
		visit("", content(file), parts)
	}
}

func (storage) total(session) (usage transcript.Usage, usd float64, kept bool) {
	return usage, 0, false
}

func (storage) hasOriginal(string) bool { return false }
