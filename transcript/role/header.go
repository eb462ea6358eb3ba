package role

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A header is the YAML at the top of a role file. The last repeat of a key wins.
type header struct {
	keys   []string
	values map[string]*yaml.Node
	// repaired says that it is not valid YAML, and cutShort that "---" within a
	// line ended it.
	repaired, cutShort bool
}

// maxHeader is the size of the longest header that is parsed, in bytes.
const maxHeader = 256 << 10

var (
	errNoHeader = errors.New("it does not begin with a line of ---")
	opening     = regexp.MustCompile(`^---[ \t]*\n`)
	tabIndent   = regexp.MustCompile(`(?m)^\t+`)
	keyLine     = regexp.MustCompile(`(?m)^([A-Za-z_][\w-]*):[ \t]+(\S.*)$`)
)

func readHeader(text string) (header, error) {
	start := opening.FindString(text)
	switch {
	case start != "":
	case strings.HasPrefix(text, "---\r"):
		return header{}, errors.New("its lines end in a bare carriage return; save it with LF or CRLF")
	case strings.HasPrefix(strings.TrimSpace(text), "---"):
		return header{}, errors.New("its opening --- is not alone on the first line; remove what is before or after it")
	default:
		return header{}, errNoHeader
	}
	body, _, closed := strings.Cut(text[len(start):], "---")
	if !closed {
		return header{}, errors.New("its header has no closing ---")
	}
	if len(body) > maxHeader {
		return header{}, errors.New("its header is too long for ctxstat to read")
	}
	h := header{values: map[string]*yaml.Node{}, cutShort: body != "" && !strings.HasSuffix(body, "\n")}
	body = "\n" + tabIndent.ReplaceAllStringFunc(body, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
	var document yaml.Node
	if yaml.Unmarshal([]byte(body), &document) != nil {
		h.repaired = true
		if err := yaml.Unmarshal([]byte(keyLine.ReplaceAllStringFunc(body, quoteValue)), &document); err != nil {
			remedy := "keep each field on one line, or indent its text below \"key: |\""
			if strings.Contains(body, ":\u00a0") {
				remedy = "replace the no-break space after a colon with a plain one"
			}
			return header{}, fmt.Errorf("its header is not valid YAML (%s); %s", strings.TrimPrefix(err.Error(), "yaml: "), remedy)
		}
	}
	if len(document.Content) == 0 {
		return h, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return header{}, errors.New("its header is not a list of key: value lines")
	}
	for pairs := document.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		key := pairs[0].Value
		if h.values[key] == nil {
			h.keys = append(h.keys, key)
		}
		h.values[key] = cmp.Or(pairs[1].Alias, pairs[1])
	}
	return h, nil
}

// quoteValue is Claude Code's repair: a value with characters that mean
// something in YAML becomes literal text, unless it is quoted or a list.
func quoteValue(line string) string {
	m := keyLine.FindStringSubmatch(line)
	value := strings.TrimRight(m[2], " \t")
	ends := value[:1] + value[len(value)-1:]
	if ends == `""` || ends == "''" || ends == "[]" || !strings.Contains(value, ": ") && !strings.ContainsAny(value, "{}[]*&#!|>%@`") {
		return line
	}
	return m[1] + ": " + strconv.Quote(value)
}

// text returns a key's value if it is one piece of text.
func (h header) text(key string) string {
	if v := h.values[key]; v != nil && v.Kind == yaml.ScalarNode && v.Tag != "!!null" {
		return strings.TrimSpace(v.Value)
	}
	return ""
}

// model returns the model that the header names, or "" for the parent's.
func (h header) model() string {
	if model := h.text("model"); model != "inherit" {
		return model
	}
	return ""
}

// A listEntry is a name, perhaps with a specifier in parentheses.
var listEntry = regexp.MustCompile(`([^\s,(]+)(\([^)]*\)?)?`)

// names returns the entries of a list or string without their specifiers, and
// the names that had one.
func (h header) names(key string) (all, specified []string) {
	texts := []string{h.text(key)}
	if v := h.values[key]; v != nil && v.Kind == yaml.SequenceNode {
		for _, element := range v.Content {
			texts = append(texts, cmp.Or(element.Alias, element).Value)
		}
	}
	for _, m := range listEntry.FindAllStringSubmatch(strings.Join(texts, ","), -1) {
		if m[1] == "Task" {
			m[1] = "Agent"
		}
		if all = append(all, m[1]); m[2] != "" {
			specified = append(specified, m[1])
		}
	}
	return all, specified
}
