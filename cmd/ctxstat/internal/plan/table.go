package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A document is a TOML file that knows the line of each value, and remembers the
// first thing that is wrong with it. So its reader need not check each key.
type document struct {
	file  string
	lines map[string]int // by path, such as ".task.2.bugs.0"
	err   error
}

// A table is a TOML table, from which each known key is taken once.
type table struct {
	*document
	path   string
	values map[string]any // as go-toml gives them
}

func parse(file string, text []byte) (*table, error) {
	root := &table{document: &document{file: file, lines: map[string]int{}}}
	if err := toml.Unmarshal(text, &root.values); err != nil {
		return nil, explainSyntax(file, text, err)
	}
	var parser unstable.Parser
	parser.Reset(text)
	section := ""
	count := map[string]int{} // of each [[table]] so far
	for parser.NextExpression() {
		node := parser.Expression()
		name, line := keyOf(&parser, node)
		switch node.Kind {
		case unstable.KeyValue:
			root.locate(&parser, section+name, line, node.Value())
		case unstable.ArrayTable:
			section = name + "." + strconv.Itoa(count[name])
			count[name]++
			root.locate(&parser, section, line, node)
			root.locate(&parser, name, line, node)
		default:
			section = name
			root.locate(&parser, section, line, node)
		}
	}
	return root, nil
}

func explainSyntax(file string, text []byte, err error) error {
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", file, err)
	}
	number, _ := syntax.Position()
	line := strings.Split(string(text), "\n")[number-1]
	remedy := `write each line as key = "text", key = 10 or key = ["a", "b"]`
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		remedy = `replace the curly quotes by plain ones (")`
	case strings.Contains(line, "\u00a0"):
		remedy = "replace the no-break spaces by plain ones"
	case strings.Contains(line, `\`):
		remedy = "write paths with /, or put text with a backslash in 'single quotes'"
	case strings.Contains(err.Error(), "already"):
		remedy = "give each key once, and begin each arm and task with [[arm]] or [[task]]"
	}
	return fmt.Errorf("%s:%d: %s; %s", file, number, strings.TrimPrefix(err.Error(), "toml: "), remedy)
}

// keyOf returns the path that a node's key adds, and its line.
func keyOf(parser *unstable.Parser, node *unstable.Node) (path string, line int) {
	for parts := node.Key(); parts.Next(); {
		path += "." + foldKey(string(parts.Node().Data))
		line = parser.Shape(parts.Node().Raw).Start.Line
	}
	return path, line
}

// foldKey makes "Budget-USD" the same key as "budget_usd".
func foldKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

// locate notes the line of a value, and of those within it.
func (d *document) locate(parser *unstable.Parser, path string, line int, node *unstable.Node) {
	if d.lines[path] == 0 {
		d.lines[path] = line
	}
	if node.Kind != unstable.Array && node.Kind != unstable.InlineTable {
		return
	}
	n := 0
	for children := node.Children(); children.Next(); n++ {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			name, line := keyOf(parser, child)
			d.locate(parser, path+name, line, child.Value())
			continue
		}
		if child.Raw.Length > 0 {
			line = parser.Shape(child.Raw).Start.Line
		}
		d.locate(parser, path+"."+strconv.Itoa(n), line, child)
	}
}

// errorf returns an error at the line of a key or, if the table lacks it, at that of the table.
func (t *table) errorf(key, format string, args ...any) error {
	path := t.path + "." + key
	for t.lines[path] == 0 && path != "" {
		path = path[:strings.LastIndex(path, ".")]
	}
	return fmt.Errorf("%s:%d: %s", t.file, max(t.lines[path], 1), fmt.Sprintf(format, args...))
}

// refuse puts a key's line before an error. A plan that flags made has no table, and so no lines.
func (t *table) refuse(key string, err error) error {
	if t == nil {
		return err
	}
	return t.errorf(key, "%v", err)
}

// fail records an error, unless there was one before.
func (t *table) fail(key, format string, args ...any) {
	if t.err == nil {
		t.err = t.errorf(key, format, args...)
	}
}

// only refuses any key but some. It comes first, since a misspelt key would otherwise show as a missing one.
func (t *table) only(keys string) {
	known := strings.Fields(keys)
	folded := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		name := foldKey(key)
		if !slices.Contains(known, name) {
			t.fail(name, "there is no key %q here, only %s%s", key, strings.Join(known, ", "), t.hint())
		} else if folded[name] != nil {
			t.fail(name, "%s is given twice", name)
		}
		folded[name] = t.values[key]
	}
	t.values = folded
}

func (t *table) hint() string {
	if t.path == "" {
		return ""
	}
	return "; keys of the whole plan go above the first [[arm]]"
}

func (t *table) text(key string) string {
	text, isText := t.values[key].(string)
	if !isText && t.values[key] != nil {
		t.fail(key, "%s must be text in quotes", key)
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

// number returns a key's value, which must be above zero, or else a default.
func (t *table) number(key string, otherwise float64) float64 {
	var n float64
	switch v := t.values[key].(type) {
	case nil:
		return otherwise
	case int64:
		n = float64(v)
	case float64:
		n = v
	}
	const largest = 1e6 // and so neither inf nor nan
	if !(n > 0 && n <= largest) {
		t.fail(key, "%s must be a number above 0, without quotes or a unit", key)
	}
	return n
}

// share returns a key's number or text as a function reads it, or 0 if there is none.
func (t *table) share(key string, read func(string) (float64, error)) float64 {
	if t.values[key] == nil {
		return 0
	}
	share, err := read(fmt.Sprint(t.values[key]))
	if err != nil {
		t.fail(key, "%s %v", key, err)
	}
	return share
}

// list returns a key's elements. A single value is a list of one.
func (t *table) list(key string) []any {
	if list, isList := t.values[key].([]any); isList || t.values[key] == nil {
		return list
	}
	return []any{t.values[key]}
}

func (t *table) texts(key string) (texts []string) {
	for _, element := range t.list(key) {
		text, isText := element.(string)
		if !isText {
			t.fail(key, `%s must be a list of texts, such as ["a", "b"]`, key)
		}
		texts = append(texts, text)
	}
	return texts
}

// tables returns a key's tables. Text in place of one is the value of its key short, if that is not empty.
func (t *table) tables(key, short string) (tables []*table) {
	_, isList := t.values[key].([]any)
	for i, element := range t.list(key) {
		values, isTable := element.(map[string]any)
		if !isTable && short == "" {
			t.fail(key, "begin each %s with a line of [[%s]]", key, key)
		} else if !isTable {
			values = map[string]any{short: element}
		}
		path := t.path + "." + key
		if isList {
			path += "." + strconv.Itoa(i)
		}
		tables = append(tables, &table{document: t.document, path: path, values: values})
	}
	return tables
}
