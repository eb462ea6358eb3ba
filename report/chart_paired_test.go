package report

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report/doc"
)

// panels splits a paired chart at the title of each panel.
func (m svgImage) panels() map[string]svgImage {
	panels := map[string]svgImage{}
	title := ""
	for _, e := range m.Elements {
		if e.Class == "panel" {
			title = e.Text
		}
		panels[title] = svgImage{Elements: append(panels[title].Elements, e)}
	}
	return panels
}

// pairedDocument returns an experiment with the same tasks in both arms. The
// values are by panel, task and arm, the baseline first. A negative one is unknown.
func pairedDocument(t *testing.T, tasks []string, values map[string][][2]float64) *Page {
	t.Helper()
	var trials []experiment.Trial
	for n, task := range tasks {
		for i, arm := range []string{"single", "reviewer"} {
			amount := func(panel string) measure.Amount {
				if values[panel][n][i] < 0 {
					return measure.Amount{}
				}
				return doc.Reported(values[panel][n][i])
			}
			trials = append(trials, experiment.Trial{
				Label: experiment.Label{Task: task, Arm: arm},
				Measures: experiment.Measures{
					Elapsed: amount("Elapsed time"), Accepted: amount("Accepted findings"), Cost: amount("Cost"),
				},
			})
		}
	}
	result, err := experiment.Evaluate("trial", trials, "single", experiment.RoleRule)
	if err != nil {
		t.Fatal(err)
	}
	return Experiment(result)
}

func TestPairedChartPutsEachArmAtItsValue(t *testing.T) {
	tasks := []string{"auth", "billing", "cache"}
	values := map[string][][2]float64{
		"Elapsed time":      {{600, 420}, {95, 310}, {1500, 1100}},
		"Accepted findings": {{2, 5}, {0, 1}, {7, 3}},
		"Cost":              {{0.4, 1.3}, {0.15, 0.6}, {2.2, 1.75}},
	}
	atBothWidths(t, pairedDocument(t, tasks, values), 1, func(t *testing.T, charts []svgImage) {
		t.Helper()
		names := charts[0].withClass("name")
		for title, pairs := range values {
			panel := charts[0].panels()[title]
			axis := panel.horizontalAxis(t)
			labels := panel.withClass("tick middle")
			for i, line := range panel.all(t, "grid", len(labels)) {
				axis.check(t, title+": a grid line", line.X1, labelValue(t, labels[i].Text))
			}
			for n, want := range pairs {
				what := title + " of " + tasks[n]
				a := panel.all(t, "baseline", len(tasks))[n].centre(t)
				b := panel.all(t, "candidate", len(tasks))[n].centre(t)
				axis.check(t, what+" in the baseline", a.x, want[0])
				axis.check(t, what+" in the candidate", b.x, want[1])
				link := panel.all(t, "link", len(tasks))[n]
				if a.y != b.y || a != (svgPoint{link.X1, link.Y1}) || b != (svgPoint{link.X2, link.Y2}) {
					t.Errorf("%s: %+v does not join %v and %v in one row", what, link, a, b)
				}
				if got := nameOfRow(names, a.y); got != tasks[n] {
					t.Errorf("%s is in the row of %q", what, got)
				}
			}
		}
	})
}

func nameOfRow(names []svgElement, y float64) string {
	for _, name := range names {
		if name.Y >= y && name.Y <= y+6 {
			return name.Text
		}
	}
	return ""
}

func TestPairedChartDoesNotDrawAnUnknownAsZero(t *testing.T) {
	d := pairedDocument(t, []string{"auth"}, map[string][][2]float64{
		"Elapsed time": {{600, 420}}, "Accepted findings": {{2, 5}}, "Cost": {{0.4, -1}},
	})
	atBothWidths(t, d, 1, func(t *testing.T, charts []svgImage) {
		t.Helper()
		cost := charts[0].panels()["Cost"]
		cost.all(t, "candidate", 0)
		cost.all(t, "link", 0)
		cost.horizontalAxis(t).check(t, "the baseline's cost", cost.all(t, "baseline", 1)[0].centre(t).x, 0.4)
		if got := cost.all(t, "tick", 1)[0].Text; got != doc.MarkUnknown {
			t.Errorf("the unknown cost is shown as %q", got)
		}
	})
}
