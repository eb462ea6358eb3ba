package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestContractNeedsNoJudgeAndAPersonOverrules(t *testing.T) {
	p := newPerson(t)
	p.doLesson()
	p.expect("compare", "candidate.accepted.value=3", "candidate.rejected.value=1", "candidate.judged_by.parent=4",
		"candidate.findings.3.outcome=wrong", "baseline.accepted.value=3")
	p.expect("roles --role REVIEWER", "roles.#=1", "roles.0.observed.acceptance.rate=0.75", "roles.0.delegations.#=1")
	p.ok("roles --role reviewer", "75% (95% interval 30% to 95%, of 4 judged)", "ctxstat judge --role reviewer --sample 10")
	p.expect("runs --role reviewer", "runs.#=1")
	p.expect("report --month all --role reviewer", "by_role.#=1", "total.usage.requests=3")
	if rows := p.ok("export --format csv --role reviewer"); strings.Count(rows, "\n") != 4 {
		t.Errorf("want a header and three rows, got %s", rows)
	}

	p.expect("judge --reject f1 --not-finding f2", "run.findings.#=3", "run.findings.0.judged_by=person",
		"run.findings.1.id=f3", "run.accepted.value=1")
	p.ok("roles --role reviewer", "A person agreed with the parent on 0 of 1.")
	p.expect("judge --undo f1,f2", "run.findings.#=4", "run.findings.0.judged_by=parent")
}

func TestJudgedFindingStaysThoughNobodyAskedForAReview(t *testing.T) {
	p := newPerson(t)
	const session = `"sessionId":"s","timestamp":"2026-11-01T10:00:00Z"`
	path := filepath.Join(t.TempDir(), "run.jsonl")
	p.write(path, `{"type":"user",`+session+`,"message":{"content":"Explain the cart."}}`+"\n"+
		`{"type":"assistant",`+session+`,"message":{"id":"m","usage":{"input_tokens":5},`+
		`"content":"## Issues\n\n- It is never divided (cart.py:10).\n- An empty cart fails (cart.py:50)."}}`+"\n")
	p.expect("judge "+path, "run.findings.#=0")
	p.expect("judge "+path+" --everything --accept f2", "run.findings.#=2")
	p.expect("profile "+path, "run.findings.#=1", "run.accepted.value=1")
	p.expect("runs", "runs.0.findings=1")
}

func TestVerdictClaimsNoMoreThanItsEvidence(t *testing.T) {
	p := newPerson(t)
	p.write("e.csv", "task,arm,elapsed,cost,accepted,defects\n"+
		"a,single,100s,1,2,0\na,slow,400s,2,3,0\nb,single,100s,1,2,0\nb,slow,500s,2,3,0\nc,single,100s,1,2,0\nc,slow,625s,2,1,0\n")
	p.ok("import e.csv")
	p.ok("compare --experiment e", "Not settled: slow is not ahead so far", "+238% to +639% clearly slower", "About 36 more tasks (~$108.00)")
	p.expect("compare --experiment e", "verdicts.0.outcome=undecided", "verdicts.0.cost_ratio.value=2")
}
