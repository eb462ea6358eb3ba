package finding

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/transcript"
)

// The contract is a form in which findings and their outcomes need no guessing:
//
//	F1 | high | cart.py:10 | The discount is never divided by 100.   a finding
//	No findings.                                                     a known zero
//	F1 | accepted | confirmed by the failing test                    an outcome
//	reviewer F1 cart.py:10 | wrong | it is divided on line 12        one that says which F1

// contractLines are the lines of one report that are in the contract's form.
type contractLines struct {
	findings   []statement.Statement
	outcomes   []outcomeLine
	unreadable []string
	saysNone   bool
	// numbers are the lines of the findings and outcomes. namesCriteria says that
	// some F-id has a verdict such as PASS, so that the others may be criteria too.
	numbers       map[int]bool
	namesCriteria bool
}

// An outcomeLine gives an outcome to the finding with an id. It may narrow that down by role or place.
type outcomeLine struct {
	id, role string
	places   []cite.Place
	outcome  Response
	text     string // the whole line
}

var (
	// decoration matches list marks and the like at the start of a line.
	decoration = lazy.Regexp(`^(?:[\s>#|•+*-]|\[[ xX]?\]|\d+[.)])*`)
	// contractID matches a line's first cell. The groups are a role, the id's number and a place.
	contractID = lazy.Regexp(`(?i)^(?:([\pL\d:_-]+?)(?:'s|:)?[ /])?\[?F0*(\d+)\]?[.:]?(?: +(.*))?$`)
	emphasis   = strings.NewReplacer("*", "", "`", "", "\u00a0", " ")
)

var outcomeOfWord = map[string]Response{"accepted": Confirmed, "fixed": Fixed, "skipped": Skipped, "wrong": Wrong}

// readContract returns the contract's lines in a report.
func readContract(report string) (c contractLines) {
	c.numbers = map[int]bool{}
	number := 0
	for line := range strings.Lines(report) {
		number++
		if strings.Contains(line, "|") {
			c.readLine(strings.TrimSpace(line), number)
		} else if saysNoFindings(line) {
			c.saysNone = true
		}
	}
	return c
}

func saysNoFindings(line string) bool {
	const longest = 40 // in bytes, with any emphasis
	return len(line) < longest && strings.EqualFold(bareCell(undecorated(line)), "no findings")
}

func undecorated(line string) string { return line[len(decoration().FindString(line)):] }

// bareCell returns a cell without emphasis and without a full stop.
func bareCell(cell string) string { return strings.Trim(emphasis.Replace(cell), " \t\r\n_.") }

// readLine reads a line with bars in it. If its first cell is an id such as F1, the second
// tells an outcome from a finding. Any other line is not of the contract.
func (c *contractLines) readLine(line string, number int) {
	cells := strings.Split(strings.TrimSuffix(undecorated(line), "|"), "|")
	head := contractID().FindStringSubmatch(bareCell(cells[0]))
	if head == nil || len(cells) < 2 {
		return
	}
	role, id, qualifier := head[1], "F"+head[2], head[3]
	word := strings.ToLower(bareCell(cells[1]))
	places := cite.InText(qualifier)
	if role == "" && places == nil {
		role = strings.Trim(qualifier, "()") // as in "F1 (reviewer)"
	}

	// A severity is a word or two in any language, and a place is a citation, a file or a dash.
	isFinding := len(cells) >= 4 && len(strings.Fields(word)) <= 2 && !cite.Any(word) && bareCell(cells[3]) != "" &&
		(cite.Any(cells[2]) || !strings.Contains(bareCell(cells[2]), " "))
	switch {
	case outcomeOfWord[word] != "":
		c.numbers[number] = true
		c.outcomes = append(c.outcomes, outcomeLine{id: id, role: role, places: places, outcome: outcomeOfWord[word], text: line})
	case knownVerdicts[strings.ToUpper(word)]:
		c.namesCriteria = true
	case isFinding:
		text := strings.TrimSpace(strings.Join(cells[3:], "|"))
		if place := strings.Trim(bareCell(cells[2]), "-–—"); place != "" {
			text += " (" + place + ")"
		}
		s := statement.New(text)
		// The place cell comes first, whatever else the text cites.
		s.Places = distinctPlaces(append(cite.InText(bareCell(cells[2])), s.Places...))
		c.numbers[number] = true
		s.ID = id
		s.Severity = word
		s.Line = number
		c.findings = append(c.findings, s)
	default:
		c.unreadable = append(c.unreadable, line)
	}
}

// distinctPlaces keeps the first spelling of each place.
func distinctPlaces(places []cite.Place) (distinct []cite.Place) {
	seen := map[cite.Key]bool{}
	for _, p := range places {
		if !seen[p.Key()] {
			seen[p.Key()] = true
			distinct = append(distinct, p)
		}
	}
	return distinct
}

// contractWarning names a line of the contract that is not counted, and says why.
func contractWarning(who, line, why string) transcript.Warning {
	const most = 100 // runes
	if runes := []rune(line); len(runes) > most {
		line = string(runes[:most]) + "…"
	}
	return transcript.Warnf("contract-line", "%s wrote %q, which %s (see ctxstat help contract).", who, line, why)
}

const whyUnreadable = "is neither a finding nor one of the outcomes accepted, fixed, skipped and wrong"
