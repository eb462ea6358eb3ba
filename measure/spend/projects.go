package spend

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Checkout is a folder in which a user has worked.
type Checkout struct {
	User, Folder string
	Repository   string // as a run gives it; may be empty
}

// Projects maps folders to the names of their repositories: "/home/a/web" and "/Users/b/src/web" are both "web".
type Projects map[string]string

// NewProjects names each folder by the last part of its remote or, without one, of its path.
//
// Remotes that were seen in one folder are one repository. A folder without a remote
// belongs to the checkout that it lies in, or else to the one repository of its name.
// Repositories of one name keep as much of their remotes as tells them apart.
func NewProjects(checkouts []Checkout) Projects {
	same := sameness{}
	uses := map[string]int{}     // of each remote, as it is spelt
	isKnown := map[string]bool{} // the folders that are known to be in a repository
	for _, c := range checkouts {
		switch {
		case c.Repository == "" || c.Folder == "":
			continue
		case isFolder(c.Repository):
			same.join(folderKey(c.Folder), folderKey(c.Repository))
			isKnown[folderKey(c.Repository)] = true
		default:
			same.join(folderKey(c.Folder), strings.ToLower(c.Repository))
			uses[c.Repository]++
		}
		isKnown[folderKey(c.Folder)] = true
	}
	for _, c := range checkouts {
		if key := folderKey(c.Folder); !isKnown[key] {
			same.join(key, enclosing(key, isKnown))
		}
	}

	// Each repository goes by its most used remote.
	remoteOf := map[string]string{}
	for _, remote := range slices.Sorted(maps.Keys(uses)) {
		if root := same.root(strings.ToLower(remote)); uses[remote] > uses[remoteOf[root]] {
			remoteOf[root] = remote
		}
	}
	names, namesakes := nameRemotes(slices.Sorted(maps.Values(remoteOf)))

	projects := Projects{}
	folderNames := spellings{}
	for _, c := range slices.SortedFunc(slices.Values(checkouts), byFolder) {
		if c.Folder == "" || projects[c.Folder] != "" {
			continue
		}
		root := same.root(folderKey(c.Folder))
		name := path.Base(c.Folder)
		if root != folderKey(c.Folder) {
			name = path.Base(root)
		}
		name = folderNames.first(name)
		lower := strings.ToLower(name)
		switch {
		case remoteOf[root] != "":
			projects[c.Folder] = names[remoteOf[root]]
		case len(namesakes[lower]) == 1:
			projects[c.Folder] = names[namesakes[lower][0]]
		default:
			projects[c.Folder] = name
		}
	}
	return projects
}

func byFolder(a, b Checkout) int { return cmp.Compare(a.Folder, b.Folder) }

// nameRemotes returns each remote's shortest ending that no other has, and the remotes by their last parts.
func nameRemotes(remotes []string) (names map[string]string, namesakes map[string][]string) {
	names = map[string]string{}
	namesakes = map[string][]string{}
	for _, remote := range remotes {
		last := strings.ToLower(path.Base(remote))
		namesakes[last] = append(namesakes[last], remote)
	}
	for _, remote := range remotes {
		parts := strings.Split(remote, "/")
		for i := len(parts) - 1; i >= 0; i-- {
			names[remote] = strings.Join(parts[i:], "/")
			sharesEnding := func(other string) bool {
				return other != remote && strings.HasSuffix(strings.ToLower(other), strings.ToLower("/"+names[remote]))
			}
			if !slices.ContainsFunc(namesakes[strings.ToLower(path.Base(remote))], sharesEnding) {
				break
			}
		}
	}
	return names, namesakes
}

// onDrive matches the start of a Windows path as Windows, Git Bash, Cygwin or WSL spell it.
var onDrive = regexp.MustCompile(`^(?:/?([A-Za-z]):|(?:/mnt|/cygdrive)?/([A-Za-z]))/`)

// isFolder tells an absolute path from a remote, or from a relative path.
func isFolder(name string) bool {
	return strings.HasPrefix(name, "/") || strings.Index(name, ":/") == 1
}

// folderKey is the same for all the spellings of a folder.
func folderKey(folder string) string {
	if !onDrive.MatchString(folder) {
		return folder
	}
	return strings.ToLower(onDrive.ReplaceAllString(folder, "$1$2:/"))
}

// enclosing returns the nearest of some checkouts that holds a folder, or else the folder.
func enclosing(folder string, checkouts map[string]bool) string {
	// A home folder may be a repository of settings, which its projects are no part of.
	const homeDepth = 2
	for dir := path.Dir(folder); strings.Count(dir, "/") > homeDepth; dir = path.Dir(dir) {
		if checkouts[dir] {
			return dir
		}
	}
	return folder
}

// A sameness groups names. Each leads to another of its group, and one, the root, to none.
type sameness map[string]string

func (s sameness) root(name string) string {
	for s[name] != "" {
		name = s[name]
	}
	return name
}

// join puts one name's group into that of another, whose root stays.
func (s sameness) join(name, other string) {
	if s.root(name) != s.root(other) {
		s[s.root(name)] = s.root(other)
	}
}
