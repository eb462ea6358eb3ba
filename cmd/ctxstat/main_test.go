package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/samples"
)

// packageDir is where the tests start, before they move into a user's folder.
var packageDir, _ = os.Getwd()

// asProgram makes the test binary act as ctxstat, for tests that need processes.
const asProgram = "CTXSTAT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	helpIfAsked()
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "claude" {
		os.Exit(fakeClaude())
	}
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A person has a home of their own, and works in a folder that has the samples.
type person struct {
	*testing.T
	home, dir string
	env       map[string]string
	stdin     string
	keys      string // pressed at the terminal; there is none if this is empty
}

// The lesson's runs, as paths and as ids.
const (
	direct, directID       = "samples/lesson/direct", "6d0a81a4a2"
	delegated, delegatedID = "samples/lesson/delegated", "e0e0fb5523"
	delegatedFile          = delegated + "/-work-shelf/cb04073e-57e0-45ab-88c0-7913acb6638a.jsonl"
)

func newPerson(t *testing.T) *person {
	t.Helper()
	p := &person{T: t, home: t.TempDir(), dir: t.TempDir()}
	p.env = map[string]string{"HOME": p.home, "USER": "me"}
	check(t, samples.Unpack(filepath.Join(p.dir, "samples")))
	t.Chdir(p.dir)
	return p
}

// run runs a command line, which is split as a shell would.
func (p *person) run(line string) (stdout, stderr string, code int) {
	p.Helper()
	args, err := shell.Fields(line, func(string) string { return "" })
	check(p.T, err)
	var out, messages strings.Builder
	sys := session.System{
		Stdin: strings.NewReader(p.stdin), Stdout: &out, Stderr: &messages, Getenv: func(name string) string { return p.env[name] },
		Environ: p.environ,
		Now:     func() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC) }, Zone: time.UTC, OS: "linux",
	}
	if keys := strings.NewReader(p.keys); p.keys != "" {
		sys.Terminal = func() (rune, error) {
			key, _, err := keys.ReadRune()
			return key, err
		}
	}
	p.stdin, p.keys = "", ""
	code = run(p.Context(), args, sys)
	return out.String(), messages.String(), code
}

func (p *person) environ() (variables []string) {
	for name, value := range p.env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// ok runs a command that must succeed, and whose output must have some phrases, however it is wrapped.
func (p *person) ok(line string, phrases ...string) string {
	p.Helper()
	stdout, stderr, code := p.run(line)
	if code != exitOK {
		p.Fatalf("ctxstat %s: exit %d: %s", line, code, stderr)
	}
	p.has(stdout, phrases...)
	return stdout
}

func (p *person) has(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			p.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// expect runs a command for its JSON, and checks values such as "runs.0.user=me". A list's "#" is its length.
func (p *person) expect(line string, facts ...string) {
	p.Helper()
	var doc any
	check(p.T, json.Unmarshal([]byte(p.ok(line+" --format json")), &doc))
	for _, fact := range facts {
		path, want, _ := strings.Cut(fact, "=")
		value := doc
		for key := range strings.SplitSeq(path, ".") {
			switch v := value.(type) {
			case map[string]any:
				value = v[key]
			case []any:
				if i, err := strconv.Atoi(key); err == nil && i < len(v) {
					value = v[i]
				} else {
					value = len(v)
				}
			}
		}
		if got, _ := json.Marshal(value); strings.Trim(string(got), `"`) != want {
			p.Errorf("ctxstat %s: %s is %s, want %s", line, path, got, want)
		}
	}
}

func (p *person) read(name string) string {
	p.Helper()
	content, err := os.ReadFile(name)
	check(p.T, err)
	return string(content)
}

func (p *person) write(name, content string) {
	p.Helper()
	check(p.T, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)))
}

// copyRuns copies transcripts, and replaces old text by new in them.
func (p *person) copyRuns(from, to string, oldNew ...string) {
	p.Helper()
	check(p.T, fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.Contains(name, ".json") {
			p.write(filepath.Join(to, name), strings.NewReplacer(oldNew...).Replace(p.read(filepath.Join(from, name))))
		}
		return err
	}))
}

// doLesson leaves the lesson's runs where Claude Code would, had they been made in this folder.
func (p *person) doLesson() (projects string) {
	projects = filepath.Join(p.home, ".claude", "projects")
	for _, run := range []string{direct, delegated} {
		p.copyRuns(run, projects, "/work/shelf", filepath.ToSlash(p.dir))
	}
	return projects
}

func (p *person) fits(text string) {
	p.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if len([]rune(line)) > 80 {
			p.Errorf("wider than 80 columns: %s", line)
		}
	}
}

func TestHelp(t *testing.T) {
	p := newPerson(t)
	p.ok("--version", "ctxstat "+buildVersion())
	p.fits(p.ok("help prices"))
	for _, c := range commands() {
		p.fits(p.ok("", c.name))
		p.fits(p.ok(c.name+" --help", "Usage: ctxstat "+c.name, "Examples:", "--format"))
	}
}

func TestBadInputGetsOneLineAndAnExitCode(t *testing.T) {
	p := newPerson(t)
	p.write("empty.jsonl", "")
	p.write("other.json", `{"name": "a package"}`)
	p.write("one.txt", strings.Split(p.read(direct+"/context.txt"), "> /context")[1])
	p.write("vague.csv", "task,arm,elapsed\na,single,5m\na,delegated,12:30\n")
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"profile absent.jsonl", exitFailure, "absent.jsonl"},
		{"profile empty.jsonl", exitFailure, "empty.jsonl"},
		{"profile other.json", exitFailure, "other.json"},
		{"profile samples/lesson", exitFailure, "holds 2 runs"},
		{"profile " + direct + "@2", exitFailure, "has 1 turn"},
		{"profile abc123", exitFailure, "neither a file nor the id"},
		{"compare one.txt " + direct, exitFailure, "one.txt holds one /context snapshot"},
		{"compare", exitFailure, "try ctxstat demo"},
		{"report --db absent.db", exitFailure, "no database at absent.db"},
		{"import vague.csv", exitFailure, "vague.csv:3"},
		{"import samples/lesson/project", exitFailure, "holds no transcripts"},
		{"judge " + direct + " --accept f1,f9", exitFailure, "nothing was recorded"},
		{"frobnicate", exitUsage, "no command"},
		{"compare " + direct, exitUsage, "two runs"},
		{"compare 13.4k, 15.5k 13.4k, 14.1k", exitUsage, "comma and no space"},
		{"compare 15.5k 14.1k", exitFailure, "15.5k is one total"},
		{"judge " + direct + " --accept f1 f2", exitUsage, "commas"},
		{"demo month -o review.pdf", exitUsage, "writes no .pdf"},
		{"demo month -o absent/review.html", exitFailure, "no folder absent"},
		{"export " + directID, exitUsage, "the file to write"},
		{"export all.json", exitUsage, "writes no .json"},
		{"count one.txt", exitUsage, "ctxstat help count"},
		{"report --month 13", exitUsage, "YYYY-MM"},
		{"report --tz Mars", exitUsage, "time zone"},
		{"report --format pprof", exitUsage, "only profile"},
		{"runs --colour", exitUsage, "--colour"},
		{"demo lesson -o " + delegatedFile, exitUsage, "would overwrite"},
	} {
		if stdout, stderr, code := p.run(c.line); code != c.code || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, c.want) {
			t.Errorf("ctxstat %s: exit %d with %q and %q; want exit %d and one line with %q", c.line, code, stdout, stderr, c.code, c.want)
		}
	}
	p.expect("profile "+directID, "run.findings.0.judged_by=parent")
}

func TestDataFolderOfEachSystem(t *testing.T) {
	for _, c := range []struct {
		goos string
		env  map[string]string
		want string
	}{
		{"linux", map[string]string{"HOME": "/h"}, "/h/.local/share"},
		{"linux", map[string]string{"HOME": "/h", "XDG_DATA_HOME": "/x"}, "/x"},
		{"darwin", map[string]string{"HOME": "/h"}, "/h/Library/Application Support"},
		{"windows", map[string]string{"USERPROFILE": "/u", "HOME": "/h"}, "/u/AppData/Local"},
		{"windows", map[string]string{"LOCALAPPDATA": "/l"}, "/l"},
	} {
		a := session.Session{System: session.System{OS: c.goos, Getenv: func(name string) string { return c.env[name] }, Stdout: io.Discard}}
		if got := filepath.ToSlash(a.DBPath()); got != c.want+"/ctxstat/ctxstat.db" {
			t.Errorf("%s with %v keeps the database at %s, want it below %s", c.goos, c.env, got, c.want)
		}
	}
}
