package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func (p *Plan) readArm(t *table, taken names) Arm {
	t.only("name roles role_model model effort args files")
	arm := Arm{
		Name:   taken.take(t),
		Model:  cmp.Or(t.text("model"), p.source.text("model")),
		Effort: cmp.Or(t.text("effort"), p.source.text("effort")),
		Args:   t.texts("args"),
		Files:  p.readFiles(t),
		source: t,
	}
	for i, name := range t.texts("roles") {
		var r launch.Role
		var err error
		file := t.beside(name)
		_, statErr := os.Stat(file)
		at := revisionMark.FindStringSubmatch(name)
		switch builtIn := role.BuiltIn(p.Client, name); {
		case statErr != nil && builtIn != nil:
			r, err = Load(builtIn)
		case statErr != nil && at != nil:
			file = t.beside(at[1])
			arm.revisions = append(arm.revisions, revision{role: i, file: file, name: at[2]})
		default:
			r, err = Load(role.Read(p.Client, file))
		}
		if err != nil {
			t.fail("roles."+strconv.Itoa(i), "%v", err)
		}
		p.Inputs = append(p.Inputs, file)
		r.Model = t.text("role_model")
		arm.Roles = append(arm.Roles, r)
	}
	if arm.Roles == nil && t.text("role_model") != "" {
		t.fail("role_model", "role_model needs roles; for the main agent, write model")
	}
	return arm
}

// revisionMark parts "reviewer.md@main" and "reviewer.md@HEAD@{1}".
var revisionMark = regexp.MustCompile(`^(.+?\.\w+)@(.+)$`)

// Load returns a role as it is now, or why its client would not offer it.
func Load(r *role.Role) (launch.Role, error) {
	if r.File == "" {
		return launch.Role{Name: r.Name}, nil
	}
	text, err := textfile.Read(r.File)
	if err != nil {
		return launch.Role{}, err
	}
	return withText(r, string(text))
}

func withText(r *role.Role, text string) (launch.Role, error) {
	if !r.Loaded() {
		return launch.Role{}, fmt.Errorf("%s would not be loaded: %s", r.File, r.Problem)
	}
	return launch.Role{Name: r.Name, Text: strings.ReplaceAll(text, "\r\n", "\n")}, nil
}

// readFiles reads what an arm puts in its clones.
func (p *Plan) readFiles(t *table) map[string]repo.Files {
	const form = `write files like {"CLAUDE.md" = "lean.md", ".mcp.json" = ""}, with each path in quotes`
	written, isTable := t.values["files"].(map[string]any)
	if !isTable && t.values["files"] != nil {
		t.fail("files", form)
	}
	all := map[string]repo.Files{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		line := "files." + foldKey(key)
		name := path.Clean(strings.ReplaceAll(key, `\`, "/"))
		source, isText := written[key].(string)
		top, _, _ := strings.Cut(name, "/")
		switch {
		case !isText:
			t.fail(line, form)
		case !filepath.IsLocal(name) || name == "." || strings.EqualFold(top, ".git"):
			t.fail(line, "%s is no file of the clone; give its path from the repository's root", key)
		case source == "":
			all[name] = nil
		default:
			p.Inputs = append(p.Inputs, t.beside(source))
			all[name] = repo.ReadFiles(t.beside(source))
			if len(all[name]) == 0 {
				t.fail(line, "there is no file at %s; give its path from the plan's folder", t.beside(source))
			}
		}
	}
	return all
}

// resolve reads the roles that the arm has at a revision.
func (a *Arm) resolve(ctx context.Context, client transcript.Client, r repo.Repo, stage *repo.Stage) error {
	for _, rev := range a.revisions {
		key := "roles." + strconv.Itoa(rev.role)
		commit, found := r.Commit(ctx, rev.name)
		if !found {
			return a.source.errorf(key, "the repository has no revision %s; name a branch, a tag or a commit", rev.name)
		}
		name, _ := repo.Inside(r.Dir, rev.file) // a path outside is in no commit
		saved, found := stage.File(ctx, commit, name)
		if !found {
			return a.source.errorf(key, "%s has no file %s", rev.name, name)
		}
		text, err := textfile.ReadAll(strings.NewReader(saved), name, maxBytes)
		if err != nil {
			return a.Refuse(key, err)
		}
		plain := strings.ReplaceAll(string(text), "\r\n", "\n")
		old, err := withText(role.Parse(client, name+"@"+rev.name, plain), plain)
		if err != nil {
			return a.Refuse(key, err)
		}
		old.Model = a.Roles[rev.role].Model
		a.Roles[rev.role] = old
	}
	return nil
}
