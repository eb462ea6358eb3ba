package finding

import "github.com/ctxstat/ctxstat/measure/finding/internal/statement"

// A Finding is one problem that a report raises.
type Finding struct {
	// Key is a digest of the wording, and so the same at every import.
	Key       string     `json:"key"`
	Text      string     `json:"text" doc:"text"`
	Severity  string     `json:"severity" doc:"severity"` // in the report's own word, or empty
	Line      int        `json:"line" doc:"line"`         // where it starts in its report
	Citations []Citation `json:"citations" doc:"citations"`
	// Mentions are where it was raised: first by its author, then once per later turn.
	Mentions []Mention `json:"mentions,omitempty"`
	// AlsoBy are the other windows that raised the same problem.
	AlsoBy []string `json:"also_by,omitempty"`
	// Response is what the parent declared of it, if anything. ByContract says that
	// it did so in a line of the contract, where it could also have called it wrong.
	Response   Response `json:"outcome,omitempty" doc:"outcome,null"`
	ByContract bool     `json:"by_contract,omitempty"`
}

// A Response is what a parent made of a finding, after its spot-checks.
type Response string

// The outcomes.
const (
	Confirmed Response = "accepted"
	Fixed     Response = "fixed"
	Skipped   Response = "skipped" // true, perhaps, but not worth it
	Wrong     Response = "wrong"
)

// Windows returns the windows that raised the finding, its author first.
func (f Finding) Windows() []string {
	if len(f.Mentions) == 0 {
		return nil
	}
	return append([]string{f.Mentions[0].Window}, f.AlsoBy...)
}

// A Grade is a severity on one scale for all reports.
type Grade string

// The grades.
const (
	High    Grade = "high"
	Medium  Grade = "medium"
	Low     Grade = "low"
	Nit     Grade = "nit"
	Unrated Grade = "unrated"
)

// Grades returns the grades, the gravest first.
func Grades() []Grade { return []Grade{High, Medium, Low, Nit, Unrated} }

// Grade places the report's own word for the severity on the common scale.
func (f Finding) Grade() Grade {
	switch f.Severity {
	case "p0", "p1", "blocker", "blocking", "critical", "high", "major", "must fix", "bug":
		return High
	case "p2", "medium", "moderate", "important", "should fix", "warning":
		return Medium
	case "p3", "low", "minor", "could fix", "suggestion":
		return Low
	case "p4", "nit", "nitpick", "trivial", "info", "informational", "nice to have", "style":
		return Nit
	}
	return Unrated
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

// SameProblem reports whether findings of different reports are of one problem:
// they cite one file within three lines, or share most of their wording.
func SameProblem(a, b Finding) bool { return statement.SameProblem(a.statement(), b.statement()) }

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
