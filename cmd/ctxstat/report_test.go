package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestRepeatedReviewFollowsWhatItRestsOn(t *testing.T) {
	p := newPerson(t)
	p.withoutOutcomes()
	p.ok("import " + delegated)
	const line = "report --format json"
	if first, again := p.ok(line), p.ok(line); first != again {
		t.Errorf("from the cache:\n%s\nat first:\n%s", again, first)
	}
	p.write("mine.csv", "model,input,write,write_1h,read,output\nclaude-opus-5-6,1,1,1,1,1\n")
	p.expect("report --prices mine.csv", "total.cost_usd.value=0.044036")
	p.write("mine.csv", "model,input,write,write_1h,read,output\nclaude-opus-5-6,2,2,2,2,2\n")
	p.expect("report --prices mine.csv", "total.cost_usd.value=0.088072")
	p.expect("report --prices mine.csv --discount 50%", "total.cost_usd.value=0.044036")
	p.expect("report", "roles.1.accepted=0")
	p.ok("judge " + delegatedID + " --accept all")
	p.expect("report", "roles.1.accepted=4")

	// The run grows, and then an earlier one turns out to hold its requests.
	p.copyRuns(direct, "more", "d15690f0-8a57-4024-827e-ad978c7812b7", "cb04073e-57e0-45ab-88c0-7913acb6638a")
	p.write(delegatedFile, p.read(delegatedFile)+p.read("more/-work-shelf/d15690f0-8a57-4024-827e-ad978c7812b7.jsonl"))
	p.ok("import " + delegated)
	p.expect("report", "total.usage.requests=8")
	p.ok("import " + direct)
	p.expect("report", "total.usage.requests=8")
}

func TestWorktreeAndCheckoutAreOneProject(t *testing.T) {
	p := newPerson(t)
	p.write("shelf/.git/config", "[remote \"origin\"]\n\turl = https://me:secret@host.org/acme/library.git\n")
	p.write("shelf/.git/worktrees/topic/commondir", "../..\n")
	p.write("topic/.git", "gitdir: "+filepath.Join(p.dir, "shelf/.git/worktrees/topic")+"\n")
	p.copyRuns(direct, "logs", "/work/shelf", filepath.ToSlash(p.dir)+"/shelf")
	p.copyRuns(delegated, "logs", "/work/shelf", filepath.ToSlash(p.dir)+"/topic")
	p.ok("import logs --db a.db")
	p.expect("report --db a.db", "by_project.#=1", "by_project.0.name=library", "by_project.0.folders.#=2",
		"by_branch.0.name=main", "dearest_items.0.name=review.diff", "dearest_items.0.project=library")
	p.expect("runs --db a.db --project Library", "runs.#=2")
	if strings.Contains(p.read("a.db"), "secret") {
		t.Error("the database holds the remote's password")
	}
}

func TestRedactedReviewNamesNoPathOrPrompt(t *testing.T) {
	p := newPerson(t)
	p.write(delegatedFile, "{\"cut\n"+p.read(delegatedFile))
	database := " --db " + filepath.Join(p.dir, "a.db")
	p.ok("import " + delegated + database)
	for _, format := range []string{"text", "json", "html", "csv", "markdown"} {
		page := p.ok("report --redact --all --format "+format+database, "shelf")
		for _, secret := range []string{"/work", p.dir, "shelf.py", "Have the reviewer", ".jsonl"} {
			if strings.Contains(page, secret) {
				t.Errorf("the %s has %q", format, secret)
			}
		}
	}
}

func TestRedactedOutputNamesNoBranchOrAccount(t *testing.T) {
	p := newPerson(t)
	const arn = "arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/a1"
	p.write("run.jsonl", `{"type":"assistant","sessionId":"s","uuid":"u","cwd":"/srv/kiln","gitBranch":"quill",`+
		`"timestamp":"2026-12-01T10:00:00Z","message":{"id":"m","role":"assistant","model":"`+arn+`",`+
		`"content":[],"stop_reason":"end_turn","usage":{"input_tokens":1000000,"output_tokens":0}}}`+"\n")
	p.write("prices.csv", "model,input,read,output\n"+arn+",2,1,1\n"+arn+"-unused,2,1,1\n")
	p.ok("import run.jsonl")
	p.ok("report --by branch,model", "quill", "111122223333")
	p.ok("export --redact out.ctxstat")
	outputs := []string{p.read("out.ctxstat")}
	for _, line := range []string{"report", "report --by branch,model", "export --format csv"} {
		outputs = append(outputs, p.ok(line+" --redact"), p.ok(line+" --redact --prices prices.csv"))
	}
	for i, output := range outputs {
		if strings.Contains(output, "quill") || strings.Contains(output, "111122223333") {
			t.Errorf("output %d names the branch or the account", i)
		}
	}
	p.expect("report --redact --prices prices.csv", "total.cost_usd.value=2", "by_project.0.name=kiln")

	p.ok("import run.jsonl --db guess.db")
	const rows = "export --format csv --redact"
	if mine := p.ok(rows); mine != p.ok(rows) || mine == p.ok(rows+" --db guess.db") {
		t.Error("codes have to be the same within a database, and to differ between two")
	}
}

func TestTidyTableAndMergedProfile(t *testing.T) {
	p := newPerson(t)
	p.expect("profile "+direct+" "+delegated, "runs=2", "total.usage.requests=8")
	p.ok("import samples/lesson")
	p.expect("profile --role reviewer", "runs=1", "total.usage.requests=3")
	p.golden("by.csv", p.ok("report --by Project,role --format csv"))
	p.ok("report --budget 1", "It has used 33% of the budget of $1.000. At this pace it ends at ≈$0.416 (42%).")
}
