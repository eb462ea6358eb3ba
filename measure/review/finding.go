// Package review finds the findings in agents' reports, checks their
// citations, and decides whether a verdict passes the merge gate. It only
// collects and checks: accepting a finding is left to a person.
package review

import (
	"html"
	"unicode/utf8"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Finding is one problem that a report raises.
type Finding struct {
	// Key is a digest of the wording, and so the same at every import.
	Key       string     `json:"key"`
	Text      string     `json:"text"`
	Severity  string     `json:"severity"` // in the report's own word, or empty
	Line      int        `json:"line"`     // where it starts in its report
	Citations []Citation `json:"citations"`
	// Mentions are where it was raised: first by its author, then once per later turn.
	Mentions []Mention `json:"mentions,omitempty"`

	quotes []string // code that it quotes
}

// A Mention is a window's report in a turn.
type Mention struct {
	Window string `json:"window"`
	Turn   int    `json:"turn"`
}

// maxText is the length of a finding's text in runes: its title and the gist.
const maxText = 500

// NewFinding returns the finding that a piece of Markdown states.
func NewFinding(source string) Finding {
	source = html.UnescapeString(tidy(source))
	f := Finding{Text: plainText(source), Citations: findCitations(source), quotes: findQuotes(source)}
	if text := []rune(clip(f.Text, utf8.UTFMax*(maxText+1))); len(text) > maxText {
		f.Text = string(text[:maxText-1]) + "…"
	}
	f.Severity, _ = leadingSeverity(f.Text)
	f.Key = transcript.Digest(string(wordsOf(f.Text)))
	return f
}

// A reading is all that is taken from one report.
type reading struct {
	// notes are a verdict's other members, and overruled says that its overall verdict is not PASS.
	notes     []string
	overruled bool
	findings  []Finding
	criteria  []Criterion
	verdict   bool // it holds a verdict, perhaps without criteria
	// structured says that findings or a verdict came as JSON.
	structured bool
	// prose is the text that is not JSON: the report, or the answer that it wraps.
	prose string
	// flaw is why the report's JSON cannot be relied on, or empty.
	flaw string
}

// maxReport is the size of the longest report that is read, in bytes: over twice
// what a model can write in one response.
const maxReport = 2 << 20

// read returns the findings in a report, each once: structured findings and
// verdicts first, then "id | BLOCKED | evidence" lines, then prose.
func read(report string) reading {
	if len(report) > maxReport {
		return reading{}
	}
	report = tidy(report)
	r := readJSON(report)
	if r.prose == report {
		r.readCriterionLines(report)
	}
	// A review may tick off its criteria in a table, and still raise problems beside it.
	if !r.structured && len(r.findings) == 0 {
		r.findings = readProse(report)
	}
	return r
}
