package rolefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Header is the YAML at the top of a role file. The last repeat of a key wins.
type Header struct {
	Keys []string
	// Repaired says that it is valid YAML only with its values quoted.
	Repaired bool
	// CutShort says that "---" within a line ended it.
	CutShort bool

	values map[string]*yaml.Node
}

// maxHeader is the size of the longest header that is parsed, in bytes.
const maxHeader = 256 << 10

// ErrNoHeader says that a file does not even try to have a header.
var ErrNoHeader = errors.New("it does not begin with a line of ---")

var (
	firstLine = regexp.MustCompile(`^---[ \t]*\n`)
	tabIndent = regexp.MustCompile(`(?m)^\t+`)
	keyLine   = regexp.MustCompile(`(?m)^([A-Za-z_][\w-]*):[ \t]+(\S.*)$`)
)

// ReadHeader reads the header of a Markdown file. Its errors complete "Not loaded: ...".
func ReadHeader(text string) (Header, error) {
	// A stray byte in a description does not cost a role its header.
	body, err := headerText(strings.ToValidUTF8(text, "\ufffd"))
	if err != nil {
		return Header{}, err
	}
	h := Header{values: map[string]*yaml.Node{}, CutShort: body != "" && !strings.HasSuffix(body, "\n")}

	// The empty first line makes the parser's line numbers those of the file.
	body = "\n" + tabIndent.ReplaceAllStringFunc(body, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
	var document yaml.Node
	if yaml.Unmarshal([]byte(body), &document) != nil {
		h.Repaired = true
		if err := yaml.Unmarshal([]byte(keyLine.ReplaceAllStringFunc(body, quoteValue)), &document); err != nil {
			return Header{}, explainYAML(err, body)
		}
	}
	if len(document.Content) == 0 {
		return h, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return Header{}, errors.New("its header is not a list of key: value lines")
	}
	for pairs := document.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		key, value := pairs[0].Value, pairs[1]
		if !h.Has(key) {
			h.Keys = append(h.Keys, key)
		}
		h.values[key] = cmp.Or(value.Alias, value)
	}
	return h, nil
}

// headerText returns what lies between the first two "---".
func headerText(text string) (string, error) {
	start := firstLine.FindString(text)
	switch {
	case start != "":
	case strings.HasPrefix(text, "---\r"):
		return "", errors.New("its lines end in a bare carriage return; save it with LF or CRLF")
	case strings.HasPrefix(strings.TrimSpace(text), "---"):
		return "", errors.New("its opening --- is not alone on the first line; remove what is before or after it")
	default:
		return "", ErrNoHeader
	}
	body, _, closed := strings.Cut(text[len(start):], "---")
	if !closed {
		return "", errors.New("its header has no closing ---")
	}
	if len(body) > maxHeader {
		return "", errors.New("its header is too long for ctxstat to read")
	}
	return body, nil
}

func explainYAML(err error, body string) error {
	remedy := `keep each field on one line, or indent its text below "key: |"`
	if strings.Contains(body, ":\u00a0") {
		remedy = "replace the no-break space after a colon with a plain one"
	}
	return fmt.Errorf("its header is not valid YAML (%s); %s", strings.TrimPrefix(err.Error(), "yaml: "), remedy)
}

// quoteValue repairs a line as the clients do: a value with characters that mean
// something in YAML becomes literal text, unless it is quoted or a list.
func quoteValue(line string) string {
	match := keyLine.FindStringSubmatch(line)
	key := match[1]
	value := strings.TrimRight(match[2], " \t")
	ends := value[:1] + value[len(value)-1:]
	enclosed := ends == `""` || ends == "''" || ends == "[]"
	special := strings.Contains(value, ": ") || strings.ContainsAny(value, "{}[]*&#!|>%@`")
	if enclosed || !special {
		return line
	}
	return key + ": " + strconv.Quote(value)
}

// Has reports whether the header has a key, even with no value.
func (h Header) Has(key string) bool { return h.values[key] != nil }

// Text returns a key's value if it is one piece of text.
func (h Header) Text(key string) string {
	if v := h.values[key]; v != nil && v.Kind == yaml.ScalarNode && v.Tag != "!!null" {
		return strings.TrimSpace(v.Value)
	}
	return ""
}

// Model returns the model that the header names, or "" for the parent's.
func (h Header) Model() string {
	if model := h.Text("model"); model != "inherit" {
		return model
	}
	return ""
}

// List returns a key's value, whether a list or one text, with commas between its entries.
func (h Header) List(key string) string {
	texts := []string{h.Text(key)}
	if v := h.values[key]; v != nil && v.Kind == yaml.SequenceNode {
		for _, element := range v.Content {
			texts = append(texts, cmp.Or(element.Alias, element).Value)
		}
	}
	return strings.Join(texts, ",")
}

// Entries returns the entries of List.
func (h Header) Entries(key string) []string {
	return strings.FieldsFunc(h.List(key), func(r rune) bool { return r == ',' || r == ' ' })
}

// Decode reads a key's value into a variable, and reports whether it is there and has that shape.
func (h Header) Decode(key string, into any) bool {
	return h.Has(key) && h.values[key].Decode(into) == nil
}

// NoteMisspelt notes a key that is probably meant as one of the known ones. See [Meant].
func (d *Definition) NoteMisspelt(key string, known []string, lookalikes map[string]string) {
	if meant := Meant(key, known, lookalikes); meant != "" {
		d.Note("misspelt-field", "The field %s is ignored. The client's name for it is %s.", key, meant)
	}
}

// NoteMisspelt notes each key of the header that is probably meant as one of the known ones.
func (h Header) NoteMisspelt(d *Definition, known ...string) {
	for _, key := range h.Keys {
		d.NoteMisspelt(key, known, nil)
	}
}
