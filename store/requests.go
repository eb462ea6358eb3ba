package store

import (
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/transcript"
)

// The column request_batches.requests is a JSON array of requests. A request is an
// array of its fields, and so is each of its items. This request, with the key 0x2a,
// followed a result of the tool Read (7 tokens in 2 lines), and has no reply:
//
//	["2a",1700000000000,1,"claude-opus-5-5","final",9,0,0,0,5,[["result",7,2,"Read"]],[]]
//
// A value's position says what it is, so each function that writes has a twin that
// reads in the same order. The views requests and items rely on the positions too.

// The bits of an item's flags.
const (
	flagOpaque = 1 << iota
	flagLookup
	flagHint
)

func encodeRequests(w *arrayWriter, requests []transcript.Request) string {
	w.start()
	for i := range requests {
		encodeRequest(w, &requests[i])
	}
	return w.finish()
}

func encodeRequest(w *arrayWriter, r *transcript.Request) {
	w.open()
	w.string(strconv.FormatUint(r.Key, 16)) // as text, since SQLite's integers are signed
	w.int(int64(r.Time))
	w.int(int64(r.Turn))
	w.string(r.Model)
	w.string(string(r.Meter))
	w.int(r.Input)
	w.int(r.Write)
	w.int(r.Write1h)
	w.int(r.Read)
	w.int(r.Output)
	encodeItems(w, r.Arrivals)
	encodeItems(w, r.Reply)
	w.int(r.Thinking)
	w.string(string(r.Break))
	w.int(r.Searches)
	w.string(string(r.Speed))
	w.bool(r.US)
	w.int(r.Context)
	w.int(int64(r.Calls))
	w.bool(r.Copied)
	if r.Stated != nil {
		w.bool(true)
		w.int(int64(r.Stated.AsOf))
		w.bool(r.Stated.Known)
		w.string(strconv.FormatFloat(r.Stated.USD, 'g', -1, 64))
	}
	w.close()
}

func encodeItems(w *arrayWriter, items []transcript.Item) {
	w.open()
	for i := range items {
		encodeItem(w, &items[i])
	}
	w.close()
}

func encodeItem(w *arrayWriter, item *transcript.Item) {
	var flags int64
	if item.Opaque {
		flags |= flagOpaque
	}
	if item.Lookup {
		flags |= flagLookup
	}
	if item.Hint {
		flags |= flagHint
	}

	w.open()
	w.string(string(item.Kind))
	w.int(int64(item.Raw))
	w.int(int64(item.Lines))
	w.keep() // the view items shows a size of zero as 0, not NULL
	w.string(item.Tool)
	w.string(item.CallID)
	w.int(flags)
	w.string(item.Label)
	w.strings(item.Files)
	w.strings(item.Agents)
	if item.Entries != nil {
		encodeEntries(w, item.Entries)
	}
	w.close()
}

func encodeEntries(w *arrayWriter, entries []transcript.Entry) {
	w.open()
	for _, e := range entries {
		w.open()
		w.int(int64(e.Weight))
		w.string(string(e.Kind))
		w.string(e.Name)
		w.close()
	}
	w.close()
}

// A decoder reads ledgers, and saves allocations from one to the next. The zero
// decoder is ready to use. It is not safe for concurrent use.
type decoder struct {
	// requests collects one batch, so that the ledger's own list grows once per batch.
	requests []transcript.Request
	// spare is an empty slice whose capacity is the unused end of a block of items.
	// Lists of items are cut from it, which saves two allocations per request.
	spare []transcript.Item
}

const (
	// blockItems is how many items a decoder allocates at once.
	blockItems = 256
	// minSpareItems is the room below which it starts a new block. Few lists are longer.
	minSpareItems = 16
)

// decodeRequests appends the requests of one batch to a list.
func (d *decoder) decodeRequests(list *[]transcript.Request, text string) error {
	in := &arrayReader{text: text}
	in.mustOpen()
	d.requests = d.requests[:0]
	for in.open() {
		d.requests = append(d.requests, transcript.Request{})
		d.decodeRequest(in, &d.requests[len(d.requests)-1])
		in.close()
	}
	in.close()
	*list = append(*list, d.requests...)
	return in.err
}

func (d *decoder) decodeRequest(in *arrayReader, r *transcript.Request) {
	key, err := strconv.ParseUint(in.string(), 16, 64)
	if err != nil {
		in.fail()
	}
	r.Key = key
	r.Time = transcript.Time(in.int())
	r.Turn = int(in.int())
	r.Model = in.string()
	r.Meter = transcript.Meter(in.string())
	r.Input = in.int()
	r.Write = in.int()
	r.Write1h = in.int()
	r.Read = in.int()
	r.Output = in.int()
	r.Arrivals = d.decodeItems(in)
	r.Reply = d.decodeItems(in)
	r.Thinking = in.int()
	r.Break = transcript.Break(in.string())
	r.Searches = in.int()
	r.Speed = transcript.Speed(in.string())
	r.US = in.bool()
	r.Context = in.int()
	r.Calls = int(in.int())
	r.Copied = in.bool()
	if in.bool() {
		r.Stated = &transcript.Stated{AsOf: transcript.Time(in.int())}
		r.Stated.Known = in.bool()
		if r.Stated.USD, err = strconv.ParseFloat(in.string(), 64); err != nil {
			in.fail()
		}
	}
}

func (d *decoder) decodeItems(in *arrayReader) []transcript.Item {
	if !in.open() {
		return nil
	}
	if cap(d.spare) < minSpareItems {
		d.spare = make([]transcript.Item, 0, blockItems)
	}
	items := d.spare
	for in.open() {
		items = append(items, transcript.Item{})
		decodeItem(in, &items[len(items)-1])
		in.close()
	}
	in.close()
	if len(items) == 0 {
		return nil
	}
	d.spare = items[len(items):]
	// Without spare capacity, an append to this list cannot overwrite the next one.
	return slices.Clip(items)
}

func decodeItem(in *arrayReader, item *transcript.Item) {
	item.Kind = transcript.ItemKind(in.string())
	item.Raw = int(in.int())
	item.Lines = int(in.int())
	item.Tool = in.string()
	item.CallID = in.string()
	flags := in.int()
	item.Opaque = flags&flagOpaque != 0
	item.Lookup = flags&flagLookup != 0
	item.Hint = flags&flagHint != 0
	item.Label = in.string()
	item.Files = in.strings()
	item.Agents = in.strings()
	item.Entries = decodeEntries(in)
}

func decodeEntries(in *arrayReader) (entries []transcript.Entry) {
	if !in.open() {
		return nil
	}
	for in.open() {
		var e transcript.Entry
		e.Weight = int(in.int())
		e.Kind = transcript.EntryKind(in.string())
		e.Name = in.string()
		in.close()
		entries = append(entries, e)
	}
	in.close()
	return entries
}
