package review

import "github.com/ctxstat/ctxstat/measure/review/internal/statement"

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
}

// A Mention is a window's report in a turn.
type Mention struct {
	Window string `json:"window"`
	Turn   int    `json:"turn"`
}

// NewFinding returns the finding that a piece of Markdown states. Its citations are unchecked.
func NewFinding(source string) Finding { return findingOf(statement.New(source)) }

// Same reports whether two findings are one finding, perhaps reworded.
func Same(a, b Finding) bool { return statement.Same(a.statement(), b.statement()) }

func findingOf(s statement.Statement) Finding {
	return Finding{
		Key:       s.Key,
		Text:      s.Text,
		Severity:  s.Severity,
		Line:      s.Line,
		Citations: citationsOf(s.Places),
	}
}

// statement returns as much of f as tells it from other findings.
func (f Finding) statement() statement.Statement {
	s := statement.Statement{Key: f.Key, Text: f.Text}
	for _, c := range f.Citations {
		s.Places = append(s.Places, c.place())
	}
	return s
}
