package samples

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/samples/internal/fake"
)

var update = flag.Bool("update", false, "write the lesson's transcripts and snapshots again")

func lessonFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("lesson", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// writeLesson constructs the two runs, and the snapshots around each, below dir.
func writeLesson(t *testing.T, dir string) {
	t.Helper()
	const project, model = "/work/shelf", "claude-opus-5-6"
	report, start := lessonFile(t, "report.txt"), time.Date(2026, 12, 22, 9, 30, 0, 0, time.UTC)
	review := func(w *fake.Window, answer string) {
		w.Reply(40, "I'll start with the diff.", fake.Read(project+"/review.diff", lessonFile(t, "review.diff")))
		w.Reply(60, "Now the two files that it touches.",
			fake.Read(project+"/shelf.py", lessonFile(t, "project/shelf.py")),
			fake.Read(project+"/test_shelf.py", lessonFile(t, "project/test_shelf.py")))
		w.Reply(380, answer)
	}
	const outcomes = "F1 | accepted | the third renewal goes through\nF2 | accepted | the fine is gone after a renewal\n" +
		"F3 | accepted | the waiting list is never consulted\nF4 | wrong | the limit has a test of its own\n"
	direct := fake.New("direct", project, model, start)
	direct.Main.Prompt("Review the change in review.diff yourself.")
	review(direct.Main, strings.Replace(report, "shelf.py:140", "shelf.py:50", 1)+"\nAfter checking each:\n\n"+outcomes)

	delegated := fake.New("delegated", project, model, start.Add(4*time.Minute))
	delegated.Main.Prompt("Have the reviewer subagent review the change in review.diff.")
	reviewer := fake.Role{Name: "reviewer", Tools: []string{"Read", "Grep", "Glob"}}
	delegated.Main.Reply(20, "Handing this to the reviewer.",
		fake.Spawn(reviewer, "Review the change in review.diff.", func(w *fake.Window) { review(w, report) }))
	delegated.Main.Reply(0, "I checked each of the reviewer's findings:\n\n"+outcomes)

	for name, s := range map[string]*fake.Session{"direct": direct, "delegated": delegated} {
		if _, err := s.Write(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		const system, panel = 14_000, 400 // /context leaves its own output in the window
		text := "> /context\n" + snapshot(system, 8) + "\n> /context\n" + snapshot(system, s.Main.Size()-system+panel)
		if err := os.WriteFile(filepath.Join(dir, name, "context.txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func snapshot(system, messages int64) string {
	k := func(n int64) string {
		if n < 1000 {
			return fmt.Sprint(n)
		}
		return strings.Replace(fmt.Sprintf("%.1fk", float64(n)/1000), ".0k", "k", 1)
	}
	const window, prompt = 400_000, 2_300
	return fmt.Sprintf("## Context Usage\n\n**Model:** claude-opus-5-6\n**Tokens:** %s / 400k (4%%)\n\n"+
		"| Category | Tokens |\n|---|---|\n"+
		"| System prompt | %s |\n| System tools | %s |\n| Messages | %s |\n| Free space | %s |\n",
		k(system+messages), k(prompt), k(system-prompt), k(messages), k(window-system-messages))
}

// The lesson's transcripts quote its diff, report and project. This keeps them in step.
func TestLessonIsCurrent(t *testing.T) {
	dir := t.TempDir()
	if *update {
		writeLesson(t, "lesson")
	}
	writeLesson(t, dir)
	compared := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := os.ReadFile(filepath.Join(dir, name))
		compared++
		if lessonFile(t, name) != string(want) {
			t.Errorf("lesson/%s is out of date; run go test ./samples -update", name)
		}
		return err
	})
	if err != nil || compared != 6 {
		t.Errorf("compared %d files, want 6: %v", compared, err)
	}
}
