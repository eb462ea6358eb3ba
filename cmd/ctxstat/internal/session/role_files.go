package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// RolesOf fills in what the role files and the runs that pass a filter show.
func (s *Session) RolesOf(ctx context.Context, in report.RolesInput, f *Filter) (*report.Page, error) {
	in.Files = role.Load(in.Dir, s.Home(), s.Getenv)
	in.Role = f.Role
	if s.NamedDB() != "" && !Exists(s.NamedDB()) {
		s.Warnings = append(s.Warnings, transcript.Warnf("no-database",
			"There is no database at %s, so no runs are shown.", s.NamedDB()))
		return report.Roles(in), nil
	}
	runs, err := s.ChosenRuns(ctx, f, s.CurrentDB)
	if err != nil {
		return nil, err
	}
	review, err := s.Review(ctx, runs, spend.Options{Scope: charge.Scope{Period: f.Period, Role: f.Role}})
	if err != nil {
		return nil, err
	}
	in.Zone = f.Period.Zone
	in.Observed = review.Roles()
	in.Filtered = f.Project+f.User+f.Client != "" || !f.Period.IsAll()
	in.Runs = review.Runs()
	in.Verdicts, err = s.latestVerdicts(ctx)
	if err != nil {
		return nil, err
	}
	return report.Roles(in), nil
}

// FindRole returns the role with a name, in this project, among the user's or built in, or that in a file.
func (s *Session) FindRole(name string) (*role.Role, error) {
	if Exists(name) && !IsFolder(name) {
		path, err := filepath.Abs(name)
		return role.Read("", path), err
	}
	dir, err := ProjectFolder(".")
	if err != nil {
		return nil, err
	}
	var named []*role.Role
	var names, files []string
	for _, r := range role.Load(role.EnclosingProject(dir, s.Home()), s.Home(), s.Getenv) {
		names = append(names, r.Label())
		if strings.EqualFold(r.Name, name) {
			named = append(named, r)
		}
	}
	loaded := slices.DeleteFunc(slices.Clone(named), func(r *role.Role) bool { return !r.Loaded() })
	for _, r := range loaded {
		files = append(files, fromHere(r.File))
	}
	switch {
	case len(loaded) > 1:
		return nil, fmt.Errorf("several clients have a role %s; give one of the files: %s", name, strings.Join(files, ", "))
	case named != nil:
		return append(loaded, named...)[0], nil
	case role.BuiltIn("", name) != nil:
		return role.BuiltIn("", name), nil
	case names == nil:
		return nil, fmt.Errorf("there is no role %s, nor any other; write its file in one of %s",
			name, strings.Join(role.Folders(), ", "))
	}
	return nil, fmt.Errorf("there is no file for a role %s, only for %s; give its file, or a built-in role such as Explore",
		name, strings.Join(slices.Compact(names), ", "))
}
