// Package picture draws what filled a run's windows: for each request, the window as a stack of its
// sources. Requests of all windows share one axis, in the order in which they were made. Subagents
// hang below the main window, on the same scales. Several runs stand side by side.
package picture

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A layer is one colour of the stack.
type layer int

// The layers, from the axis outwards.
const (
	startUp layer = iota
	earlier
	prompts
	files
	results
	replies
	handovers
	layerCount
)

// looks has each layer's name, and how a terminal shows it. The glyphs differ, so that colour is not needed.
var looks = [layerCount]struct{ name, glyph, colour string }{
	startUp:   {"start-up and instructions", "░", "38;5;246"},
	earlier:   {"earlier conversation", "=", "38;5;185"},
	prompts:   {"prompts and notices", "+", "38;5;166"},
	files:     {"files and searches", "█", "38;5;32"},
	results:   {"other tool results", "▒", "38;5;117"},
	replies:   {"the agent's replies", "▓", "38;5;214"},
	handovers: {"to and from subagents", "▚", "38;5;36"},
}

func layerOf(item *profile.Item) layer {
	switch {
	case item.IsStartUp():
		return startUp
	case item.Source() == profile.SourceEarlier || item.Kind == transcript.Summary:
		return earlier
	case len(item.Agents) > 0:
		return handovers
	case len(item.Files) > 0 || item.Lookup:
		return files
	case item.Kind == transcript.Result:
		return results
	case item.Kind == transcript.Text || item.Kind == transcript.Call || item.Kind == transcript.Thinking:
		return replies
	}
	return prompts
}

// A Run is one panel of a picture.
type Run struct {
	Title   string // or empty
	Profile *profile.Profile
	Names   map[*profile.Window]string
}

// A Picture is some runs on one scale.
type Picture struct {
	panels []*panel
	length int     // the most requests in any panel
	peak   float64 // the largest window
	unit   string
}

type panel struct {
	Run
	length    int // its requests
	main      *track
	subagents []*track // by their starts
}

// A track is one window, from its first request to its report.
type track struct {
	name        string
	from, until int // places on the axis
	peak        float64
	steps       []*step
}

// A step is one request.
type step struct {
	profile.Step
	track                        *track
	place                        int
	layers                       [layerCount]float64
	opensTurn, compacted, missed bool
}

// New returns the picture of some runs, or nil if no request has a size.
func New(runs ...Run) *Picture {
	p := &Picture{unit: "tokens"}
	for _, run := range runs {
		one := newPanel(run)
		if one.length == 0 {
			continue
		}
		p.panels = append(p.panels, one)
		p.length = max(p.length, one.length)
		p.peak = max(p.peak, one.main.peak, lane(one.subagents).peak())
		if run.Profile.Lines {
			p.unit = "lines"
		}
	}
	if p.peak == 0 {
		return nil
	}
	return p
}

func newPanel(run Run) *panel {
	p := &panel{Run: run}
	var all []*step
	tracks := map[string]*track{}
	for _, w := range run.Profile.Windows {
		if w.Kind != transcript.Side {
			tracks[w.ID] = newTrack(w, run.Names[w])
			all = append(all, tracks[w.ID].steps...)
		}
	}
	slices.SortStableFunc(all, func(a, b *step) int { return cmp.Compare(a.Time, b.Time) })
	for place, s := range all {
		s.place = place
	}
	p.length = len(all)
	p.main = tracks[run.Profile.Main().ID]
	p.main.until = p.length
	for _, w := range run.Profile.Delegations() {
		t := tracks[w.ID]
		if len(t.steps) == 0 {
			continue
		}
		t.from = t.steps[0].place
		t.until = t.steps[len(t.steps)-1].place + 1
		p.subagents = append(p.subagents, t)
	}
	slices.SortStableFunc(p.subagents, func(a, b *track) int { return a.from - b.from })
	return p
}

func newTrack(w *profile.Window, name string) *track {
	t := &track{name: name}
	var before profile.Step
	for i, measured := range w.Steps(func(item *profile.Item) string { return looks[layerOf(item)].name }) {
		if !measured.Size.Known() {
			continue
		}
		measured.Time = max(measured.Time, before.Time) // a clock may step back
		s := &step{Step: measured, track: t, opensTurn: measured.Turn != before.Turn, compacted: w.Requests[i].Break == transcript.Compaction}
		_, s.missed = w.MissAt(i)
		for l, look := range looks {
			s.layers[l] = float64(measured.Sources[look.name])
		}
		t.steps = append(t.steps, s)
		t.peak = max(t.peak, measured.Size.Value)
		before = measured
	}
	return t
}

// A lane is a row of windows.
type lane []*track

func (l lane) peak() (peak float64) {
	for _, t := range l {
		peak = max(peak, t.peak)
	}
	return peak
}

// lanes puts each subagent into the first lane that is free. Beyond the most lanes, they share the last.
func (p *panel) lanes(most int) (lanes []lane, isShared bool) {
	for _, t := range p.subagents {
		free := slices.IndexFunc(lanes, func(l lane) bool { return l[len(l)-1].until <= t.from })
		switch {
		case free >= 0:
			lanes[free] = append(lanes[free], t)
		case len(lanes) < most:
			lanes = append(lanes, lane{t})
		default:
			lanes[most-1] = append(lanes[most-1], t)
			isShared = true
		}
	}
	return lanes, isShared
}

// A column is what a lane shows at one or several places of the axis.
type column struct {
	*step                             // the fullest, or nil where there is no window
	largest             *profile.Item // that entered
	turn                int           // the first that opens here, or 0
	compaction, hasMiss bool
}

// columns divides the axis, which has so many places, evenly.
func (l lane) columns(count, places int) []column {
	all := make([]column, count)
	for _, t := range l {
		for i, s := range t.steps {
			// A window keeps its size until its next request.
			until := t.until
			if i+1 < len(t.steps) {
				until = t.steps[i+1].place
			}
			first := s.place * count / places
			for n := first; n < max(until*count/places, first+1); n++ {
				if c := &all[n]; c.step == nil || s.Size.Value > c.Size.Value {
					c.step = s
				}
			}
			c := &all[first]
			if s.Largest != nil && (c.largest == nil || s.Largest.Tokens > c.largest.Tokens) {
				c.largest = s.Largest
			}
			if s.opensTurn {
				c.turn = cmp.Or(c.turn, s.Turn)
			}
			c.compaction = c.compaction || s.compacted
			c.hasMiss = c.hasMiss || s.missed
		}
	}
	return all
}

// contents says which layers and marks the picture has, so that its key names no others.
func (p *Picture) contents() (layers []layer, hasCompaction, hasMiss bool) {
	for _, one := range p.panels {
		for _, t := range append(lane{one.main}, one.subagents...) {
			for _, s := range t.steps {
				for l, size := range s.layers {
					if size > 0 && !slices.Contains(layers, layer(l)) {
						layers = append(layers, layer(l))
					}
				}
				hasCompaction = hasCompaction || s.compacted && t == one.main
				hasMiss = hasMiss || s.missed && t == one.main
			}
		}
	}
	slices.Sort(layers)
	return layers, hasCompaction, hasMiss
}

func (p *Picture) mainPeak() (peak float64) {
	for _, one := range p.panels {
		peak = max(peak, one.main.peak)
	}
	return peak
}

// caption says how to read the picture when it has up to so many lanes.
func (p *Picture) caption(mostLanes int) string {
	caption := "Requests run from left to right. Each sends its whole stack of " + p.unit + " again."
	var hasLanes, sharesLanes, hidesResults bool
	for _, one := range p.panels {
		hidesResults = hidesResults || one.Profile.Main().HidesResults()
		lanes, isShared := one.lanes(mostLanes)
		hasLanes = hasLanes || lanes != nil
		sharesLanes = sharesLanes || isShared
	}
	if hidesResults {
		caption += " The log lacks tool results, so the true stacks are higher."
	}
	if hasLanes {
		caption += " Subagents hang below, on the same scale."
	}
	if sharesLanes {
		caption += " Where many ran at once, the last row shows the largest."
	}
	return caption
}
