package finding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

const verdictShape = `{"criteria": [{"id", "verdict", "evidence"}]}`

// The flaws that keep JSON from passing the gate.
const (
	flawInvalid = `the report is not valid JSON with "criteria" or "findings", ` +
		`being cut off or of another shape; ask for ` + verdictShape
	flawMisplaced = `the report has "criteria" inside another value; a verdict must be bare or in structured_output`
	flawEmpty     = `a verdict has no criteria`
	flawError     = `the agent's run ended in an error`
)

// A jsonReader gathers findings and criteria from the JSON in a report. That may be bare, in
// a code block, or inside what a client prints around an agent's answer:
//
//	{"type": "result", "is_error": false, "structured_output": {"criteria": [...]}}
//
// A merge depends on what it reads. So whatever might hide a failed criterion, such as JSON
// that is cut off, is noted as a flaw, and a report with a flaw fails the gate.
type jsonReader struct {
	contents
	// afterProse says that the value being read follows prose, and so may only be an example.
	afterProse bool
	// skipTo is how far the last value that could not be read was valid. Nothing
	// before that offset is tried again.
	skipTo int
	// lineAt has counted so many line breaks, up to this offset.
	breaks, countedTo int
}

// readJSON reads findings or a verdict from a report that is JSON, or has it on
// lines of its own, as in a code block.
func readJSON(report string) contents {
	j := jsonReader{contents: contents{report: report}}
	var rest strings.Builder // the lines that are not JSON
	rest.Grow(len(report))
	hasProse := false
	for at := 0; at < len(report); {
		line, _, _ := strings.Cut(report[at:], "\n")
		text := strings.TrimSpace(line)
		if at >= j.skipTo && opensJSON(text) {
			j.afterProse = hasProse
			if end := j.readDocuments(at); end > at {
				at = end
				continue
			}
		}
		hasProse = hasProse || text != ""
		next := min(at+len(line)+1, len(report))
		rest.WriteString(report[at:next])
		at = next
	}
	// What was not read may be a verdict that is cut off, or words that qualify one.
	hasTrailingText := j.hasVerdict && hasProse && opensJSON(strings.TrimSpace(report))
	if hasTrailingText || hasCriteriaKey(rest.String()) {
		j.flaw = flawInvalid
	}
	if hasProse {
		j.prose = report
	}
	j.findings = statement.Distinct(j.findings)
	return j.contents
}

var (
	jsonStart   = lazy.Regexp(`^(?:\{\s*(?:["}]|$)|\[\s*(?:[\[{"\]]|$))`)
	criteriaKey = lazy.Regexp(`(?i)criteria\\?["'”]\s*:\s*[\[{]`)
)

// opensJSON reports whether a text opens as an object or a list does, and not as "[P1]" does.
func opensJSON(text string) bool {
	return markup.OpensWith(text, "{", "[") && jsonStart().MatchString(text)
}

// hasCriteriaKey reports whether a text holds a verdict, perhaps within a JSON string.
func hasCriteriaKey(text string) bool {
	hasWord := strings.Contains(text, "riteria") || strings.Contains(text, "RITERIA") // cheaper than the pattern
	return hasWord && criteriaKey().MatchString(text)
}

// readDocuments reads the JSON values from an offset on, and returns where they end. A log has one per line.
func (j *jsonReader) readDocuments(start int) (end int) {
	decoder := json.NewDecoder(strings.NewReader(j.report[start:]))
	end = start
	for {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			j.skipTo = len(j.report)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				j.skipTo = max(start+int(syntax.Offset)-1, end+1)
			}
			return end
		}
		end = start + int(decoder.InputOffset())
		j.readValue(jsonValue{raw: document, offset: end - len(document), direct: true})
		if !opensJSON(strings.TrimSpace(markup.Clip(j.report[end:], markup.MaxTag))) {
			return end
		}
	}
}

// maxJSONDepth is how deep findings are looked for: a result that wraps a
// workflow's list of agents' outputs is four.
const maxJSONDepth = 5

// readValue looks for findings and criteria in a value and in all that it holds.
func (j *jsonReader) readValue(v jsonValue) {
	if v.key == "criteria" {
		j.noteVerdict(v)
	}
	if v.depth > maxJSONDepth {
		return
	}
	switch v.raw[0] {
	case '{':
		j.readObject(v)
	case '[':
		j.readList(v)
	case '"':
		j.readString(v)
	}
}

// noteVerdict records that the report has a member named "criteria", and what is wrong with it.
func (j *jsonReader) noteVerdict(criteria jsonValue) {
	isList := criteria.raw[0] == '['
	if !criteria.direct && !isList {
		return // some other use of the word
	}
	j.hasVerdict = true
	j.structured = true
	switch {
	case !criteria.direct:
		j.flaw = flawMisplaced
	case !isList || string(bytes.TrimSpace(criteria.raw[1:])) == "]":
		j.flaw = flawEmpty
	}
}

// A jsonHeader has the members that mark an object as a client's wrapper, or as a verdict.
type jsonHeader struct {
	Output   json.RawMessage `json:"structured_output"`
	IsError  json.RawMessage `json:"is_error"`
	Type     jsonText
	Subtype  jsonText
	Criteria json.RawMessage
	Verdict  jsonText
}

// readObject notes what an object says of the whole run or verdict, and then reads its members.
func (j *jsonReader) readObject(v jsonValue) {
	var h jsonHeader
	err := json.Unmarshal(v.raw, &h)
	hasOutput := err == nil && len(h.Output) > len("null")
	isVerdict := h.Criteria != nil
	overall := strings.ToUpper(string(h.Verdict))

	// After prose, an error is the run's own only in what is plainly a client's wrapper.
	speaksForRun := v.holdsAnswer() && (!j.afterProse || hasOutput || h.Type == "result")
	isError := string(h.IsError) == "true" || strings.HasPrefix(string(h.Subtype), "error")
	switch {
	case speaksForRun && isError:
		j.flaw = flawError
	case isVerdict && knownVerdicts[overall] && overall != pass:
		j.overruled = true
	}

	eachMember(v.raw, func(name string, member json.RawMessage, offset int) {
		if isVerdict && !strings.EqualFold(name, "criteria") {
			j.notes = append(j.notes, textOf(member))
		}
		// Beside structured output, the result is only talk about it.
		if !hasOutput || name != "result" {
			j.readValue(v.child(name, member, offset))
		}
	})
}

// readList reads a list of criteria, of findings, or of other documents such as the lines of a log.
func (j *jsonReader) readList(v jsonValue) {
	ofFindings := j.namesFindings(v.key)
	if ofFindings {
		j.structured = true
	}
	eachMember(v.raw, func(_ string, raw json.RawMessage, offset int) {
		element := v.child("", raw, offset)
		if v.key == "criteria" {
			j.readCriterion(element)
			return
		}
		wasFinding := j.readFinding(element, ofFindings)
		if !wasFinding && v.key == "" {
			j.readValue(element)
		}
	})
}

// namesFindings reports whether a list with some key is one of findings.
func (j *jsonReader) namesFindings(key string) bool {
	switch key {
	case "findings":
		return true
	case "issues", "problems", "bugs", "comments":
		return !j.afterProse
	}
	return false
}

// readString reads a string that may be a report of its own: a client's
// "result", or an element in a list of agents' answers.
func (j *jsonReader) readString(v jsonValue) {
	isResult := v.key == "result"
	if j.afterProse || !isResult && v.key != "" {
		return
	}
	text := textOf(v.raw)
	if strings.TrimSpace(text) == "" {
		return
	}
	inner := read(text)
	for _, finding := range inner.findings {
		finding.Line = j.lineAt(v.offset)
		j.findings = append(j.findings, finding)
	}
	j.criteria = append(j.criteria, inner.criteria...)
	j.notes = append(j.notes, inner.notes...)
	j.hasVerdict = j.hasVerdict || inner.hasVerdict
	j.overruled = j.overruled || inner.overruled
	j.structured = j.structured || isResult || inner.findings != nil
	j.flaw = cmp.Or(j.flaw, inner.flaw)
	if isResult {
		j.prose = inner.prose
	}
}

// readCriterion reads an element of "criteria". Anything but an object is a criterion without a verdict.
func (j *jsonReader) readCriterion(v jsonValue) {
	// A member that is given twice keeps both values, so a second verdict cannot hide the first.
	var ids, verdicts, evidence []string
	notes := []string{placeIn(v.raw)}
	eachMember(v.raw, func(name string, value json.RawMessage, _ int) {
		text := textOf(value)
		switch strings.ToLower(name) {
		case "id":
			ids = append(ids, text)
		case "verdict":
			verdicts = append(verdicts, text)
		case "evidence":
			evidence = append(evidence, text)
		default:
			notes = append(notes, text)
		}
	})
	j.addCriterion(rawCriterion{
		id:       strings.Join(ids, ", "),
		verdict:  strings.Join(verdicts, ", "),
		evidence: strings.Join(evidence, ", "),
		notes:    strings.Join(notes, "\n"),
		line:     j.lineAt(v.offset),
	})
}

// lineAt returns the line of an offset in the report, from 1. Offsets mostly
// come in order, so it counts on from the last one.
func (j *jsonReader) lineAt(offset int) int {
	if offset < j.countedTo {
		j.countedTo = 0
		j.breaks = 0
	}
	j.breaks += strings.Count(j.report[j.countedTo:offset], "\n")
	j.countedTo = offset
	return j.breaks + 1
}
