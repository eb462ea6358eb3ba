package copilot

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/foreign"
)

// A usageTable is one session's rows in session-store.db.
type usageTable struct {
	rows map[string][]transcript.Request // those not yet taken: by agent, in order
	// summaries are the rows of compactions that no event has been found for yet.
	summaries []transcript.Request
	bytes     int64
	err       error
}

// rowBytes is about the size of a row, so that a reading with the table counts as the larger.
const rowBytes = 100

const usageQuery = `
	SELECT coalesce(agent_id, ''), coalesce(model, ''), created_at, coalesce(input_tokens, 0),
		coalesce(cache_write_tokens, 0), coalesce(cache_read_tokens, 0), coalesce(output_tokens, 0),
		coalesce(reasoning_tokens, 0), initiator IS 'compaction'
	FROM assistant_usage_events WHERE session_id = ? ORDER BY id`

// readTable finds the database from HOME/session-state/SESSION/events.jsonl.
func readTable(events, session string) usageTable {
	t := usageTable{rows: map[string][]transcript.Request{}}
	err := foreign.View(filepath.Join(events, "..", "..", "..", "session-store.db"), func(db *foreign.DB) {
		if !db.Has("assistant_usage_events") {
			return
		}
		var agent, created string
		var input, write, read, output int64
		var isSummary bool
		row := transcript.Request{Meter: transcript.Final}
		columns := []any{&agent, &row.Model, &created, &input, &write, &read, &output, &row.Thinking, &isSummary}
		db.Each(usageQuery, session, columns, func() {
			at, err := time.Parse(time.RFC3339, created)
			if err != nil {
				at, _ = time.Parse(time.DateTime, created) // SQLite's own form; failing that, the time is unknown
			}
			row.Time = transcript.Time(max(at.UnixMilli(), 0))
			row.Usage = disjoint(input, write, read, output)
			row.Key = build.Key(session+agent, int64(row.Time), input)
			if isSummary {
				t.summaries = append(t.summaries, row)
			} else {
				t.rows[agent] = append(t.rows[agent], row)
			}
			t.bytes += rowBytes
		})
	})
	if !errors.Is(err, fs.ErrNotExist) {
		t.err = err
	}
	return t
}

// A row is usually written just before its message. These limits are choices, in milliseconds.
const (
	sameMoment transcript.Time = 100   // a row this soon after an event may as well have come before it
	lateRow    transcript.Time = 5_000 // the most that a row follows its message by
	endOfTime  transcript.Time = math.MaxInt64
)

// take removes and returns an agent's rows up to a time.
func (t *usageTable) take(agent string, until transcript.Time) []transcript.Request {
	rows := t.rows[agent]
	n := 0
	for n < len(rows) && rows[n].Time <= until {
		n++
	}
	t.rows[agent] = rows[n:]
	return rows[:n]
}

// drop removes the row that repeats a usage record: the one with its counts, or else one of its moment.
func (t *usageTable) drop(agent string, record transcript.Request) {
	rows := t.rows[agent]
	i := slices.IndexFunc(rows, func(row transcript.Request) bool { return row.Usage == record.Usage })
	if i < 0 {
		i = slices.IndexFunc(rows, func(row transcript.Request) bool {
			return max(row.Time-record.Time, record.Time-row.Time) <= sameMoment
		})
	}
	if i >= 0 {
		t.rows[agent] = slices.Delete(rows, i, i+1)
	}
}

// takeSummary removes and returns the row of a compaction's event: the one with its counts, or else one close to it.
func (t *usageTable) takeSummary(event transcript.Request) (row transcript.Request, found bool) {
	i := slices.IndexFunc(t.summaries, func(row transcript.Request) bool { return row.Usage == event.Usage })
	if i < 0 {
		// A summary may be written in the background, well before its event.
		i = slices.IndexFunc(t.summaries, func(row transcript.Request) bool { return row.Time <= event.Time+lateRow })
	}
	if i < 0 {
		return row, false
	}
	row = t.summaries[i]
	t.summaries = slices.Delete(t.summaries, i, i+1)
	return row, true
}
