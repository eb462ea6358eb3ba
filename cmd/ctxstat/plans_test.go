package main

import "testing"

func TestPeopleOnAPlan(t *testing.T) {
	const session = "d15690f0-8a57-4024-827e-ad978c7812b7"
	const file = "plan/-work-shelf/" + session + ".jsonl"
	p := newPerson(t)
	p.env["CTXSTAT_DB"] = "a.db"
	p.copyRuns(delegated, "before", "2026-12-22", "2026-11-02")
	p.copyRuns(direct, "plan")
	p.write(file, p.read(file)+`{"type":"api-request-route","credential":"login"}
{"type":"assistant","timestamp":"2026-12-22T10:00:00Z","message":{"model":"<synthetic>"},"quotaLimits":`+
		`{"status":"rejected","rateLimitType":"five_hour","resetsAt":1797940800}}`+"\n")
	p.ok("import before plan")
	p.ok("report", "would have cost $0.158 at list prices", "stopped the work 1 time, with 2h00m", "ctxstat profile "+directID)
	p.golden("json/report-plan.json", folded(p.ok("report --format json")))
	p.expect("report --role main", "limits.#=0")
	p.expect("runs --sort cost", "runs.0.delegations=1")
	p.expect("runs --sort peak", "runs.0.delegations=0")

	p.stdin = `{"transcript_path": "` + file + `", "rate_limits": {"five_hour": {"used_percentage": 42}}, "prompt_cache": {"warm": false}}`
	p.ok("status", "5h limit 42% · cache cold")
	p.golden("json/status-plan.json", folded(p.ok("status --format json")))
}

func TestKeptPriceFileNeedsNoFlag(t *testing.T) {
	p := newPerson(t)
	p.env["XDG_DATA_HOME"] = p.dir
	p.copyRuns(direct, "new", "claude-opus-5-6", "heron-9")
	p.ok("import new")
	p.ok("report", "BerriAI/litellm")
	p.write("ctxstat/prices.json", `{"heron-9": {"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6, "cache_read_input_token_cost": 1e-6}}`)
	p.expect("report", "total.cost_usd.value=0.046773", "total.cost_usd.basis=estimated", "total.unpriced=null")
}
