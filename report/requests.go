package report

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// RequestsHeader is the first line of the CSV that RequestRows continues.
const RequestsHeader = "time,run,turn,client,user,project,experiment,task,arm,window,kind,role,model,request,meter," +
	"input,cache_write,cache_write_1h,cache_read,output,cost_usd,cost_is_floor\n"

// IsRequestRows reports whether a text begins with RequestsHeader, also as a spreadsheet saves it.
func IsRequestRows(text []byte) bool {
	header, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(header, []byte("cache_write_1h")) && bytes.Contains(header, []byte("cost_is_floor"))
}

// RequestRows returns a CSV row for each request that a run pays for in a
// period. Unknown figures are empty cells.
func RequestRows(p *profile.Profile, user string, labels []experiment.Label, o charge.Scope) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	o.EachRequest(p, func(c charge.Billed) {
		if !o.Period.Has(c.Time) {
			return
		}
		label := labelOfTurn(labels, c.Turn)
		description := []string{
			requestTime(c),
			p.ID,
			strconv.Itoa(c.Turn),
			string(p.Client),
			user,
			o.Redactor.Name(p.Project),
			label.Experiment,
			label.Task,
			label.Arm,
			c.Window.ID,
			string(c.Window.Kind),
			c.Window.Role,
			o.ModelName(c.Model),
			strconv.FormatUint(c.Key, 16),
			string(c.Meter),
		}
		row := slices.Concat(list.Map(description, doc.CSVText), requestTokens(c), requestCost(c))
		_ = writer.Write(row) // a buffer does not fail
	})
	writer.Flush()
	return out.Bytes()
}

// labelOfTurn returns the last label that covers a turn, or the zero Label.
func labelOfTurn(labels []experiment.Label, turn int) experiment.Label {
	for _, label := range slices.Backward(labels) {
		if label.Turns.Has(turn) {
			return label
		}
	}
	return experiment.Label{}
}

func requestTime(c charge.Billed) string {
	if c.Time == 0 {
		return ""
	}
	return c.Time.In(time.UTC).Format("2006-01-02T15:04:05.000Z")
}

// requestTokens returns the columns from input to output.
func requestTokens(c charge.Billed) []string {
	counts := []int64{c.Input, c.Write, c.Write1h, c.Read, c.Output}
	if c.Meter == transcript.Unmetered || c.Stated != nil && c.Usage == (transcript.Usage{}) {
		return make([]string, len(counts))
	}
	return list.Map(counts, func(n int64) string { return strconv.FormatInt(n, 10) })
}

// requestCost returns the columns cost_usd and cost_is_floor.
func requestCost(c charge.Billed) []string {
	cost := c.Bill.Cost
	if !cost.Known() {
		return []string{"", ""}
	}
	return []string{show.Raw(cost), strconv.FormatBool(cost.AtLeast)}
}
