package transcript_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestValidate(t *testing.T) {
	type windows = []transcript.Window
	main := transcript.Window{ID: transcript.MainID, Kind: transcript.Main}
	negative := []transcript.Request{{Usage: transcript.Usage{Read: -1}}}
	for _, c := range []struct {
		windows windows
		want    string
	}{
		{nil, "no main window"},
		{windows{{ID: "a", Kind: transcript.Subagent}}, "no main window"},
		{windows{main, {ID: "main", Parent: "main"}}, "not unique"},
		{windows{main, {ID: "a", Parent: "absent"}}, "does not descend"},
		{windows{main, {ID: "a", Parent: "b"}, {ID: "b", Parent: "a"}}, "does not descend"},
		{windows{main, {ID: "a", Parent: "main", Requests: negative}}, "negative"},
	} {
		lt.Fails(t, (&transcript.Tally{Windows: c.windows}).Validate(), c.want)
	}
	lt.Must(t, (&transcript.Tally{Windows: windows{main, {ID: "b", Parent: "a"}, {ID: "a", Parent: "main"}}}).Validate())
}

// Digests are stored. This is the start of the published SHA-256 value of "abc".
func TestDigestNeverChanges(t *testing.T) {
	lt.Equal(t, transcript.Digest("abc"), "ba7816bf8f01cfea")
	lt.Equal(t, transcript.RunID(transcript.Codex, "s"), transcript.Digest("codex\x00s"))
}

func TestCutLineNumber(t *testing.T) {
	for _, line := range []string{"12\ttext", "    12→text"} {
		if number, content, ok := transcript.CutLineNumber(line); number != 12 || content != "text" || !ok {
			t.Errorf("%q: got %d, %q, %t", line, number, content, ok)
		}
	}
	for _, line := range []string{"12 text", "\ttext", ""} {
		if _, _, ok := transcript.CutLineNumber(line); ok {
			t.Errorf("%q was taken for a numbered line", line)
		}
	}
}
