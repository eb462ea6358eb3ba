package store

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// How a ledger is stored
//
// The id, client, session, title, project and times are columns of the table runs.
// The rest is in four parts. Each has a file that both writes and reads it.
//
//	ledgers.detail            detail.go    a JSON object: windows, findings, defects and all else that is small
//	request_batches.requests  requests.go  JSON arrays: the requests and their items
//	ledgers.activity          activity.go  JSON arrays: when each window worked, and what it wrote
//	ledgers.claims            claims.go    bytes: the keys of the requests once more, for a quick scan
//
// How to store a new field
//
// Older databases open without a migration, because a value that was never stored
// reads as zero. An older ctxstat, in turn, passes over a value it does not know.
//
//  1. Define the field so that zero means "unknown" or "as before". Every run that
//     is stored already will have that value.
//  2. For a field of the Ledger or of a Window, add a key to detail or storedWindow,
//     and copy it both ways. A Snapshot, Warning, Finding or Defect is stored as its
//     own JSON, so there the field's tag is enough. For a field of a Request, Item,
//     Span or Write, add a line at the end of its function, such as codeItem.
//  3. Raise ledger.ReaderVersion, so that the next import fills in the field from
//     the transcripts that still exist.
//
// TestEveryFieldOfALedgerIsStored fails until step 2 is done. Never rename a key,
// move a value within an array, or change what either means: stored runs and the
// SQL views depend on them. Add a migration only to show the field in a view or a column.

// A Record is a ledger in the form in which it is stored. [Encode] makes one.
// Encoding is kept apart from writing so that it can run on all cores.
type Record struct {
	ledger   *ledger.Ledger
	detail   string
	activity string
	claims   []byte
	batches  []batch
}

// A batch is a row of request_batches: some consecutive requests of one window.
type batch struct {
	window   string // its id
	requests string // see requests.go
}

const (
	// batchSize is the most requests in a batch. It bounds the memory that parsing one takes.
	batchSize = 256
	// noWindow is the window of a batch of inherited requests.
	noWindow = ""
)

// Encode prepares a ledger for [DB.Put].
func Encode(l *ledger.Ledger) (*Record, error) {
	detailJSON, err := encodeDetail(l)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", l.ID, err)
	}
	c := new(coder)
	codeActivity(c, l)
	r := &Record{
		ledger:   l,
		detail:   string(detailJSON),
		activity: c.out.take(),
		claims:   encodeClaims(charge.CopiesOf(l)),
	}
	for i := range l.Windows {
		r.addBatches(c, l.Windows[i].ID, l.Windows[i].Requests)
	}
	r.addBatches(c, noWindow, l.Inherited)
	return r, nil
}

func (r *Record) addBatches(c *coder, window string, requests []transcript.Request) {
	for chunk := range slices.Chunk(requests, batchSize) {
		codeList(c, &chunk, codeRequest)
		r.batches = append(r.batches, batch{window: window, requests: c.out.take()})
	}
}

// Size returns roughly how many bytes the record takes.
func (r *Record) Size() int {
	size := len(r.detail) + len(r.activity) + len(r.claims)
	for _, b := range r.batches {
		size += len(b.requests)
	}
	return size
}

// equals reports whether two records of one run hold the same.
func (r *Record) equals(other *Record) bool {
	return r.ledger.Session == other.ledger.Session &&
		r.ledger.Title == other.ledger.Title &&
		r.ledger.Project == other.ledger.Project &&
		r.detail == other.detail &&
		r.activity == other.activity &&
		bytes.Equal(r.claims, other.claims) &&
		slices.Equal(r.batches, other.batches)
}
