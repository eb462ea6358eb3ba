package spend

import (
	"cmp"
	"path"
)

// A Checkout is a folder in which a user has worked.
type Checkout struct{ User, Folder string }

// Projects maps the folders that are teammates' copies of one project to the name
// that they share: "/home/a/web" and "/Users/b/src/web" are both "web".
type Projects map[string]string

// NewProjects takes the folders that have one name for copies of one project,
// unless some user has two of them: then the name does not say which is meant.
func NewProjects(checkouts []Checkout) Projects {
	byName := map[string][]Checkout{}
	for _, c := range checkouts {
		name := path.Base(c.Folder)
		byName[name] = append(byName[name], c)
	}
	projects := Projects{}
	for name, namesakes := range byName {
		if areCopies(namesakes) {
			for _, c := range namesakes {
				projects[c.Folder] = name
			}
		}
	}
	return projects
}

// areCopies reports whether the checkouts are of several folders, but of only one for each user.
func areCopies(checkouts []Checkout) bool {
	several := false
	var first string
	folderOf := map[string]string{} // by user
	for _, c := range checkouts {
		isWorktree := path.Base(path.Dir(c.Folder)) == "worktrees"
		if !isWorktree {
			folderOf[c.User] = cmp.Or(folderOf[c.User], c.Folder)
		}
		if !isWorktree && c.Folder != folderOf[c.User] {
			return false
		}
		first = cmp.Or(first, c.Folder)
		if c.Folder != first {
			several = true
		}
	}
	return several
}
