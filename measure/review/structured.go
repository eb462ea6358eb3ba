package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Criterion is one line of a verdict.
type Criterion struct {
	ID        string     `json:"id"`
	Verdict   string     `json:"verdict"`
	Evidence  string     `json:"evidence"`
	Citations []Citation `json:"citations"`

	quotes []string
}

// Passes reports whether the criterion claims a PASS.
func (c Criterion) Passes() bool { return strings.EqualFold(strings.TrimSpace(c.Verdict), "PASS") }

func (r *reading) addCriterion(id, verdict, evidence string, line int) {
	f := NewFinding(fmt.Sprintf("%s %s: %s", id, cmp.Or(verdict, "without a verdict"), evidence))
	c := Criterion{strings.TrimSpace(id), verdict, evidence, slices.Clone(f.Citations), f.quotes}
	if r.criteria = append(r.criteria, c); !c.Passes() {
		f.Severity, f.Line = strings.ToLower(verdict), line
		r.findings = append(r.findings, f)
	}
}

var criterionLine = regexp.MustCompile(`(?i)^[\s|*` + "`" + `-]*(?:\d+\. +)?([\w.#-]*\d[\w.-]*)[*` + "`" + `]* *\|[^\w|]*` +
	`(PASS|BLOCKED|FAIL|FAILED|PARTIAL|UNKNOWN|UNVERIFIED|SKIP|SKIPPED)[^\w|]*(?:\|(.*))?$`)

// readCriterionLines reads a verdict that is written as "id | BLOCKED | evidence".
func (r *reading) readCriterionLines(report string) {
	number := 0
	for line := range strings.Lines(report) {
		if number++; !strings.Contains(line, "|") {
			continue
		}
		if m := criterionLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			r.verdict = true
			r.addCriterion(m[1], strings.ToUpper(m[2]), strings.Trim(m[3], "|` "), number)
		}
	}
}

var jsonFence = regexp.MustCompile("(?ms)^[ \t]*```(?i:json)?[ \t\r]*\n\\s*([\\[{].*?)^[ \t]*```")

// readJSON reads findings or a verdict from a report that is JSON, or has it in a code block.
func readJSON(report string) reading {
	j := jsonReader{report: report}
	if trimmed := strings.TrimSpace(report); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		j.documents(0, len(report))
	}
	if !j.structured && strings.Contains(report, "```") {
		for _, block := range jsonFence.FindAllStringSubmatchIndex(report, -1) {
			j.documents(block[2], block[3])
		}
	}
	if start := strings.Index(report, "\n{"); !j.structured && !j.damaged && start >= 0 && !strings.Contains(report, "```") {
		j.documents(start, len(report)) // after some opening words
	}
	j.findings = distinct(j.findings)
	return j.reading
}

type jsonReader struct {
	reading
	report string
	// offset is where the last value was found, and line its line, from 0.
	offset, line int
}

// documents reads the JSON values in a part of the report. A log has one per line.
func (j *jsonReader) documents(start, end int) {
	decoder := json.NewDecoder(strings.NewReader(j.report[start:end]))
	for {
		var document json.RawMessage
		if rest := j.report[start+int(decoder.InputOffset()) : end]; decoder.Decode(&document) != nil {
			j.damaged = j.damaged || strings.Contains(rest, `"criteria"`)
			return
		}
		j.value(document, start+int(decoder.InputOffset())-len(document), "", 0)
	}
}

// maxJSONDepth is how deep findings are looked for: a result that wraps a
// workflow's list of agents' outputs is four.
const maxJSONDepth = 5

// value reads the value at an offset of the report, which is the member named key.
func (j *jsonReader) value(raw json.RawMessage, offset int, key string, depth int) {
	if depth > maxJSONDepth {
		return
	}
	key = strings.ToLower(key)
	holdsFindings := slices.Contains([]string{"findings", "issues", "problems", "bugs", "comments"}, key)
	switch raw[0] {
	case '{':
		var wrapper struct {
			Output json.RawMessage `json:"structured_output"`
		}
		wraps := json.Unmarshal(raw, &wrapper) == nil && len(wrapper.Output) > len("null")
		eachMember(raw, func(name string, member json.RawMessage, at int) {
			if !wraps || name == "structured_output" {
				j.value(member, offset+at, name, depth+1)
			}
		})
	case '[':
		j.verdict, j.structured = j.verdict || key == "criteria", j.structured || holdsFindings || key == "criteria"
		eachMember(raw, func(_ string, element json.RawMessage, at int) {
			if key == "criteria" {
				j.criterion(element, offset+at)
			} else if !j.finding(element, offset+at, holdsFindings) && key == "" {
				j.value(element, offset+at, "", depth+1)
			}
		})
	case '"':
		var text string
		if (key == "result" || key == "") && json.Unmarshal(raw, &text) == nil && len(text) < len(j.report)-1 {
			inner := read(text)
			for _, f := range inner.findings {
				f.Line = j.lineAt(offset)
				j.findings = append(j.findings, f)
			}
			j.criteria, j.verdict = append(j.criteria, inner.criteria...), j.verdict || inner.verdict
			j.structured, j.damaged = j.structured || key == "result" || inner.findings != nil, j.damaged || inner.damaged
		}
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

// A scalar is a JSON string, number or list of them, as text.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	var list []scalar
	if json.Unmarshal(raw, (*string)(s)) == nil {
		return nil
	} else if *s = scalar(raw); strings.Count(string(raw), "[") == 1 && json.Unmarshal(raw, &list) == nil {
		*s = ""
		for _, element := range list {
			*s += element + "; "
		}
	}
	return nil
}

func (j *jsonReader) criterion(raw json.RawMessage, offset int) {
	var c struct{ ID, Verdict, Evidence scalar }
	_ = json.Unmarshal(raw, &c) // anything but an object is a criterion without a verdict
	j.addCriterion(string(c.ID), string(c.Verdict), string(c.Evidence), j.lineAt(offset))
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
		_ = json.Unmarshal(raw, &v.Title) // a scalar takes anything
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
	if parts == nil || !named && place == "" && v.Severity == "" {
		return false
	}
	if j.structured = true; wordsOf(string(v.Verdict)).has(lexicon{" refuted ", " false positive ", " rejected "}) {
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
