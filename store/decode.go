package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// A decoder reads ledgers, and reuses its memory from one to the next.
type decoder struct {
	parser fastjson.Parser
	names  map[string]string // one copy of each kind, model and tool
	// free is where the next items go, to spare two allocations per request.
	free []transcript.Item
}

// ledger returns a stored run, or nil if there is none with that id.
func (d *decoder) ledger(tx *txn, id string) *measure.Ledger {
	var l *measure.Ledger
	var tally transcript.Tally
	var text []byte
	tx.each("SELECT client, session, title, project, started, ended, detail FROM runs JOIN ledgers ON run = id WHERE id = ?", list(id),
		list(&tally.Client, &tally.Session, &tally.Title, &tally.Project, &tally.Start, &tally.End, &text), func() {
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
	l.Snapshots, l.Warnings, l.Findings, l.Defects, l.Writes = d.Snapshots, d.Warnings, d.Findings, d.Defects, d.Writes
	for _, s := range d.Windows {
		w := transcript.Window{
			ID: s.ID, Parent: s.Parent, Kind: s.Kind, Role: s.Role, Coverage: s.Coverage, Inherits: s.Inherits, Limit: s.Limit,
			Delegation: transcript.Delegation{CallID: s.CallID, Turn: s.Turn, ReadOnly: s.ReadOnly, LastPrompt: s.LastPrompt},
		}
		for _, span := range s.Spans {
			w.Spans = append(w.Spans, transcript.Span{Start: transcript.Time(span[0]), End: transcript.Time(span[1]), Turn: int(span[2])})
		}
		l.Windows = append(l.Windows, w)
	}
	return nil
}

// fields is an array whose missing values are empty.
type fields []*fastjson.Value

func (f fields) at(i int) *fastjson.Value {
	if i < len(f) {
		return f[i]
	}
	return nil
}

func (f fields) int(i int) int64 { return f.at(i).GetInt64() }

func (f fields) strings(i int) []string {
	var all []string
	for _, v := range f.at(i).GetArray() {
		all = append(all, string(v.GetStringBytes()))
	}
	return all
}

// maxNames bounds the shared strings, in case a database has very many tools or models.
const maxNames = 4096

func (d *decoder) name(v *fastjson.Value) string {
	text := v.GetStringBytes()
	if len(text) == 0 {
		return ""
	}
	name, known := d.names[string(text)]
	if !known {
		if d.names == nil || len(d.names) == maxNames {
			d.names = map[string]string{}
		}
		name = string(text)
		d.names[name] = name
	}
	return name
}

func (d *decoder) requests(target *[]transcript.Request, text string) error {
	batch, err := d.parser.Parse(text)
	if err != nil {
		return err
	}
	*target = slices.Grow(*target, len(batch.GetArray()))
	for _, v := range batch.GetArray() {
		f := fields(v.GetArray())
		key, err := strconv.ParseUint(string(f.at(0).GetStringBytes()), 16, 64)
		if err != nil {
			return err
		}
		*target = append(*target, transcript.Request{
			Key: key, Time: transcript.Time(f.int(1)), Turn: int(f.int(2)), Model: d.name(f.at(3)), Meter: transcript.Meter(d.name(f.at(4))),
			Usage:    transcript.Usage{Input: f.int(5), Write: f.int(6), Write1h: f.int(7), Read: f.int(8), Output: f.int(9)},
			Arrivals: d.items(f.at(10)), Reply: d.items(f.at(11)),
			Thinking: f.int(12), Break: transcript.Break(d.name(f.at(13))), Searches: f.int(14), Speed: transcript.Speed(d.name(f.at(15))),
			US: f.int(16) != 0, Context: f.int(17), Calls: int(f.int(18)), Copied: f.int(19) != 0,
		})
	}
	return nil
}

func (d *decoder) items(v *fastjson.Value) []transcript.Item {
	const block = 256
	all := v.GetArray()
	if len(all) == 0 {
		return nil
	}
	if len(d.free) < len(all) {
		d.free = make([]transcript.Item, max(len(all), block))
	}
	items := d.free[:len(all):len(all)]
	d.free = d.free[len(all):]
	for i := range items {
		f := fields(all[i].GetArray())
		items[i] = transcript.Item{
			Kind: transcript.ItemKind(d.name(f.at(0))), Size: transcript.Size{Raw: int(max(f.int(1), 0)), Lines: int(f.int(2))},
			Tool: d.name(f.at(3)), CallID: string(f.at(4).GetStringBytes()), Opaque: f.int(5)&flagOpaque != 0, Lookup: f.int(5)&flagLookup != 0,
			Label: string(f.at(6).GetStringBytes()), Files: f.strings(7), Agents: f.strings(8),
		}
	}
	return items
}

func decodeClaims(claims []spend.Claim, packed []byte) []spend.Claim {
	for len(packed) > 8 {
		value, n := binary.Uvarint(packed[8:])
		claims = append(claims, spend.Claim{Key: binary.LittleEndian.Uint64(packed), Output: int64(value >> 1), Inherited: value&1 != 0})
		packed = packed[8+max(n, 1):]
	}
	return claims
}
