package doc

import (
	"bytes"
	"encoding"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A result struct is its own JSON, and docs/json.md is the contract. A field is written only if it has
// a doc tag, so that adding one never changes the contract by accident, and a type can be stored in
// another form. An embedded struct needs no tag, and gives its fields. After the name may come:
//
//	null    the zero value means unknown, and is written as null
//	omit    the zero value is left out
//	value   an Amount is written as its bare number
//	inline  the struct gives its fields, as if it were embedded
//
// An empty list is [], a time is in UTC, and a Suggestion is its sentence with its command.

// An envelope is a document's result after the fields that all begin with.
type envelope struct {
	Schema   int                  `doc:"schema"`
	Warnings []transcript.Warning `doc:"warnings"`
	Parts    []envelope           `doc:"parts,omit"`
	Result   any                  `doc:",inline"`
}

func (d *Document) envelope() envelope {
	e := envelope{Schema: d.Schema, Warnings: d.warnings, Result: d.Result}
	for _, part := range d.Parts {
		e.Parts = append(e.Parts, part.envelope())
	}
	return e
}

func (d *Document) writeJSON(w io.Writer) error {
	j := &jsonWriter{database: d.database}
	j.encoder = json.NewEncoder(&j.text)
	j.encoder.SetEscapeHTML(false)
	j.value(reflect.ValueOf(d.envelope()))
	if j.err != nil {
		return j.err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, j.text.Bytes(), "", "  "); err != nil {
		return err
	}
	_, err := w.Write(append(indented.Bytes(), '\n'))
	return err
}

// A jsonWriter chooses what is written. The encoder writes each plain value.
type jsonWriter struct {
	text     bytes.Buffer
	encoder  *json.Encoder
	database string
	err      error // the first
}

func (j *jsonWriter) plain(value any) {
	if j.err == nil {
		j.err = j.encoder.Encode(value)
	}
}

// comma parts what follows from what came before it in a list or an object.
func (j *jsonWriter) comma() {
	if last := j.text.Bytes()[j.text.Len()-1]; last != '[' && last != '{' {
		j.text.WriteByte(',')
	}
}

func (j *jsonWriter) value(v reflect.Value) {
	if v = reflect.Indirect(v); !v.IsValid() {
		j.plain(nil)
		return
	}
	switch value := v.Interface().(type) {
	case transcript.Time:
		if value == 0 {
			j.plain(nil)
		} else {
			j.plain(value.In(time.UTC))
		}
	case transcript.Suggestion:
		j.plain(value.Command.After(value.Purpose, j.database))
	case json.Marshaler, encoding.TextMarshaler:
		j.plain(value)
	default:
		j.composite(v)
	}
}

func (j *jsonWriter) composite(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		j.text.WriteByte('[')
		for i := range v.Len() {
			j.comma()
			j.value(v.Index(i))
		}
		j.text.WriteByte(']')
	case reflect.Struct:
		j.text.WriteByte('{')
		j.fields(v)
		j.text.WriteByte('}')
	default:
		j.plain(v.Interface())
	}
}

func (j *jsonWriter) fields(s reflect.Value) {
	for s.Kind() == reflect.Interface || s.Kind() == reflect.Pointer {
		s = s.Elem()
	}
	if s.Kind() != reflect.Struct {
		return
	}
	for field, v := range s.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("doc"), ",")
		switch {
		case option == "omit" && v.IsZero():
		case name != "":
			j.comma()
			j.plain(name)
			j.text.WriteByte(':')
			j.field(v, option)
		case option == "inline" || field.Anonymous:
			j.fields(v)
		}
	}
}

func (j *jsonWriter) field(v reflect.Value, option string) {
	amount, _ := reflect.TypeAssert[measure.Amount](v)
	switch {
	case option == "null" && v.IsZero(), option == "value" && !amount.Known():
		j.plain(nil)
	case option == "value":
		j.plain(amount.Rounded())
	default:
		j.value(v)
	}
}
