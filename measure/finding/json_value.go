package finding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// A jsonValue is a valid JSON value, and where it stands.
type jsonValue struct {
	raw    json.RawMessage
	offset int    // in the report
	key    string // its name in lower case, if it is the member of an object
	depth  int
	// direct says that only a client's wrapper stands between it and the document.
	// A verdict anywhere else may be an echo of the request.
	direct bool
}

// holdsAnswer reports whether v is the document, or where a client's wrapper puts the agent's answer.
func (v jsonValue) holdsAnswer() bool {
	return v.direct && (v.key == "" || v.key == "structured_output" || v.key == "result")
}

// child returns a member or an element of v, which stands at an offset within it.
func (v jsonValue) child(name string, raw json.RawMessage, offset int) jsonValue {
	return jsonValue{
		raw:    raw,
		offset: v.offset + offset,
		key:    strings.ToLower(name),
		depth:  v.depth + 1,
		direct: v.holdsAnswer(),
	}
}

// eachMember visits the members of an object or the elements of a list in order, with their
// offsets within raw. Unlike json.Unmarshal, it visits a member that is given twice both times.
func eachMember(raw json.RawMessage, visit func(name string, value json.RawMessage, offset int)) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return
	}
	for decoder.More() {
		var name string
		if raw[0] == '{' {
			token, _ := decoder.Token() // raw is valid
			name, _ = token.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return
		}
		visit(name, value, int(decoder.InputOffset())-len(value))
	}
}

// A jsonText is any JSON value as text, since a model may write 12, "12" or [12] for a line.
// A string is its content, a flat list is its elements with "; " after each, and anything else
// is its JSON. An object with a file and a line also gains a citation of that place.
type jsonText string

func (t *jsonText) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(t)) == nil {
		return nil
	}
	var elements []jsonText
	isFlatList := bytes.Count(raw, []byte("[")) == 1 && json.Unmarshal(raw, &elements) == nil
	if !isFlatList {
		*t = jsonText(placeIn(raw) + string(raw))
		return nil
	}
	var joined strings.Builder
	for _, element := range elements {
		joined.WriteString(string(element) + "; ")
	}
	*t = jsonText(joined.String())
	return nil
}

func textOf(raw json.RawMessage) string {
	var text jsonText
	_ = json.Unmarshal(raw, &text) // a jsonText takes anything
	return string(text)
}

// placeIn returns "file:line " for an object that has both, or "".
func placeIn(raw []byte) string {
	var v struct {
		File, Path string
		Line       json.Number
	}
	if raw[0] != '{' || json.Unmarshal(raw, &v) != nil {
		return ""
	}
	file := cmp.Or(v.File, v.Path)
	if file == "" || v.Line == "" {
		return ""
	}
	return file + ":" + string(v.Line) + " "
}
