// Package price holds list prices as dated data, and prices a request by its
// model, day, size and service tier. A model that it does not know is unpriced:
// it is never given zero or a neighbour's price.
//
// docs/prices.md gives the rules, the sources and the columns of a price file.
package price

import (
	_ "embed" // for the built-in table
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

//go:embed prices.csv
var builtinFile []byte

// builtinDate is the day on which prices.csv was last checked against its sources.
const builtinDate = "2027-01-01"

// A Table is a set of prices. It is safe for concurrent use. The methods of a
// nil or zero Table answer with the built-in prices.
type Table struct {
	// Date is the day on which the built-in prices were collected.
	Date string
	// Override is the name of the file that was laid over them, if any.
	Override string
	// Discount is the share, from 0 up to 1, that is taken off every price. Set it before the table is used.
	Discount float64

	// Undated, if it is set, gives prices for the models that the table lacks. It is called only when there is one.
	Undated func() *Undated

	asOf    transcript.Time   // the start of Date
	models  []string          // in the order of their files
	rows    map[string][]row  // by model, the built-in rows first
	aliases map[string]string // from a model to the one that it is priced as
	matches sync.Map          // from each id that was asked about to its *match
	guesses bool              // an unpriced model takes the prices of its Nearest
}

// Guessing returns the table with each unpriced model at the prices of its [Table.Nearest]. That is for advice, never for a total.
func (t *Table) Guessing() *Table {
	t = t.orBuiltin()
	return &Table{
		Date: t.Date, Discount: t.Discount, Undated: t.Undated,
		asOf: t.asOf, models: t.models, rows: t.rows, aliases: t.aliases, guesses: true,
	}
}

// Builtin returns the embedded table of list prices.
func Builtin() *Table {
	day, err := time.Parse(time.DateOnly, builtinDate)
	if err != nil {
		panic("price: the embedded table is damaged: " + err.Error())
	}
	t := &Table{
		Date:    builtinDate,
		asOf:    transcript.Time(day.UnixMilli()),
		rows:    map[string][]row{},
		aliases: map[string]string{},
	}
	if err := t.read(builtinFile, "prices.csv", builtinLayer); err != nil {
		panic("price: the embedded table is damaged: " + err.Error())
	}
	return t
}

// With returns the built-in table with a user's rates and aliases laid over it.
// text is a sheet with the built-in one's columns; name is for messages.
func With(text []byte, name string) (*Table, error) {
	t := Builtin()
	t.Override = name
	if err := t.read(text, name, userLayer); err != nil {
		return nil, fmt.Errorf("%w (see ctxstat help prices)", err)
	}
	return t, nil
}

// sharedBuiltin returns the table that stands in for every nil or zero one.
var sharedBuiltin = sync.OnceValue(Builtin)

func (t *Table) orBuiltin() *Table {
	if t == nil || t.rows == nil {
		return sharedBuiltin()
	}
	return t
}

// Cheaper returns the next cheaper model of the same maker, or "".
func (t *Table) Cheaper(id string) string {
	// The user's rows come last, and win.
	for _, r := range slices.Backward(t.orBuiltin().match(id).rows) {
		if r.cheaper != "" {
			return r.cheaper
		}
	}
	return ""
}
