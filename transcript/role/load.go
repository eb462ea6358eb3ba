package role

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// maxBytes is the size of the largest role file that is read: some 250,000 tokens.
const maxBytes = 1 << 20

// agentsFolder holds the role files within a client's folder.
const agentsFolder = "agents"

// Load returns the roles of a project folder and of the user, whose folders
// are found from home and the clients' variables.
func Load(project, home string, getenv func(string) string) []*Role {
	env := descriptor.Env{Home: home, Getenv: getenv}
	var all []*Role
	for _, c := range clients.All() {
		own := []string{project}
		if c.Roles.Upward {
			own = fromRepositoryDown(project)
		}
		own = descriptor.Below(own, c.Roles.Folder)
		var roles []*Role
		for _, users := range env.Roots(c.Roles.Variable, cmp.Or(c.Roles.UserFolder, c.Roles.Folder)) {
			if !slices.ContainsFunc(own, func(dir string) bool { return sameFolder(dir, users) }) {
				roles = append(roles, readClientFolder(c, users)...)
			}
		}
		for _, dir := range own {
			roles = append(roles, readClientFolder(c, dir)...)
		}
		shadow(roles)
		all = append(all, roles...)
	}
	slices.SortStableFunc(all, func(a, b *Role) int { return cmp.Compare(a.Label(), b.Label()) })
	return all
}

// fromRepositoryDown returns the folders from the root of a folder's repository down
// to that folder. Outside a repository it returns the folder alone.
func fromRepositoryDown(dir string) []string {
	var folders []string
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		folders = slices.Insert(folders, 0, at)
		if exists(filepath.Join(at, ".git")) {
			return folders
		}
	}
	return []string{dir}
}

// readClientFolder returns the roles that a folder such as .codex holds or declares.
func readClientFolder(c *descriptor.Client, dir string) []*Role {
	roles := readFolder(c, filepath.Join(dir, agentsFolder))
	if c.Roles.Declared == nil {
		return roles
	}
	settings, _, _ := readText(filepath.Join(dir, c.Roles.Settings)) // without one, nothing is declared
	for _, d := range c.Roles.Declared(settings) {
		if !filepath.IsAbs(d.File) {
			d.File = filepath.Join(dir, d.File)
		}
		roles = slices.DeleteFunc(roles, func(r *Role) bool { return r.File == d.File })
		d.Folder = filepath.Join(dir, agentsFolder)
		roles = append(roles, readFile(c, d))
	}
	return roles
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// readFolder returns the roles in a folder, in byte order of their paths.
func readFolder(c *descriptor.Client, dir string) []*Role {
	var roles []*Role
	// A folder that is missing or unreadable defines no roles for the client either.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && !c.Roles.Nested {
			return fs.SkipDir
		}
		if !entry.IsDir() && strings.HasSuffix(name, c.Roles.Extension) {
			roles = append(roles, readFile(c, rolefile.Definition{File: filepath.Join(dir, name), Folder: dir}))
		}
		return nil
	})
	slices.SortFunc(roles, func(a, b *Role) int { return cmp.Compare(a.File, b.File) })
	return roles
}

// readFile completes a definition from its file.
func readFile(c *descriptor.Client, d rolefile.Definition) *Role {
	d.Client = c.ID
	text, converted, err := readText(d.File)
	if err != nil {
		d.Problem = err.Error()
	} else {
		c.Roles.Parse(&d, text)
	}
	if converted {
		d.Note("not-utf-8", "It is saved as UTF-16, which the client probably cannot read. Save it as UTF-8.")
	}
	return (*Role)(&d)
}

// readText returns a file's text with LF line ends, and whether it had to be converted to UTF-8.
func readText(path string) (text string, converted bool, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", false, errors.New("it is not an ordinary file") // and opening a pipe would never return
	}
	unreadable := func(err error) error {
		reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "open "), path+": ")
		return errors.New("it cannot be read: " + reason)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false, unreadable(err)
	}
	defer file.Close()
	var saved bytes.Buffer
	decoded, err := textfile.ReadAll(io.TeeReader(file, &saved), path, maxBytes)
	if err != nil {
		return "", false, unreadable(err)
	}
	return strings.ReplaceAll(string(decoded), "\r\n", "\n"), !bytes.HasSuffix(saved.Bytes(), decoded), nil
}

// shadow unloads each role that a later one of the same name replaces.
func shadow(roles []*Role) {
	winners := map[string]*Role{}
	for _, r := range slices.Backward(roles) {
		switch winner := winners[r.Name]; {
		case !r.Loaded():
		case winner == nil:
			winners[r.Name] = r
		case winner.Folder == r.Folder:
			rival, _ := filepath.Rel(r.Folder, winner.File) // it was found there
			r.Problem = fmt.Sprintf("%s has the same name. Which one wins is not promised; rename one", filepath.ToSlash(rival))
		default:
			r.Problem = "the project's role of the same name replaces it"
		}
	}
}

// Folders returns where a project keeps its role files, with forward slashes.
func Folders() []string {
	var folders []string
	for _, c := range clients.All() {
		folders = append(folders, c.Roles.Folder+"/"+agentsFolder)
	}
	return folders
}

// ProjectOf returns the project whose role files a folder holds, such as
// "web" for "web/.codex/agents" or "web/.codex". Any other folder is its own project.
func ProjectOf(dir string) string {
	clientDir := dir
	if filepath.Base(dir) == agentsFolder {
		clientDir = filepath.Dir(dir)
	}
	for _, c := range clients.All() {
		if filepath.Base(clientDir) == c.Roles.Folder {
			return filepath.Dir(clientDir)
		}
	}
	return dir
}

// EnclosingProject returns the nearest folder, from dir up to a repository's
// root or to below the home folder, that has role files. Without one it is dir.
func EnclosingProject(dir, home string) string {
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if slices.ContainsFunc(Folders(), func(folder string) bool { return exists(filepath.Join(at, folder)) }) {
			return at
		}
		if exists(filepath.Join(at, ".git")) {
			break
		}
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Read returns the role in one file, as a client would read it. If id is empty,
// the file's folder tells the client or, failing that, its extension does.
func Read(id transcript.Client, file string) *Role {
	var reader *descriptor.Client
	for _, c := range clients.All() {
		inItsFolder := strings.Contains(filepath.ToSlash(file), c.Roles.Folder+"/"+agentsFolder+"/")
		hasItsExtension := strings.HasSuffix(file, c.Roles.Extension)
		if c.ID == id || id == "" && hasItsExtension && (inItsFolder || reader == nil) {
			reader = c
		}
	}
	if reader == nil {
		return &Role{File: file, Problem: "it is no kind of role file that is known"}
	}
	return readFile(reader, rolefile.Definition{File: file})
}

// Parse returns the role that a client would read from a file, if that had some text.
func Parse(id transcript.Client, file, text string) *Role {
	d := rolefile.Definition{Client: id, File: file, Problem: "its client is not known"}
	if c, known := clients.Of(id); known {
		d.Problem = ""
		c.Roles.Parse(&d, text)
	}
	return (*Role)(&d)
}

// BuiltIn returns the role with a name that a client has without any file, or nil. If id is empty, any client will do.
func BuiltIn(id transcript.Client, name string) *Role {
	for _, c := range clients.All() {
		for _, d := range c.Roles.BuiltIn {
			if (id == "" || id == c.ID) && strings.EqualFold(d.Name, name) {
				d.Client = c.ID
				return (*Role)(&d)
			}
		}
	}
	return nil
}
