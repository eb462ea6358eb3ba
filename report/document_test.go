package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// ledgerWith returns a compacted run with some subagents, in which all that a user could name is name.
func ledgerWith(name string, subagents int) *ledger.Ledger {
	const start = 1793500000000
	request := func(n int) transcript.Request {
		return transcript.Request{
			Time: transcript.Time(start + 1000*n), Turn: 1, Model: "claude-opus-5-5", Meter: transcript.Final,
			Usage: transcript.Usage{Read: int64(9000 + 500*n), Write: 500, Output: 100},
			Arrivals: []transcript.Item{{
				Kind: transcript.Result, Tool: name, Files: []string{name}, Lookup: true,
				Size: transcript.Size{Raw: 200},
			}},
		}
	}
	l := &ledger.Ledger{Tally: transcript.Tally{
		ID: "0123456789abcdef", Title: name, Project: name, Start: start,
		Warnings: []transcript.Warning{{Code: "w", Message: name}},
	}}
	l.Findings = []finding.Finding{{Text: name, Mentions: []finding.Mention{{Window: transcript.MainID, Turn: 1}}}}
	main := transcript.Window{
		ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID, Coverage: transcript.Whole,
	}
	for n := range subagents + 2 {
		main.Requests = append(main.Requests, request(n))
	}
	main.Spans = []transcript.Span{{Start: start, End: transcript.Time(start + 1000*(subagents+3))}}
	main.Requests[subagents+1].Break = transcript.Compaction
	l.Windows = []transcript.Window{main}
	for n := range subagents {
		id := []string{fmt.Sprint(n)}
		main.Requests[n].Reply = []transcript.Item{{Kind: transcript.Assignment, Tool: "Agent", Agents: id}}
		main.Requests[n+1].Arrivals[0].Agents = id
		l.Windows = append(l.Windows, transcript.Window{
			ID: id[0], Parent: main.ID, Kind: transcript.Subagent, Role: name, Coverage: transcript.Whole,
			Requests: []transcript.Request{request(n), request(n + 1)},
		})
	}
	return l
}

// documentsWith returns each kind of document that has charts.
func documentsWith(t *testing.T, name string, subagents int) []*Page {
	t.Helper()
	prices := price.Builtin()
	measured := func(subagents int) *profile.Profile {
		return profile.Of(ledgerWith(name, subagents), profile.Options{Prices: prices})
	}
	single, delegated := measured(0), measured(subagents)
	o := spend.Options{Scope: charge.Scope{Period: charge.Period{Zone: time.UTC}, Prices: prices}}
	month := spend.NewReview(o)
	month.Add(spend.NewPart(ledgerWith(name, subagents), name, nil, o))
	result, err := experiment.Evaluate(name, []experiment.Trial{
		experiment.FromProfile(experiment.Label{Task: name, Arm: "single"}, single),
		experiment.FromProfile(experiment.Label{Task: name, Arm: name}, delegated),
	}, experiment.Terms{})
	if err != nil {
		t.Fatal(err)
	}
	return []*Page{
		Profile(delegated, ProfileOptions{Zone: time.UTC}),
		Compare(profile.Compare(single, delegated), time.UTC),
		Review(month, ReviewOptions{}),
		Experiment(result, nil),
	}
}

func written(t *testing.T, d *Page, format doc.Format) string {
	t.Helper()
	var out strings.Builder
	if err := d.Write(&out, format, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// elements returns the names of a page's elements, in order.
func elements(t *testing.T, page string) (names []string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(page))
	decoder.Strict, decoder.AutoClose, decoder.Entity = false, xml.HTMLAutoClose, xml.HTMLEntity
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return names
		} else if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok {
			names = append(names, start.Name.Local)
		}
	}
}

func rendered(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	converter := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(html.WithUnsafe()),
	)
	if err := converter.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "=1+1 \"><b> | *a* [b](c) `d` ~~e~~\n# f\x1b[2J\u202e"
	tame := documentsWith(t, strings.Repeat("x", len(hostile)), 1)
	for i, d := range documentsWith(t, hostile, 1) {
		if text := written(t, d, doc.Text); strings.ContainsAny(text, "\x1b\u202e") || strings.Contains(text, "\n# f") {
			t.Errorf("%q: control characters reach the terminal", d.Title)
		}
		got := elements(t, written(t, d, doc.HTML))
		hasShapes := slices.Contains(got, "path") || slices.Contains(got, "rect")
		if !slices.Equal(got, elements(t, written(t, tame[i], doc.HTML))) || !hasShapes {
			t.Errorf("%q: the text changed the page's structure to %v", d.Title, got)
		}
		got = elements(t, rendered(t, written(t, d, doc.Markdown)))
		if !slices.Equal(got, elements(t, rendered(t, written(t, tame[i], doc.Markdown)))) {
			t.Errorf("%q: the text changed the Markdown's structure to %v", d.Title, got)
		}
		rows, err := csv.NewReader(strings.NewReader(written(t, d, doc.CSV))).ReadAll()
		isFormula := func(cell string) bool { return strings.HasPrefix(cell, "=") }
		if err != nil || slices.ContainsFunc(slices.Concat(rows...), isFormula) {
			t.Errorf("%q: the CSV has a formula, or is malformed: %v", d.Title, err)
		}
		if !json.Valid([]byte(written(t, d, doc.JSON))) {
			t.Errorf("%q: the JSON is malformed", d.Title)
		}
	}
}

func TestPagesNeedNothingFromOutside(t *testing.T) {
	for _, d := range documentsWith(t, "reviewer", 2) {
		page := written(t, d, doc.HTML)
		for _, foreign := range []string{"<script", "<link", "src=", "href=", "@import", "NaN", "Inf"} {
			if strings.Contains(page, foreign) {
				t.Errorf("%q has %s", d.Title, foreign)
			}
		}
		if tiles := strings.Index(page, `class="tiles"`); tiles >= 0 && strings.Index(page, `class="lead"`) > tiles {
			t.Errorf("%q does not open with its answer", d.Title)
		}
	}
}

func TestFiftySubagentsAndLongNamesFitATerminal(t *testing.T) {
	for _, d := range documentsWith(t, "a role with 日本語 in a name that goes on and on for a while", 50) {
		lines := strings.Split(written(t, d, doc.Text), "\n")
		if len(lines) > 130 {
			t.Errorf("%q takes %d lines", d.Title, len(lines))
		}
		for _, line := range lines {
			isCommand := strings.HasPrefix(strings.TrimSpace(line), "ctxstat ") // which must stay whole to be pasted
			if show.Widths.StringWidth(line) > show.TextWidth && !isCommand {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}

func TestColourIsOnlyStyling(t *testing.T) {
	d := documentsWith(t, "reviewer", 1)[0]
	var coloured strings.Builder
	if err := d.Write(&coloured, doc.Text, true); err != nil {
		t.Fatal(err)
	}
	stripped := regexp.MustCompile("\x1b\\[[\\d;]+m").ReplaceAllString(coloured.String(), "")
	if stripped == coloured.String() || stripped != written(t, d, doc.Text) {
		t.Errorf("with colour the text is\n%s", coloured.String())
	}
}
