package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/ctxstat/ctxstat/transcript/load"
)

func TestCompareChoosesThisFoldersLastTwoRuns(t *testing.T) {
	p := newPerson(t)
	projects := p.doLesson()
	p.copyRuns(direct, projects, "T09:3", "T10:3", "/work/shelf", filepath.ToSlash(p.dir)) // the direct run comes second
	p.ok("compare", "The last two runs in this folder", "Single agent: run "+directID, "Delegated: run "+delegatedID, "saved 2,974 tokens")
	p.ok("compare", "Delegated: Have the reviewer subagent review the change")
	p.write(".git/HEAD", "")
	t.Chdir("samples")
	p.ok("profile", "run "+directID)
	p.ok("profile "+delegatedID, "that kept out")

	p.ok("import")
	check(t, os.RemoveAll(projects))
	p.ok("compare", "saved 2,974 tokens")
}

func TestTwoTurnsOfOneConversation(t *testing.T) {
	p := newPerson(t)
	const first, second = "d15690f0-8a57-4024-827e-ad978c7812b7", "cb04073e-57e0-45ab-88c0-7913acb6638a"
	p.copyRuns(delegated, "both")
	path, firstTurn := "both/-work-shelf/"+second+".jsonl", strings.ReplaceAll(p.read(direct+"/-work-shelf/"+first+".jsonl"), first, second)
	p.write(path, firstTurn+p.read(delegatedFile))
	p.expect("compare both@1 both@2", "saved.value=2980", "baseline.windows.#=1", "candidate.windows.1.role=reviewer", "candidate.findings.#=4")

	// An id names the whole run, also when it was stored after its first turn.
	path = filepath.Join("growing", filepath.Base(path))
	p.write(path, firstTurn)
	p.ok("import growing")
	p.copyRuns("both/-work-shelf", "growing")
	p.expect("compare "+delegatedID+"@1 "+delegatedID+"@2", "saved.value=2980", "candidate.intake.value=2725")
}

func TestSnapshotsInEveryWayOfNamingThem(t *testing.T) {
	p := newPerson(t)
	parts := strings.Split(p.read(direct+"/context.txt"), "> /context")
	p.write("before.txt", parts[1])
	p.write("after.txt", parts[2])
	p.stdin = p.read(direct + "/context.txt")
	for _, name := range []string{"-", direct + "/context.txt", "before.txt,after.txt"} {
		p.expect("compare "+name+" 13.4k,15k", "baseline.growth.value=3792", "saved.value=2192", "saved.basis=estimated", "baseline.cost_usd.value=null",
			"warnings.0.code=context-inflates")
	}
}

func TestSnapshotsHaveNoKnownFindings(t *testing.T) {
	newPerson(t).ok("compare "+direct+" 13.4k,14.1k", "Findings accepted 3 ?")
}

func TestPriceThatMatchesNoRequestIsPointedOut(t *testing.T) {
	p := newPerson(t)
	const header = "model,input,write,write_1h,read,output\n"
	p.write("slip.csv", header+"opus-5-6,1,1,1,1,1\n")
	p.ok("profile --prices slip.csv "+direct, "slip.csv prices opus-5-6, which no request here used")
	p.write("typed.csv", header+"Claude Opus 5.6,1,1,1,1,1\n")
	p.expect("profile --prices typed.csv "+direct, "run.cost_usd.value=0.046773", "warnings.#=1")
}

func TestCount(t *testing.T) {
	p := newPerson(t)
	p.stdin = p.read("samples/lesson/review.diff")
	p.expect("count - samples/lesson/report.txt", "input.lines=53", "report.lines=8", "saved.lines=45")
	p.ok("count samples/lesson/report.txt samples/lesson/review.diff", "name the report last")
}

func TestDamagedLineIsSkippedAndReported(t *testing.T) {
	p := newPerson(t)
	p.write(delegatedFile, "{\"cut\n"+p.read(delegatedFile))
	p.expect("profile "+delegated, "run.usage.requests=5", "run.cost_usd.at_least=true", "warnings.0.code=damaged-lines")
	p.ok("import "+delegated, ".jsonl:1: skipped 1 damaged line")
	p.expect("report", "total.usage.requests=5", "total.cost_usd.at_least=true")
}

// withoutOutcomes spoils the parent's outcome lines in the lesson, which leaves its findings to a person.
func (p *person) withoutOutcomes() {
	for _, way := range []string{direct, delegated} {
		p.copyRuns(way, way, "| accepted |", "is right:", "| wrong |", "is not:")
	}
}

func TestJudgeByFlags(t *testing.T) {
	p := newPerson(t)
	p.withoutOutcomes()
	p.expect("judge "+delegated+" --accept f1,2 --duplicate F3 --add-finding 'it hangs' --add-defect 'broke the build'",
		"run.accepted.value=3", "run.accepted.at_least=true", "run.findings.4.text=it hangs", "run.defects.0.kind=entered")
	p.ok("judge "+delegatedID+" --reject all --undo f2", "2 accepted, 1 rejected, 1 unjudged")
	p.write(delegatedFile, p.read(delegatedFile)+"\n")
	p.ok("import " + delegated)
	p.expect("profile "+delegated, "run.findings.0.status=accepted", "run.findings.1.status=unjudged", "run.findings.2.status=duplicate", "run.findings.3.status=rejected")
}

func TestJudgeByKeysKeepsWhatWasDecided(t *testing.T) {
	p := newPerson(t)
	p.withoutOutcomes()
	p.doLesson()
	p.write("shelf.py", p.read("samples/lesson/project/shelf.py"))
	p.keys = "rbAxsdq" // reject, go back, accept, a key that means nothing, skip, duplicate, quit
	_, shown, _ := p.run("judge " + delegatedID)
	p.has(shown, "1 of 4 · f1 · high · from reviewer", "51 | if loan.renewals > MAX_RENEWALS:", "false: it cites shelf.py:140")
	p.expect("profile "+delegatedID, "run.findings.0.status=accepted", "run.findings.1.status=unjudged", "run.findings.2.status=duplicate", "run.findings.3.status=unjudged")
	p.keys = "aaaa"
	p.ok("judge "+delegatedID+" --sample 1", "2 accepted, 0 rejected, 1 unjudged")
}

func TestCheckIsAGate(t *testing.T) {
	p := newPerson(t)
	p.write("spec.md", "- AC1 a loan can be renewed\n- AC2 renewals are limited\n")
	const ac1 = `{"id": "AC1", "verdict": "PASS", "evidence": "shelf.py:51"}`
	for verdict, want := range map[string]int{
		`{"criteria": [` + ac1 + `, {"id": "AC2", "verdict": "PASS", "evidence": "shelf.py:54"}]}`:  exitOK,
		`{"criteria": [` + ac1 + `, {"id": "AC2", "verdict": "PASS", "evidence": "shelf.py:540"}]}`: exitFailure,
		`{"criteria": [` + ac1 + `]}`: exitFailure, "": exitFailure, "Looks good.": exitFailure,
	} {
		p.stdin = verdict
		if stdout, _, code := p.run("check --spec spec.md --root samples/lesson/project"); code != want {
			t.Errorf("%s: exit %d, want %d\n%s", verdict, code, want, stdout)
		}
	}
}

func TestPprofOfAnUnpricedModelSaysSo(t *testing.T) {
	p := newPerson(t)
	p.copyRuns(direct, "new", "claude-opus-5-6", "heron-9")
	_, stderr, _ := p.run("profile new -o run.pprof")
	p.has(stderr, "no price is known for model heron-9")
}

func TestPprofHoldsTheRunsTokensAndCost(t *testing.T) {
	p := newPerson(t)
	p.ok("profile " + delegated + " -o run.pprof")
	parsed, err := profile.ParseData([]byte(p.read("run.pprof")))
	check(t, err)
	var microdollars, diff int64
	for _, s := range parsed.Sample {
		var stack []string
		for _, l := range s.Location {
			stack = append(stack, l.Line[0].Function.Name)
		}
		if microdollars += s.Value[1]; strings.Join(stack, " < ") == "review.diff < Read < reviewer" {
			diff += s.Value[0]
		}
	}
	if p.expect("profile "+delegated, "run.cost_usd.value=0.1709476"); microdollars != 170_948 || diff != 992 {
		t.Errorf("the run cost %d microdollars and the diff has %d tokens, want 170,948 and 992", microdollars, diff)
	}
}

func TestClientsOwnIDNamesARun(t *testing.T) {
	p := newPerson(t)
	found, err := load.Find([]string{p.doLesson()}, nil)
	check(t, err)
	run := found.Sources[0]
	p.expect("profile "+run.Session(), "run.id="+run.ID())
	p.ok("runs label " + run.Session() + " --task t")
	p.expect("profile "+strings.ToUpper(run.Session()[:13]), "run.id="+run.ID())
	p.expect("runs rm "+run.Session(), "runs.0="+run.ID())
}
