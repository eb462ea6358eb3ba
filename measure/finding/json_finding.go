package finding

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/transcript"
)

// A jsonFinding has the members of Claude Code's ReportFindings, of a Codex review,
// and their common synonyms.
type jsonFinding struct {
	// What is wrong.
	Title, Summary, Issue, Problem, Message, Description, Body, Detail, Comment jsonText

	FailureScenario jsonText `json:"failure_scenario"`

	// How much it matters, and whether it is true.
	Severity, Priority, Verdict, Outcome jsonText

	// Where it is.
	File, Path, Location, Line jsonText

	LineStart    jsonText `json:"line_start"`
	LineEnd      jsonText `json:"line_end"`
	CodeLocation struct {
		Path  jsonText                      `json:"absolute_file_path"`
		Range struct{ Start, End jsonText } `json:"line_range"`
	} `json:"code_location"`
}

// readFinding reads an element of a list, and reports whether it has the shape of a finding.
// Outside a list that is named for findings, that takes a place or a severity beside the text.
func (j *jsonReader) readFinding(v jsonValue, inNamedList bool) bool {
	var f jsonFinding
	if v.raw[0] == '"' && inNamedList {
		f.Title = jsonText(textOf(v.raw))
	} else if v.raw[0] != '{' || json.Unmarshal(v.raw, &f) != nil {
		return false
	}
	texts := f.texts()
	// An example in prose may well name a file, so there it takes a line too.
	hasPlace := f.file() != "" && (!j.afterProse || f.firstLine() != "")
	isFinding := texts != nil && (inNamedList || hasPlace || f.Severity != "")
	if !isFinding {
		return false
	}
	j.structured = true
	if words.Of(string(f.Verdict)).Has("refuted", "false positive", "rejected") {
		return true
	}

	identity := transcript.Digest(cite.BaseName(f.file()), texts[0])
	if f.file() != "" {
		texts = slices.Insert(texts, 1, "("+f.place()+")")
	}
	finding := statement.New(strings.Join(texts, " "))
	finding.Line = j.lineAt(v.offset)
	finding.Identity = identity
	finding.Outcome = strings.ToLower(string(f.Outcome))
	finding.Severity = strings.ToLower(cmp.Or(string(f.Severity), finding.Severity, f.priority()))
	j.findings = append(j.findings, finding)
	return true
}

// texts returns what the finding says, title first.
func (f *jsonFinding) texts() []string {
	var texts []string
	for _, text := range []jsonText{
		f.Title, f.Summary, f.Issue, f.Problem, f.Message,
		f.Description, f.Body, f.Detail, f.Comment, f.FailureScenario,
	} {
		if text != "" {
			texts = append(texts, string(text))
		}
	}
	return texts
}

func (f *jsonFinding) file() string {
	return string(cmp.Or(f.File, f.Path, f.CodeLocation.Path, f.Location))
}

func (f *jsonFinding) firstLine() string {
	return string(cmp.Or(f.Line, f.LineStart, f.CodeLocation.Range.Start))
}

// place returns "a.go:3-5", or as much of that as is given.
func (f *jsonFinding) place() string {
	first := f.firstLine()
	last := string(cmp.Or(f.LineEnd, f.CodeLocation.Range.End))
	switch {
	case first == "":
		return f.file()
	case last == "" || last == first:
		return f.file() + ":" + first
	}
	return f.file() + ":" + first + "-" + last
}

// priority returns the priority as a severity: Codex's 1 is "p1".
func (f *jsonFinding) priority() string {
	if len(f.Priority) == 1 {
		return "p" + string(f.Priority)
	}
	return string(f.Priority)
}
