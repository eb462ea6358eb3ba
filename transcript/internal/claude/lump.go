package claude

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
)

// addLumps makes the requests of a headless log add up to its totals. The log lists only some
// requests, and without their output, so the totals are larger. The difference is added as
// lumps: made-up requests whose Meter is Lump. What is known to be the main window's goes
// there, and the rest into a side window. This changes the totals, so it can be called only once.
func (t *totals) addLumps(run *build.Draft, at transcript.Time) {
	t.settled.addAll(t.current.models)
	left := t.settled
	models := left.mostUsedFirst()
	if t.main == (transcript.Usage{}) && len(models) == 0 {
		return
	}
	mainLump := transcript.Request{
		Key:   build.Key(run.Session + t.firstID),
		Time:  at,
		Model: t.mainModel(models),
		Usage: t.main,
		Meter: transcript.Lump,
	}

	// Take the listed requests out of the totals.
	run.Totalled = len(models) > 0
	for _, w := range run.Windows() {
		if t.covered[w] != len(w.Requests) {
			run.Totalled = false // the log goes on after its last result
		}
		for i := range t.covered[w] {
			request := &w.Requests[i]
			left.deduct(totalledAs(request.Model, models), request)
			if request.Meter == transcript.Open {
				request.Meter = transcript.Pooled
			}
			if w == run.Main {
				// The lump is priced like the main window's last request.
				mainLump.Usage = subtract(mainLump.Usage, request.Usage)
				mainLump.Model = request.Model
				mainLump.Speed = request.Speed
				mainLump.US = request.US
			}
		}
	}

	// If the main window used several models, part of its lump may be another's.
	// That part stays in the other model's total.
	if len(models) > 0 {
		lacked := left.deduct(totalledAs(mainLump.Model, models), &mainLump)
		mainLump.Usage = subtract(mainLump.Usage, lacked)
	}
	if mainLump.Usage != (transcript.Usage{}) {
		run.Main.Begin(mainLump)
	}

	// The rest was spent by children or by the client itself.
	for _, model := range models {
		rest := left[model]
		if rest == (modelTotal{}) {
			continue
		}
		run.SideWindow("unlisted").Begin(transcript.Request{
			Key:      build.Key(run.Session + t.firstID + model),
			Time:     at,
			Model:    model,
			Usage:    rest.Usage,
			Meter:    transcript.Lump,
			Searches: rest.searches,
		})
	}
}

// mainModel returns the main window's model for a log that lists no response.
// models are those of the totals, the most used first.
func (t *totals) mainModel(models []string) string {
	if t.startModel != "" || len(models) == 0 {
		return t.startModel
	}
	// The most used may be a child's. The best fit is the smallest total that has
	// room for the main window's usage.
	for _, model := range slices.Backward(models) {
		if subtract(t.main, t.settled[model].Usage) == (transcript.Usage{}) {
			return model
		}
	}
	return models[0]
}

// totalledAs returns the name that the totals have for a response's model.
// models are their names, the most used first.
func totalledAs(model string, models []string) string {
	if len(models) == 0 || slices.Contains(models, model) {
		return model
	}
	for _, name := range models {
		if strings.Contains(name, model) {
			return name // a cloud provider's id for it
		}
	}
	return models[0] // a gateway's name for it may be anything
}
