package experiment

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
)

const sheetHeader = "task,arm,elapsed,tokens,cost,accepted,rejected,defects\n"

func entered(v float64) measure.Amount { return measure.Amount{Value: v, Basis: measure.Entered} }

func parse(t *testing.T, text string) []Trial {
	t.Helper()
	trials, _, err := ParseSheet([]byte(text), "r.csv")
	if err != nil {
		t.Fatal(err)
	}
	return trials
}

var formsOfOneRow = map[string]string{
	"plain":            sheetHeader + "login,single,12m30s,232000,0.41,3,1,0\n",
	"units in cells":   sheetHeader + "login,single,12.5 min,~232k,$0.41,3,1,none\n",
	"decimal commas":   "Trial;;\n\nTask;Arm;Elapsed (min);Tokens;Cost ($);Accepted;Rejected;Defects\nlogin;single;12,5;232.000;0,41;3;1;0\n;;;\n",
	"units below":      sheetHeader + ",,s,k,cents,,,\nlogin,single,750,232,41,3,1,0\n",
	"longer headers":   "Task ID\tVariant\tWall time\tTokens (input+output)\tCost per run\tFindings accepted\tFindings rejected\tIntegration defects\nlogin\tsingle\t0:12:30\t232k\t0.41 USD\t3\t1\t0\n",
	"derived columns":  "task,arm,Time saved,Elapsed,Wall time,Input tokens,Tokens,Tokens/min,Cost per finding,Cost,Accepted %,Not accepted,Accepted,Rejected,Defects\nlogin,single,1m,12m30s,1h,9,232k,9,9,0.41,75,9,3,1,0\n",
	"summaries below":  sheetHeader + "login,single,750s,232k,0.41,3,1,0\nTotal (1 task),single,1m,1,1,1,1,1\nMean,single,1m,1,1,1.5,1,1\nsingle total,,,1\n,Sum,,1\n* a footnote\nRead off the usage view, and rounded\n",
	"never is not set": "task,arm,never accepted,elapsed,tokens,cost,accepted,rejected,defects\nlogin,single,no,750s,232k,0.41,3,1,0\n",
}

func TestFormsOfOneRow(t *testing.T) {
	want := Measures{entered(750), entered(232000), entered(0.41), entered(3), entered(1), entered(0), measure.Amount{}}
	for name, text := range formsOfOneRow {
		t.Run(name, func(t *testing.T) {
			got := parse(t, text)
			if len(got) != 1 || got[0].Measures != want || got[0].Label != (Label{Task: "login", Arm: "single"}) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestElapsed(t *testing.T) {
	const refused = 0
	for _, c := range []struct {
		header, cell string
		want         float64
	}{
		{"elapsed", "12m30s", 750}, {"elapsed", "12M 30S", 750}, {"elapsed", "12m30", 750}, {"elapsed", "12 min, 30 sec", 750},
		{"elapsed", "1 hour and 5 minutes", 3900}, {"elapsed", "1h30", 5400}, {"elapsed", "0,5 h", 1800}, {"elapsed", "12'30''", 750},
		{"elapsed", "PT12M30S", 750}, {"elapsed", "0:12:30", 750}, {"elapsed", "0 days 00:12:30", 750}, {"elapsed", "12:30.5", 750.5},
		{"elapsed", "12:30 min", 750}, {"elapsed (mm:ss)", "12:30", 750}, {"elapsed (hh:mm)", "1:30", 5400}, {"elapsed (min)", "0:12:00", 720},
		{"elapsed_s", "750", 750}, {"duration_ms", "750000", 750}, {"elapsed (min)", "45s", 45},

		{"elapsed", "12:30", refused}, {"elapsed (h:mm:ss)", "12:30", refused}, {"elapsed (mm:ss)", "12:30:00", refused},
		{"elapsed", "12:30:00", refused}, {"elapsed (h:mm:ss)", "1:30:00", 5400},
		{"elapsed (mm:ss)", "12.30", refused}, {"elapsed", "750", refused}, {"agent's time", "12", refused}, {"elapsed", "0s", refused},
		{"elapsed", "~", refused}, {"elapsed", "30s12m", refused}, {"elapsed", "0:12:75", refused}, {"elapsed", "12:12:30 AM", refused},
		{"elapsed (min)", "10-12", refused}, {"elapsed (s)", "1.250", refused},
	} {
		trials, _, err := ParseSheet([]byte("task;arm;"+c.header+"\na;single;"+c.cell), "r.csv")
		if c.want == refused && (err == nil || !strings.HasPrefix(err.Error(), "r.csv:2: elapsed")) ||
			c.want != refused && (err != nil || trials[0].Elapsed != entered(c.want)) {
			t.Errorf("%q under %q: got %+v, %v; want %v", c.cell, c.header, trials, err, c.want)
		}
	}
}

func TestEmptyCellsAreUnknown(t *testing.T) {
	for _, trial := range parse(t, sheetHeader+"a,single,,,,,,\na,single,?,n/a,-,TBD,#N/A,NaN\na,single\n") {
		if trial.Measures != (Measures{}) {
			t.Errorf("line %d: got %+v", trial.Line, trial.Measures)
		}
	}
}

func TestNeverAccepted(t *testing.T) {
	for _, text := range []string{"task,arm,elapsed\na,single (opus),never\n", "task,arm,elapsed,Never accepted\na,single,5m,x\n"} {
		if got := parse(t, text); len(got) != 1 || !got[0].NeverAccepted || got[0].Accepted.Known() {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestDoubtfulSheetGivesNoRows(t *testing.T) {
	const good = "a,single,5m,1k,0.1,1,0,0\n"
	for _, c := range []struct{ text, want string }{
		{sheetHeader + good + "b,single,5m,1k,€0.10,1,0,0\n", `r.csv:3: cost "€0.10" is not in US dollars`},
		{"task,arm,cost (credits)\na,single,3\n", `r.csv:2: cost "3" is not in US dollars`},
		{"task,arm,cost_eur\na,single,3\n", `r.csv:2: cost "3" is not in US dollars`},
		{sheetHeader + good + "b,single,5m,1k,0.1,1.5,0,0\n", `r.csv:3: accepted "1.5" is not a whole number`},
		{sheetHeader + good + ",delegated,5m,1k,0.1,1,0,0\n", "r.csv:3: the task or the arm is empty"},
		{sheetHeader + "median,single,5m,1k,0.1,1,0,0\n" + good, `r.csv:2: "median" could be a task or a summary`},
		{"task,arm,cost,never accepted\na,single,3,maybe\n", "r.csv:2: never accepted"},
		{sheetHeader, "r.csv:1: there are no results"},
		{"task,arm\na,single\n", "r.csv:1: the header names no figures"},
	} {
		if trials, _, err := ParseSheet([]byte(c.text), "r.csv"); trials != nil || err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %d rows and %v, want %q", len(trials), err, c.want)
		}
	}
	if _, _, err := ParseSheet([]byte("Context Usage\n"), "c.txt"); !errors.Is(err, ErrNotASheet) {
		t.Errorf("got %v, want ErrNotASheet", err)
	}
}

func TestSheetSaysWhatMayNotBeMeant(t *testing.T) {
	for text, want := range map[string]string{
		"task,arm,elapsed,acepted\na,single,5m,3":              "columns-skipped",
		"task,arm,elapsed\na,single,1:30:00\na,other,1:02:03":  "",
		"task,arm,elapsed,notes\na,single,0:12:00,fine":        "",
		"date," + sheetHeader + "2026-11-02,a,single,1:02:03,": "",
	} {
		_, warnings, err := ParseSheet([]byte(text), "r.csv")
		got := ""
		for _, w := range warnings {
			got += w.Code
		}
		if got != want || err != nil {
			t.Errorf("%q gave %v, %v; want the warning %q", text, warnings, err, want)
		}
	}
}

func TestAccountingZeroIsZeroAndADashUnknown(t *testing.T) {
	if trials := parse(t, "task,arm,cost\na,single, $-   \na,b,-\n"); trials[0].Cost != entered(0) || trials[1].Cost.Known() {
		t.Errorf("got %+v", trials)
	}
}

func FuzzParseSheet(f *testing.F) {
	for _, text := range formsOfOneRow {
		f.Add(text)
	}
	f.Add(sheetHeader + "a,single,1h30,\"1,234\",5¢,2,,0\nA,b,never,1e3,,3,0,\na,b,12:30.5,,1,3,0,1\n")
	f.Fuzz(func(t *testing.T, text string) {
		trials, _, err := ParseSheet([]byte(text), "r.csv")
		if (err == nil) != (len(trials) > 0) || err != nil && !strings.HasPrefix(err.Error(), "r.csv") {
			t.Fatalf("got %d rows and %v", len(trials), err)
		}
		for _, trial := range trials {
			for _, a := range []measure.Amount{trial.Elapsed, trial.Tokens, trial.Cost, trial.Accepted, trial.Rejected, trial.Defects} {
				if !(a.Value >= 0) || math.IsInf(a.Value, 0) || trial.Task == "" || trial.Arm == "" {
					t.Fatalf("got %+v", trial)
				}
			}
		}
		for _, rule := range []Rule{RoleRule, ModelRule} {
			if result, err := Evaluate("e", trials, Terms{Rule: rule}); err == nil {
				for _, v := range result.Verdicts {
					if (v.Outcome == Undecided) != (v.Why == "") {
						t.Errorf("%s comes with the reason %q", v.Outcome, v.Why)
					}
				}
			}
		}
	})
}
