package measure

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
)

// Redact returns a copy without titles, paths, session ids and finding text.
// Paths become digests, so that files that were read twice still show.
func (l *Ledger) Redact() *Ledger {
	if l.Redacted {
		return l
	}
	// The session salts the digest, and is itself left out.
	hide := func(path string) string {
		if path == "" {
			return ""
		}
		return "redacted-" + transcript.Digest(l.Session, path)[:8]
	}
	out := l.withPaths(hide)
	out.Redacted = true
	out.Title = ""
	out.Session = ""
	out.Commit = ""
	out.Trial.Head = ""
	out.Branches = nil
	if out.Repository != "" {
		out.Repository = "redacted-" + transcript.Digest(strings.ToLower(l.Repository))[:8]
	}
	if out.Project != "" {
		out.Project = "redacted-" + transcript.Digest(l.Project)[:8]
	}
	out.Warnings = mapped(l.Warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warnf(w.Code, "The run was read with the warning %q, whose text is redacted.", w.Code)
	})
	for i := range out.Findings {
		out.Findings[i].Text = ""
	}
	return out
}

// withPaths returns a copy in which each path is changed, and each label that may be one.
func (l *Ledger) withPaths(change func(string) string) *Ledger {
	changeItem := func(item transcript.Item) transcript.Item {
		item.Files = mapped(item.Files, change)
		if item.Kind == transcript.Result || item.Hint {
			item.Label = change(item.Label)
		}
		item.Entries = mapped(item.Entries, func(e transcript.Entry) transcript.Entry {
			if e.Kind == transcript.FileEntry {
				e.Name = change(e.Name)
			}
			return e
		})
		return item
	}
	out := *l
	out.Windows = mapped(l.Windows, func(w transcript.Window) transcript.Window {
		w.Requests = mapped(w.Requests, func(r transcript.Request) transcript.Request {
			r.Arrivals = mapped(r.Arrivals, changeItem)
			return r
		})
		return w
	})
	out.Findings = mapped(l.Findings, func(f review.Finding) review.Finding {
		f.Citations = mapped(f.Citations, func(c review.Citation) review.Citation {
			c.Path = change(c.Path)
			return c
		})
		return f
	})
	out.Defects = mapped(l.Defects, func(d defect.Defect) defect.Defect {
		d.Path = change(d.Path)
		return d
	})
	out.Writes = mapped(l.Writes, func(w defect.Write) defect.Write {
		w.Path = change(w.Path)
		return w
	})
	return &out
}

// mapped returns a new list with each element changed.
func mapped[T, U any](list []T, change func(T) U) []U {
	var out []U
	for _, element := range list {
		out = append(out, change(element))
	}
	return out
}
