package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript/client"
)

const usageHeader = "Date,Kind,Model,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens,Cost\n"

// The later export has another cost and kind for the row that both hold. All three are constructed.
const (
	earlyUsage = usageHeader +
		`2026-11-20T14:02:11.480Z,"Errored, Not Charged",auto,1000,20,300,4,1324,Included` + "\n" +
		"2026-11-03T08:30:05.912Z,Included,auto,0,1,0,1,2,0.50\n"
	laterUsage = usageHeader +
		"2026-12-01T00:10:00.250Z,On-Demand,composer,0,10,0,10,20,$2.00\n" +
		"2026-11-20T14:02:11.480Z,On-Demand,auto,1000,20,300,4,1324,0.25\n"
	teamUsage = "User," + usageHeader +
		"Ana@example.invalid,2026-11-20T14:02:11.480Z,On-Demand,auto,1000,20,300,4,1324,0.25\n" +
		"bo@example.invalid,2026-11-20T14:02:11.480Z,On-Demand,auto,1000,20,300,4,1324,0.25\n"
)

func TestUsageExportsGiveTheSameInAnyOrderAndAsSaved(t *testing.T) {
	p := newPerson(t)
	p.write("early.csv", earlyUsage)
	p.write("later.csv", laterUsage)
	p.write("saved.csv", "November\r\n"+strings.ToUpper(strings.ReplaceAll(usageHeader, ",", ";"))+
		"01.12.2026 00:10;On-Demand;composer;0;10;0;10;20;2\r\n;;;\r\n"+
		"11/20/2026 2:02 PM;On-Demand;auto;1.000;20;300;4;1.324;0,25\r\nSum;;;;;;;;2,25\r\n")
	for i, files := range []string{"early later", "later early later", "saved early", "early later saved"} {
		db := fmt.Sprintf(" --db %d.db", i)
		for file := range strings.FieldsSeq(files) {
			p.ok("import " + file + ".csv" + db)
		}
		p.expect("report --month 2026-11"+db, "total.cost_usd.value=0.75", "total.usage.cache_write=1000",
			"total.usage.input=21", "by_role.#=2", "by_role.1.name=cursor: on-demand", "by_day.#=2")
		p.expect("report --month all --discount 20"+db, "total.cost_usd.value=2.2")
	}
}

func TestEveryDistinctRowOfTwoExportsCounts(t *testing.T) {
	row := func(user, clock string, output int) string {
		return fmt.Sprintf("%s,2026-11-12 %s,On-Demand,auto,0,0,0,%d,%[3]d,1\n", user, clock, output)
	}
	for name, c := range map[string]struct {
		a, b   string
		output int
	}{
		"meeting in a minute":      {row("", "09:00:05.1", 2), row("", "09:00:48.7", 8), 10},
		"with the same tokens":     {row("", "09:00:05.1", 2), row("", "09:00:48.7", 2), 4},
		"without seconds":          {row("", "09:00", 2), row("", "09:00", 8), 10},
		"one saved, one not":       {row("", "09:00", 8), row("", "09:00:05.1", 2) + row("", "09:00:48.7", 8), 10},
		"two people at once":       {row("ana", "09:00:05.1", 2), row("bo", "09:00:05.1", 2), 4},
		"mine and a teammate's":    {row("", "09:00:05.1", 2), row("bo", "09:00:48.7", 2), 4},
		"mine, saved, and my team": {row("", "09:00", 2), row("ana", "09:00:05.1", 2) + row("bo", "09:00:48.7", 2), 4},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t)
			p.write("a.csv", "User,"+usageHeader+c.a)
			p.write("b.csv", "User,"+usageHeader+c.b)
			for i, order := range []string{"a.csv b.csv", "b.csv a.csv b.csv"} {
				p.env["CTXSTAT_DB"] = fmt.Sprint(i, ".db")
				p.ok("import " + order)
				p.expect("report --month all", fmt.Sprint("total.usage.output=", c.output))
			}
		})
	}
}

func TestEventCountsOnceAcrossExportsAndStreams(t *testing.T) {
	p := newPerson(t)
	p.write("team.csv", teamUsage)
	p.write("later.csv", laterUsage)
	p.ok("import later.csv team.csv")
	p.expect("report --month 2026-11", "total.cost_usd.value=0.5", "by_user.#=2", "by_user.0.name=ana@example.invalid")

	check(t, os.CopyFS("runs", os.DirFS(runsDir)))
	p.ok("import runs/cursor-headless")
	p.expect("report --month all", "total.usage.output=208") // the export ends hours before the stream
	p.write("latest.csv", usageHeader+"2026-12-01T08:05:02.100Z,On-Demand,auto,0,0,0,190,190,1\n")
	p.ok("import latest.csv")
	p.expect("report --month all", "total.usage.output=208")
	p.ok("report --month all", "counted only through that export")
}

func TestProfileOfUsageExportClaimsNoWindowOrTurn(t *testing.T) {
	p := newPerson(t)
	p.write("early.csv", strings.Replace(earlyUsage, "1324,Included", "1324,0.25", 1))
	p.ok("import early.csv")
	rows := strings.Split(p.ok("runs"), "\n")
	out := p.ok("profile "+strings.Fields(rows[1])[0], "Cost $0.750: each row as the export states it", "cursor: included")
	if strings.Contains(out, "main") || strings.Contains(out, "turns") {
		t.Errorf("the profile speaks of a main window or of turns:\n%s", out)
	}
}

func TestLargeTableIsReadAndOurOwnRowsAreRefused(t *testing.T) {
	p := newPerson(t)
	row := strings.Repeat("x", 1<<20) + ",2026-11-03T08:30:05.912Z,Included,auto,0,1,0,1,2,0.50\n"
	p.write("large.csv", "Note,"+usageHeader+strings.Repeat(row, 17))
	p.ok("import large.csv")
	p.expect("report --month all", "total.usage.output=17")

	p.ok("export rows.csv")
	_, stderr, _ := p.run("import rows.csv")
	p.has(stderr, "export to a .ctxstat file")
}

func TestBadUsageRowIsNamed(t *testing.T) {
	p := newPerson(t)
	for row, want := range map[string]string{
		"3/4/2026 10:00,Included,auto,0,1,0,1,2,0.5":       "which day",
		"46346.58,Included,auto,0,1,0,1,2,0.5":             "no time of day",
		"2026-11-03T08:30:05Z,Included,auto,0,1,0,1,7,0.5": "add up to 2",
	} {
		p.write("u.csv", usageHeader+row+"\n")
		_, stderr, _ := p.run("import u.csv")
		p.has(stderr, "u.csv:2: ", want)
	}
}

func FuzzReadStatements(f *testing.F) {
	f.Add(earlyUsage)
	f.Add(teamUsage)
	f.Fuzz(func(t *testing.T, text string) {
		byUser, _ := ledger.ReadUsageExport([]byte(text), "u.csv", "me", client.ExportFormats())
		for _, months := range byUser {
			for _, month := range months {
				check(t, ledger.Merge(month, month).Validate())
			}
		}
	})
}
