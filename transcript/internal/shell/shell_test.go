package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

// describe words what a command does when started in /p. "commit?" may have happened.
func describe(s Script) string {
	var parts []string
	for _, a := range s.Effects {
		switch path := strings.TrimPrefix(a.Path, "/p/"); {
		case a.Status == transcript.Unlogged:
			parts = append(parts, "commit?")
		case a.Known:
			parts = append(parts, fmt.Sprintf("%s %s %q", a.Verb, path, a.New))
		default:
			parts = append(parts, fmt.Sprintf("%s %s", a.Verb, path))
		}
	}
	if s.Merges {
		parts = append(parts, "merges in "+s.Dir)
	}
	if s.Unseen {
		parts = append(parts, "unseen")
	}
	return strings.Join(parts, ", ")
}

var commands = []struct{ command, want string }{
	{"sed -n 1,5p a", "read a"},
	{"sed -i s/x/y/ a b", `modify a "y", modify b "y"`},
	{"sed -i 's/x/&y/' a", "modify a"},
	{"tee a <<'END'\nx\nEND", "write a"},
	{"sed -e's/hi/x/' a", "read a"},
	{"git ci -am x", "commit?, unseen"},
	{"git checkout -p a.go", ""},
	{"gh pr checkout 12", "checkout /p"},
	{"git checkout -f", "restore /p, checkout /p"},
	{"git worktree add -b x trees/x", "worktree trees/x"},
	{"sed -i '' -e s/x/y/ a", "modify a"},
	{"sed -i .bak s/x/y/ a", `modify a "y"`},
	{"sed --in-place --expression=s/x/y/ a", "modify a"},
	{"perl -pi -e s/x/y/ a", "modify a"},
	{"grep '>' a 2>&1", "search /p"},
	{"ls >/dev/null 2>&1", ""},
	{"echo x >&2", ""},
	{"echo x >> a", `modify a "x"`},
	{"ls >& a", "write a"},
	{"echo - item > a", `write a "- item"`},
	{"echo x 2> a", "write a"},
	{`printf '%03d' 7 > a`, "write a"},
	{"cat > a <<'END'\n$x\\y\nEND", `write a "$x\\y\n"`},
	{"cat > a <<END\n\\$x\nEND", "write a"},
	{"ls | tee -a a", "modify a"},
	{`rm -d a\ b`, "arrange a b"},
	{"touch -t 202601010000 a", "arrange a"},
	{"cp a b", "arrange b"},
	{"cp -t out a b", "unseen"},
	{"uniq a b", "unseen"},
	{"find . -name x", ""},
	{"find . -delete", "unseen"},
	{"make test", "unseen"},
	{"echo 'open", "unseen"},
	{"wc -l < <(rm a)", "unseen"},
	{"wc <<END\n$(rm a)\nEND", "unseen"},

	{"cd sub && rm a", "arrange sub/a"},
	{"(cd sub); rm a", "arrange a"},
	{"bash -c 'cd sub'; rm a", "arrange a"},
	{"cd sub | true; rm a", "arrange a"},
	{`cd "$X" && rm ../a`, "unseen"},
	{`cd "$X" && rm /tmp/a`, "arrange /tmp/a"},
	{"for f in a b; do rm $f; done", "unseen"},
	{"ls || rm a", "unseen"},
	{"touch a || echo read-only", "unseen"},
	{"cd sub || exit; cat a || true", "read sub/a"},
	{"test -f a && rm a", "arrange a"},
	{"test -f a && rm a; ls", "unseen"},
	{"mkdir d && touch d/a; ls", "arrange d, arrange d/a"},
	{"timeout 5s env A=1 rm a", "arrange a"},
	{"command -v rm mv", ""},

	{"git status --short", ""},
	{"git diff --output=a", "unseen"},
	{"git restore a", "restore a"},
	{"git restore --staged a", ""},
	{"git restore -SW a", "restore a"},
	{"git -C sub reset --hard", "restore sub"},
	{"git --work-tree=/q reset --hard", "unseen"},
	{"git checkout -- a", "restore a"},
	{"git checkout HEAD a", "restore a"},
	{"git checkout a.go", "restore a.go"},
	{"git checkout .", "restore /p"},
	{"git checkout docs", "checkout /p"},
	{"git checkout -b new main", "checkout /p"},
	{"git apply --check fix.diff", ""},
	{"git add -n .", ""},
	{"git stash list", ""},
	{"git commit -m x", "commit /p"},
	{"git commit -m x && git push", "commit?, commit /p, unseen"},
	{"git diff --quiet || git commit -am x", "commit?, unseen"},
	{"git -C sub stash pop", "checkout sub, merges in /p/sub"},
	{"git merge x | grep CONFLICT", "commit?, checkout /p, search /p, merges in /p"},
	{"git pull && grep -h CONFLICT old.log", "commit?, checkout /p, search /p"},
}

func TestEffects(t *testing.T) {
	for _, c := range commands {
		if got := describe(Parse(c.command, "/p")); got != c.want {
			t.Errorf("%q does %q, want %q", c.command, got, c.want)
		}
	}
}

func TestGlances(t *testing.T) {
	for command, want := range map[string]string{
		"git diff": "/p", "git diff --stat": "", "grep -n x a": "/p/a", "cat sub/*.go": "/p/sub", "awk '{print}' a": "/p/a", "wc < a": "/p/a",
		"for f in a; do cat $f; done": "/p", "cat a": "", "pytest a": "",
	} {
		if got := strings.Join(Parse(command, "/p").Glances, " "); got != want {
			t.Errorf("%q may show %q, want %q", command, got, want)
		}
	}
}

func TestMergeBeforeAndCannotFailUnnoticed(t *testing.T) {
	if Parse("git merge x && rg CONFLICT", "/p").MergeMasked || !Parse("git merge x | tail", "/p").MergeMasked {
		t.Error("only the merge in a pipe can fail in a command that succeeds")
	}
}

func TestView(t *testing.T) {
	whole := func(layout transcript.Layout) *transcript.View { return &transcript.View{Layout: layout, Whole: true} }
	for command, want := range map[string]*transcript.View{
		"cat a": whole(transcript.Plain), "cd sub && cat a 2>/dev/null": whole(transcript.Plain),
		"cat -n a": whole(transcript.Numbered), "nl -ba a": whole(transcript.Numbered), "rg -n x": {Layout: transcript.Hits},
		"cat a b": nil, "cat a | head": nil, "cat *.go": nil, "cat a > b": nil, "cat -n -s a": nil, "nl -ba -v5 a": nil, "nl a": nil,
	} {
		if got := Parse(command, "/p").View; (got == nil) != (want == nil) || got != nil && *got != *want {
			t.Errorf("%q shows %+v, want %+v", command, got, want)
		}
	}
}

func TestProgramIsNeverAnArgument(t *testing.T) {
	for command, want := range map[string]string{
		"cd x && /usr/bin/go test": "go", "echo ---; make": "make", "TOKEN=abc nice -n 5 curl x": "curl", "sudo -u alice ls": "sudo", "$X y": "",
	} {
		if got := Parse(command, "/p").Program; got != want {
			t.Errorf("%q runs %q, want %q", command, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range [][3]string{
		{"/p", "a/../b", "/p/b"}, {"/p", "/q", "/q"}, {"/p", "~/a", "~/a"}, {`C:\p`, `sub\a`, "C:/p/sub/a"}, {"/p", `D:\a`, "D:/a"},
	} {
		if got := Resolve(c[0], c[1]); got != c[2] {
			t.Errorf("Resolve(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatIsTooLargeIsUnseen(t *testing.T) {
	for _, command := range []string{strings.Repeat("(", maxCommand), strings.Repeat("ls;", maxCommand), strings.Repeat("cd a;", maxPath) + "rm a"} {
		if s := Parse(command, "/p"); !s.Unseen || s.Effects != nil {
			t.Errorf("%.20q... does %q, want it unseen", command, describe(s))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range commands {
		f.Add(c.command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		s := Parse(command, "/p")
		if strings.Contains(s.Program+s.Dir+strings.Join(s.Glances, ""), unknown) {
			t.Errorf("an unknown word is in the program %q or the folder %q", s.Program, s.Dir)
		}
		for _, a := range s.Effects {
			absolute := strings.HasPrefix(a.Path, "/") || strings.HasPrefix(a.Path, "~") || strings.Contains(command, ":")
			if !absolute || strings.Contains(a.Path+a.New, unknown) {
				t.Errorf("%s of %q with %q", a.Verb, a.Path, a.New)
			}
		}
	})
}
