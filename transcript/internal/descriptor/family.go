package descriptor

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
)

// A Family is the layout, common to several clients, in which a run's files share a name:
//
//	DIR/NAME.jsonl, or DIR/NAME/NAME.jsonl    the main transcript
//	DIR/NAME/subagents/...                    its subagents
type Family struct {
	// IsChild reports whether a file is a subagent's.
	IsChild func(file build.File) bool
	// Of returns the DIR and NAME of a file's run.
	Of func(file build.File) (dir, name string)
}

// SubagentsFolder holds a run's subagents.
const SubagentsFolder = "subagents"

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// IsUUID reports whether a name is a UUID in lower case.
func IsUUID(name string) bool { return uuid.MatchString(name) }

// Stem returns a file's name without any of its extensions.
func Stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// SessionFolder returns DIR/NAME if a file is below DIR/NAME/subagents.
func SessionFolder(path string) (string, bool) {
	const separator = string(filepath.Separator)
	i := strings.LastIndex(path, separator+SubagentsFolder+separator)
	if i < 0 {
		return "", false
	}
	return path[:i], true
}

// Group returns a run for each main transcript, and then one for each set of
// subagents whose main transcript is gone. It sets each file's Child.
func (f Family) Group(files []build.File) []RunFiles {
	type key struct{ dir, name string }
	var runs []RunFiles
	runsOf := map[key][]int{}       // copies of a main transcript each get the subagents
	mainDirs := map[string]string{} // by name
	for _, file := range files {
		if f.IsChild(file) {
			continue
		}
		dir, name := f.Of(file)
		file.Child = false
		mainDirs[name] = dir
		runsOf[key{dir, name}] = append(runsOf[key{dir, name}], len(runs))
		runs = append(runs, RunFiles{Session: name, Files: []build.File{file}})
	}
	for _, file := range files {
		if !f.IsChild(file) {
			continue
		}
		dir, name := f.Of(file)
		file.Child = true
		// A run that moved into a worktree leaves its files in two folders.
		if mainDir, found := mainDirs[name]; found && runsOf[key{dir, name}] == nil {
			dir = mainDir
		}
		if runsOf[key{dir, name}] == nil {
			runsOf[key{dir, name}] = []int{len(runs)}
			runs = append(runs, RunFiles{Session: name})
		}
		for _, i := range runsOf[key{dir, name}] {
			runs[i].Files = append(runs[i].Files, file)
		}
	}
	return runs
}

// Companions returns where the rest of a file's run may be. Subagents' files may
// also lie beside the main transcript, under names that begin with childPrefix.
func (f Family) Companions(file build.File, childPrefix string) []Place {
	var places []Place
	home, name := f.Of(file)
	for _, dir := range []string{home, filepath.Dir(file.Path)} {
		places = append(places, Place{Path: dir, Reach: Folder, Prefix: childPrefix})
		places = append(places, SessionPlaces(dir, name)...)
		places = append(places, SessionPlaces(dir, Stem(file.Path))...)
	}
	return places
}

// SessionPlaces returns where a folder has the files of the run with a name.
func SessionPlaces(dir, name string) []Place {
	base := filepath.Join(dir, name)
	return []Place{
		{Path: base + ".jsonl", Reach: File},
		{Path: filepath.Join(base, name+".jsonl"), Reach: File},
		{Path: filepath.Join(base, SubagentsFolder), Reach: Tree},
	}
}
