package codex_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

// id returns a version 7 UUID. A larger n is a later time.
func id(n int) string { return fmt.Sprintf("01900000-%04d-7000-8000-000000000000", n) }

var root, kid = id(10), id(20)

// A rollout builds one thread's file. Each record is a second after the one before.
type rollout struct {
	records []string
	in, out int // its running counter
}

func thread(id, fields string) *rollout {
	return new(rollout).add("session_meta", fmt.Sprintf(`"id":%q,"cwd":"/repo","cli_version":"0.150.0",%s`, id, fields))
}

// started is a root thread that has been given its first prompt.
func started() *rollout { return thread(root, `"source":"cli"`).turn(11, "big").user("go") }

// spawnedBy is the metadata of a reviewer at the path /root/check.
func spawnedBy(parent string) string {
	return fmt.Sprintf(`"session_id":%q,"agent_path":"/root/check","source":{"subagent":{"thread_spawn":{"parent_thread_id":%q,"agent_role":"reviewer"}}}`,
		root, parent)
}

func (r *rollout) String() string { return lt.Lines(r.records...) }

func (r *rollout) add(kind, payload string) *rollout {
	at := time.Date(2026, 3, 1, 9, 0, len(r.records), 0, time.UTC).Format(time.RFC3339)
	r.records = append(r.records, fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, at, kind, payload))
	return r
}

func (r *rollout) event(kind, fields string) *rollout {
	return r.add("event_msg", fmt.Sprintf(`"type":%q,%s`, kind, fields))
}

func (r *rollout) item(kind, fields string) *rollout {
	return r.add("response_item", fmt.Sprintf(`"type":%q,%s`, kind, fields))
}

func (r *rollout) turn(n int, model string) *rollout {
	return r.event("task_started", `"turn_id":"`+id(n)+`"`).add("turn_context", `"model":"`+model+`"`)
}

func (r *rollout) message(role, words string) *rollout {
	return r.item("message", fmt.Sprintf(`"role":%q,"content":[{"text":%s}]`, role, lt.Quote(words)))
}

func (r *rollout) user(words string) *rollout { return r.message("user", words) }
func (r *rollout) say(words string) *rollout  { return r.message("assistant", words) }

func (r *rollout) call(id, tool, arguments string) *rollout {
	return r.item("function_call", fmt.Sprintf(`"call_id":%q,"name":%q,"arguments":%s`, id, tool, lt.Quote(arguments)))
}

func (r *rollout) output(id, words string) *rollout {
	return r.item("function_call_output", fmt.Sprintf(`"call_id":%q,"output":%s`, id, lt.Quote(words)))
}

// count moves the running counter by one request.
func (r *rollout) count(in, out int) *rollout {
	r.in, r.out = r.in+in, r.out+out
	return r.counter(usage(r.in, r.out), usage(in, out))
}

func (r *rollout) counter(total, last string) *rollout {
	return r.event("token_count", fmt.Sprintf(`"info":{"total_token_usage":%s,"last_token_usage":%s,"model_context_window":9000}`, total, last))
}

func (r *rollout) restart() *rollout { r.in, r.out = 0, 0; return r }

func (r *rollout) record(response string, in, out int) *rollout {
	return r.add("token_usage_record", fmt.Sprintf(`"response_id":%q,"usage":%s`, response, usage(in, out)))
}

func usage(in, out int) string { return fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d}`, in, out) }

func read(t *testing.T, rollouts ...*rollout) *transcript.Run {
	t.Helper()
	files := lt.Files{}
	for i, r := range rollouts {
		files[fmt.Sprintf("rollout-%d.jsonl", i)] = r.String()
	}
	return lt.Run(t, files)
}
