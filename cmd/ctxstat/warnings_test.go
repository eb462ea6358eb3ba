package main

import (
	"go/ast"
	"go/constant"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var documentedCode = regexp.MustCompile("(?m)^\\| `([^`]+)` \\|")

func TestEveryWarningCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(moduleDir, "docs", "warnings.md"))
	check(t, err)
	used := warningCodes(programSource(t))

	documented := map[string]bool{}
	for _, row := range documentedCode.FindAllStringSubmatch(string(page), -1) {
		code := row[1]
		if documented[code] {
			t.Errorf("docs/warnings.md lists %s twice", code)
		}
		documented[code] = true
		if used[code] == "" {
			t.Errorf("docs/warnings.md lists %s, which is given to no parameter code and no field Code", code)
		}
	}
	for code, path := range used {
		if !documented[code] {
			t.Errorf("%s uses the warning code %s; add it to docs/warnings.md", path, code)
		}
	}
}

// warningCodes returns each constant string that is given as a code, with a package that does so.
func warningCodes(packages []sourcePackage) map[string]string {
	codes := map[string]string{}
	for _, p := range packages {
		for _, file := range p.files {
			for node := range ast.Preorder(file) {
				value := p.info.Types[givenAsCode(node, p.info)].Value
				if value != nil && value.Kind() == constant.String {
					codes[constant.StringVal(value)] = p.path
				}
			}
		}
	}
	return codes
}

// givenAsCode returns what a node gives to a parameter named code or a field named Code, or nil.
func givenAsCode(node ast.Node, info *types.Info) ast.Expr {
	switch node := node.(type) {
	case *ast.CallExpr:
		signature, isFunction := info.TypeOf(node.Fun).Underlying().(*types.Signature)
		if !isFunction {
			return nil
		}
		for i := range min(len(node.Args), signature.Params().Len()) {
			if signature.Params().At(i).Name() == "code" {
				return node.Args[i]
			}
		}
	case *ast.KeyValueExpr:
		if key, ok := node.Key.(*ast.Ident); ok && key.Name == "Code" && isPlainString(node.Value, info) {
			return node.Value
		}
	case *ast.AssignStmt:
		if field, ok := node.Lhs[0].(*ast.SelectorExpr); ok && field.Sel.Name == "Code" {
			return node.Rhs[0]
		}
	}
	return nil
}

// isPlainString tells a warning's code from that of a piece of advice, which has a type of its own.
func isPlainString(value ast.Expr, info *types.Info) bool {
	_, isPlain := info.TypeOf(value).(*types.Basic)
	return isPlain
}
