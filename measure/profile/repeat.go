package profile

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file finds what subagents read that the run already had. One agent would not have read it again.

// A sighting is a file's content entering a window, by a read or by an edit.
type sighting struct {
	at      transcript.Time
	window  *Window
	item    *Item // nil for a compaction of the main window, after which the run has no file
	file    string
	isWrite bool
}

// A holding is how much of one file a window has had.
type holding struct {
	tokens   int64 // read
	wrote    bool
	repeated int64 // the part of tokens that another window had first
}

// findRepeats fills in each subagent's Repeated.
func (p *Profile) findRepeats() {
	delegations := p.Delegations()
	if len(delegations) == 0 {
		return
	}
	holders := map[string]map[*Window]*holding{} // by file
	for _, s := range p.sightings() {
		if s.item == nil {
			clear(holders)
			continue
		}
		if holders[s.file] == nil {
			holders[s.file] = map[*Window]*holding{}
		}
		own := cmp.Or(holders[s.file][s.window], &holding{})
		holders[s.file][s.window] = own
		if s.isWrite {
			own.wrote = true
			continue
		}
		tokens := s.item.Tokens / int64(len(s.item.Files))
		if s.window.Kind.Delegated() && s.item.Request > 0 {
			// A window that read fifty lines of a file spares another only those.
			var had int64
			for w, other := range holders[s.file] {
				if w != s.window {
					had = max(had, other.tokens, tokens*int64(list.OneIf(other.wrote)))
				}
			}
			again := min(tokens, max(had-own.repeated, 0))
			own.repeated += again
			s.item.repeated += again
		}
		own.tokens += tokens
	}
	for _, w := range delegations {
		if w.Growth.Known() && !w.HidesResults() && len(w.Requests) > 0 && w.Requests[0].Time > 0 {
			var sum int64
			for i := range w.Items {
				sum += w.Items[i].repeated
			}
			w.Repeated = measure.Count(sum, measure.Weaker(measure.Estimated, w.Growth.Basis))
		}
	}
}

// sightings returns those of all windows in order of time. Without a time, it cannot be told which came first.
func (p *Profile) sightings() (all []sighting) {
	for _, w := range p.Windows {
		if w.Kind == transcript.Side {
			continue
		}
		for i := range w.Requests {
			if r := &w.Requests[i]; r.Break == transcript.Compaction && w.Kind == transcript.Main {
				all = append(all, sighting{at: r.Time})
			}
		}
		for i := range w.Items {
			item := &w.Items[i]
			s := sighting{at: w.Requests[item.Request].Time, window: w, item: item}
			for _, s.file = range item.Files {
				all = append(all, s)
			}
			if s.file = item.Edited(); s.file != "" {
				s.isWrite = true
				all = append(all, s)
			}
		}
	}
	all = slices.DeleteFunc(all, func(s sighting) bool { return s.at == 0 })
	slices.SortStableFunc(all, func(a, b sighting) int { return cmp.Compare(a.at, b.at) })
	return all
}

// repeatedBy returns the repeated tokens that arrived with each request.
func (w *Window) repeatedBy() []int64 {
	tokens := make([]int64, len(w.Requests))
	for i := range w.Items {
		tokens[w.Items[i].Request] += w.Items[i].repeated
	}
	return tokens
}
