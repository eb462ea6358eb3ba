package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/importer"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/store"
)

func TestReportNeedsNoSetUpAndOutlivesTheTranscripts(t *testing.T) {
	p := newPerson(t)
	p.ok("report", "No requests were found for December 2026", filepath.Join(".claude", "projects"))
	projects := p.doLesson()
	before := p.ok("report", "cost $0.329 so far", "2 conversations")
	check(t, os.RemoveAll(projects))
	if after := p.ok("report"); after != before {
		t.Errorf("without the transcripts the report is\n%s", after)
	}
	p.ok("report --month last", "No requests were found for November 2026", "Months with data: 2026-12")
	p.expect("report --since 2026-12-21 --until 2026-12-21 --tz Pacific/Honolulu", "runs=2", "by_day.0.name=2026-12-21")
	p.expect("report --client codex", "runs=0")
	p.ok("report --user you", "No month has data for user you", "The latest have: me.")
	p.ok("report --format csv", "Agent cost review: December 2026")
	p.expect("report --user ME --project .", "runs=2", "by_role.0.name=main", "by_role.1.name=reviewer")
}

func TestNamedDatabaseImportsNothingUnasked(t *testing.T) {
	p := newPerson(t)
	p.doLesson()
	p.env["CTXSTAT_DB"] = "named.db"
	p.expect("import "+direct, "added=1")
	p.expect("import "+direct, "added=0", "unchanged=1")
	p.expect("runs", "runs.#=1")
}

func TestRunsAreLabelledFilteredAndRemoved(t *testing.T) {
	p := newPerson(t)
	p.doLesson()
	p.ok("runs label " + directID + " --experiment e --task t --arm single --user other")
	p.expect("runs --arm SINGLE", "runs.#=1", "runs.0.user=other", "runs.0.labels.0.task=t")
	p.ok("runs label "+directID+" --experiment other", "no longer in the experiment e,")
	p.ok("runs rm " + delegatedID)
	p.expect("runs", "runs.#=1")
	p.ok("import", "1 run(s) that you removed")
	p.expect("import "+delegatedFile, "added=1")
}

func TestExperimentFromRunsToAVerdict(t *testing.T) {
	p := newPerson(t)
	p.withoutOutcomes()
	p.ok("import " + direct + " --experiment e --task t --arm single")
	p.ok("import " + delegated + " --experiment e --task t --arm delegated")
	p.expect("compare --experiment e", "verdicts.0.outcome=undecided")
	p.ok("compare --experiment e", "ctxstat judge "+delegatedID)

	p.keys = "aaaaaaaa"
	stdout, shown, _ := p.run("judge --experiment e")
	if p.has(stdout, "Judged 5 of 5"); strings.Contains(shown, "reviewer") || strings.Contains(shown, "delegated") || strings.Contains(shown, delegatedID) {
		t.Errorf("the arm shows in:\n%s", shown)
	}
	p.expect("compare --experiment e", "verdicts.0.so_far=drop")
	p.ok("judge " + directID + " --reject f4")
	p.expect("compare --experiment e", "verdicts.0.so_far=keep")
	p.ok("runs label " + delegatedID + " --never-accepted")
	p.expect("compare --experiment e", "verdicts.0.so_far=drop")
}

func TestPoolingReportsConflicts(t *testing.T) {
	p := newPerson(t)
	p.ok("judge " + delegated + " --accept f1,f2,f3,f4 --db mine.db")
	p.ok("import " + direct + " samples/experiment/results.csv --experiment e --db mine.db")
	p.ok("export mine.ctxstat --redact --db mine.db")
	p.ok("judge " + delegated + " --reject f4")
	p.ok("import mine.ctxstat", "1 new", "1 conflicting judgment")
	p.ok("import mine.ctxstat", "0 new, 0 updated")
	p.expect("report", "total.usage.requests=8")
	p.expect("profile "+delegatedID, "run.accepted.value=3", "run.findings.3.status=unjudged")
	p.expect("profile "+directID, "run.title=", "run.findings.0.text=", "run.growth.value=3391")
	p.expect("compare --experiment e", "verdicts.0.tasks=5")
}

func TestJudgmentsOfARedactedRunSurviveItsWholeCopy(t *testing.T) {
	p := newPerson(t)
	p.ok("judge " + delegated + " --accept f1 --db mine.db")
	p.ok("export mine.ctxstat --redact --db mine.db")
	p.ok("import mine.ctxstat")
	p.ok("judge " + delegatedID + " --reject f2")
	p.ok("import mine.db mine.ctxstat")
	p.expect("profile "+delegatedID, "run.findings.#=4", "run.findings.0.status=accepted", "run.findings.1.status=rejected")
}

func TestExportWritesARowPerRequest(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + delegated + " --user '=cmd()' --task t")
	rows, err := csv.NewReader(strings.NewReader(p.ok("export --format csv"))).ReadAll()
	check(t, err)
	if len(rows) != 1+5 {
		t.Fatalf("got %d rows, want a header and 5", len(rows))
	}
	// 3 tokens of input at $4, 3,618 written at $5 and 89 of output at $20 a million.
	for column, want := range map[string]string{
		"user": "'=cmd()", "project": "/work/shelf", "task": "t", "role": "reviewer", "cache_write": "3618", "output": "89", "cost_usd": "0.019882",
	} {
		if got := rows[3][slices.Index(rows[0], column)]; got != want {
			t.Errorf("%s is %s, want %s", column, got, want)
		}
	}
}

func TestExportHoldsWhatReportCounts(t *testing.T) {
	p := newPerson(t)
	p.doLesson()
	if rows := strings.Count(p.ok("export --format csv --no-import"), "\n"); rows != 1 {
		t.Errorf("--no-import gave %d lines, want the header alone", rows)
	}
	p.expect("export mine.ctxstat", "runs.#=2", "warnings.#=0")
}

func TestUndatedRunIsInNoMonth(t *testing.T) {
	p := newPerson(t)
	p.ok("import 13.4k,15.5k")
	p.expect("runs", "runs.#=1")
	p.expect("runs --month 2026-03", "runs.#=0")
}

func TestTeammatesCheckoutsAreOneProject(t *testing.T) {
	p := newPerson(t)
	p.copyRuns(delegated, "theirs", "/work/shelf", "/code/shelf")
	p.ok("import " + direct)
	p.ok("import theirs --user other")
	p.expect("report", "by_project.#=1", "by_project.0.name=shelf", "by_project.0.usage.requests=8")
	p.ok("import theirs --user me")
	p.expect("report", "by_project.#=1", "by_project.0.folders.#=2")
}

func TestRolesSetsFilesBesideRuns(t *testing.T) {
	p := newPerson(t)
	p.ok("import " + delegated)
	p.expect("roles samples/lesson/project", "roles.#=1", "roles.0.name=reviewer", "roles.0.loaded=true", "roles.0.observed.delegations=1")
	p.write("samples/lesson/project/src/a.py", "")
	t.Chdir("samples/lesson/project/src")
	p.expect("roles --db absent.db", "roles.0.name=reviewer", "roles.0.observed=null", "warnings.0.code=no-database")
}

func TestHookStoresItsRunAndNeverFails(t *testing.T) {
	p := newPerson(t)
	p.ok("import samples/experiment/results.csv")
	payload := `{"hook_event_name": "SessionEnd", "transcript_path": "` + delegatedFile + `"}`
	for _, c := range [][2]string{{"not JSON", ""}, {`{"transcript_path": "gone.jsonl"}`, ""}, {payload, " --db ."}, {payload, " --bad-flag"}} {
		p.stdin = c[0]
		if stdout, _, code := p.run("import --hook" + c[1]); code != exitOK || stdout != "" {
			t.Errorf("%v: exit %d with %q, want 0 and no output", c, code, stdout)
		}
	}
	p.expect("runs", "runs.#=0")
	// Called without the hook's time limit, which a slow machine could reach.
	a := &session.Session{System: session.System{Stdin: strings.NewReader(payload), Getenv: func(name string) string { return p.env[name] }}}
	defer a.Close()
	check(t, importer.StoreHookedRun(t.Context(), a, store.Labelling{}))
	p.expect("runs", "runs.#=1", "runs.0.delegations=1")
}

// testdata/format-1.db.gz was written by version 1.0.0, and is never written again.
func TestFormat1OpensWhole(t *testing.T) {
	p := newPerson(t)
	packed, err := gzip.NewReader(strings.NewReader(p.read(filepath.Join(packageDir, "testdata", "format-1.db.gz"))))
	check(t, err)
	content, err := io.ReadAll(packed)
	check(t, err)
	p.write("old.db", string(content))
	p.ok("import old.db --db merged.db")
	for _, p.env["CTXSTAT_DB"] = range []string{"old.db", "merged.db"} {
		p.expect("runs", "runs.#=3", "runs.0.user=dev-b", "runs.0.labels.0.arm=delegated", "runs.1.labels.0.turns=1")
		p.expect("compare "+directID+" "+delegatedID, "saved.value=2800", "candidate.usage.cache_write=20668", "candidate.windows.1.kept_out.value=2472",
			"candidate.accepted.value=4", "candidate.rejected.value=1", "candidate.findings.2.citations.0.state=false", "candidate.defects.0.text=broke the build")
		p.expect("compare --experiment reviewer", "verdicts.0.tasks=5", "verdicts.0.so_far=keep")
		p.expect("report --month 2026-12", "total.usage.requests=8")
	}
	check(t, os.CopyFS("again", os.DirFS(filepath.Join(packageDir, "testdata", "format-1-run"))))
	p.ok("import again --db old.db")
	p.expect("profile "+delegatedID+" --db old.db", "run.usage.requests=5", "run.accepted.value=4")
}

func TestUndecidedSheetNamesTheCommandThatSettlesIt(t *testing.T) {
	p := newPerson(t)
	const rows = "task,arm,accepted,defects\na,single,1,0\na,delegated,%s,0\n"
	p.write("my sheets/r.csv", fmt.Sprintf(rows, ""))
	p.ok("import 'my sheets/r.csv' --experiment e --db x.db")
	_, again, _ := strings.Cut(strings.Split(p.ok("compare --experiment e --db x.db"), "ctxstat import")[1], " ")
	again, _, _ = strings.Cut(again, "\n")
	p.write("my sheets/r.csv", fmt.Sprintf(rows, "2"))
	p.ok("import "+again, "in place of its earlier ones")
	p.expect("compare --experiment e --db x.db", "verdicts.0.so_far=keep")

	p.write("r.csv", fmt.Sprintf(rows, "1"))
	p.ok("import r.csv --experiment e --db x.db", "count as repeats")
	p.ok("runs rm --sheet 'my sheets/r.csv' --db x.db", "Removed the 2 row(s)")
	p.expect("compare --experiment e --db x.db", "verdicts.0.pairs.0.candidate.accepted.value=1")
}

const twoRows = "task,arm,accepted,defects\na,Single agent,1,0\na,delegated,%d,0\n"

func TestSheetsNameCanBeUsedForAnotherExperiment(t *testing.T) {
	p := newPerson(t)
	p.write("r.csv", fmt.Sprintf(twoRows, 2))
	p.ok("import r.csv --experiment first")
	p.write("r.csv", fmt.Sprintf(twoRows, 3))
	p.ok("import r.csv")
	p.write("r.csv", fmt.Sprintf(twoRows, 4))
	p.ok("import r.csv --experiment second")
	p.expect("compare --experiment first", "verdicts.0.pairs.0.candidate.accepted.value=3", "verdicts.0.pairs.0.candidate.repeats=1")
	p.expect("compare --experiment second", "verdicts.0.pairs.0.candidate.accepted.value=4")
	p.expect("runs", "sheets.#=2")
	p.expect("runs --experiment second", "sheets.#=1", "sheets.0.file=r.csv", "sheets.0.rows=2")
	if _, stderr, code := p.run("runs rm --sheet r.csv"); code != exitFailure {
		t.Errorf("a name of two sheets gave exit %d: %s", code, stderr)
	}
}

func TestSheetThatTwoTeammatesImportedCountsOnce(t *testing.T) {
	p := newPerson(t)
	p.write("r.csv", fmt.Sprintf(twoRows, 2))
	p.ok("import r.csv")
	p.ok("import r.csv --db theirs.db")
	p.expect("import theirs.db", "warnings.#=0")
	p.expect("compare --experiment r", "verdicts.0.pairs.0.candidate.repeats=1")

	p.write("r.csv", fmt.Sprintf(twoRows, 5))
	p.ok("import r.csv --db theirs.db")
	_, remove, _ := strings.Cut(strings.Join(strings.Fields(p.ok("import theirs.db", "count as repeats")), " "), "correct it: ctxstat ")
	p.ok(remove)
	p.expect("compare --experiment r", "verdicts.0.pairs.0.candidate.accepted.value=5")
}

func TestCorrectedCopyOfASheetCountsInItsPlace(t *testing.T) {
	const sheet = "experiment,task,arm,elapsed,cost,accepted\n" +
		"e,a,single,61s,0.11,1\ne,a,other,62s,0.12,1\ne,b,single,63s,0.13,1\ne,b,other,64s,0.14,1\n"
	corrected := strings.Replace(sheet, "0.12,1", "0.12,7", 1)
	p := newPerson(t)
	p.write("r.csv", sheet)
	p.write("r (1).csv", corrected)
	p.ok("import r.csv")
	p.ok("export old.ctxstat")
	p.ok("import 'r (1).csv'", "in place of")
	p.ok("export new.ctxstat")
	p.ok("import new.ctxstat old.ctxstat --db pool.db")
	for _, db := range []string{"", " --db pool.db"} {
		p.expect("runs"+db, "sheets.#=1")
		p.expect("compare --experiment e"+db, "verdicts.0.pairs.0.candidate.accepted.value=7")
	}

	p.write("part.csv", strings.Replace(sheet, "e,b,other,64s,0.14,1\n", "", 1))
	_, stderr, _ := p.run("import part.csv")
	p.has(stderr, "--repeats")
	p.ok("runs rm --sheet 'r (1).csv'")
	p.expect("runs", "sheets.#=0")

	p.ok("import r.csv")
	p.write("r.csv", strings.ReplaceAll(corrected, "\ne,", "\nrenamed,"))
	p.ok("import r.csv")
	p.expect("runs", "sheets.#=1", "sheets.0.experiment=renamed")
}

func TestLaterExportCarriesCorrectionsAndRemovals(t *testing.T) {
	p := newPerson(t)
	const rows = "experiment,task,arm,accepted\nA,t,single,1\nA,t,other,%d\n%s"
	p.write("r.csv", fmt.Sprintf(rows, 2, "B,t,single,1\n"))
	p.write("copy.csv", fmt.Sprintf(rows, 2, ""))
	p.ok("import r.csv copy.csv")
	p.ok("export first.ctxstat")
	p.write("r.csv", fmt.Sprintf(rows, 3, "C,t,single,5\n"))
	p.ok("import r.csv")
	p.expect("runs", "sheets.#=3")
	p.ok("runs rm --sheet r.csv --experiment B")
	p.ok("export second.ctxstat")
	for _, order := range []string{"first.ctxstat second.ctxstat", "second.ctxstat first.ctxstat"} {
		p.env["CTXSTAT_DB"] = order + ".db"
		p.ok("import " + order)
		p.expect("runs", "sheets.#=2")
		p.expect("compare --experiment A", "verdicts.0.pairs.0.candidate.accepted.value=3")
	}
}

func TestCloseCallSaysWhereMoreTasksWouldLead(t *testing.T) {
	p := newPerson(t)
	sheet := "task,arm,elapsed,score,defects\n"
	for _, task := range []string{"a", "b", "c"} {
		sheet += task + ",single,10m,0.9,0\n" + task + ",rev,4m,0.89,0\n"
	}
	p.write("close.csv", sheet)
	p.ok("import close.csv")
	p.ok("compare --experiment close", "the averages alone say to stay with single, but more tasks like these would say to choose rev")
}
