package main

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/store"
)

const smallSheet = "experiment,task,arm,accepted\ne,t,single,1\ne,t,delegated,2\n"

func TestOutputDestroysNoInput(t *testing.T) {
	p := newPerson(t)
	p.write("r.csv", smallSheet)
	p.write("usage.csv", laterUsage)
	p.write("prices.csv", "model,input,read,output\nm,1,1,2\n")
	p.write("log.json", p.read(delegatedFile))
	p.write(".claude/agents/a.md", "a role")
	p.write("download.csv", earlyUsage)
	p.ok("import r.csv usage.csv " + direct)
	const report = "samples/lesson/report.txt"
	for file, line := range map[string]string{
		"r.csv":               "compare --experiment e -o ./r.csv",
		"usage.csv":           "export usage.csv",
		"prices.csv":          "report --prices prices.csv -o prices.csv",
		"download.csv":        "export download.csv",
		"log.json":            "runs -o log.json",
		report:                "check " + report + " -o " + report,
		".claude/agents/a.md": "roles -o .claude/agents/a.md",
	} {
		before := p.read(file)
		if _, stderr, code := p.run(line); code != exitUsage || p.read(file) != before {
			t.Errorf("ctxstat %s: exit %d, %s", line, code, stderr)
		}
	}
	if _, _, code := p.run("import r.csv --db new.db -o new.db"); code != exitUsage || session.Exists("new.db") {
		t.Errorf("output to a new database: exit %d", code)
	}
	for range 2 {
		p.ok("runs -o runs.json")
		p.ok("export rows.csv")
	}
}

func TestOutputDestroysNoFileOfAClient(t *testing.T) {
	p := newPerson(t)
	home := p.env["HOME"]
	p.env["CODEX_HOME"] = filepath.Join(p.dir, "elsewhere")
	p.write("other.db", "SQLite format 3\x00")
	p.write(filepath.Join(home, ".gemini/a"), "")
	kept := []string{
		filepath.Join(home, ".claude.json"),
		filepath.Join(home, ".copilot/config.json"),
		filepath.Join(home, ".local/share/opencode/storage/part/m/p.json"),
		"elsewhere/auth.json", "p/.claude/settings.local.json", "p/.mcp.json", "p/AGENTS.md", "p/.github/agents/a.md",
		"copied/agent-a.meta.json", "other.db-wal",
	}
	if os.Symlink(filepath.Join(p.dir, "dotfiles.json"), filepath.Join(home, ".gemini/settings.json")) == nil {
		kept = append(kept, "dotfiles.json")
	}
	for _, file := range kept {
		p.write(file, "{}")
		if _, stderr, code := p.run("runs -o '" + file + "'"); code != exitUsage || p.read(file) != "{}" {
			t.Errorf("%s: exit %d, %s", file, code, stderr)
		}
	}
	for _, file := range []string{"p/.claude/worktrees/a/runs.json", "p/.github/runs.md", "p/claude.md"} {
		p.write(file, "earlier")
		p.ok("runs -o " + file)
	}
}

func TestFailedOutputLeavesTheFileAsItWas(t *testing.T) {
	p := newPerson(t)
	p.write("out/page.html", "earlier")
	err := outfile.Write("out/page.html", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return syscall.ENOSPC
	})
	files, _ := os.ReadDir("out")
	if !errors.Is(err, syscall.ENOSPC) || p.read("out/page.html") != "earlier" || len(files) != 1 {
		t.Errorf("got %v, and the files %v", err, files)
	}
}

func TestJudgingWithoutSeeingEachOtherIsAConflict(t *testing.T) {
	for _, share := range []string{"import", "copy"} {
		p := newPerson(t)
		p.ok("judge " + delegated + " --accept f1 --db ann.db")
		p.ok("export ann.ctxstat --db ann.db")
		for name, flag := range map[string]string{"bo": "--reject", "cy": "--accept"} {
			if share == "copy" {
				p.write(name+".db", p.read("ann.db"))
			} else {
				p.ok("import ann.ctxstat --db " + name + ".db")
			}
			p.ok("judge " + delegatedID + " " + flag + " f1 --db " + name + ".db")
		}
		p.ok("import bo.db --db ann.db")
		p.expect("profile "+delegatedID+" --db ann.db", "run.findings.0.status=rejected")
		p.expect("import cy.db --db ann.db", "warnings.0.code=judgment-conflict")
		p.ok("judge " + delegatedID + " --reject f1 --db ann.db")
		p.expect("import ann.ctxstat cy.db ann.db --db pool.db", "warnings.#=0")
		p.expect("profile "+delegatedID+" --db pool.db", "run.findings.0.status=rejected")
	}
}

func TestNoInputIsDroppedInSilence(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + direct + " " + delegated)
	p.write("team/r.csv", smallSheet)
	p.ok("export team/mine.ctxstat")
	p.expect("import team --db pool.db", "added=2", "warnings.0.code=sheets-passed-over")

	p.write("r.csv", strings.ReplaceAll(smallSheet, "\ne,", "\ntypo,"))
	p.ok("import r.csv")
	p.write("r.csv", smallSheet+"e,median,single,7\n")
	p.expect("import r.csv", "warnings.0.code=summary-rows")
	p.expect("runs", "sheets.#=1", "sheets.0.experiment=e")
	p.expect("import r.csv --experiment other", "warnings.1.code=sheet-old-rows")

	p.ok("runs label " + directID + " --never-accepted")
	p.expect("runs --never-accepted", "runs.#=1")
	p.expect("runs --never-accepted=false", "runs.#=1")
	p.expect("export one.ctxstat "+directID+" "+delegatedID+" --role reviewer", "runs.#=1", "warnings.0.code=no-match")
	for _, line := range []string{
		"runs rm " + directID + " --month 2020-01",
		"runs label " + directID + " --task t --project other",
		"runs label " + directID + " gone.jsonl --task t",
		"runs --clear",
	} {
		if _, _, code := p.run(line); code == exitOK {
			t.Errorf("ctxstat %s passes", line)
		}
	}
	p.expect("runs", "runs.#=2")
	p.expect("runs --task t", "runs.#=0")
}

func TestRemovedRunLeavesNoProjectOrTitle(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + delegated + " --db a.db")
	p.ok("report --month all --db a.db")
	p.ok("runs rm " + delegatedID + " --db a.db")
	if strings.Contains(p.read("a.db"), "shelf") {
		t.Error("the database still names the project")
	}
	p.ok("import "+delegated+" --db a.db", "passed over")
}

func TestRemovedRunIsRestoredFromAnExport(t *testing.T) {
	p := newPerson(t)
	p.ok("judge " + delegated + " --reject f1")
	p.ok("export backup.ctxstat")
	p.ok("runs rm " + delegatedID)
	p.ok("import backup.ctxstat", "--restore")
	p.expect("import backup.ctxstat --restore", "added=1")
	p.expect("profile "+delegatedID, "run.findings.0.status=rejected")
}

func TestCommandsThatOnlyReadNeedNoDatabase(t *testing.T) {
	p := newPerson(t)
	p.doLesson()
	p.write("file", "")
	p.env["XDG_DATA_HOME"] = filepath.Join(p.dir, "file")
	p.expect("report --month all", "runs=2", "warnings.0.code=no-database")
	p.ok("compare 13.4k,15.5k 13.4k,14.1k")
	if _, _, code := p.run("judge " + delegatedID + " --accept f1"); code == exitOK {
		t.Error("a judgment that cannot be kept is taken")
	}
}

func TestNewRunsCountWhenTheyCannotBeStored(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + direct + " --db a.db")
	p.doLesson()
	db, err := store.Open(t.Context(), "a.db")
	check(t, err)
	full, err := store.InMemory(t.Context(), "a.db", db, func(*store.DB) error { return nil })
	check(t, errors.Join(err, db.Close()))
	p.env["XDG_DATA_HOME"] = p.dir
	p.write("ctxstat/ctxstat.db", p.read("a.db"))

	a := &session.Session{System: session.System{Getenv: func(name string) string { return p.env[name] }}, DB: full}
	defer a.Close()
	check(t, a.CurrentDB(t.Context()))
	if runs, err := a.DB.Runs(t.Context(), ""); len(runs) != 2 || len(a.Warnings) != 1 {
		t.Errorf("got %d runs, %v and %v; want 2 and a warning", len(runs), a.Warnings, err)
	}
	if err := a.DB.Remove(t.Context(), []string{directID}); !store.CannotWrite(err) {
		t.Errorf("a change that cannot be kept gave %v", err)
	}
}

func TestLookingAtAnExportLeavesItAsItWas(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + delegated)
	p.ok("export out.ctxstat")
	before := p.read("out.ctxstat")
	p.expect("report --month all --db out.ctxstat", "runs=1")
	if p.read("out.ctxstat") != before || !store.IsOurs("out.ctxstat") {
		t.Error("the export has changed")
	}
}

func TestWaitingForALockIsSaidAndCanBeEnded(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + direct + " --db a.db")
	other, err := sql.Open("sqlite", "a.db?_txlock=immediate")
	check(t, err)
	defer other.Close()
	lock, err := other.BeginTx(t.Context(), nil)
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ctx = store.WithWaitNotice(ctx, func(string) { cancel() })
	db, err := store.Open(ctx, "a.db")
	check(t, err)
	defer db.Close()
	if err := db.Remove(ctx, []string{directID}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	check(t, lock.Rollback())
}

func TestInputThatIsNotAsItSeems(t *testing.T) {
	p := newPerson(t)
	p.write("utf16.md", "m\x00u\x00s\x00t\x00")
	_, stderr, _ := p.run("check utf16.md")
	p.has(stderr, "is not text")

	p.write("ansi.csv", "task,arm,accepted,note\nt,single,1,caf\xe9\n")
	p.ok("import ansi.csv")
	p.write("ansi.csv", "task,arm,accepted,note\ncaf\xe9,single,1,\n")
	_, stderr, _ = p.run("import ansi.csv")
	p.has(stderr, "ansi.csv:2: the text is not UTF-8")

	p.write("p/.codex/agents/deep.toml", "name = "+strings.Repeat("{a=", 20_000)+"1"+strings.Repeat("}", 20_000))
	p.write("p/.claude/agents/large.md", strings.Repeat("word\n", 300_000))
	p.ok("roles p", "nest", "limit of 1 MiB")

	filler := strings.Repeat("Messages: 12 tokens\n", 20_000)
	p.write("long.txt", filler+"> /context\n"+p.read(direct+"/context.txt"))
	p.ok("profile long.txt")

	p.stdin = "no JSON"
	if _, _, code := p.run("import --hook=true"); code != exitOK {
		t.Errorf("a hook exits with %d", code)
	}
}

func TestUndoingAllWithdrawsAConfirmation(t *testing.T) {
	p := newPerson(t)
	p.ok("import 13.4k,15.5k")
	p.expect("judge 13.4k,15.5k --none", "run.accepted.value=0")
	p.ok("judge 13.4k,15.5k --undo all")
	p.expect("profile 13.4k,15.5k", "run.accepted.basis=unknown")
}
