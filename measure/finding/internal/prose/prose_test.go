package prose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
)

// The sample reports are tested as whole reports, in package review.

const plainAnswer = "The loader reads the settings once, at start, and keeps them in memory. " +
	"Each request then takes its own copy, so that 2 requests never share one; the copy is cheap.\n\n" +
	"Ask if you want me to look at the writer too.\n"

func TestEarlyExit(t *testing.T) {
	if mayHoldFindings(plainAnswer) {
		t.Error("plain paragraphs are parsed")
	}
	for _, report := range []string{"Critical\n\nThe lock should be held.", "nit: a name", "I found a bug in a.go line 3."} {
		if len(Findings(report)) != 1 {
			t.Errorf("the finding in %q is missed", report)
		}
	}
}

func FuzzEarlyExit(f *testing.F) {
	files, err := filepath.Glob("../../testdata/*.txt")
	if err != nil || files == nil {
		f.Fatalf("no samples: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		for _, sample := range strings.Split(string(data), "\n-- ")[1:] {
			_, report, _ := strings.Cut(sample, " --\n")
			f.Add(strings.ReplaceAll(report, "»", ""))
		}
	}
	f.Fuzz(func(t *testing.T, report string) {
		report = markup.Tidy(report)
		if !mayHoldFindings(report) && findingsIn(outlineOf(report)) != nil {
			t.Error("the early exit hides a finding")
		}
	})
}
