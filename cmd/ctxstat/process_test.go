package main

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/samples"
)

func (p *person) importer(db string) *exec.Cmd {
	self, err := os.Executable()
	check(p.T, err)
	command := exec.CommandContext(p.Context(), self, "import", "team", "--db", db) //nolint:gosec // this test binary
	command.Env = []string{asProgram + "=1", "HOME=" + p.home, "USER=me"}
	return command
}

func TestKillsAndRivalImportersLeaveExactTotals(t *testing.T) {
	p := newPerson(t)
	_, _, err := samples.UnpackTeam("team")
	check(t, err)
	const report = "report --month all --all --db "
	p.ok("import team --db calm.db")
	want := p.ok(report+"calm.db", "83 conversations")

	// The delays only spread the kills; the outcome must be the same wherever they fall.
	for delay := 10 * time.Millisecond; delay < time.Second; delay += delay / 2 {
		command := p.importer("killed.db")
		check(t, command.Start())
		timer := time.AfterFunc(delay, func() { _ = command.Process.Kill() })
		_ = command.Wait() // killed or done
		timer.Stop()
	}
	p.ok("import team --db killed.db")

	var rivals sync.WaitGroup
	for range 8 {
		command := p.importer("raced.db")
		rivals.Go(func() {
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("an importer failed with %v: %s", err, output)
			}
		})
	}
	rivals.Wait()

	for _, name := range []string{"killed.db", "raced.db"} {
		db, err := sql.Open("sqlite", filepath.Join(p.dir, name))
		check(t, err)
		var state string
		check(t, db.QueryRowContext(t.Context(), "PRAGMA integrity_check").Scan(&state))
		check(t, db.Close())
		if got := p.ok(report + name); got != strings.ReplaceAll(want, "calm.db", name) || state != "ok" {
			t.Errorf("%s is %s, and its report:\n%s", name, state, got)
		}
	}
}
