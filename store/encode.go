package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file and decode.go are the stored form of a ledger. Fields may be added
// at the end of an array or to an object; none may move or change its meaning.
// Arrays hold only strings, whole numbers from zero, and arrays.

// detail is ledgers.detail.
type detail struct {
	Reader    int                   `json:"reader"`
	Bytes     int64                 `json:"bytes"`
	Version   string                `json:"version,omitempty"`
	Effort    string                `json:"effort,omitempty"`
	Commit    string                `json:"commit,omitempty"`
	Headless  bool                  `json:"headless,omitempty"`
	Totalled  bool                  `json:"totalled,omitempty"`
	Redacted  bool                  `json:"redacted,omitempty"`
	ClientUSD *float64              `json:"client_usd,omitempty"`
	Windows   []storedWindow        `json:"windows"`
	Snapshots []transcript.Snapshot `json:"snapshots,omitempty"`
	Warnings  []transcript.Warning  `json:"warnings,omitempty"`
	Findings  []review.Finding      `json:"findings,omitempty"`
	Defects   []defect.Defect       `json:"defects,omitempty"`
}

type storedWindow struct {
	ID         string              `json:"id"`
	Parent     string              `json:"parent,omitempty"`
	Kind       transcript.Kind     `json:"kind"`
	Role       string              `json:"role"`
	Coverage   transcript.Coverage `json:"coverage"`
	CallID     string              `json:"call_id,omitempty"`
	Turn       int                 `json:"turn"`
	ReadOnly   bool                `json:"read_only,omitempty"`
	LastPrompt int64               `json:"last_prompt,omitempty"`
	Inherits   bool                `json:"inherits,omitempty"`
	Limit      int64               `json:"limit,omitempty"`
}

// batchSize is the number of requests in a row, which bounds the memory that parsing one takes.
const batchSize = 256

// A Record is a ledger in the form in which it is stored. Encoding is kept
// apart from writing so that it can run on all cores.
type Record struct {
	ledger   *measure.Ledger
	detail   string
	activity string
	claims   []byte
	batches  []batch
}

type batch struct{ window, requests string }

// Encode prepares a ledger for Put.
func Encode(l *measure.Ledger) (*Record, error) {
	r := &Record{ledger: l, claims: encodeClaims(spend.ClaimsOf(l))}
	d := detail{
		Reader: l.Reader, Bytes: l.Bytes, Version: l.Version, Effort: l.Effort, Commit: l.Commit,
		Headless: l.Headless, Totalled: l.Totalled, Redacted: l.Redacted, ClientUSD: l.ClientUSD,
		Snapshots: l.Snapshots, Warnings: l.Warnings, Findings: l.Findings, Defects: l.Defects,
	}
	var e encoder
	addBatches := func(window string, requests []transcript.Request) {
		for chunk := range slices.Chunk(requests, batchSize) {
			r.batches = append(r.batches, batch{window, e.requests(chunk)})
		}
	}
	for _, w := range l.Windows {
		d.Windows = append(d.Windows, storedWindow{w.ID, w.Parent, w.Kind, w.Role, w.Coverage, w.CallID, w.Turn, w.ReadOnly, w.LastPrompt, w.Inherits, w.Limit})
		addBatches(w.ID, w.Requests)
	}
	addBatches("", l.Inherited)
	text, err := json.Marshal(d)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", l.ID, err)
	}
	r.detail, r.activity = string(text), e.activity(l)
	return r, nil
}

// Size returns roughly how many bytes the record takes.
func (r *Record) Size() int {
	size := len(r.detail) + len(r.activity) + len(r.claims)
	for _, b := range r.batches {
		size += len(b.requests)
	}
	return size
}

// encodeClaims writes each key in 8 bytes, then a varint of twice its output,
// plus one if it is inherited.
func encodeClaims(claims []spend.Claim) []byte {
	packed := make([]byte, 0, 10*len(claims))
	for _, c := range claims {
		packed = binary.AppendUvarint(binary.LittleEndian.AppendUint64(packed, c.Key), uint64(c.Output<<1|bit(c.Inherited)))
	}
	return packed
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// The bits of an item's flags.
const (
	flagOpaque = 1 << iota
	flagLookup
)

func (e *encoder) requests(requests []transcript.Request) string {
	e.text = e.text[:0]
	e.open()
	for i := range requests {
		r := &requests[i]
		e.open()
		e.string(strconv.FormatUint(r.Key, 16))
		e.ints(int64(r.Time), int64(r.Turn))
		e.string(r.Model)
		e.string(string(r.Meter))
		e.ints(r.Input, r.Write, r.Write1h, r.Read, r.Output)
		e.items(r.Arrivals)
		e.items(r.Reply)
		e.ints(r.Thinking)
		e.string(string(r.Break))
		e.ints(r.Searches)
		e.string(string(r.Speed))
		e.ints(bit(r.US), r.Context, int64(r.Calls), bit(r.Copied))
		e.close()
	}
	return e.finish()
}

// activity writes the spans of each window, and then the writes.
func (e *encoder) activity(l *measure.Ledger) string {
	e.text = e.text[:0]
	e.open()
	e.open()
	for _, w := range l.Windows {
		e.open()
		for _, s := range w.Spans {
			e.open()
			e.ints(int64(s.Start), int64(s.End), int64(s.Turn))
			e.close()
		}
		e.close()
	}
	e.close()
	e.open()
	for _, w := range l.Writes {
		e.open()
		e.string(w.Window)
		e.string(w.Tool)
		e.string(string(w.Outcome))
		e.ints(int64(w.Turn), int64(w.Count), bit(w.Unseen))
		e.string(w.Path)
		e.close()
	}
	e.close()
	return e.finish()
}

func (e *encoder) items(items []transcript.Item) {
	e.open()
	for i := range items {
		item := &items[i]
		e.open()
		e.string(string(item.Kind))
		e.ints(int64(item.Raw), int64(item.Lines))
		e.used = len(e.text) // the views read these even if they are zero
		e.string(item.Tool)
		e.string(item.CallID)
		e.ints(bit(item.Opaque)*flagOpaque | bit(item.Lookup)*flagLookup)
		e.string(item.Label)
		e.strings(item.Files)
		e.strings(item.Agents)
		e.close()
	}
	e.close()
}
