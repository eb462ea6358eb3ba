package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

const verdictShape = `{"criteria": [{"id", "verdict", "evidence"}]}`

// The flaws that keep JSON from passing the gate.
const (
	flawInvalid   = `the report is not valid JSON with "criteria" or "findings", being cut off or of another shape; ask for ` + verdictShape
	flawMisplaced = `the report has "criteria" inside another value; a verdict must be bare or in structured_output`
	flawEmpty     = `a verdict has no criteria`
	flawError     = `the agent's run ended in an error`
)

// criteriaKey shows that a text holds a verdict, perhaps within a JSON string.
var criteriaKey = regexp.MustCompile(`(?i)criteria\\?["'”]\s*:\s*[\[{]`)

// readJSON reads findings or a verdict from a report that is JSON, or has it on
// lines of its own, as in a code block.
func readJSON(report string) reading {
	j := jsonReader{report: report}
	var prose strings.Builder
	prose.Grow(len(report))
	whole := true // nothing but JSON so far
	for at := 0; at < len(report); {
		line, _, _ := strings.Cut(report[at:], "\n")
		text, next := strings.TrimSpace(line), min(at+len(line)+1, len(report))
		if opensWithAny(text, "{", "[") && opensJSON.MatchString(text) && at >= j.broken {
			j.embedded = !whole
			if end := j.documents(at); end > at {
				at = end
				continue
			}
		}
		whole = whole && text == ""
		prose.WriteString(report[at:next])
		at = next
	}
	rest := prose.String()
	if (strings.Contains(rest, "riteria") || strings.Contains(rest, "RITERIA")) && criteriaKey.MatchString(rest) ||
		j.verdict && !whole && opensJSON.MatchString(strings.TrimSpace(report)) {
		j.flaw = flawInvalid
	}
	if !whole {
		j.prose = report
	}
	j.findings = distinct(j.findings)
	return j.reading
}

var opensJSON = regexp.MustCompile(`^(?:\{\s*(?:["}]|$)|\[\s*(?:[\[{"\]]|$))`)

type jsonReader struct {
	reading
	report string
	// embedded says that the value being read follows prose, and so may be an example.
	embedded bool
	// broken is how far the last value that could not be read was valid. Nothing
	// before that is tried again.
	broken int
	// offset is where the last value was found, and line its line, from 0.
	offset, line int
}

// documents reads the JSON values from an offset on, and returns where they end. A log has one per line.
func (j *jsonReader) documents(start int) (end int) {
	decoder := json.NewDecoder(strings.NewReader(j.report[start:]))
	for end = start; opensJSON.MatchString(strings.TrimSpace(clip(j.report[end:], maxTag))) || end == start; {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			j.broken = max(start+int(syntax.Offset)-1, end+1)
			break
		} else if err != nil {
			j.broken = len(j.report)
			break
		}
		end = start + int(decoder.InputOffset())
		j.value(document, end-len(document), "", 0, true)
	}
	return end
}

// maxJSONDepth is how deep findings are looked for: a result that wraps a
// workflow's list of agents' outputs is four.
const maxJSONDepth = 5

// value reads the value at an offset of the report, which is the member named
// key. It is direct if only a client's wrapper stands between it and the document.
func (j *jsonReader) value(raw json.RawMessage, offset int, key string, depth int, direct bool) {
	if key = strings.ToLower(key); key == "criteria" && (direct || raw[0] == '[') {
		if j.verdict, j.structured = true, true; !direct {
			j.flaw = flawMisplaced
		} else if raw[0] != '[' || len(bytes.TrimSpace(raw[1:])) == 1 {
			j.flaw = flawEmpty
		}
	}
	if depth > maxJSONDepth {
		return
	}
	holdsFindings := key == "findings" || !j.embedded && slices.Contains([]string{"issues", "problems", "bugs", "comments"}, key)
	direct = direct && (key == "" || key == "structured_output" || key == "result")
	switch raw[0] {
	case '{':
		j.object(raw, offset, depth, direct)
	case '[':
		j.structured = j.structured || holdsFindings
		eachMember(raw, func(_ string, element json.RawMessage, at int) {
			if key == "criteria" {
				j.criterion(element, offset+at)
			} else if !j.finding(element, offset+at, holdsFindings) && key == "" {
				j.value(element, offset+at, "", depth+1, direct)
			}
		})
	case '"':
		var text string
		if (key == "result" || key == "") && !j.embedded && json.Unmarshal(raw, &text) == nil && strings.TrimSpace(text) != "" {
			j.answer(read(text), offset, key == "result")
		}
	}
}

func (j *jsonReader) object(raw json.RawMessage, offset, depth int, direct bool) {
	var v struct {
		Output                 json.RawMessage `json:"structured_output"`
		IsError                json.RawMessage `json:"is_error"`
		Criteria               json.RawMessage
		Type, Subtype, Verdict scalar
	}
	wraps := json.Unmarshal(raw, &v) == nil && len(v.Output) > len("null")
	overall := strings.ToUpper(string(v.Verdict))
	switch {
	case direct && (!j.embedded || wraps || v.Type == "result") && (string(v.IsError) == "true" || strings.HasPrefix(string(v.Subtype), "error")):
		j.flaw = flawError
	case v.Criteria != nil && verdicts[overall] && overall != "PASS":
		j.overruled = true
	}
	eachMember(raw, func(name string, member json.RawMessage, at int) {
		if v.Criteria != nil && !strings.EqualFold(name, "criteria") {
			j.notes = append(j.notes, textOf(member))
		}
		if !wraps || name != "result" {
			j.value(member, offset+at, name, depth+1, direct)
		}
	})
}

// answer takes in what was read from a string. It is the report itself if a client wrapped it.
func (j *jsonReader) answer(inner reading, offset int, wrapped bool) {
	for _, f := range inner.findings {
		f.Line = j.lineAt(offset)
		j.findings = append(j.findings, f)
	}
	j.criteria, j.verdict = append(j.criteria, inner.criteria...), j.verdict || inner.verdict
	j.structured, j.flaw = j.structured || wrapped || inner.findings != nil, cmp.Or(j.flaw, inner.flaw)
	j.notes, j.overruled = append(j.notes, inner.notes...), j.overruled || inner.overruled
	if wrapped {
		j.prose = inner.prose
	}
}

// eachMember visits the members of an object or the elements of an array, with their offsets.
func eachMember(raw json.RawMessage, visit func(name string, value json.RawMessage, offset int)) {
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	if _, err := decoder.Token(); err != nil {
		return
	}
	for decoder.More() {
		var name string
		if raw[0] == '{' {
			token, _ := decoder.Token() // raw is valid
			name, _ = token.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return
		}
		visit(name, value, int(decoder.InputOffset())-len(value))
	}
}

func (j *jsonReader) lineAt(offset int) int {
	if offset < j.offset {
		j.offset, j.line = 0, 0
	}
	j.offset, j.line = offset, j.line+strings.Count(j.report[j.offset:offset], "\n")
	return j.line + 1
}

// A scalar is a JSON string, number or list of them, as text. An object with a file and a line is a citation.
type scalar string

func textOf(raw json.RawMessage) string {
	var text scalar
	_ = json.Unmarshal(raw, &text) // a scalar takes anything
	return string(text)
}

// citationOf returns "file:line " for an object that has both, or "".
func citationOf(raw []byte) string {
	var v struct {
		File, Path string
		Line       json.Number
	}
	if raw[0] != '{' || json.Unmarshal(raw, &v) != nil || v.File+v.Path == "" || v.Line == "" {
		return ""
	}
	return cmp.Or(v.File, v.Path) + ":" + string(v.Line) + " "
}

func (s *scalar) UnmarshalJSON(raw []byte) error {
	var list []scalar
	if json.Unmarshal(raw, (*string)(s)) == nil {
		return nil
	} else if *s = scalar(citationOf(raw) + string(raw)); strings.Count(string(raw), "[") == 1 && json.Unmarshal(raw, &list) == nil {
		var joined strings.Builder
		for _, element := range list {
			joined.WriteString(string(element) + "; ")
		}
		*s = scalar(joined.String())
	}
	return nil
}

func (j *jsonReader) criterion(raw json.RawMessage, offset int) {
	// Anything but an object is a criterion without a verdict. A member that is
	// given twice keeps both values, so a second verdict cannot hide the first.
	members, notes := map[string][]string{}, []string{citationOf(raw)}
	eachMember(raw, func(name string, value json.RawMessage, _ int) {
		if name = strings.ToLower(name); name == "id" || name == "verdict" || name == "evidence" {
			members[name] = append(members[name], textOf(value))
		} else {
			notes = append(notes, textOf(value))
		}
	})
	member := func(name string) string { return strings.Join(members[name], ", ") }
	j.addCriterion(member("id"), member("verdict"), member("evidence"), strings.Join(notes, "\n"), j.lineAt(offset))
}

// jsonFinding has the fields of Claude Code's ReportFindings, of a Codex review,
// and their common synonyms.
type jsonFinding struct {
	Title, Summary, Issue, Problem, Message, Description, Body, Detail, Comment scalar
	FailureScenario                                                             scalar `json:"failure_scenario"`
	Severity, Priority, Verdict                                                 scalar
	File, Path, Location, Line                                                  scalar
	LineStart                                                                   scalar `json:"line_start"`
	LineEnd                                                                     scalar `json:"line_end"`
	CodeLocation                                                                struct {
		Path  scalar                      `json:"absolute_file_path"`
		Range struct{ Start, End scalar } `json:"line_range"`
	} `json:"code_location"`
}

// finding reads an element of a list. Outside a list that is named for
// findings, it must have both a statement and a place.
func (j *jsonReader) finding(raw json.RawMessage, offset int, named bool) bool {
	var v jsonFinding
	if raw[0] == '"' && named {
		v.Title = scalar(textOf(raw))
	} else if raw[0] != '{' || json.Unmarshal(raw, &v) != nil {
		return false
	}
	var parts []string
	for _, part := range []scalar{v.Title, v.Summary, v.Issue, v.Problem, v.Message, v.Description, v.Body, v.Detail, v.Comment, v.FailureScenario} {
		if part != "" {
			parts = append(parts, string(part))
		}
	}
	place := string(cmp.Or(v.File, v.Path, v.CodeLocation.Path, v.Location))
	placed := place != "" && (!j.embedded || cmp.Or(v.Line, v.LineStart, v.CodeLocation.Range.Start) != "")
	if parts == nil || !named && !placed && v.Severity == "" {
		return false
	}
	if j.structured = true; wordsOf(string(v.Verdict)).has("refuted", "false positive", "rejected") {
		return true
	}
	if start := cmp.Or(v.Line, v.LineStart, v.CodeLocation.Range.Start); start != "" && place != "" {
		place += ":" + string(start)
		if end := cmp.Or(v.LineEnd, v.CodeLocation.Range.End); end != "" && end != start {
			place += "-" + string(end)
		}
	}
	if place != "" {
		parts = slices.Insert(parts, 1, "("+place+")")
	}
	f := NewFinding(strings.Join(parts, " "))
	if len(v.Priority) == 1 {
		v.Priority = "p" + v.Priority
	}
	f.Line, f.Severity = j.lineAt(offset), strings.ToLower(cmp.Or(string(v.Severity), f.Severity, string(v.Priority)))
	j.findings = append(j.findings, f)
	return true
}
