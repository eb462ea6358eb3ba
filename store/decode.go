package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// A decoder reads ledgers, and reuses its memory from one to the next.
type decoder struct {
	batch []transcript.Request
	// free is empty, and its capacity is where the next items go, to spare two allocations per request.
	free []transcript.Item
}

// ledger returns a stored run, or nil if there is none with that id.
func (d *decoder) ledger(tx *txn, id string) *measure.Ledger {
	var l *measure.Ledger
	var tally transcript.Tally
	var text []byte
	var activity string
	tx.each("SELECT client, session, title, project, started, ended, detail, activity FROM runs JOIN ledgers ON run = id WHERE id = ?", list(id),
		list(&tally.Client, &tally.Session, &tally.Title, &tally.Project, &tally.Start, &tally.End, &text, &activity), func() {
			tally.ID = id
			l = &measure.Ledger{Tally: tally}
		})
	if l == nil {
		return nil
	}
	damaged := func(err error) {
		if err != nil {
			tx.fail(fmt.Errorf("stored run %s is damaged: %w; remove it with ctxstat runs rm", id, err))
		}
	}
	damaged(decodeDetail(l, text))
	damaged(decodeActivity(l, activity))
	targets := map[string]*[]transcript.Request{"": &l.Inherited}
	for i := range l.Windows {
		targets[l.Windows[i].ID] = &l.Windows[i].Requests
	}
	var window, requests string
	tx.each("SELECT window_id, requests FROM request_batches WHERE run = ? ORDER BY n", list(id), list(&window, &requests), func() {
		if target := targets[window]; target != nil {
			damaged(d.requests(target, requests))
		}
	})
	damaged(l.Validate())
	return l
}

func decodeDetail(l *measure.Ledger, text []byte) error {
	var d detail
	if err := json.Unmarshal(text, &d); err != nil {
		return err
	}
	l.Reader, l.Bytes, l.Version, l.Effort, l.Commit = d.Reader, d.Bytes, d.Version, d.Effort, d.Commit
	l.Headless, l.Totalled, l.Redacted, l.ClientUSD = d.Headless, d.Totalled, d.Redacted, d.ClientUSD
	l.Snapshots, l.Warnings, l.Findings, l.Defects = d.Snapshots, d.Warnings, d.Findings, d.Defects
	for _, s := range d.Windows {
		l.Windows = append(l.Windows, transcript.Window{
			ID: s.ID, Parent: s.Parent, Kind: s.Kind, Role: s.Role, Coverage: s.Coverage, Inherits: s.Inherits, Limit: s.Limit,
			Delegation: transcript.Delegation{CallID: s.CallID, Turn: s.Turn, ReadOnly: s.ReadOnly, LastPrompt: s.LastPrompt},
		})
	}
	return nil
}

// decodeActivity reads in the order of encoder.activity.
func decodeActivity(l *measure.Ledger, text string) error {
	c := &cursor{text: text}
	c.mustOpen()
	c.mustOpen()
	for i := range l.Windows {
		for c.mustOpen(); c.open(); c.close() {
			l.Windows[i].Spans = append(l.Windows[i].Spans, transcript.Span{Start: transcript.Time(c.int()), End: transcript.Time(c.int()), Turn: int(c.int())})
		}
		c.close()
	}
	c.close()
	for c.mustOpen(); c.open(); c.close() {
		l.Writes = append(l.Writes, defect.Write{
			Window: c.string(), Tool: c.string(), Outcome: transcript.Outcome(c.string()), Turn: int(c.int()), Count: int(c.int()),
			Unseen: c.int() != 0, Path: c.string(),
		})
	}
	return c.err
}

// requests appends the requests of one batch. The calls are in the order of encoder.requests.
func (d *decoder) requests(target *[]transcript.Request, text string) error {
	c := &cursor{text: text}
	c.mustOpen()
	d.batch = d.batch[:0]
	for c.open() {
		key, err := strconv.ParseUint(c.string(), 16, 64)
		if err != nil {
			c.fail()
		}
		d.batch = append(d.batch, transcript.Request{
			Key: key, Time: transcript.Time(c.int()), Turn: int(c.int()), Model: c.string(), Meter: transcript.Meter(c.string()),
			Usage:    transcript.Usage{Input: c.int(), Write: c.int(), Write1h: c.int(), Read: c.int(), Output: c.int()},
			Arrivals: d.items(c), Reply: d.items(c),
			Thinking: c.int(), Break: transcript.Break(c.string()), Searches: c.int(), Speed: transcript.Speed(c.string()),
			US: c.int() != 0, Context: c.int(), Calls: int(c.int()), Copied: c.int() != 0,
		})
		c.close()
	}
	c.close()
	*target = append(*target, d.batch...)
	return c.err
}

func (d *decoder) items(c *cursor) []transcript.Item {
	if !c.open() {
		return nil
	}
	const block, room = 256, 16
	if cap(d.free) < room {
		d.free = make([]transcript.Item, 0, block)
	}
	items := d.free
	for c.open() {
		items = append(items, transcript.Item{})
		item := &items[len(items)-1]
		item.Kind, item.Raw, item.Lines, item.Tool, item.CallID = transcript.ItemKind(c.string()), int(c.int()), int(c.int()), c.string(), c.string()
		flags := c.int()
		item.Opaque, item.Lookup = flags&flagOpaque != 0, flags&flagLookup != 0
		item.Label, item.Files, item.Agents = c.string(), c.strings(), c.strings()
		c.close()
	}
	c.close()
	if len(items) == 0 {
		return nil
	}
	d.free = items[len(items):]
	return slices.Clip(items)
}

func decodeClaims(claims []spend.Claim, packed []byte) []spend.Claim {
	for len(packed) > 8 {
		value, n := binary.Uvarint(packed[8:])
		claims = append(claims, spend.Claim{Key: binary.LittleEndian.Uint64(packed), Output: int64(value >> 1), Inherited: value&1 != 0})
		packed = packed[8+max(n, 1):]
	}
	return claims
}
