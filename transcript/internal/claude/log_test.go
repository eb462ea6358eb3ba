package claude_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

const (
	session  = "11111111-1111-4111-8111-111111111111"
	original = "22222222-2222-4222-8222-222222222222" // that session was forked from
	mainFile = session + ".jsonl"
)

func childFile(id string) string { return session + "/subagents/agent-" + id + ".jsonl" }
func metaFile(id string) string  { return session + "/subagents/agent-" + id + ".meta.json" }

// A log builds a transcript. Each record follows the one before, a second later.
// Their uuids are the log's name and a number from 1.
type log struct {
	name, session, fields string
	parent                string // as JSON
	second                int
	records               []string
}

func newLog() *log { return &log{name: "m", session: session, parent: "null"} }

// sidechain starts a subagent's records as version 1.0 wrote them.
func sidechain(name string) *log {
	return &log{name: name, session: session, parent: "null", fields: `"isSidechain":true,`, second: 2}
}

func child(id string) *log {
	l := sidechain(id)
	l.fields += `"agentId":"` + id + `",`
	return l
}

func (l *log) String() string { return lt.Lines(l.records...) }

func (l *log) read(t *testing.T) *transcript.Run {
	t.Helper()
	return lt.Run(t, lt.Files{mainFile: l.String()})
}

func (l *log) add(kind, fields string) *log {
	l.second++
	id, at := fmt.Sprintf(`"%s%d"`, l.name, len(l.records)+1), time.Date(2026, 3, 1, 9, 0, l.second, 0, time.UTC)
	l.records = append(l.records, fmt.Sprintf(`{"type":%q,"uuid":%s,"parentUuid":%s,"sessionId":%q,"cwd":"/repo","version":"2.1.0",%s"timestamp":%q,%s}`,
		kind, id, l.parent, l.session, l.fields, at.Format(time.RFC3339), fields))
	l.parent = id
	return l
}

// with adds fields to the last record.
func (l *log) with(fields string) *log {
	last := &l.records[len(l.records)-1]
	*last = strings.TrimSuffix(*last, "}") + "," + fields + "}"
	return l
}

// under hangs the next record off another than the last, given as JSON.
func (l *log) under(uuid string) *log { l.parent = uuid; return l }

func (l *log) wait(seconds int) *log { l.second += seconds; return l }

// inline adds another log's records.
func (l *log) inline(records ...string) *log { l.records = append(l.records, records...); return l }

func (l *log) prompt(words string) *log {
	return l.add("user", `"message":{"content":`+lt.Quote(words)+`}`)
}

func (l *log) blocks(blocks ...string) *log {
	return l.add("user", `"message":{"content":[`+strings.Join(blocks, ",")+`]}`)
}

func (l *log) result(call, words string) *log { return l.blocks(result(call, words)) }

func (l *log) failure(call, words string) *log {
	return l.blocks(fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"is_error":true,"content":%s}`, call, lt.Quote(words)))
}

// reply adds a response line whose output count is final.
func (l *log) reply(id string, in, out int, blocks ...string) *log {
	return l.add("assistant", message(id, `"end_turn"`, usage(in, out), blocks...))
}

// streaming adds a response line whose output count is a placeholder.
func (l *log) streaming(id string, in, out int, blocks ...string) *log {
	return l.add("assistant", message(id, "null", usage(in, out), blocks...))
}

func (l *log) attach(fields string) *log { return l.add("attachment", `"attachment":{`+fields+`}`) }

func (l *log) compact() *log {
	return l.under("null").add("system", `"subtype":"compact_boundary"`).prompt("what went before").with(`"isCompactSummary":true`)
}

// delegating is a main window that has just asked for a reviewer, in the call c1.
func delegating() *log { return newLog().prompt("go").reply("r1", 100, 10, spawn("c1", "check it")) }

// reviewing is the child that such a call starts.
func reviewing(id string) *log {
	return child(id).prompt("check it").reply(id+"-r1", 50, 5, text("all good"))
}

func message(id, stop, usage string, blocks ...string) string {
	return fmt.Sprintf(`"message":{"id":%q,"model":"big","stop_reason":%s,"usage":%s,"content":[%s]}`, id, stop, usage, strings.Join(blocks, ","))
}

func usage(in, out int) string { return fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d}`, in, out) }

func text(words string) string { return `{"type":"text","text":` + lt.Quote(words) + `}` }

func result(call, words string) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, call, lt.Quote(words))
}

func call(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input)
}

// spawn is a call for a reviewer. It has three words besides its prompt.
func spawn(id, prompt string) string {
	return call(id, "Agent", `{"subagent_type":"reviewer","prompt":`+lt.Quote(prompt)+`}`)
}

// notification has as many words as its report.
func notification(task, call, report string) string {
	return fmt.Sprintf("<task-notification><task-id>%s</task-id><tool-use-id>%s</tool-use-id><result>%s</result></task-notification>", task, call, report)
}

const image = `{"type":"image","source":{"type":"base64","data":"AAAA BBBB CCCC"}}`
