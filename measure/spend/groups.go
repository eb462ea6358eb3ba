package spend

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

// Groups are a user's own rules for which project and team a run belongs to. Nil Groups have none.
type Groups struct {
	file  string
	rules []groupRule
}

type groupRule struct {
	line          int
	glob          string
	matcher       *regexp.Regexp
	project, team string
}

var groupsLayout = sheet.Layout{
	Required: []string{"pattern"},
	Remarks:  []string{"note", "comment", "remark"},
	Column: func(header string) string {
		switch word := strings.TrimSuffix(strings.Join(sheet.Words(header), " "), "s"); word {
		case "pattern", "project", "team", "note", "comment", "remark":
			return word
		}
		return ""
	},
}

// ReadGroups reads a sheet with the columns pattern, project and team. name is for messages.
func ReadGroups(text []byte, name string) (*Groups, error) {
	const remedy = "the columns are pattern, and project or team or both"
	s, err := sheet.Read(text, name, groupsLayout)
	if errors.Is(err, sheet.ErrNoHeader) {
		first, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
		line := 1 + strings.Count(string(text[:strings.Index(string(text), first)]), "\n")
		return nil, fmt.Errorf("%s:%d: %.60q is no header; %s", name, line, strings.TrimSpace(first), remedy)
	}
	if err != nil {
		return nil, err
	}
	// An unknown column is the user's own, unless it may be a missing one that is misspelt.
	hasBoth := s.Header("project") != "" && s.Header("team") != ""
	if unknown := s.Unknown(); len(unknown) > 0 && !hasBoth {
		return nil, s.HeaderErrorf("there is no column %q; %s", unknown[0], remedy)
	}
	g := &Groups{file: name}
	projects, teams := spellings{}, spellings{}
	for _, row := range s.Rows {
		rule := groupRule{
			line:    row.Line,
			glob:    s.Cell(row, "pattern"),
			project: projects.first(s.Cell(row, "project")),
			team:    teams.first(s.Cell(row, "team")),
		}
		if rule.glob == "" || rule.project+rule.team == "" {
			return nil, s.Errorf(row, "a row needs a pattern, and a project or a team")
		}
		rule.matcher, err = compileGlob(rule.glob)
		if err != nil {
			const syntax = "use * for any text, ? for one letter, and [ab] for one of some"
			return nil, s.Errorf(row, "%q is no pattern; %s", rule.glob, syntax)
		}
		g.rules = append(g.rules, rule)
	}
	return g, nil
}

// spellings holds names as they were first written, by their lower case.
type spellings map[string]string

// first returns a name as it was first written, in whatever case.
func (s spellings) first(name string) string {
	key := strings.ToLower(name)
	s[key] = cmp.Or(s[key], name)
	return s[key]
}

// compileGlob takes a folder as people paste it: in any case, with either slash, or from "~".
func compileGlob(glob string) (*regexp.Regexp, error) {
	glob = strings.TrimRight(strings.ReplaceAll(glob, `\`, "/"), "/")
	if rest, inHome := strings.CutPrefix(glob, "~/"); inHome {
		glob = "*/" + rest
	}
	if strings.Count(glob, "[") != strings.Count(glob, "]") {
		return nil, errors.New("a bracket is not closed")
	}
	expression, err := pattern.Regexp(glob, pattern.EntireString|pattern.NoGlobCase)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expression)
}

func (r *groupRule) matches(c Checkout, project string) bool {
	return r.matcher.MatchString(c.Folder) || r.matcher.MatchString(c.User) || r.matcher.MatchString(project)
}

// noTeam stands for the team of a run that no rule gives one.
const noTeam = "(no team)"

// Place returns the project and the team of the runs in a checkout. Each is that of
// the first row that has one and whose pattern fits the folder, the user or the repository.
func (o Options) Place(c Checkout) (project, team string) {
	repository := cmp.Or(o.Projects[c.Folder], c.Folder, charge.NotLogged)
	if o.Groups != nil {
		for _, rule := range o.Groups.rules {
			if rule.matches(c, repository) {
				project = cmp.Or(project, rule.project)
				team = cmp.Or(team, rule.team)
			}
		}
	}
	return cmp.Or(project, repository), cmp.Or(team, noTeam)
}

// Unmatched warns of each pattern that fits none of some checkouts, and so is probably wrong.
func (g *Groups) Unmatched(checkouts []Checkout, projects Projects) (warnings []transcript.Warning) {
	for _, rule := range g.rules {
		fits := func(c Checkout) bool { return rule.matches(c, projects[c.Folder]) }
		if !slices.ContainsFunc(checkouts, fits) {
			warnings = append(warnings, transcript.Warnf("pattern-unused",
				"%s:%d: %s fits no stored run. A pattern is a whole folder, user or repository, as in */shop-*.",
				g.file, rule.line, rule.glob))
		}
	}
	return warnings
}
