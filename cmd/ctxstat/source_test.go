package main

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// moduleDir is the root of the repository.
var moduleDir = filepath.Join(packageDir, "..", "..")

// A sourcePackage is the code of one of ctxstat's packages, for tests that hold it against a list.
type sourcePackage struct {
	path  string // below the module, such as "measure/finding"
	files []*ast.File
	info  *types.Info
}

// A listedPackage is what "go list" says of a package.
type listedPackage struct {
	ImportPath string
	Dir        string
	GoFiles    []string
	Export     string // the file in which the compiler left its types
}

// programSource returns the packages that make up the program, parsed and with their types.
func programSource(t *testing.T) []sourcePackage {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export")
	list.Dir = packageDir
	list.Stderr = os.Stderr
	output, err := list.Output()
	check(t, err)

	positions := token.NewFileSet()
	exports := map[string]string{}
	openExport := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", openExport)}

	// A package is listed after those that it imports.
	var packages []sourcePackage
	for decoder := json.NewDecoder(strings.NewReader(string(output))); decoder.More(); {
		var listed listedPackage
		check(t, decoder.Decode(&listed))
		exports[listed.ImportPath] = listed.Export
		path, isOurs := strings.CutPrefix(listed.ImportPath, "github.com/ctxstat/ctxstat/")
		if !isOurs {
			continue
		}
		p := sourcePackage{path: path, info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
		for _, name := range listed.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(listed.Dir, name), nil, 0)
			check(t, err)
			p.files = append(p.files, file)
		}
		_, err := config.Check(listed.ImportPath, positions, p.files, p.info)
		check(t, err)
		packages = append(packages, p)
	}
	return packages
}
