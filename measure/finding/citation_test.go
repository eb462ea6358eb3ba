package finding

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/transcript"
)

// tenLines is a file whose fifth line is "v5 = 5".
const tenLines = "v1 = 1\nv2 = 2\nv3 = 3\nv4 = 4\nv5 = 5\nv6 = 6\nv7 = 7\nv8 = 8\nv9 = 9\nv10 = 10\n"

// treeOf returns a tree at /p whose files have ten lines, or twenty if "long" is in their path.
func treeOf(names ...string) *Tree {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(strings.Repeat(tenLines, 1+strings.Count(name, "long")))}
	}
	return NewTree(files, "/p")
}

func TestCitationForms(t *testing.T) {
	for text, want := range map[string]string{
		"a.go:12":                      "[a.go:12]",
		"(./d/a.go:12–20)":             "[d/a.go:12-20]",
		"a.go:12:5":                    "[a.go:12]",
		"a.go#L12-L14":                 "[a.go:12-14]",
		"`a.go:1,4-6` and `:9`":        "[a.go:1 a.go:4-6 a.go:9]",
		"`a.go` at lines 3-4":          "[a.go:3-4]",
		"**a.go** (~line 3)":           "[a.go:3]",
		"~a.go:3":                      "[a.go:3]",
		"[a.go:3](/p/my%20dir/a.go:3)": "[/p/my dir/a.go:3]",
		`C:\p\a.go:3`:                  "[C:/p/a.go:3]",
		"(app/(shop)/[id].tsx:3)":      "[app/(shop)/[id].tsx:3]",
		"routes/$id.tsx:3":             "[routes/$id.tsx:3]",
		"Makefile:3, .gitignore:4":     "[Makefile:3 .gitignore:4]",
		"src/größe.odd:3":              "[src/größe.odd:3]",
		"[a](https://github.com/o/r/blob/c/d/a.go#L3)": "[d/a.go:3]",

		"https://example.com/a.js:80 http://h.sh:80": "[]",
		"localhost:8080 db.prod:5432 10.0.0.1:22":    "[]",
		"ghcr.io/o/a.b:1 Node.js:18 a.go:1.22":       "[]",
		"at 12:30, self.count:0, Profile:3, line 5":  "[]",
		"```\na.go:3\n```":                           "[]",
	} {
		if got := fmt.Sprint(citationsOf(cite.InMarkdown(text))); got != want {
			t.Errorf("%q cites %s, want %s", text, got, want)
		}
	}
}

func statesOf(citations []Citation) string {
	var states []string
	for _, c := range citations {
		states = append(states, string(c.State))
	}
	return strings.Join(states, " ")
}

func TestStatesInTheTree(t *testing.T) {
	tree := treeOf("a.go", "d/b.go", "x/c.go", "y/c.go", "e.go", "long/e.go", "my notes.md")
	for text, want := range map[string]string{
		"a.go:5 has `v5 = 5`":          "matches",
		"a.go:2-6 has `v5  =  5`":      "matches",
		"a.go:2 has `v5 = 5`":          "near",
		"a.go:1 has `v5 = 5`":          "exists",
		"/p/a.go:10":                   "exists",
		"b.go:1":                       "exists",
		"b/d/b.go:1":                   "exists",
		"my notes.md:1":                "exists",
		"a.go:11":                      "false",
		"a.go:0":                       "false",
		"a.go:5-50":                    "false",
		"none.go:1":                    "false",
		"/p/b.go:1":                    "false",
		"c.go:11":                      "false",
		"c.go:1":                       "unchecked",
		"e.go:15":                      "unchecked",
		"/q/a.go:99":                   "unchecked",
		"../a.go:99":                   "unchecked",
		"a.go:1 listens on `:8080` ok": "exists unchecked",
	} {
		result := Check("- [P1] "+text, nil, tree)
		if got := statesOf(result.Findings[0].Citations); got != want || (result.Failures != nil) != (want == "false") {
			t.Errorf("%q is %q and fails with %q, want %q", text, got, result.Failures, want)
		}
	}
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "root")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(outer, "out.go"), []byte(tenLines), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../out.go", filepath.Join(dir, "link.go")); err != nil {
		t.Skip(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	tree := NewTree(root.FS(), dir)
	for _, name := range []string{"link.go", "../out.go", dir + "/../out.go", outer + "/out.go"} {
		if c := (Citation{Path: name, Line: 1, State: Unchecked}); tree.verify(c, nil) != c || tree.Lines(c, 1) != nil {
			t.Errorf("%s was read", name)
		}
	}
}

func TestLines(t *testing.T) {
	if got := treeOf("a.go").Lines(Citation{Path: "a.go", Line: 8, End: 30}, 2); !slices.Equal(got, []string{"v8 = 8", "v9 = 9"}) {
		t.Errorf("got %q", got)
	}
}

func TestStatesByWhatWasSeen(t *testing.T) {
	did := func(verb transcript.Verb, path string) transcript.Action {
		return transcript.Action{Verb: verb, Path: path, Status: transcript.Done}
	}
	saw := func(verb transcript.Verb, path string, view transcript.View) transcript.Action {
		return transcript.Action{Verb: verb, Path: path, Status: transcript.Done, View: &view}
	}
	whole := func(path string) transcript.Action {
		return saw(transcript.Read, path, transcript.View{Whole: true, Lines: 10, Text: tenLines})
	}
	part := saw(transcript.Read, "/p/a.go", transcript.View{Layout: transcript.Numbered, Text: "    15\tv5 = 5\n"})
	hit := saw(transcript.Search, "/p", transcript.View{Layout: transcript.Hits, Text: "a.go:15:v5 = 5\n"})
	late := whole("/p/a.go")
	late.Time = 2
	type actions = []transcript.Action
	for _, c := range []struct {
		name    string
		actions actions
		tree    *Tree
		want    State // of a.go:15
	}{
		{"nothing", nil, nil, Unchecked},
		{"a part", actions{part}, nil, Matches},
		{"a search", actions{hit}, nil, Matches},
		{"the whole file", actions{whole("/p/a.go")}, nil, False},
		{"the whole file, after the report", actions{late}, nil, Unchecked},
		{"edited since", actions{whole("/p/a.go"), did(transcript.Edit, "/p/a.go")}, nil, Unchecked},
		{"edited by a pattern", actions{whole("/p/a.go"), did(transcript.Modify, "/p/*.go")}, nil, Unchecked},
		{"checked out since", actions{whole("/p/a.go"), did(transcript.Checkout, "/p")}, nil, Unchecked},
		{"read again", actions{did(transcript.Checkout, "/p"), did(transcript.Edit, "/p/a.go"), whole("/p/a.go")}, nil, False},
		{"shrunk since", actions{part, whole("/p/a.go")}, nil, Matches},
		{"two of that name", actions{whole("/p/x/a.go"), whole("/p/y/a.go")}, nil, Unchecked},
		{"two of that name, and a search", actions{hit, whole("/p/x/a.go"), whole("/p/y/a.go")}, nil, Unchecked},
		{"too short in the tree", nil, treeOf("a.go"), Unchecked},
		{"in the tree", nil, longTree(), Matches},
		{"grown in the tree since", actions{whole("/p/a.go")}, longTree(), False},
		{"only a namesake was read", actions{whole("/p/x/a.go")}, longTree(), Matches},
	} {
		run := &transcript.Run{Actions: c.actions, Reports: []transcript.Report{{Time: 1, Text: "- [P1] a.go:15 has `v5 = 5`"}}}
		if got := Gather(run, c.tree, false).Findings[0].Citations[0].State; got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func longTree() *Tree {
	return NewTree(fstest.MapFS{"a.go": {Data: []byte(tenLines + tenLines)}}, "/p")
}
