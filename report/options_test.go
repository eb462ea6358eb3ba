package report

import (
	"bytes"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
)

var documentFormats = []doc.Format{doc.Text, doc.JSON, doc.Markdown, doc.CSV, doc.HTML}

func TestNilZoneMeansUTC(t *testing.T) {
	ledger := ledgerWith("reviewer", 1)
	ledger.Defects = []defect.Defect{{Kind: defect.MergeConflict, Path: "a.go", By: "0", Turn: 1, Time: ledger.Start}}
	p := profile.Of(ledger, profile.Options{Prices: price.Builtin()})
	o := spend.Options{Period: spend.Period{Zone: time.UTC}, Prices: price.Builtin()}
	month := spend.NewReview(o)
	month.Add(spend.NewPart(ledger, "user", nil, o))

	documents := func(zone *time.Location) []*Page {
		inZone := *month
		inZone.Period.Zone = zone
		return []*Page{
			Profile(p, ProfileOptions{Zone: zone}),
			Compare(profile.Compare(p, p), zone),
			CompareLatest(profile.Compare(p, p), zone),
			Judged(p, zone),
			Runs([]RunRow{NewRunRow(p, "", nil)}, 1, nil, zone),
			Review(&inZone, ReviewOptions{}),
			Done(Tally{}, DescribeDefect(p, p.Defects[0], zone)),
		}
	}
	inUTC := documents(time.UTC)
	for i, d := range documents(nil) {
		for _, format := range documentFormats {
			if written(t, d, format) != written(t, inUTC[i], format) {
				t.Errorf("%q as %s differs from the same in UTC", d.Title, format)
			}
		}
	}
}

func TestZeroValuesCanBeWritten(t *testing.T) {
	for _, d := range []*Page{
		{},
		Samples(nil),
		Review(spend.NewReview(spend.Options{}), ReviewOptions{}),
		Review(spend.NewReview(spend.Options{}), ReviewOptions{Months: []string{}}),
		Roles(RolesInput{}),
		Runs(nil, 0, nil, nil),
		Runs([]RunRow{{}}, 0, []SheetRow{{}}, nil),
		Experiment(&experiment.Evaluation{}),
		Count(nil, Counted{}),
		Check("", finding.Checked{}),
		Done(Tally{}),
	} {
		for _, format := range documentFormats {
			written(t, d, format)
		}
	}
}

func TestRequestRowsWithoutPricesUseTheBuiltInOnes(t *testing.T) {
	p := profile.Of(ledgerWith("reviewer", 1), profile.Options{Prices: price.Builtin()})
	got := RequestRows(p, "", nil, spend.Options{})
	want := RequestRows(p, "", nil, spend.Options{Prices: price.Builtin()})
	if len(got) == 0 || !bytes.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
