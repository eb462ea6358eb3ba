package role_test

import (
	"fmt"

	"github.com/ctxstat/ctxstat/transcript/role"
)

func ExampleLoad() {
	noVariables := func(string) string { return "" }
	for _, r := range role.Load("../../samples/lesson/project", "", noVariables) {
		fmt.Println(r.Name, r.Client, r.Tools, r.CanEdit())
	}
	// Output: reviewer claude-code [Read Grep Glob] false
}
