package repo

import "testing"

func TestCommentsAreToldFromCode(t *testing.T) {
	for _, c := range [][3]string{
		{"a.py", "x = a // b  # halve it", "x = a // b"},
		{"a.py", `s = "no # comment"`, `s = "no # comment"`},
		{"a.py", `    """A docstring."""`, ""},
		{"a.go", `u := "a // b" // a path`, `u := "a // b"`},
		{"a.rs", "#[derive(Debug)]", "#[derive(Debug)]"},
		{"a.c", " * more of a comment", ""},
		{"a.md", "Any line of a doc", ""},
	} {
		if got := codeOf(c[0], []string{c[1]})[0]; got != c[2] {
			t.Errorf("%s: %q gave %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
