package report

// addStatement shows a month of a usage export, which has costs but no windows, turns or time.
func (d profileDocument) addStatement() {
	p := d.run
	d.subtitle = describeRun(p, d.options.Zone)
	d.say(lead, "Cost %s: each row as the export states it, or else at list price.", d.dollars(p.Cost).text)
	t := &table{
		title: "Kinds of row",
		columns: []column{
			{name: "Kind", kind: proseColumn},
			{name: "Rows", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{kind: barColumn},
		},
	}
	for _, w := range p.Windows[1:] { // the main window holds nothing
		t.addRow(textCell(w.Role), integerCell(len(w.Requests)), d.dollars(w.Cost), barCell(w.Cost.Value, p.Cost.Value))
	}
	d.addTable(t)
	d.suggest("The rows name no run or role. To divide them", "report", "--month", "all", "--by", "user,model,day")
}
