package samples

import (
	"encoding/csv"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/samples/internal/fake"
)

// UnpackTeam writes a transcript for each run in team/runs.csv, into a folder
// per user below dir. They are built here because they come to many megabytes.
// It returns the users, and the transcripts whose findings the team has judged.
func UnpackTeam(dir string) (users, judged []string, err error) {
	runs, err := readTeamRuns()
	if err != nil {
		return nil, nil, err
	}
	for i, run := range runs {
		s := script{
			Session: fake.New(run.row, "/work/"+run.project, run.model, run.start),
			random:  rand.New(rand.NewPCG(1, uint64(i))),
		}
		s.play(run)
		path, err := s.Write(filepath.Join(dir, run.user))
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(users, run.user) {
			users = append(users, run.user)
		}
		if run.isJudged() {
			judged = append(judged, path)
		}
	}
	return users, judged, nil
}

// A teamRun is a row of team/runs.csv.
type teamRun struct {
	row string // as written; the run's ids are made from it

	start                       time.Time
	user, project, model, title string
	steps                       int      // tool calls in the main window, besides delegations
	delegates                   []string // the roles of its subagents
}

// isJudged reports whether the team has judged the run's findings, as it has
// for the reviews of November's first days.
func (r teamRun) isJudged() bool {
	inEarlyNovember := r.start.Month() == time.November && r.start.Day() < 10
	return inEarlyNovember && slices.Contains(r.delegates, "reviewer")
}

func readTeamRuns() ([]teamRun, error) {
	file, err := files.Open("team/runs.csv")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	var runs []teamRun
	for _, cells := range rows[1:] {
		start, err := time.Parse("2006-01-02T15:04", cells[0])
		if err != nil {
			return nil, err
		}
		steps, err := strconv.Atoi(cells[5])
		if err != nil {
			return nil, err
		}
		runs = append(runs, teamRun{
			row:       strings.Join(cells, ","),
			start:     start,
			user:      cells[1],
			project:   cells[2],
			model:     cells[3],
			title:     cells[4],
			steps:     steps,
			delegates: strings.Fields(cells[6]),
		})
	}
	return runs, nil
}
