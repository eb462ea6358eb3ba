package shell

import (
	"path"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// effect records what is done to the file with a name.
func (w *walker) effect(verb transcript.Verb, name string) { w.effectWithText(verb, name, unknown) }

// effects records the same for several files.
func (w *walker) effects(verb transcript.Verb, names []string) {
	for _, name := range names {
		w.effect(verb, name)
	}
}

// effectWithText records what is done to a file, and the text that is put in it,
// which may be unknown. An effect that is in doubt is not listed: a read becomes
// a glance, and a write makes the command Unseen.
func (w *walker) effectWithText(verb transcript.Verb, name, text string) {
	if !isFile(name) {
		return
	}
	file := w.resolve(name)
	inDoubt := w.optional || file == unknown || (w.tried && verb.Writes())
	if verb == transcript.Read && (inDoubt || isPattern(name)) {
		w.glance(name)
	}
	if verb == transcript.Commit || verb == transcript.Checkout {
		w.notePossibleCommit()
	}
	if inDoubt {
		if verb.Writes() {
			w.Unseen = true
		}
		return
	}
	action := transcript.Action{Verb: verb, Path: file}
	if text != unknown {
		action.New = text
		action.Known = true
	}
	w.Effects = append(w.Effects, action)
}

// notePossibleCommit notes that git may commit here. A commit stands even if a
// later part of the command fails, and one that may have happened is enough to
// put edits out of the reach of a restore.
func (w *walker) notePossibleCommit() { w.firstCommit = min(w.firstCommit, len(w.Effects)) }

// glance notes files that may be shown. A pattern stands for its folder, and an
// unknown name for the folder in which the command began.
func (w *walker) glance(names ...string) {
	for _, name := range names {
		shown := w.resolve(name)
		if shown == unknown {
			shown = Resolve(w.startDir, ".")
		}
		for isPattern(shown) && path.Dir(shown) != shown {
			shown = path.Dir(shown)
		}
		w.Glances = append(w.Glances, shown)
	}
}

// resolve returns the path that a name stands for, or unknown.
func (w *walker) resolve(name string) string {
	if name == unknown || len(w.dir) > maxPath {
		return unknown
	}
	if w.dir == unknown && !isAbsolute(name) {
		return unknown
	}
	return Resolve(w.dir, name)
}

// isFile tells the name of a file from that of a device or a standard stream.
func isFile(name string) bool {
	return name != "" && name != "-" && name != "NUL" && !strings.HasPrefix(name, "/dev/")
}

// isPattern reports whether the shell may expand a name into others.
func isPattern(name string) bool { return strings.ContainsAny(name, "*?[{") }
