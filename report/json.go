package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// The types whose names end in JSON are the contract in docs/json.md. Fields
// may be added; none may be renamed or removed. An unknown value is null, and an
// empty list is [].

const schemaVersion = 1

// An envelope has the fields that every JSON document begins with.
type envelope struct {
	Schema   int                  `json:"schema"`
	Warnings []transcript.Warning `json:"warnings"`
}

// A jsonDocument is a struct that embeds an envelope.
type jsonDocument interface{ hasEnvelope() }

func (envelope) hasEnvelope() {}

type partsJSON struct {
	envelope
	Parts []jsonDocument `json:"parts"`
}

func (d *Document) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(d.jsonDocument())
}

func (d *Document) jsonDocument() jsonDocument {
	e := envelope{Schema: schemaVersion, Warnings: orEmpty(d.warnings)}
	if d.toJSON != nil {
		return d.toJSON(e)
	}
	return partsJSON{envelope: e, Parts: mapList(d.parts, (*Document).jsonDocument)}
}

// orEmpty returns a list that is written as [], not null, when it is empty.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// orNull returns a value that is written as null when it is zero.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// timeOrNull returns a time in UTC, or null if the log did not have it.
func timeOrNull(t transcript.Time) *string {
	if t == 0 {
		return nil
	}
	return new(t.In(time.UTC).Format(time.RFC3339Nano))
}
