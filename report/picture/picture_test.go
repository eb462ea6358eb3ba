package picture

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/transcript"
)

// run has a main window that grows from 10k to 20k by one file, and a subagent of 4k that works in between.
func run(subagents int) Run {
	request := func(at transcript.Time, size int64, arrivals ...transcript.Item) transcript.Request {
		return transcript.Request{Time: at, Turn: 1, Meter: transcript.Final, Usage: transcript.Usage{Input: size}, Arrivals: arrivals}
	}
	file := transcript.Item{Kind: transcript.Result, Tool: "Read", Size: transcript.Size{Raw: 10_000}, Files: []string{"/p/<b>.go"}}
	windows := []transcript.Window{{
		ID: transcript.MainID, Kind: transcript.Main, Coverage: transcript.Whole,
		Requests: []transcript.Request{request(1, 10_000), request(1000, 20_000, file)},
	}}
	for i := range subagents {
		windows = append(windows, transcript.Window{
			ID: fmt.Sprint(i), Parent: transcript.MainID, Kind: transcript.Subagent, Coverage: transcript.Whole,
			Requests: []transcript.Request{request(2, 4_000), request(3, 4_000)},
		})
	}
	p := profile.Of(&ledger.Ledger{Tally: transcript.Tally{Windows: windows}}, profile.Options{})
	names := map[*profile.Window]string{}
	for _, w := range p.Windows {
		names[w] = string(w.Kind)
	}
	return Run{Profile: p, Names: names}
}

func TestTerminalHasAllWindowsOnOneScale(t *testing.T) {
	lines := New(run(1)).Lines(16, false)
	want := []string{
		"20.0k ┤      ██", "      │      ██", "      │      ██", "      │      ██", "      │      ██",
		"10.0k ┤░░░░░░░░", "      │░░░░░░░░", "      │░░░░░░░░", "      │░░░░░░░░", "      │░░░░░░░░",
		"    0 └┬─────!─", " turn  1", "       subagent",
		"      │  ░░░░", " 4.0k ┤  ░░░░",
	}
	if got := lines[:len(want)]; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestPageNamesTheLargestItemAsText(t *testing.T) {
	image := string(New(run(0), run(1)).draw(chart.WideChart).Svg("wide", ""))
	if strings.Count(image, "Largest new item: Read /p/&lt;b&gt;.go, 10.0k.") != 2 || strings.Contains(image, "<b>") {
		t.Errorf("got %s", image)
	}
	// Both main windows reach the same height, 260 pixels above their axis.
	if axis, top := strings.Count(image, "V278.0z"), strings.Count(image, "V18.0H"); axis != 2*int(layerCount) || top != 2*int(layerCount-files) {
		t.Errorf("%d layers stand on the axis, and %d reach the top", axis, top)
	}
}

func TestManySubagentsAtOnceShareTheLastLane(t *testing.T) {
	p := New(run(60))
	if lanes, isShared := p.panels[0].lanes(pageLanes); len(lanes) != pageLanes || !isShared {
		t.Errorf("got %d lanes, shared: %t", len(lanes), isShared)
	}
	if height := p.draw(chart.WideChart).Height; height > 700 {
		t.Errorf("the picture is %.0f pixels high", height)
	}
}
