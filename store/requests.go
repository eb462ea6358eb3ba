package store

import (
	"strconv"

	"github.com/ctxstat/ctxstat/transcript"
)

// The column request_batches.requests is a JSON array of requests. A request is an
// array of its fields, and so is each of its items. This request, with the key 0x2a,
// followed a result of the tool Read (7 tokens in 2 lines), and has no reply:
//
//	["2a",1700000000000,1,"claude-opus-5-5","final",9,0,0,0,5,[["result",7,2,"Read"]],[]]
//
// A value's position says what it is. The views requests and items rely on the positions too.

func codeRequest(c *coder, r *transcript.Request) {
	codeKey(c, &r.Key)
	codeInt(c, &r.Time)
	codeInt(c, &r.Turn)
	codeString(c, &r.Model)
	codeString(c, &r.Meter)
	codeInt(c, &r.Input)
	codeInt(c, &r.Write)
	codeInt(c, &r.Write1h)
	codeInt(c, &r.Read)
	codeInt(c, &r.Output)
	if !c.has(true) {
		return // a stored request may end here, like any array whose last values are empty
	}
	codeList(c, &r.Arrivals, codeItem)
	codeList(c, &r.Reply, codeItem)
	codeInt(c, &r.Thinking)
	codeString(c, &r.Break)
	codeInt(c, &r.Searches)
	codeString(c, &r.Speed)
	codeFlags(c, &r.US)
	codeInt(c, &r.Context)
	codeInt(c, &r.Calls)
	codeFlags(c, &r.Copied)

	isStated := r.Stated != nil
	codeFlags(c, &isStated)
	if isStated {
		if c.reading {
			r.Stated = new(transcript.Stated)
		}
		codeInt(c, &r.Stated.AsOf)
		codeFlags(c, &r.Stated.Known)
		codeDollars(c, &r.Stated.USD)
	}
	codeString(c, &r.MissReason)
}

func codeItem(c *coder, item *transcript.Item) {
	codeString(c, &item.Kind)
	codeInt(c, &item.Raw)
	codeInt(c, &item.Lines)
	c.out.keep() // the view items shows a size of zero as 0, not NULL
	codeString(c, &item.Tool)
	codeString(c, &item.CallID)
	codeFlags(c, &item.Opaque, &item.Lookup, &item.Hint)
	codeString(c, &item.Label)
	codeStrings(c, &item.Files)
	codeStrings(c, &item.Agents)
	if c.has(item.Entries != nil) {
		codeList(c, &item.Entries, codeEntry)
	}
}

func codeEntry(c *coder, e *transcript.Entry) {
	codeInt(c, &e.Weight)
	codeString(c, &e.Kind)
	codeString(c, &e.Name)
}

// codeKey codes a key as hexadecimal text, since SQLite's integers are signed.
func codeKey(c *coder, key *uint64) {
	var err error
	if !c.reading {
		c.out.string(strconv.FormatUint(*key, 16))
	} else if *key, err = strconv.ParseUint(c.in.string(), 16, 64); err != nil {
		c.in.fail()
	}
}

// codeDollars codes an amount as text, since the arrays hold only whole numbers.
func codeDollars(c *coder, usd *float64) {
	var err error
	if !c.reading {
		c.out.string(strconv.FormatFloat(*usd, 'g', -1, 64))
	} else if *usd, err = strconv.ParseFloat(c.in.string(), 64); err != nil {
		c.in.fail()
	}
}

// A decoder reads ledgers, and saves allocations from one to the next. The zero
// decoder is ready to use. It is not safe for concurrent use.
type decoder struct {
	// requests collects one batch, so that the ledger's own list grows once per batch.
	requests []transcript.Request
}

// decodeRequests appends the requests of one batch to a list.
func (d *decoder) decodeRequests(list *[]transcript.Request, text string) error {
	c := newReader(text)
	d.requests = d.requests[:0]
	codeList(c, &d.requests, codeRequest)
	*list = append(*list, d.requests...)
	return c.in.err
}
