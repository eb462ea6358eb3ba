package store

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// fill sets each exported field at random or leaves it empty, so that a field
// which is added to the ledger but not stored fails the test.
func fill(random *rand.Rand, v reflect.Value) {
	if !v.CanSet() || v.Kind() != reflect.Struct && random.IntN(3) == 0 {
		return
	}
	switch v.Kind() {
	case reflect.Map:
		if v.Type() != reflect.TypeOf(ledger.Ledger{}.Prompts) { // which are never stored
			panic("a map cannot be filled")
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(random, v.Field(i))
		}
	case reflect.Slice:
		n := 1 + random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(random, v.Index(i))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem())
	case reflect.String:
		v.SetString([]string{"plain", `C:\"a", [b]`, "日本\n\x00", "0"}[random.IntN(4)])
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(random.Float64())
	case reflect.Uint64:
		v.SetUint(random.Uint64())
	default:
		v.SetInt(random.Int64N(1 << 30))
	}
}

func TestEveryFieldOfALedgerIsStored(t *testing.T) {
	db := newDB(t)
	for seed := range uint64(150) {
		var l ledger.Ledger
		fill(rand.New(rand.NewPCG(seed, 3)), reflect.ValueOf(&l).Elem())
		l.ID, l.Windows = fmt.Sprint(seed), append(smallLedger("", 1).Windows, l.Windows...)
		for i := 1; i < len(l.Windows); i++ {
			l.Windows[i].ID, l.Windows[i].Parent = fmt.Sprint(i), transcript.MainID
		}
		l.TotalsOnly, l.Erases, l.TotalsRunOn = false, false, false // which follow from its client
		mustPut(t, db, &l, Added)
		got, err := db.Ledger(t.Context(), l.ID)
		if check(t, err); !reflect.DeepEqual(got, &l) {
			t.Fatalf("seed %d: stored\n%+v\nand read\n%+v", seed, l, *got)
		}
	}
	if got := query(t, db, "SELECT min(json_valid(requests)) FROM request_batches"); got != "1" {
		t.Error("a batch is not valid JSON")
	}
}

func TestFieldsOfALaterVersionArePassedOver(t *testing.T) {
	var got []transcript.Request
	check(t, new(decoder).decodeRequests(&got, `[["a",0,0,"","",0,0,0,0,9,[["text",1,2,"","",0,"",[],[],[],"new"]],[],0,"",0,"",0,0,0,0,0,"",["x]",[7]],3],["b"]]`))
	want := []transcript.Request{{Key: 10, Usage: transcript.Usage{Output: 9}, Arrivals: []transcript.Item{{Kind: "text", Size: transcript.Size{Raw: 1, Lines: 2}}}}, {Key: 11}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func encodeRequests(requests []transcript.Request) string {
	c := new(coder)
	codeList(c, &requests, codeRequest)
	return c.out.take()
}

func FuzzRequests(f *testing.F) {
	f.Add(encodeRequests(smallLedger("", 1, 2).Windows[0].Requests))
	f.Add(`[["f",1,1,"\u00e9\"","open",1,0,0,0,0,[],[["call",1,1,"Agent","",0,"",[],["a"]]]]]`)
	f.Fuzz(func(t *testing.T, text string) {
		var first, second []transcript.Request
		if new(decoder).decodeRequests(&first, text) != nil || !utf8.ValidString(text) {
			return
		}
		encoded := encodeRequests(first)
		if err := new(decoder).decodeRequests(&second, encoded); err != nil || !json.Valid([]byte(encoded)) || !reflect.DeepEqual(first, second) {
			t.Errorf("%s was written as %s, which reads differently: %v", text, encoded, err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	text := encodeRequests(smallLedger("", make([]uint64, batchSize)...).Windows[0].Requests)
	b.SetBytes(int64(len(text)))
	var d decoder
	for b.Loop() {
		var requests []transcript.Request
		check(b, d.decodeRequests(&requests, text))
	}
}
