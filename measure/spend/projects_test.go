package spend

import (
	"strings"
	"testing"
)

func TestAProjectIsARepository(t *testing.T) {
	cases := []struct{ folder, repository, want string }{
		{"/home/a/web", "host.org/acme/Shop", "Shop"},
		{"/home/a/web", "host.org/acme/Shop", "Shop"},
		{"/home/a/web", "host.org/old/shop-v1", "Shop"}, // it was renamed
		{"/home/b/v1", "HOST.org/old/SHOP-v1", "Shop"},
		{"/home/a/web/docs", "", "Shop"},
		{"/home/c/.codex/worktrees/shop", "", "Shop"},
		{"/home/a/cli", "host.org/acme/cli", "acme/cli"},
		{"/home/b/cli", "host.org/other/cli", "other/cli"},
		{"/home/a/blog-topic", "/home/a/blog", "blog"}, // a worktree of a repository without a remote
		{"/home/b/blog", "/home/b/blog", "blog"},
		{"C:/Work/Site", "host.org/acme/www", "www"},
		{"/mnt/c/work/site", "", "www"},
		{"/home/d", "host.org/d/dotfiles", "dotfiles"},
		{"/home/d/notes", "", "notes"},
	}
	var checkouts []Checkout
	for _, c := range cases {
		checkouts = append(checkouts, Checkout{Folder: c.folder, Repository: c.repository})
	}
	projects := NewProjects(checkouts)
	for _, c := range cases {
		if got := projects[c.folder]; got != c.want {
			t.Errorf("%s is in %q, want %q", c.folder, got, c.want)
		}
	}
}

func TestGroupsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"pattern,project,team\n*/shop-*,shop,\nann,,sales\n",
		"Our teams\r\n\r\nTeam;PATTERN;Project;Notes\r\n; *\\SHOP-*\\ ;shop;both\r\n;;;\r\nsales;Ann;;\r\n",
		"pattern,project,team,Cost centre\n*/shop-*,shop,,4711\nann,,sales,4712\n",
		"pattern,project,team\nbob,,sales\n*/shop-*,shop,\nann,,SALES\n",
		"| Pattern | Project | Team |\n|---|---|---|\n| ~/shop-?? | shop | |\n| [ab]nn | | sales |\n",
	} {
		groups, err := ReadGroups([]byte(text), "g.csv")
		if err != nil {
			t.Fatal(err)
		}
		project, team := Options{Groups: groups}.Place(Checkout{User: "ann", Folder: "/home/ann/shop-x1"})
		if project != "shop" || team != "sales" {
			t.Errorf("%q gives %s of %s", text, project, team)
		}
	}
}

func TestWrongGroupsAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"pattern,project,teem\n*,a,b\n":  `g.csv:1: there is no column "teem"`,
		"\npatern,team\n*,a\n":           "g.csv:2: ",
		"pattern,team\na,b\n*/[shop,c\n": `g.csv:3: "*/[shop" is no pattern`,
		"pattern,team\n,b\n":             "g.csv:2: a row needs a pattern",
	} {
		if _, err := ReadGroups([]byte(text), "g.csv"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzReadGroups(f *testing.F) {
	f.Add("pattern;team\n*/[a-c]?;x\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ReadGroups([]byte(text), "g.csv"); err != nil && !strings.HasPrefix(err.Error(), "g.csv") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
