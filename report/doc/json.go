package doc

import (
	"encoding/json"
	"io"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/transcript"
)

// The types whose names end in JSON are the contract in docs/json.md. Fields
// may be added; none may be renamed or removed. An unknown value is null, and an
// empty list is [].

const schemaVersion = 1

// An Envelope has the fields that every JSON document begins with.
type Envelope struct {
	Schema   int                  `json:"schema"`
	Warnings []transcript.Warning `json:"warnings"`
}

// A JsonDocument is a struct that embeds an envelope.
type JsonDocument interface{ hasEnvelope() }

func (Envelope) hasEnvelope() {}

type partsJSON struct {
	Envelope
	Parts []JsonDocument `json:"parts"`
}

func (d *Document) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(d.jsonDocument())
}

func (d *Document) jsonDocument() JsonDocument {
	e := Envelope{Schema: schemaVersion, Warnings: OrEmpty(d.warnings)}
	if d.JSON != nil {
		return d.JSON(e)
	}
	return partsJSON{Envelope: e, Parts: list.Map(d.Parts, (*Document).jsonDocument)}
}

// OrEmpty returns a list that is written as [], not null, when it is empty.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// OrNull returns a value that is written as null when it is zero.
func OrNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// TimeOrNull returns a time in UTC, or null if the log did not have it.
func TimeOrNull(t transcript.Time) *string {
	if t == 0 {
		return nil
	}
	return new(t.In(time.UTC).Format(time.RFC3339Nano))
}
