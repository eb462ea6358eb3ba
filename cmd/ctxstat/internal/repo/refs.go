package repo

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// A ref is a branch, a remote's branch or a tag.
type ref struct {
	name, id string
	short    string // as a person types it
	upstream string // the ref that a branch follows, if any
}

// refs returns the refs, of those that pass some options of for-each-ref.
func (r Repo) refs(ctx context.Context, options ...string) (refs []ref, err error) {
	args := slices.Concat([]string{"for-each-ref", "--format=%(refname) %(objectname) %(refname:lstrip=2) %(upstream)"},
		options, []string{"refs/heads", "refs/remotes", "refs/tags"})
	out, err := r.pipe(ctx, "", args...)
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ") // no ref has a space in it
		refs = append(refs, ref{name: fields[0], id: fields[1], short: fields[2], upstream: fields[3]})
	}
	return refs, err
}

// currentBranch returns the ref that is checked out, or "".
func (r Repo) currentBranch(ctx context.Context) string {
	name, _ := r.git(ctx, "symbolic-ref", "--quiet", "HEAD") // it fails if there is none
	return name
}

// trunks are the usual names of the branch that others are held against.
var trunks = []string{"main", "master", "develop", "trunk", "HEAD"}

// refsAsOf returns the refs as they were at a commit, so that "git diff main...HEAD" shows its branch's work, and
// the branch to check out. A ref that has moved on leads to answers, and even its name may tell one. So of
// those, only the trunks and the branches that are mentioned are kept, each set back to where the commit left it.
func (r Repo) refsAsOf(ctx context.Context, commit, mentioned string) (refs []ref, branch string, err error) {
	refs, err = r.refs(ctx, "--merged="+commit)
	if err != nil {
		return nil, "", err
	}
	later, err := r.refs(ctx, "--no-merged="+commit)
	if err != nil {
		return nil, "", err
	}
	words := strings.FieldsFunc(strings.ReplaceAll(mentioned, "..", " "), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("`'\",;:()?!", c)
	})
	for _, ref := range later {
		_, withoutRemote, _ := strings.Cut(ref.short, "/")
		isTrunk := slices.Contains(trunks, ref.short) || slices.Contains(trunks, withoutRemote)
		isMentioned := slices.Contains(words, ref.short) || slices.Contains(words, ref.short+".")
		if strings.HasPrefix(ref.name, "refs/tags/") || !isTrunk && !isMentioned {
			continue
		}
		if ref.id = r.forkPoint(ctx, ref.id, commit); ref.id != "" {
			refs = append(refs, ref)
		}
	}

	current := r.currentBranch(ctx)
	for _, ref := range refs {
		if ref.id == commit && strings.HasPrefix(ref.name, "refs/heads/") && (branch == "" || ref.name == current) {
			branch = ref.name
		}
	}
	return refs, branch, nil
}

// forkPoint returns the last commit of a branch's own line that another commit descends from, or "".
// Unlike a merge base, it stays the same when the other is merged into the branch.
func (r Repo) forkPoint(ctx context.Context, branch, commit string) string {
	out, _ := r.git(ctx, "rev-list", "--first-parent", "--parents", branch, "^"+commit) // on failure there is none
	oldest := strings.Fields(out[strings.LastIndexByte(out, '\n')+1:])
	if len(oldest) < 2 {
		return ""
	}
	return oldest[1]
}
