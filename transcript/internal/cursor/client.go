package cursor

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// Client describes Cursor.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:         transcript.Cursor,
		Name:       "Cursor",
		TotalsOnly: true,
		Homes: func(env descriptor.Env) []string {
			return descriptor.Below(env.Roots("CURSOR_DATA_DIR", ".cursor"), "projects")
		},
		Identify:     identify,
		Companions:   func(file build.File) []descriptor.Place { return layout.Companions(file, "agent-") },
		Group:        group,
		Read:         readRun,
		ReadHeadless: readStream,
		Roles:        roleFormat(),
		Keeps: []string{
			".cursor", ".config/cursor", "$CURSOR_DATA_DIR", "$CURSOR_CONFIG_DIR", "$XDG_CONFIG_HOME/cursor", "Cursor/User",
			".cursorrules", ".cursorignore",
		},
		IsTranscriptName: descriptor.IsUUID,
		RanIn:            ranIn,
		Unread:           unread,
		WhyNotRead:       whyNotRead,
		ExportColumn:     func(header string) transcript.Column { return exportColumns[header] },
	}
}

const transcriptsFolder = "agent-transcripts"

var layout = descriptor.Family{IsChild: isChildFile, Of: familyOf}

func isChildFile(file build.File) bool {
	return filepath.Base(filepath.Dir(file.Path)) == descriptor.SubagentsFolder
}

func familyOf(file build.File) (dir, name string) {
	dir = filepath.Dir(file.Path)
	name = descriptor.Stem(file.Path)
	if isChildFile(file) {
		dir = filepath.Dir(dir)
		name = filepath.Base(dir)
	}
	if filepath.Base(dir) == name {
		dir = filepath.Dir(dir)
	}
	return dir, name
}

func group(files []build.File) []descriptor.RunFiles {
	// Cursor may file a copy of a conversation that stands by itself among another's subagents.
	mains := map[string]bool{}
	for _, file := range files {
		if !isChildFile(file) {
			mains[descriptor.Stem(file.Path)] = true
		}
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file build.File) bool {
		return isChildFile(file) && mains[descriptor.Stem(file.Path)]
	})

	runs := layout.Group(files)
	for i := range runs {
		run := &runs[i]
		// A file that a person renamed is told from its namesakes by its first prompt.
		if main := run.Files[0]; !main.Child && !descriptor.IsUUID(run.Session) {
			run.Session += "-" + main.Session
		}
		dropSmallerCopies(run)
	}
	return runs
}

// dropSmallerCopies keeps one of the files that have the same name, since their
// records have no ids to tell a copy by.
func dropSmallerCopies(run *descriptor.RunFiles) {
	var kept []build.File
	index := map[string]int{}
	for _, file := range run.Files {
		name := filepath.Base(file.Path)
		i, isCopy := index[name]
		switch {
		case !isCopy:
			index[name] = len(kept)
			kept = append(kept, file)
		case file.Size > kept[i].Size:
			run.Copies = append(run.Copies, kept[i])
			kept[i] = file
		default:
			run.Copies = append(run.Copies, file)
		}
	}
	run.Files = kept
}

// projectOf returns the name of the project folder that a transcript is in: the
// workspace's path with hyphens, which cannot be turned back into a path.
func projectOf(path string) string {
	before, _, found := strings.Cut(filepath.ToSlash(path), "/"+transcriptsFolder+"/")
	if !found {
		return ""
	}
	return filepath.Base(before)
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)

// ranIn compares only letters and digits, since it is not known which other
// characters Cursor keeps in a project's name.
func ranIn(file build.File, dir string) bool {
	hyphenated := func(path string) string { return strings.Trim(notAlphanumeric.ReplaceAllString(path, "-"), "-") }
	project := hyphenated(projectOf(file.Path))
	return project != "" && project == hyphenated(dir)
}

// unread tells a transcript in the older .txt form that is not also there as JSONL.
func unread(path string) (transcript.Warning, bool) {
	if !strings.Contains(filepath.Dir(path), transcriptsFolder) {
		return transcript.Warning{}, false
	}
	base := strings.TrimSuffix(path, ".txt")
	for _, newer := range []string{base, filepath.Join(base, filepath.Base(base))} {
		if _, err := os.Stat(newer + ".jsonl"); err == nil {
			return transcript.Warning{}, false
		}
	}
	return transcript.Warning{Code: "cursor-txt", Message: "%d Cursor transcript(s) in the older .txt form were not read."}, true
}

var oldTranscript = regexp.MustCompile(`^\s*user:\s+<`)

func whyNotRead(text []byte) string {
	switch {
	case oldTranscript.Match(text):
		return "is a Cursor transcript in the older .txt form, which is not read"
	case bytes.Contains(text, []byte("Input (w/o Cache Write)")), bytes.Contains(text, []byte("Max Mode,Model,Tokens")):
		return "is Cursor's usage export, whose rows name no run or role; ctxstat import adds it to the cost review"
	}
	return ""
}
