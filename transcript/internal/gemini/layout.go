package gemini

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// The files of a project, whose folder before 0.29 is named by the SHA-256 of its path:
//
//	.project_root                 its path, from 0.29
//	chats/session-MINUTE-ID.*     main transcripts and, up to 0.36, subagents
//	chats/PARENT/SESSION.*        subagents

const sessionPrefix = "session-"

// isNested reports whether a file is a subagent's, in a folder named after its parent.
func isNested(file build.File) bool {
	return file.Child && !strings.HasPrefix(filepath.Base(file.Path), sessionPrefix)
}

// chatsOf returns the folder that holds the main transcript of a file's run.
func chatsOf(file build.File) string {
	if isNested(file) {
		return filepath.Dir(filepath.Dir(file.Path))
	}
	return filepath.Dir(file.Path)
}

// sessionOf returns the session of a file's run.
func sessionOf(file build.File) string {
	if isNested(file) {
		return filepath.Base(filepath.Dir(file.Path))
	}
	return file.Session
}

// projectOf returns the folder in which a file's run worked, or "".
func projectOf(file build.File) string {
	folder := filepath.Dir(chatsOf(file))
	name := filepath.Base(folder)
	if root := rootOf(folder); root != "" || len(name) != hex.EncodedLen(sha256.Size) {
		return root
	}
	for _, path := range knownProjects(filepath.Dir(folder)) {
		if sum := sha256.Sum256([]byte(path)); hex.EncodeToString(sum[:]) == name {
			return path
		}
	}
	return ""
}

func rootOf(folder string) string {
	text, _ := os.ReadFile(filepath.Join(folder, ".project_root")) // old versions have none
	return strings.TrimSpace(string(text))
}

// knownProjects returns the paths of the projects that have a named folder in tmp, or once had.
func knownProjects(tmp string) (paths []string) {
	text, _ := os.ReadFile(filepath.Join(tmp, "..", "projects.json"))
	registry, _ := fastjson.ParseBytes(text) // without it, the folders may still tell
	jsonl.Fields(registry, func(path []byte, _ *fastjson.Value) { paths = append(paths, string(path)) }, "projects")
	folders, _ := os.ReadDir(tmp)
	for _, folder := range folders {
		paths = append(paths, rootOf(filepath.Join(tmp, folder.Name())))
	}
	return paths
}

func companions(file build.File) []descriptor.Place {
	chats := chatsOf(file)
	places := []descriptor.Place{{Path: filepath.Join(chats, sessionOf(file)), Reach: descriptor.Tree}}
	if isNested(file) {
		places = append(places, descriptor.Place{Path: chats, Reach: descriptor.Folder, Prefix: sessionPrefix})
	}
	names, _ := fs.Glob(os.DirFS(chats), sessionPrefix+"*.json") // the pattern is valid
	for _, path := range descriptor.Below([]string{chats}, names...) {
		places = append(places, descriptor.Place{Path: path, Reach: descriptor.File})
	}
	return places
}

// group sorts files into runs by their session, in whichever folder they are.
func group(files []build.File) []descriptor.RunFiles {
	files, copies := withoutCopies(files)
	first := map[string]transcript.Time{} // when each session's main transcript starts
	for _, file := range files {
		if !file.Child && file.Start > 0 {
			first[file.Session] = min(cmp.Or(first[file.Session], file.Start), file.Start)
		}
	}
	for i, file := range files {
		// It may be a subagent's from before 0.31, which only its parent's records can tell.
		files[i].Page = !file.Child && filepath.Ext(file.Path) == ".json" && file.Start > first[file.Session]
	}
	family := descriptor.Family{
		IsChild: func(file build.File) bool { return file.Child || file.Page },
		Of:      func(file build.File) (dir, name string) { return "", sessionOf(file) },
	}
	runs := family.Group(files)
	for i, run := range runs {
		runs[i].Copies = copies[run.Session]
	}
	return runs
}

// withoutCopies keeps the longest copy of each transcript, and returns the others by their run's session.
func withoutCopies(files []build.File) (kept []build.File, copies map[string][]build.File) {
	type transcriptID struct {
		session, name string
		start         transcript.Time
	}
	copies = map[string][]build.File{}
	index := map[transcriptID]int{}
	for _, file := range files {
		of := transcriptID{session: file.Session, name: filepath.Base(file.Path), start: file.Start}
		i, isCopy := index[of]
		if !isCopy {
			index[of] = len(kept)
			kept = append(kept, file)
			continue
		}
		if file.Size > kept[i].Size || file.Size == kept[i].Size && rootOf(filepath.Dir(chatsOf(file))) != "" {
			kept[i], file = file, kept[i]
		}
		copies[sessionOf(file)] = append(copies[sessionOf(file)], file)
	}
	return kept, copies
}
