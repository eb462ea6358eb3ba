package opencode

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/foreign"
)

// isDatabase tells a database by its name: one that OpenCode gives, or any in OpenCode's folder.
func isDatabase(path string) bool {
	if !strings.HasSuffix(path, ".db") {
		return false
	}
	return strings.HasPrefix(filepath.Base(path), "opencode") || filepath.Base(filepath.Dir(path)) == "opencode"
}

// A database is the archive of version 1.2 and later. It also has tables of logins, which are never queried.
type database struct{ db *foreign.DB }

// sessionsQuery takes the tables of sessions and of their messages, and a condition.
const sessionsQuery = `
	SELECT s.id, coalesce(s.parent_id, ''), coalesce(s.directory, ''), coalesce(s.title, ''), coalesce(s.version, ''),
		s.time_created, max(s.time_updated, coalesce(max(m.time_updated), 0)), count(m.session_id)
	FROM %[1]s AS s LEFT JOIN %[2]s AS m ON m.session_id = s.id
	WHERE %[3]s GROUP BY s.id ORDER BY s.time_created, s.id`

// inTree holds for a session and its descendants, in a table of sessions.
const inTree = `s.id IN (
	WITH RECURSIVE tree(id) AS (SELECT ? UNION SELECT c.id FROM %s AS c JOIN tree ON c.parent_id = tree.id)
	SELECT id FROM tree)`

func (d database) sessions(root string) []session {
	var all []session
	index := map[string]int{}
	for _, tables := range [][2]string{{"session", "message"}, {"session_v2", "session_message"}} {
		if !d.db.Has(tables[0]) {
			continue
		}
		condition := "true"
		if root != "" {
			condition = fmt.Sprintf(inTree, tables[0])
		}
		s := session{inVersion2: tables[0] == "session_v2"}
		columns := []any{&s.id, &s.parent, &s.dir, &s.title, &s.version, &s.created, &s.changed, &s.messages}
		d.db.Each(fmt.Sprintf(sessionsQuery, tables[0], tables[1], condition), root, columns, func() {
			switch i, upgraded := index[s.id]; {
			case !upgraded:
				index[s.id] = len(all)
				all = append(all, s)
			case s.messages > 0:
				all[i] = s
			}
		})
	}
	return all
}

func (d database) messages(s session, visit func(kind string, message []byte, parts [][]byte)) {
	var message []byte
	if s.inVersion2 {
		var kind string
		const query = "SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq"
		d.db.Each(query, s.id, []any{&kind, &message}, func() { visit(kind, message, nil) })
		return
	}
	var messageID string
	const query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
	d.db.Each(query, s.id, []any{&messageID, &message}, func() {
		var part []byte
		var parts [][]byte
		d.db.Each("SELECT data FROM part WHERE message_id = ? ORDER BY id", messageID, []any{&part}, func() {
			parts = append(parts, part)
		})
		visit("", message, parts)
	})
}

func (d database) total(s session) (u transcript.Usage, usd float64, kept bool) {
	if s.inVersion2 {
		const query = `
			SELECT tokens_input, tokens_cache_write, tokens_cache_read, tokens_output + tokens_reasoning, cost
			FROM session_v2 WHERE id = ?`
		d.db.Each(query, s.id, []any{&u.Input, &u.Write, &u.Read, &u.Output, &usd}, func() { kept = true })
	}
	return u, usd, kept
}

func (d database) hasOriginal(id string) (has bool) {
	const column = "SELECT 1 FROM pragma_table_info('session_v2') WHERE name = 'fork_session_id'"
	const query = "SELECT count(*) FROM session_v2 WHERE id = (SELECT fork_session_id FROM session_v2 WHERE id = ?)"
	d.db.Each(column, "", []any{&has}, func() {})
	if has {
		d.db.Each(query, id, []any{&has}, func() {})
	}
	return has
}

// hasSessions reports whether a file of any name is a database with OpenCode's tables.
func hasSessions(path string) (has bool) {
	err := foreign.View(path, func(db *foreign.DB) { has = db.Has("session") && db.Has("part") || db.Has("session_v2") })
	return err == nil && has
}
