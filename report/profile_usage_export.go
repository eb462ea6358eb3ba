package report

import (
	"github.com/ctxstat/ctxstat/report/doc"
)

// addUsageExport shows a month of a usage export, which has costs but no windows, turns or time.
func (d profilePage) addUsageExport() {
	p := d.run
	d.Subtitle = describeRun(p, d.options.Zone)
	d.Say(doc.Lead, "Cost %s: each row as the export states it, or else at list price.", d.Dollars(p.Cost).Text)
	t := &doc.Table{
		Title: "Kinds of row",
		Columns: []doc.Column{
			{Name: "Kind", Kind: doc.ProseColumn},
			{Name: "Rows", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn},
		},
	}
	for _, w := range p.Windows[1:] { // the main window holds nothing
		t.AddRow(doc.TextCell(w.Role), doc.IntegerCell(len(w.Requests)), d.Dollars(w.Cost), doc.BarCell(w.Cost.Value, p.Cost.Value))
	}
	d.AddTable(t)
	d.Suggest("The rows name no run or role. To divide them", "report", "--month", "all", "--by", "user,model,day")
}
