package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

func export(t *testing.T, db *DB, redactor ledger.Redactor) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export")
	runs, sheets := contents(t, db)
	check(t, db.Export(t.Context(), path, runs, sheets, redactor))
	return path
}

func contents(t *testing.T, db *DB) ([]Summary, []Sheet) {
	t.Helper()
	runs, err := db.Runs(t.Context(), "")
	check(t, err)
	sheets, err := db.Sheets(t.Context())
	check(t, err)
	return runs, sheets
}

func merge(t *testing.T, db *DB, paths ...string) {
	t.Helper()
	for _, path := range paths {
		_, err := db.Merge(t.Context(), path)
		check(t, err)
	}
}

func row(task string, accepted float64) experiment.Trial {
	trial := experiment.Trial{Label: experiment.Label{Experiment: "e", Task: task, Arm: "single"}, Line: 2}
	trial.Accepted = measure.Amount{Value: accepted, Basis: measure.Entered}
	return trial
}

// teammate returns a database with its own view of run a1, a run of its own and a sheet.
func teammate(t *testing.T, n int, status judgment.Status) *DB {
	t.Helper()
	db, name, at := newDB(t), fmt.Sprint("user", n), transcript.Time(100*n)
	mustPut(t, db, smallLedger("a1", 1, uint64(1+n)), Added)
	mustPut(t, db, smallLedger(fmt.Sprint("b", n), uint64(10+n)), Added)
	check(t, db.Label(t.Context(), []string{"a1"}, Labelling{Task: &name}, at))
	check(t, db.Judge(t.Context(), "a1", []judgment.Judgment{{Subject: judgment.OfFinding, Key: "k", Text: "secret finding", Status: status}}, name, at))
	_, err := db.PutSheet(t.Context(), "/secret/results.csv", []experiment.Trial{row(name, 1)}, at)
	check(t, err)
	return db
}

func TestPoolingDoesNotDependOnOrderOrRepeats(t *testing.T) {
	a, b, c := export(t, teammate(t, 1, judgment.Accepted), ""), export(t, teammate(t, 2, judgment.Accepted), ""), export(t, teammate(t, 3, judgment.Rejected), "")
	first, second := newDB(t), newDB(t)
	merge(t, first, a, b, c)
	merge(t, second, c, a, c, export(t, first, ""), b, a)
	runs, sheets := contents(t, first)
	if again, sheetsAgain := contents(t, second); !reflect.DeepEqual(runs, again) || !reflect.DeepEqual(sheets, sheetsAgain) {
		t.Errorf("one order gives\n%+v\nand another\n%+v", runs, again)
	}
	if shared := runs[0]; len(runs) != 4 || len(sheets) != 3 || shared.Labels[0].Task != "user3" || len(judgment.Disputes(shared.Judgments)) != 1 {
		t.Errorf("want 4 runs, 3 sheets, the latest label and a dispute; got %+v and %+v", runs, sheets)
	}
	if got := query(t, second, "SELECT group_concat(key) FROM requests WHERE run = 'a1'"); got != "1,2,3,4" {
		t.Errorf("the shared run has the requests %s, want 1,2,3,4", got)
	}

	check(t, first.Judge(t.Context(), "a1", []judgment.Judgment{{Subject: judgment.OfFinding, Key: "k", Status: judgment.Rejected}}, "lead", 1))
	merge(t, second, export(t, first, ""), a)
	if runs, _ := contents(t, second); judgment.Disputes(runs[0].Judgments) != nil {
		t.Error("judging the dispute did not settle it")
	}
}

func TestRedactedExportHoldsNoTextAndTakesNoneAway(t *testing.T) {
	db := teammate(t, 1, judgment.Accepted)
	before, _ := contents(t, db)
	path := export(t, db, "salt")
	if content, err := os.ReadFile(path); err != nil || bytes.Contains(content, []byte("secret")) {
		t.Errorf("the export holds a title, path or finding (%v)", err)
	}
	merge(t, db, path)
	if after, _ := contents(t, db); !reflect.DeepEqual(before, after) {
		t.Errorf("merging the redacted copy changed\n%+v\nto\n%+v", before, after)
	}
}

func TestExportReplacesOnlyAnExport(t *testing.T) {
	db := teammate(t, 1, judgment.Accepted)
	check(t, db.Export(t.Context(), export(t, db, ""), nil, nil, ""))
	if err := db.Export(t.Context(), db.path, nil, nil, ""); err == nil {
		t.Error("a database in use was replaced")
	}
}

func TestCorrectedSheetReplacesItsRows(t *testing.T) {
	db := newDB(t)
	for _, step := range []struct {
		path     string
		accepted float64
		want     Change
	}{{"/a.csv", 1, Added}, {"/a.csv", 1, Unchanged}, {"/copy.csv", 1, Unchanged}, {"/a.csv", 2, Updated}} {
		if got, err := db.PutSheet(t.Context(), step.path, []experiment.Trial{row("t", step.accepted)}, 5); got != step.want || err != nil {
			t.Errorf("%+v gave change %d, %v", step, got, err)
		}
	}
	if _, sheets := contents(t, db); len(sheets) != 1 || sheets[0].Trials[0].Measures != row("t", 2).Measures {
		t.Errorf("got %+v, want the corrected row with its empty cells unknown", sheets)
	}
	older := export(t, db, "")
	_, stored := contents(t, db)
	check(t, db.RemoveSheet(t.Context(), stored[0], 5))
	merge(t, db, older)
	if _, sheets := contents(t, db); len(sheets) != 0 {
		t.Errorf("an older export brought back %+v", sheets)
	}
}

func TestLabelsOfTurns(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1), Added)
	for _, step := range []struct {
		change Labelling
		want   string
	}{
		{Labelling{Experiment: new("e"), Arm: new("single")}, "e/single "},
		{Labelling{Turns: &measure.Turns{First: 1, Last: 1}}, "e/single@1 "},
		{Labelling{Turns: &measure.Turns{First: 2, Last: 3}, Arm: new("delegated")}, "e/single@1 /delegated@2-3 "},
		{Labelling{Experiment: new("f")}, "f/single@1 f/delegated@2-3 "},
		{Labelling{Clear: true}, ""},
	} {
		check(t, db.Label(t.Context(), []string{"a1"}, step.change, 1))
		runs, _ := contents(t, db)
		got := ""
		for _, l := range runs[0].Labels {
			got += l.Experiment + "/" + l.Arm + l.Turns.String() + " "
		}
		if got != step.want {
			t.Errorf("labels are %q, want %q", got, step.want)
		}
	}
}
