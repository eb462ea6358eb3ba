package finding

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

func criterion(id, verdict, evidence string) string {
	return fmt.Sprintf(`{"id": %q, "verdict": %q, "evidence": %q}`, id, verdict, evidence)
}

func verdictOf(criteria ...string) string {
	return `{"criteria": [` + strings.Join(criteria, ", ") + `]}`
}

var (
	ac1, ac2 = criterion("AC1", "PASS", "a.go:1"), criterion("AC2", "PASS", "a.go:2")
	good     = verdictOf(ac1, ac2)
	blocked  = verdictOf(ac1, criterion("AC2", "BLOCKED", "a.go:2"))
)

// gateCases give a part of the first failure, or "" for a pass. They hold with
// the spec AC1, AC2 and without one, unless they say which.
var gateCases = []struct{ name, report, want, only string }{
	{"bare", good, "", ""},
	{"wrapped", `{"is_error": false, "result": "AC1 | FAIL | x", "structured_output": ` + good + `}`, "", ""},
	{"as a result's text", fmt.Sprintf(`{"result": %q}`, good), "", ""},
	{"the last line of a log", `{"type": "system"}` + "\n" + `{"structured_output": ` + good + "}\n", "", ""},
	{"fenced", "Checked.\n```json\n" + good + "\n```\n", "", ""},
	{"in other case", verdictOf(criterion("ac1", " pass", ""), ac2), "", ""},
	{"with colour codes", verdictOf(ac1, `{"id": "AC2", "verdict": "PASS", "evidence": "\u001b[32ma.go:2"}`), "", ""},
	{"lines", "AC1 | PASS | a.go:1\nAC2 | PASS | a.go:2", "", ""},
	{"a table", "| Id | What | Verdict |\n|-|-|-|\n| **AC1** | Lists | ✅ PASS |\n| AC2 | Sorts | PASS |", "", ""},
	{"restated in lines", "Done.\n```\n" + good + "\n```\nAC1 | PASS | ok", "", ""},
	{"prose", "- [P1] The lock is lost at a.go:3", "", "without"},

	{"prose", "All criteria PASS.", "holds no verdict", "with"},
	{"one missing", verdictOf(ac1), "AC2 is in the spec", "with"},
	{"one added", verdictOf(ac1, ac2, criterion("AC3", "PASS", "")), "AC3 is not in the spec", "with"},
	{"blocked", blocked, `AC2 is "BLOCKED"`, ""},
	{"twice", verdictOf(ac1, ac2, ac2), "judged twice", ""},
	{"no id", verdictOf(ac1, ac2, `{"verdict": "PASS"}`), "no id", ""},
	{"no verdict", verdictOf(ac1, `{"id": "AC2"}`), `has no "verdict"`, ""},
	{"two verdicts", verdictOf(ac1, `{"id": "AC2", "verdict": "FAIL", "Verdict": "PASS"}`), "not PASS", ""},
	{"no criteria", verdictOf(), "no criteria", ""},
	{"criteria that are no list", `{"findings": [], "criteria": {"AC1": "FAIL"}}`, "no criteria", ""},
	{"empty", " \n", "empty", ""},
	{"an empty result", `{"result": ""}`, "not valid JSON", ""},
	{"null", "null", "not valid JSON", ""},
	{"cut off", good[:len(good)-2], "not valid JSON", ""},
	{"cut off in a fence", "Checked.\n```json\n" + good[:40], "not valid JSON", ""},
	{"a second document cut off", good + "\n{\"crit", "not valid JSON", ""},
	{"words after it", good + " But AC2 is not met.", "not valid JSON", ""},
	{"within a sentence", "My verdict is " + blocked, "not valid JSON", ""},
	{"an echo of the request", `{"error": "timeout", "request": ` + good + `}`, "inside another value", ""},
	{"a run that failed", `{"is_error": true, "structured_output": ` + good + `}`, "ended in an error", ""},
	{"a failed run after a warning", "Warning: slow\n" + `{"is_error": true, "structured_output": ` + good + `}`, "ended in an error", ""},
	{"a run out of turns", `{"subtype": "error_max_turns", "structured_output": ` + good + `}`, "ended in an error", ""},
	{"followed by an empty one", good + "\n" + verdictOf(), "no criteria", ""},
	{"blocked overall", `{"verdict": "BLOCKED", ` + good[1:], "overall verdict", ""},
	{"expected and actual", "| AC1 | PASS | PASS |\n| AC2 | PASS | FAIL |", `AC2 is "FAIL"`, ""},
	{"struck out", "AC1 | PASS | ok\nAC2 | ~~PASS~~ | not now", "not PASS", ""},
	{"a false citation as an object", verdictOf(ac1, `{"id": "AC2", "verdict": "PASS", "evidence": [{"file": "a.go", "line": 11}]}`), "a.go:11", ""},
	{"a false citation in another member", verdictOf(ac1, `{"id": "AC2", "verdict": "PASS", "citations": ["a.go:11"]}`), "a.go:11", ""},
	{"a false citation in a summary", `{"summary": "See a.go:11.", ` + good[1:], "a.go:11", ""},
	{"contradicted in prose", "The form is\n```\n" + good + "\n```\nAC2 is BLOCKED.", "AC2 is BLOCKED", ""},
	{"numbered rows", "| 1 | AC1 | PASS | ok |\n| 2 | AC2 | PASS | ok |", "", ""},
	{"an unusual word", "AC1 | PASS | ok\nAC2 | NOT MET | no", `AC2 is "NOT MET"`, ""},
	{"a qualified pass", "AC1 | PASS | ok\nAC2 | PASS (partly) | no", "not PASS", ""},
	{"an unusual id", "AC1 | PASS | ok\nAC2 | PASS | ok\nlogin | BLOCKED | no", "login is", ""},
	{"contradicted in lines", "Done.\n```\n" + good + "\n```\nAC2 | BLOCKED | no", "AC2 is", ""},
	{"a false citation", verdictOf(ac1, criterion("AC2", "PASS", "a.go:11")), "a.go:11, but the file has 10 lines", ""},
	{"a false citation after many", verdictOf(ac1, criterion("AC2", "PASS", manyCitations()+" b.go:1")), "b.go:1, but that file is missing", ""},
	{"a false citation in a code block", verdictOf(ac1, criterion("AC2", "PASS", "\n```\na.go:11\n```")), "a.go:11", ""},
	{"a false citation outside the findings", "All is well, see a.go:11.", "a.go:11", ""},
	{"a false citation in wrapped prose", `{"result": "All is well, see a.go:11."}`, "a.go:11", ""},
	{"a false range", "- [P1] Lost at a.go:5\n\n## Summary\nSee a.go:5-90.", "a.go:5-90", ""},
}

func manyCitations() (text string) {
	for i := range 2 * statement.MaxPlaces {
		text += fmt.Sprintf("/q/f%d.go:1 ", i)
	}
	return text
}

func TestGate(t *testing.T) {
	for _, c := range gateCases {
		for kind, spec := range map[string][]string{"with": {"AC1", "AC2"}, "without": nil} {
			if c.only != "" && c.only != kind {
				continue
			}
			failures := Check(c.report, spec, treeOf("a.go")).Failures
			if (failures == nil) != (c.want == "") || failures != nil && !strings.Contains(failures[0], c.want) {
				t.Errorf("%s, %s a spec: fails with %q, want %q", c.name, kind, failures, c.want)
			}
		}
	}
}

func TestHugeReportFails(t *testing.T) {
	if got := Check(good+strings.Repeat(" ", maxReport), nil, nil).Failures; len(got) != 1 || !strings.Contains(got[0], "over the limit") {
		t.Errorf("fails with %q", got)
	}
}

var specs = map[string]string{
	"- AC1: lists\n* **REQ-2** sorts\n1. [ ] `FR-1.3` saves\n- [x] [AC4b] loads": "AC1 REQ-2 FR-1.3 AC4b",
	"# Spec\n## AC1 Lists\n### AC2. Sorts\nAC3\n===":                             "AC1 AC2 AC3",
	"| Id | What |\n|-|-|\n| AC1 | Lists |\n| 2 | AC2 | Sorts |\nAC3 | Saves":    "AC1 AC2 AC3",
	"Criteria:\n\n    - AC1 lists\n\t\t- AC2 sorts\n> - AC3 saves":               "AC1 AC2 AC3",
	"- AC1: lists\nAC2: sorts\n\n**AC3**: saves":                                 "AC1 AC2 AC3",
	"- AC1：lists\r-\u00a0AC2 sorts\r• ✅ AC3—saves":                               "AC1 AC2 AC3",
	"- AC1 lists\n```\nnever closed\n- AC2 sorts":                                "AC1 AC2",
	"- \x1b[32mAC1\x1b[0m lists":                                                 "AC1",
	"- E2E-1 runs\n- US1-AC3.a lists\n- AC4/AC5: both\n- AC6-neg: fails":         "E2E-1 US1-AC3.a AC4 AC5 AC6-neg",
	"- [~] AC1\n- <a id=\"x\"></a><b>AC2</b>\nA. AC3\n(b) AC4\n## 2.1 AC5":       "AC1 AC2 AC3 AC4 AC5",
	"- S3-compatible stores\n- 2FA is on\n- 5MB at most":                         "",
	"- AC1 lists\n- ac1 again":                                                   "AC1",
	"- Lists, as AC1 says\n- 3 items\nAC2 is prose\n- ~~AC3~~ dropped":           "",
	"```\n- AC1\n```\n<!--\n- AC2\n-->":                                          "",
	"- utf8.go reads it\n- x86-based hosts\n- a1/b":                              "",
}

func TestSpecIDs(t *testing.T) {
	for spec, want := range specs {
		if got := strings.Join(SpecIDs(spec), " "); got != want {
			t.Errorf("%q has the ids %q, want %q", spec, got, want)
		}
	}
}

func FuzzSpecIDs(f *testing.F) {
	for spec := range specs {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		ids := SpecIDs(spec)
		var criteria []string
		for _, id := range ids {
			criteria = append(criteria, criterion(id, "PASS", ""))
		}
		if failures := Check(verdictOf(criteria...), ids, nil).Failures; (failures == nil) != (ids != nil) {
			t.Errorf("a verdict on %q fails with %q", ids, failures)
		}
		if again := SpecIDs("- " + strings.Join(ids, ":\n- ") + ":"); !slices.Equal(again, ids) {
			t.Errorf("%q are read back as %q", ids, again)
		}
		// Only an id that could be a word, such as AC6-neg, needs its colon.
		bare := slices.DeleteFunc(ids, func(id string) bool { return !idShape().MatchString(id) })
		if again := SpecIDs("- " + strings.Join(bare, "\n- ")); !slices.Equal(again, bare) {
			t.Errorf("without colons, %q are read back as %q", bare, again)
		}
	})
}
