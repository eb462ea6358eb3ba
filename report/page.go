// Package report puts the results of ctxstat's commands into words. It has a page for each,
// such as [Profile], [Compare] or [Review]. Only warnings come to it already worded.
//
// Wherever a time zone is taken, nil means UTC, and nil prices are the built-in ones.
package report

import (
	"github.com/ctxstat/ctxstat/report/doc"
)

// A Page is the document of one result.
type Page struct{ *doc.Document }

func newPage(title string) *Page { return &Page{doc.New(title)} }

// WithReal returns the page of a constructed experiment, followed by that of a real one.
func (d *Page) WithReal(measured *Page, credit string) *Page {
	d.Add(doc.Heading("And a real experiment, which is not constructed"))
	d.Say(doc.Aside, "%s", credit)
	d.Append(measured.Document)
	type embedded struct {
		Result any `doc:",inline"`
	}
	d.Result = struct {
		Constructed any      `doc:",inline"`
		Real        embedded `doc:"real"`
	}{d.Result, embedded{measured.Result}}
	return d
}

// Samples returns the pages as one, each marked as made from constructed
// data. Several are a list of parts in JSON.
func Samples(parts []*Page) *Page {
	all := newPage("ctxstat samples")
	for _, part := range parts {
		part.Title += " (constructed sample)"
		part.HideTitleInText = false
		all.Parts = append(all.Parts, part.Document)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return all
}

// addLateTable adds a table that CSV has after all others, so that programs find those in their places.
func (d *Page) addLateTable(t *doc.Table) {
	t.LateInCSV = true
	d.AddTable(t)
}
