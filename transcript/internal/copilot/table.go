package copilot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/foreign"
)

// A usageTable is one session's rows in session-store.db. They are read when first needed.
type usageTable struct {
	path, session string
	rows          map[string][]transcript.Request // by agent, in order
	bytes         int64
	err           error
}

// newUsageTable finds the database from HOME/session-state/SESSION/events.jsonl.
func newUsageTable(events, session string) usageTable {
	return usageTable{path: filepath.Join(events, "..", "..", "..", "session-store.db"), session: session}
}

// rowBytes is about the size of a row, so that a reading with the table counts as the larger.
const rowBytes = 100

// A compaction has an event with its usage.
const usageQuery = `
	SELECT coalesce(agent_id, ''), coalesce(model, ''), created_at, coalesce(input_tokens, 0),
		coalesce(cache_write_tokens, 0), coalesce(cache_read_tokens, 0), coalesce(output_tokens, 0),
		coalesce(reasoning_tokens, 0)
	FROM assistant_usage_events WHERE session_id = ? AND initiator IS NOT 'compaction' ORDER BY id`

func (t *usageTable) load() {
	t.rows = map[string][]transcript.Request{}
	err := foreign.View(t.path, func(db *foreign.DB) {
		if !db.Has("assistant_usage_events") {
			return
		}
		var agent, created string
		var input, write, read, output int64
		row := transcript.Request{Meter: transcript.Final}
		columns := []any{&agent, &row.Model, &created, &input, &write, &read, &output, &row.Thinking}
		db.Each(usageQuery, t.session, columns, func() {
			at, _ := time.Parse(time.RFC3339, created) // a row without a time is taken by no message
			row.Time = transcript.Time(max(at.UnixMilli(), 0))
			row.Usage = disjoint(input, write, read, output)
			row.Key = build.Key(t.session+agent, int64(row.Time), input)
			t.rows[agent] = append(t.rows[agent], row)
			t.bytes += rowBytes
		})
	})
	if !errors.Is(err, fs.ErrNotExist) {
		t.err = err
	}
}

// lateRow is how long after its message a row may be written. It is usually just before.
const lateRow transcript.Time = 100

// take returns an agent's rows from after its last request up to a message's time.
func (t *usageTable) take(agent string, after, until transcript.Time) (taken []transcript.Request) {
	if t.rows == nil {
		t.load()
	}
	rows := t.rows[agent]
	for len(rows) > 0 && (rows[0].Time <= until || taken == nil && rows[0].Time <= until+lateRow) {
		if rows[0].Time > after {
			taken = append(taken, rows[0])
		}
		rows = rows[1:]
	}
	t.rows[agent] = rows
	return taken
}
