package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/samples"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A demo runs real commands on the samples, in a folder and database of its own.
type demo struct {
	*app
	dir string
}

// A scene returns its command lines. The last one's result is shown.
type scene struct {
	name  string
	lines func(demo) ([][]string, error)
}

func scenes() []scene {
	return []scene{
		{name: "lesson", lines: demo.lesson},
		{name: "profile", lines: demo.lessonProfile},
		{name: "experiment", lines: demo.experiment},
		{name: "month", lines: demo.month},
	}
}

func demoCommand(a *app, flags *pflag.FlagSet) action {
	unpack := flags.String("unpack", "", "write the samples into the new folder `DIR`, to try commands on")
	a.linesFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if *unpack != "" {
			return a.unpackSamples(*unpack)
		}
		if len(args) == 0 {
			args = []string{"lesson", "experiment", "month"}
		}
		dir, err := os.MkdirTemp("", "ctxstat-demo-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		if err := samples.Unpack(dir); err != nil {
			return nil, err
		}
		var parts []*report.Page
		for _, name := range args {
			i := slices.IndexFunc(scenes(), func(s scene) bool { return s.name == name })
			if i < 0 {
				return nil, session.Usagef("there is no sample %q, only lesson, profile, experiment and month", name)
			}
			page, err := demo{app: a, dir: dir}.play(ctx, scenes()[i])
			if err != nil {
				return nil, err
			}
			if name == "experiment" {
				measured, err := realExperiment(dir)
				if err != nil {
					return nil, err
				}
				page = page.WithReal(measured, samples.RealCredit)
			}
			parts = append(parts, page)
		}
		return report.Samples(parts), nil
	}
}

// play runs a scene's command lines, apart from the user's zone, terminal, home folder and database.
func (d demo) play(ctx context.Context, s scene) (page *report.Page, err error) {
	lines, err := s.lines(d)
	if err != nil {
		return nil, err
	}
	sys := d.System
	sys.Zone = time.UTC
	sys.Terminal = nil
	sys.Getenv = func(name string) string {
		switch name {
		case "CTXSTAT_DB":
			return filepath.Join(d.dir, s.name+".db")
		case "USER":
			return "demo"
		}
		return ""
	}
	for _, line := range lines {
		if d.PricesFile != "" {
			line = append(line, "--prices", d.PricesFile)
		}
		step := newApp(sys)
		page, err = step.execute(ctx, line)
		step.Close()
		if err != nil {
			return nil, fmt.Errorf("demo %s: %w", s.name, err)
		}
	}
	return page, nil
}

func (d demo) lesson() ([][]string, error) {
	direct := filepath.Join(d.dir, "lesson", "direct")
	delegated := filepath.Join(d.dir, "lesson", "delegated")
	return [][]string{
		{"compare", direct, delegated, fmt.Sprint("--lines=", d.Lines)},
	}, nil
}

func (d demo) lessonProfile() ([][]string, error) {
	delegated := filepath.Join(d.dir, "lesson", "delegated")
	return [][]string{
		{"profile", delegated, fmt.Sprint("--lines=", d.Lines)},
	}, nil
}

func (d demo) experiment() ([][]string, error) {
	return [][]string{
		{"import", filepath.Join(d.dir, "experiment", "results.csv"), "--experiment", "reviewer"},
		{"compare", "--experiment", "reviewer"},
	}, nil
}

// realExperiment gives the verdict on the sheet of real runs. Nobody can add to that, so it says nothing of how to.
func realExperiment(dir string) (*report.Page, error) {
	text, err := textfile.Read(filepath.Join(dir, "experiment", "real.csv"))
	if err != nil {
		return nil, err
	}
	trials, _, err := experiment.ParseSheet(text, "real.csv")
	if err != nil {
		return nil, err
	}
	result, err := experiment.Evaluate("refactor", trials, experiment.Terms{})
	if err != nil {
		return nil, err
	}
	for i := range result.Verdicts {
		result.Verdicts[i].Settle = nil
	}
	return report.Experiment(result, nil), nil
}

func (d demo) month() ([][]string, error) {
	team := filepath.Join(d.dir, "team")
	users, reviewed, err := samples.UnpackTeam(team)
	if err != nil {
		return nil, err
	}
	var lines [][]string
	for _, user := range users {
		lines = append(lines, []string{"import", filepath.Join(team, user), "--user", user})
	}
	for _, path := range reviewed {
		lines = append(lines, []string{"judge", path, "--reject", "f1", "--accept", "all"})
	}
	groups := filepath.Join(team, "groups.csv")
	return append(lines, []string{"report", "--month", "2026-11", "--groups", groups, "--budget", "120"}), nil
}

func (a *app) unpackSamples(dir string) (*report.Page, error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	if err := samples.Unpack(dir); err != nil {
		return nil, textfile.Explain(dir, err)
	}
	if _, _, err := samples.UnpackTeam(filepath.Join(dir, "team")); err != nil {
		return nil, textfile.Explain(dir, err)
	}
	direct := filepath.Join(dir, "lesson", "direct")
	delegated := filepath.Join(dir, "lesson", "delegated")
	return report.Done(report.Tally{},
		"Wrote the samples to "+dir+". Its README.md says what each is.",
		"For a start:", a.Suggest("compare", direct, delegated)), nil
}
