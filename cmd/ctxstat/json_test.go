package main

import (
	"encoding/json"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sheetID is the id of a sheet, which depends on the test's temporary folder.
var sheetID = regexp.MustCompile(`"[0-9a-f]{16}"(,\s+"file": "sheet.csv")`)

// TestJSONGoldens pins the JSON of every command. The steps share a database, so their order matters.
func TestJSONGoldens(t *testing.T) {
	p := newPerson(t)
	check(t, os.CopyFS("runs", os.DirFS(runsDir)))
	p.env["CTXSTAT_DB"] = "team.db"
	p.write("spec.md", "- AC1 a loan can be renewed\n- AC2 renewals are limited\n")
	p.write("verdict.json", `{"criteria": [
		{"id": "AC1", "verdict": "PASS", "evidence": "shelf.py:51-54"},
		{"id": "AC2", "verdict": "FAIL", "evidence": "shelf.py:540"}]}`)
	p.write("sheet.csv", "task,arm,elapsed,tokens,cost,accepted,rejected,defects\nu,single,5m,20k,$0.10,1,0,0\n")
	p.copyRuns(direct, "missed", `"cache_read_input_tokens":`, `"cache_read_input_tokens":0,"input_tokens":20000,"was":`)
	const project = " --root samples/lesson/project"

	ran := map[string]bool{"run": true, "plan": true, "status": true} // in tests of their own
	for _, step := range []struct {
		golden string // empty for a step that only prepares others
		line   string
		exit   int
	}{
		{golden: "count", line: "count samples/lesson/review.diff samples/lesson/report.txt"},
		{golden: "check-report", line: "check samples/lesson/report.txt" + project, exit: exitFailure},
		{golden: "check-verdict", line: "check verdict.json --spec spec.md" + project, exit: exitFailure},
		{golden: "profile", line: "profile runs/claude --items"},
		{golden: "demo", line: "demo lesson experiment"},
		{golden: "compare-snapshots", line: "compare " + direct + "/context.txt 13.4k,14.1k"},
		{golden: "import", line: "import runs/claude sheet.csv --experiment e"},
		{golden: "runs-label", line: "runs label runs/claude@1 --experiment e --task t --arm delegated"},
		{line: "import runs/claude-headless"},
		{line: "judge runs/claude --accept f1,d1 --reject f2"},
		{line: "import " + direct + " --experiment e --task t --arm single"},
		{line: "judge " + direct + " --accept all"},
		{golden: "judge", line: "judge runs/cursor-headless --accept f1 --duplicate f2 --add-defect 'broke the build'"},
		{golden: "compare-experiment", line: "compare --experiment e --gate", exit: exitFailure},
		{golden: "runs", line: "runs"},
		{golden: "roles", line: "roles samples/lesson/project"},
		{golden: "roles-role", line: "roles samples/lesson/project --role reviewer"},
		{golden: "report", line: "report --month 2026-12"},
		{golden: "report-by", line: "report --month 2026-12 --by user,model --project shelf"},
		{golden: "profile-merged", line: "profile " + direct + " " + delegated},
		{golden: "export", line: "export mine.ctxstat"},
		{golden: "profile-misses", line: "profile missed"},
		{golden: "runs-rm", line: "runs rm " + directID},
	} {
		stdout, stderr, code := p.run(step.line + " --format json")
		if code != step.exit {
			t.Fatalf("ctxstat %s: exit %d, want %d: %s", step.line, code, step.exit, stderr)
		}
		if step.golden != "" {
			stdout = strings.ReplaceAll(stdout, p.dir, "/here")
			stdout = sheetID.ReplaceAllString(stdout, `"(a digest)"$1`)
			p.golden("json/"+step.golden+".json", folded(stdout))
			ran[strings.Fields(step.line)[0]] = true
		}
	}
	for _, c := range commands() {
		if !ran[c.name] {
			t.Errorf("the JSON of %s has no golden file", c.name)
		}
	}
}

// TestEveryJSONKeyIsInAGolden makes sure that no key can be renamed unnoticed.
// Many types have keys such as "id", so a key counts only in an object that
// also has the other keys that its struct always writes.
func TestEveryJSONKeyIsInAGolden(t *testing.T) {
	p := newPerson(t)
	files, err := filepath.Glob(filepath.Join(goldenDir, "json", "*.json"))
	check(t, err)
	var objects []map[string]any
	for _, file := range files {
		var document any
		check(t, json.Unmarshal([]byte(p.read(file)), &document))
		objects = append(objects, objectsIn(document)...)
	}
	inOneObject := func(keys ...string) bool {
		return slices.ContainsFunc(objects, func(object map[string]any) bool { return hasKeys(object, keys) })
	}

	structs := outputStructs(programSource(t))
	tagged := 0
	for s, tag := range structs {
		always, optional := keysOf(s, tag)
		tagged += min(len(always), 1)
		if !inOneObject(always...) {
			t.Errorf("no golden file has an object with the keys %q; extend TestJSONGoldens", always)
		}
		for _, key := range optional {
			if !inOneObject(append(always, key)...) {
				t.Errorf("no golden file has the key %q beside %q; extend TestJSONGoldens", key, always)
			}
		}
	}
	if tagged < 30 {
		t.Errorf("only %d output types were found", tagged)
	}
}

// objectsIn returns the objects at any depth of a decoded JSON value.
func objectsIn(value any) []map[string]any {
	var objects []map[string]any
	switch value := value.(type) {
	case map[string]any:
		objects = append(objects, value)
		for _, member := range value {
			objects = append(objects, objectsIn(member)...)
		}
	case []any:
		for _, element := range value {
			objects = append(objects, objectsIn(element)...)
		}
	}
	return objects
}

func hasKeys(object map[string]any, keys []string) bool {
	for _, key := range keys {
		if _, has := object[key]; !has {
			return false
		}
	}
	return true
}

// A structSet holds struct types, each with the tag that gives its JSON keys.
type structSet map[*types.Struct]string

// outputStructs returns the structs that have doc tags, and those that a MarshalJSON method writes.
func outputStructs(packages []sourcePackage) structSet {
	structs := structSet{}
	for _, p := range packages {
		for _, file := range p.files {
			for _, declaration := range file.Decls {
				tag := "doc"
				if function, is := declaration.(*ast.FuncDecl); is && function.Name.Name == "MarshalJSON" {
					tag = "json"
				}
				for node := range ast.Preorder(declaration) {
					if literal, is := node.(*ast.StructType); is {
						structs[p.info.TypeOf(literal).(*types.Struct)] = tag
					}
				}
			}
		}
	}
	return structs
}

// keysOf returns the JSON keys that a struct always has, and those that it may omit.
func keysOf(s *types.Struct, tag string) (always, optional []string) {
	for i := range s.NumFields() {
		switch key, mayOmit := keyOf(s, i, tag); {
		case key == "":
		case mayOmit:
			optional = append(optional, key)
		default:
			always = append(always, key)
		}
	}
	return always, optional
}

// keyOf returns the key in a field's tag, or "" if it has none.
func keyOf(s *types.Struct, field int, tag string) (key string, mayOmit bool) {
	key, options, _ := strings.Cut(reflect.StructTag(s.Tag(field)).Get(tag), ",")
	return key, strings.Contains(options, "omit")
}
