package build_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestPatchHasAnEffectForEachChange(t *testing.T) {
	patch := lt.Lines("*** Begin Patch", "*** Add File: new", "+one", "+two",
		"*** Update File: kept", "@@", "-a", "+b", " same", "+c", "*** Delete File: gone",
		"*** Update File: from", "*** Move to: to", "@@", "-d", "+e", "*** End Patch")
	lt.Equal(t, build.PatchEffects(patch), []transcript.Action{
		{Verb: transcript.Write, Path: "new", New: "one\ntwo\n", Known: true},
		{Verb: transcript.Edit, Path: "kept", Old: "a\n", New: "b\n"},
		{Verb: transcript.Edit, Path: "kept", New: "c\n"},
		{Verb: transcript.Arrange, Path: "gone"},
		{Verb: transcript.Arrange, Path: "from"},
		{Verb: transcript.Edit, Path: "to", Old: "d\n", New: "e\n"},
	})
}

func TestNoteOfAMissingNewlineDoesNotSplitAnEdit(t *testing.T) {
	lt.Equal(t, build.DiffEffects("a", "@@\n-x\n\\ No newline at end of file\n+y"),
		[]transcript.Action{{Verb: transcript.Edit, Path: "a", Old: "x\n", New: "y\n"}})
}
