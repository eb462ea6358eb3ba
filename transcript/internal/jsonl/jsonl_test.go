package jsonl_test

import (
	"io"
	"strings"
	"testing"

	"github.com/valyala/fastjson"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// scan returns the ids of the records in r.
func scan(r io.Reader) (ids string, damage jsonl.Damage, err error) {
	damage, err = new(jsonl.Scanner).Scan(r, "log", func(record *fastjson.Value) error {
		ids += jsonl.String(record, "id")
		return nil
	})
	return ids, damage, err
}

func TestFormsOfALog(t *testing.T) {
	const a, b = `{"id":"a"}`, `{"id":"b"}`
	for name, c := range map[string]struct {
		log    string
		damage jsonl.Damage
	}{
		"lines":                  {log: a + "\n" + b + "\n"},
		"blank lines and CRLF":   {log: "\r\n" + a + "\r\n\r\n" + b},
		"UTF-8 with a mark":      {log: "\ufeff" + a + "\n" + b},
		"UTF-16":                 {log: "\xff\xfe" + strings.Join(strings.Split(a+"\n"+b, ""), "\x00") + "\x00"},
		"an array":               {log: "[" + a + "," + b + "]"},
		"an indented array":      {log: "[\n" + a + ",\n" + b + "\n]\n"},
		"indented objects":       {log: "{\n  \"id\": \"a\"\n}\n{\n  \"id\": \"b\"\n}\n"},
		"a line of 22 MB":        {log: `{"pad":"` + strings.Repeat("x", 22<<20) + `","id":"a"}` + "\n" + b},
		"damage in the middle":   {a + "\n\nnoise\n{\n" + b, jsonl.Damage{Lines: 2, First: 3}},
		"nesting without end":    {a + "\n" + strings.Repeat("[", 100_000) + "\n" + b, jsonl.Damage{Lines: 1, First: 2}},
		"an unfinished line":     {a + "\n" + b + "\n{\"id", jsonl.Damage{Cut: true}},
		"unfinished indentation": {"{\n\"id\":\"a\"}\n" + b + "\n{\n", jsonl.Damage{Cut: true}},
	} {
		t.Run(name, func(t *testing.T) {
			ids, damage, err := scan(strings.NewReader(c.log))
			lt.Must(t, err)
			lt.Equal(t, ids, "ab")
			lt.Equal(t, damage, c.damage)
		})
	}
}

// endless is a line that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestLinePastTheLimitIsRefusedByNumber(t *testing.T) {
	_, _, err := scan(io.MultiReader(strings.NewReader("{}\n"), endless{}))
	lt.Fails(t, err, "log:2: line is longer than the limit of 128 MiB")
}

func TestCountIsZeroUnlessItIsSound(t *testing.T) {
	for text, want := range map[string]int64{"12": 12, "1e3": 1000, "-5": 0, "1e30": 0, "NaN": 0, `"12"`: 0, "null": 0} {
		lt.Equal(t, jsonl.Count(fastjson.MustParse(text)), want)
	}
}

func TestTimeHonoursItsOffset(t *testing.T) {
	for text, want := range map[string]int64{`"1970-01-01T01:00:01.5+01:00"`: 1500, `"yesterday"`: 0, `"1969-01-01T00:00:00Z"`: 0, "7": 0} {
		lt.Equal(t, int64(jsonl.Time(fastjson.MustParse(text))), want)
	}
}

func TestContentJoinsTextAndLeavesTheRecordAsItWas(t *testing.T) {
	v := fastjson.MustParse(`[{"text":"one"},{"type":"image"},{"text":"two"}]`)
	text, opaque := jsonl.Content(v)
	lt.Equal(t, string(text), "one\ntwo")
	lt.Equal(t, opaque, true)
	lt.Equal(t, v.String(), `[{"text":"one"},{"type":"image"},{"text":"two"}]`)
}
