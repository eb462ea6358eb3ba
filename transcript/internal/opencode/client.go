// Package opencode reads OpenCode's sessions: the JSON files of version 1.1, and the
// SQLite databases of 1.19 and 2.
//
// Traps:
//   - A fork copies messages under new ids. They keep their times, which precede the fork's.
//   - An upgraded database holds a session in the tables of both versions.
//   - The request for a title is in no message. Version 2 has it in the session's total, without a model.
//   - Whether output includes reasoning depends on the version and the provider.
//   - In version 1 a message can be several requests, each with a step-finish part. Its own tokens are the last one's.
//   - For a typed command the client writes the call itself, in a message that is no request.
//   - An undo deletes messages. Version 2 keeps their usage in the session's total.
//   - Parts of the type patch list others' edits too.
package opencode

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/foreign"
)

const id transcript.Client = "opencode"

// Client describes OpenCode.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:             id,
		Name:           "OpenCode",
		Erases:         true,
		Homes:          homes,
		IsArchive:      func(path string) bool { return isDatabase(path) || isStorage(path) },
		IsNamedArchive: hasSessions,
		List:           list,
		Read:           read,
		Roles:          roleFormat(),
		Keeps: []string{
			".opencode", "opencode.json", "opencode.jsonc", "$OPENCODE_CONFIG", "$OPENCODE_CONFIG_DIR",
			".config/opencode", ".local/share/opencode", ".local/state/opencode",
			"$XDG_CONFIG_HOME/opencode", "$XDG_DATA_HOME/opencode", "$XDG_STATE_HOME/opencode",
		},
		Clutter: func(name string) bool { return name == "auth.json" },
	}
}

// homes names the archives themselves, since their folder also holds logins and copies of projects.
func homes(env descriptor.Env) []string {
	var paths []string
	for _, root := range descriptor.Below(env.Roots("XDG_DATA_HOME", ".local/share"), "opencode") {
		database := cmp.Or(env.Getenv("OPENCODE_DB"), "opencode.db")
		if !filepath.IsAbs(database) {
			database = filepath.Join(root, database)
		}
		paths = append(paths, database, filepath.Join(root, storageFolder))
		channels, _ := fs.Glob(os.DirFS(root), "opencode-*.db") // the pattern is valid
		paths = append(paths, descriptor.Below([]string{root}, channels...)...)
	}
	return paths
}

// A session is one agent's conversation.
type session struct {
	id, parent          string
	dir, title, version string
	created, changed    transcript.Time
	messages            int64
	inVersion2          bool
}

// An archive holds sessions.
type archive interface {
	// sessions returns them all or, if root is not empty, at least that one and those below it.
	sessions(root string) []session
	// messages visits a session's messages in order.
	messages(s session, visit func(kind string, message []byte, parts [][]byte))
	// total returns what a session has used by the client's own count, if that is kept.
	total(s session) (usage transcript.Usage, usd float64, kept bool)
	// hasOriginal reports whether a session is a fork of one that is still there, with such a total.
	hasOriginal(id string) bool
}

// view calls use with the archive at a path.
func view(path string, use func(archive)) error {
	if isStorage(path) {
		use(storage{root: path})
		return nil
	}
	var unknown error
	err := foreign.View(path, func(db *foreign.DB) {
		if !db.Has("session") && !db.Has("session_v2") {
			unknown = fmt.Errorf("%s has no table of sessions that this ctxstat knows", path)
		}
		use(database{db: db})
	})
	return cmp.Or(err, unknown)
}

// list returns an entry for each session that a person started, or whose parent is gone.
func list(path string) (entries []descriptor.Entry, err error) {
	err = view(path, func(a archive) {
		family := newFamily(a.sessions(""))
		for _, root := range family.roots {
			entry := descriptor.Entry{Head: build.Head{Client: id, Session: root.id, Dir: root.dir, Start: root.created}}
			for _, s := range family.from(root.id) {
				entry.Records += s.messages
				entry.Changed = max(entry.Changed, s.changed)
			}
			entries = append(entries, entry)
		}
	})
	return entries, err
}

// A family is some sessions as trees.
type family struct {
	roots    []session
	byID     map[string]session
	children map[string][]string
}

func newFamily(sessions []session) family {
	f := family{byID: map[string]session{}, children: map[string][]string{}}
	for _, s := range sessions {
		f.byID[s.id] = s
	}
	for _, s := range sessions {
		if _, hasParent := f.byID[s.parent]; hasParent {
			f.children[s.parent] = append(f.children[s.parent], s.id)
		} else {
			f.roots = append(f.roots, s)
		}
	}
	return f
}

// from returns a session and then all that descend from it. It returns none for an unknown id.
func (f family) from(root string) []session {
	first, known := f.byID[root]
	if !known {
		return nil
	}
	sessions := []session{first}
	for i := 0; i < len(sessions); i++ {
		for _, child := range f.children[sessions[i].id] {
			if child != root {
				sessions = append(sessions, f.byID[child])
			}
		}
	}
	return sessions
}
