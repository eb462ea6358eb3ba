package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A State is what a clone starts from.
type State struct {
	Commit string // empty in a nested repository that has none yet
	// Index and Files are commits that hold uncommitted changes: the staged ones, and all. Both may be empty.
	Index, Files string

	refs   []ref
	branch string // the ref that is checked out, or "" for none
	parts  []part
	links  []link // those that lead out of the clone
}

// A part is a repository within another: a submodule, or one that is merely nested.
type part struct {
	path  string
	stage *Stage
	State
}

// Changes returns the commits that hold the uncommitted changes of the repositories within.
func (s State) Changes() (commits []string) {
	for _, p := range s.parts {
		if p.Files != "" {
			commits = slices.Concat(commits, []string{p.Index, p.Files}, p.Changes())
		}
	}
	return commits
}

// WorkingTree returns the user's checkout as it is now, with all its branches, less the files that Git ignores.
func (s *Stage) WorkingTree(ctx context.Context) (state State, err error) {
	state.Commit, _ = s.source.Commit(ctx, "HEAD")
	state.branch = s.source.currentBranch(ctx)
	state.refs, err = s.source.refs(ctx)
	if err != nil {
		return State{}, err
	}
	if err := s.borrow(ctx, "index"); err != nil {
		return State{}, err
	}
	// Git reads the user's files, but writes to the stage's index and objects.
	checkout := s.source.with(
		"GIT_INDEX_FILE="+filepath.Join(s.bare.Dir, "index"),
		"GIT_OBJECT_DIRECTORY="+filepath.Join(s.bare.Dir, "objects"))
	commitIndex := func() (string, error) {
		tree, err := checkout.git(ctx, "write-tree")
		if err != nil {
			return "", fmt.Errorf("%w; finish the merge first", err)
		}
		return s.commit(ctx, tree, "Uncommitted changes")
	}
	state.Index, err = commitIndex()
	if err != nil {
		return State{}, err
	}
	nested, err := checkout.addAll(ctx)
	if err != nil {
		return State{}, err
	}
	state.Files, err = commitIndex()
	if err != nil {
		return State{}, err
	}
	for _, dir := range nested {
		if err := s.addPart(ctx, &state, dir, ""); err != nil {
			return State{}, err
		}
	}
	return s.withTree(ctx, state)
}

// addAll stages every change, apart from the untracked repositories, which it returns.
func (r Repo) addAll(ctx context.Context) (nested []string, err error) {
	if _, err := r.git(ctx, "add", "--update"); err != nil {
		return nil, err
	}
	untracked, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	var files strings.Builder
	for _, name := range splitList(untracked) {
		if strings.HasSuffix(name, "/") {
			nested = append(nested, path.Clean(name))
		} else {
			files.WriteString(name + "\x00")
		}
	}
	_, err = r.pipe(ctx, files.String(), "update-index", "--add", "--replace", "-z", "--stdin")
	return nested, err
}

// At returns a commit with nothing that came after it. mentioned is text that may name branches, such as a prompt.
func (s *Stage) At(ctx context.Context, commit, mentioned string) (State, error) {
	state := State{Commit: commit}
	var err error
	state.refs, state.branch, err = s.source.refsAsOf(ctx, commit, mentioned)
	if err != nil {
		return State{}, err
	}
	return s.withTree(ctx, state)
}

// withTree returns a state with what its tree holds besides plain files: submodules and links.
func (s *Stage) withTree(ctx context.Context, state State) (State, error) {
	listing, err := s.bare.git(ctx, "ls-tree", "-r", "-z", cmp.Or(state.Files, state.Commit))
	if err != nil {
		return State{}, err
	}
	var links, ids []string
	for _, entry := range splitList(listing) {
		about, name, _ := strings.Cut(entry, "\t") // "mode type id"
		id := about[strings.LastIndexByte(about, ' ')+1:]
		switch {
		case strings.HasPrefix(about, "120000"):
			links = append(links, name)
			ids = append(ids, id)
		case strings.HasPrefix(about, "160000"):
			if err := s.addPart(ctx, &state, name, id); err != nil {
				return State{}, err
			}
		}
	}
	state.links, err = s.outwardLinks(ctx, links, ids)
	return state, err
}

// addPart adds the repository in a folder to a state: as it is now if the state is a working
// tree, and else at a commit. A submodule that the user has not checked out stays empty.
func (s *Stage) addPart(ctx context.Context, state *State, dir, commit string) error {
	source := Repo{Dir: filepath.Join(s.source.Dir, dir), env: s.source.env}
	if _, err := os.Stat(filepath.Join(source.Dir, ".git")); err != nil {
		return nil //nolint:nilerr // it is not checked out
	}
	stageDir, err := os.MkdirTemp(s.bare.Dir, "part-")
	if err != nil {
		return err
	}
	p := part{path: dir}
	p.stage, err = NewStage(ctx, source, stageDir)
	if err != nil {
		return fmt.Errorf("the repository in %s: %w", dir, err)
	}
	p.stage.top = s.top
	if state.Files != "" {
		p.State, err = p.stage.WorkingTree(ctx)
	} else if _, found := source.Commit(ctx, commit); found {
		p.State, err = p.stage.At(ctx, commit, "")
	} else {
		err = fmt.Errorf("the submodule %s lacks commit %s; get it with git fetch in that folder", dir, commit)
	}
	state.parts = append(state.parts, p)
	return err
}
