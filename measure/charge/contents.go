package charge

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A batch is the requests of a run that share their labels. Dividing them
// among their contents takes one pass for a batch, not one for each request.
type batch struct {
	at        Labels
	total     measure.Sum
	output    Content
	isDivided bool                      // some request has its tokens counted, and no cost that is stated as a whole
	requests  map[*profile.Window][]int // those whose prompts can be divided, as indexes
}

func (b *builder) batchOf(at *Labels) *batch {
	for _, known := range slices.Backward(b.batches) { // it is mostly the latest
		if known.at == *at {
			return known
		}
	}
	b.batches = append(b.batches, &batch{at: *at, requests: map[*profile.Window][]int{}})
	return b.batches[len(b.batches)-1]
}

func (b *batch) add(r Billed) {
	b.total.Add(r.Bill.Cost)
	if r.Bill.Stated || r.Meter == transcript.Unmetered {
		return
	}
	b.isDivided = true
	b.output = b.output.Plus(contentOf(float64(r.Output), r.Bill.OutputCost()))
	if r.Index >= 0 {
		b.requests[r.Window] = append(b.requests[r.Window], r.Index)
	}
}

// divide fills in the contents. What no source explains is Undivided, so that they add up to the total.
func (b *builder) divide() {
	for _, batch := range b.batches {
		total := batch.total.Amount()
		rest := measure.Amount{Value: total.Value - batch.output.Cost().Value, Basis: total.Basis}
		for _, w := range b.run.Windows {
			if requests := batch.requests[w]; requests != nil {
				rest.Value -= b.dividePrompts(batch.at, w, requests, measure.Weaker(measure.Estimated, total.Basis))
			}
		}
		at := batch.at
		if batch.isDivided {
			at[Source] = Output
			b.Contents.Add(&at, batch.output)
		}
		const noise = 1e-9 // dollars
		if rest.Value > noise || !rest.Known() && len(batch.requests) == 0 {
			at[Source] = Undivided
			b.Contents.Add(&at, contentOf(0, rest))
		}
	}
}

// dividePrompts charges the items of a window for some of its requests, and returns the dollars that they took.
func (b *builder) dividePrompts(at Labels, w *profile.Window, requests []int, basis measure.Basis) (divided float64) {
	w.Spread(requests, func(item *profile.Item, dollars float64) {
		var tokens float64 // they count where they entered
		if _, entered := slices.BinarySearch(requests, item.Request); entered {
			tokens = float64(item.Tokens)
		}
		if tokens == 0 && dollars == 0 {
			return
		}
		divided += dollars
		at[Source] = item.Source()
		b.eachThingIn(item, func(kind, name string, share float64) {
			at[Kind] = kind
			at[Name] = name
			b.Contents.Add(&at, contentOf(share*tokens, measure.Amount{Value: share * dollars, Basis: basis}))
		})
	})
	return divided
}

var kindOfEntry = map[transcript.EntryKind]string{
	transcript.ServerEntry: Server,
	transcript.SkillEntry:  SkillListing,
	transcript.RoleEntry:   RoleListing,
	transcript.FileEntry:   Instructions,
}

// eachThingIn visits the files, command, server or entries of an item, each with its share.
func (b *builder) eachThingIn(item *profile.Item, visit func(kind, name string, share float64)) {
	server, isServers := strings.CutPrefix(item.Tool, "mcp:")
	isResult := item.Kind == transcript.Result && len(item.Agents) == 0
	weight := 0
	for _, e := range item.Entries {
		weight += e.Weight
	}
	switch {
	case weight > 0:
		for _, e := range item.Entries {
			visit(kindOfEntry[e.Kind], b.fromProject(e.Name), float64(e.Weight)/float64(weight))
		}
	case len(item.Files) > 0:
		for _, file := range item.Files {
			visit(File, b.fromProject(file), 1/float64(len(item.Files)))
		}
	case isResult && isServers:
		visit(Server, server, 1)
	case isResult && item.Label != "" && !strings.Contains(item.Label, "/") && !slices.Contains(b.run.Skills, item.Label):
		visit(Command, item.Label, 1) // the label of an edit is a path
	default:
		visit("", "", 1)
	}
}

// fromProject returns a file's path within the run's project, if it lies there.
func (b *builder) fromProject(path string) string {
	rest, inside := strings.CutPrefix(path, b.run.Project)
	if b.run.Project == "" || !inside || !strings.HasPrefix(rest, "/") {
		return path
	}
	return transcript.InRepository(rest)[1:]
}
