package repo

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A link is a symbolic link through which a trial could change the user's own files.
type link struct {
	path string
	// target is the relative way to the same file in the clone, if it leads back into the
	// checkout. If it leads elsewhere, target is empty and the link is left out.
	target string
}

// outwardLinks returns those of some links, with the ids of their blobs, that do not stay within a clone.
func (s *Stage) outwardLinks(ctx context.Context, names, ids []string) (links []link, err error) {
	if names == nil {
		return nil, nil
	}
	const header = "ctxstat-link\n"
	out, err := s.bare.pipe(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch="+strings.TrimSpace(header))
	if err != nil {
		return nil, err
	}
	root, _ := Inside(s.top, s.source.Dir)
	for i, target := range strings.Split(out, header)[1:] {
		target = strings.TrimSuffix(target, "\n")
		dir := path.Dir(path.Join(root, names[i])) // from the outermost root
		if !filepath.IsAbs(target) {
			if filepath.IsLocal(path.Join(dir, target)) {
				continue
			}
			target = filepath.Join(s.top, dir, target)
		}
		l := link{path: names[i]}
		if inCheckout, inside := Inside(s.top, target); inside {
			l.target, _ = filepath.Rel(dir, inCheckout) // both are relative
		}
		links = append(links, l)
	}
	return links, nil
}

// LostLinks returns the links that a clone lacks, since they lead out of the repository.
func (s State) LostLinks() (paths []string) {
	for _, l := range s.links {
		if l.target == "" {
			paths = append(paths, l.path)
		}
	}
	for _, p := range s.parts {
		for _, name := range p.LostLinks() {
			paths = append(paths, path.Join(p.path, name))
		}
	}
	return paths
}

// relink keeps some links of a clone from leading out of it.
func (r Repo) relink(ctx context.Context, links []link) error {
	for _, l := range links {
		if err := r.Hide(ctx, l.path); err != nil {
			return err
		}
		if l.target == "" {
			continue
		}
		if err := os.Symlink(l.target, filepath.Join(r.Dir, l.path)); err != nil {
			return err
		}
	}
	if links == nil {
		return nil
	}
	// Should the agent check one out again, it is then a plain file.
	_, err := r.git(ctx, "config", "core.symlinks", "false")
	return err
}
