package ledger

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Redactor puts codes in place of names. Equal names get equal codes, so that sums
// still add up. The Redactor is the secret that the codes are made with: without it,
// nobody can try a guess at a name. The zero Redactor hides nothing.
type Redactor string

// CodeMark begins every code.
const CodeMark = "redacted-"

// Name returns the code for a name. What is not known stays empty.
func (r Redactor) Name(name string) string {
	if r == "" || name == "" {
		return name
	}
	return CodeMark + transcript.Digest(string(r), name)[:8]
}

// Model returns a model's id if that is public. Any other id, such as an ARN or a gateway's
// name, can hold an account or a customer, and keeps only a public last part.
func (r Redactor) Model(id string) string {
	switch {
	case r == "" || id == "":
		return id
	case price.PublicName(id) != "":
		return price.PublicName(id)
	}
	return path.Join(r.Name(id), price.PublicName(path.Base(id)))
}

// plainWords matches the label of a category, and no path or address that was pasted with it.
var plainWords = regexp.MustCompile(`^[A-Za-z ()]*$`)

// Ledger returns a copy with the figures, and with the names of roles, skills and tools.
// The keys of its findings and defects still have to be replaced: see [PublicKeys].
func (r Redactor) Ledger(l *Ledger) *Ledger {
	// Each run has codes of its own for paths, which is enough to show a file that was read twice.
	out := l.withPaths((r + Redactor(l.ID)).Name)
	out.Redacted = true
	out.Title = ""
	out.Prompts = nil
	out.Commit = ""
	out.Branches = nil
	out.Trial.Head = ""
	out.Trial.Plan = ""
	out.Trial.Aside = Place{}
	out.Repository = r.Name(strings.ToLower(l.Repository))
	out.Session = UsageExportMark
	if !IsUsageExport(l.Session) {
		out.Session = ""
		out.Project = r.Name(l.Project)
	}
	hideModels := func(requests []transcript.Request) {
		for i := range requests {
			requests[i].Model = r.Model(requests[i].Model)
		}
	}
	hideModels(out.Inherited)
	for i := range out.Windows {
		hideModels(out.Windows[i].Requests)
		out.Windows[i].AskedModel = r.Model(out.Windows[i].AskedModel)
	}
	out.Snapshots = list.Map(l.Snapshots, func(s transcript.Snapshot) transcript.Snapshot {
		s.Model = r.Model(s.Model)
		s.Rows = slices.Clone(s.Rows)
		for i, row := range s.Rows {
			if !plainWords.MatchString(row.Label) {
				s.Rows[i].Label = r.Name(row.Label)
			}
		}
		return s
	})
	out.Warnings = list.Map(l.Warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warnf(w.Code, "The run was read with the warning %q, whose text is redacted.", w.Code)
	})
	for i, f := range out.Findings {
		out.Findings[i].Text = ""
		if f.Grade() == finding.Unrated {
			out.Findings[i].Severity = "" // it could be any words
		}
	}
	return out
}

// Judgments returns a copy without their text and citations.
func (r Redactor) Judgments(judgments []judgment.Judgment) []judgment.Judgment {
	return list.Map(judgments, func(j judgment.Judgment) judgment.Judgment {
		j.Text = ""
		j.Citation = ""
		return j
	})
}

// withPaths returns a copy in which each path is changed, and each label that may be one.
func (l *Ledger) withPaths(change func(string) string) *Ledger {
	changeEntry := func(e transcript.Entry) transcript.Entry {
		if e.Kind == transcript.FileEntry {
			e.Name = change(e.Name)
		}
		return e
	}
	changeItem := func(item transcript.Item) transcript.Item {
		item.Files = list.Map(item.Files, change)
		if item.Kind == transcript.Result || item.Hint {
			item.Label = change(item.Label)
		}
		item.Entries = list.Map(item.Entries, changeEntry)
		return item
	}
	changeRequest := func(r transcript.Request) transcript.Request {
		r.Arrivals = list.Map(r.Arrivals, changeItem)
		r.Reply = list.Map(r.Reply, changeItem)
		return r
	}
	out := *l
	out.Inherited = list.Map(l.Inherited, changeRequest)
	out.Windows = list.Map(l.Windows, func(w transcript.Window) transcript.Window {
		w.Requests = list.Map(w.Requests, changeRequest)
		w.Preamble = list.Map(w.Preamble, changeEntry)
		return w
	})
	out.Findings = list.Map(l.Findings, func(f finding.Finding) finding.Finding {
		f.Citations = list.Map(f.Citations, func(c finding.Citation) finding.Citation {
			c.Path = change(c.Path)
			return c
		})
		return f
	})
	out.Defects = list.Map(l.Defects, func(d defect.Defect) defect.Defect {
		d.Path = change(d.Path)
		return d
	})
	out.Writes = list.Map(l.Writes, func(w defect.Write) defect.Write {
		w.Path = change(w.Path)
		return w
	})
	return &out
}
