package spend

import (
	"cmp"
	"path"
)

// A Checkout is a folder in which a user has worked.
type Checkout struct{ User, Folder string }

// Projects has the shared name of the folders that are teammates' copies of one project.
type Projects map[string]string

// NewProjects takes the folders that have one name for copies of one project,
// unless some user has two of them: then the name does not say which is meant.
func NewProjects(checkouts []Checkout) Projects {
	first, own := map[string]string{}, map[[2]string]string{} // folders by name, and by user and name
	several, ambiguous := map[string]bool{}, map[string]bool{}
	for _, c := range checkouts {
		name := path.Base(c.Folder)
		key := [2]string{c.User, name}
		first[name], own[key] = cmp.Or(first[name], c.Folder), cmp.Or(own[key], c.Folder)
		several[name], ambiguous[name] = several[name] || first[name] != c.Folder, ambiguous[name] || own[key] != c.Folder
	}
	projects := Projects{}
	for _, c := range checkouts {
		if name := path.Base(c.Folder); several[name] && !ambiguous[name] {
			projects[c.Folder] = name
		}
	}
	return projects
}
