package report

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// RequestsHeader is the first line of the CSV that RequestRows continues.
const RequestsHeader = "time,run,turn,client,user,project,experiment,task,arm,window,kind,role,model,request,meter," +
	"input,cache_write,cache_write_1h,cache_read,output,cost_usd,cost_is_floor\n"

// RequestRows returns a CSV row for each request that a run pays for in a
// period. Unknown figures are empty cells.
func RequestRows(p *measure.Profile, user string, labels []experiment.Label, o spend.Options) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	o.Owners.Charges(p, o.Prices, func(c spend.Charge) {
		if !o.Period.Has(c.Time) {
			return
		}
		var label experiment.Label
		for _, l := range labels {
			if l.Turns.Has(c.Turn) {
				label = l
			}
		}
		row := []string{
			"", p.ID, strconv.Itoa(c.Turn), string(p.Client), user, p.Project, label.Experiment, label.Task, label.Arm,
			c.Window.ID, string(c.Window.Kind), c.Window.Role, o.Prices.Name(c.Model), strconv.FormatUint(c.Key, 16), string(c.Meter),
		}
		for i := range row {
			row[i] = csvText(row[i])
		}
		if c.Time != 0 {
			row[0] = c.Time.In(time.UTC).Format("2006-01-02T15:04:05.000Z")
		}
		for _, n := range []int64{c.Input, c.Write, c.Write1h, c.Read, c.Output} {
			if row = append(row, ""); c.Meter != transcript.Unmetered {
				row[len(row)-1] = strconv.FormatInt(n, 10)
			}
		}
		cost, floor := "", ""
		if c.Bill.Cost.Known() {
			cost, floor = strconv.FormatFloat(c.Bill.Cost.Rounded(), 'f', -1, 64), strconv.FormatBool(c.Bill.Cost.AtLeast)
		}
		_ = writer.Write(append(row, cost, floor)) // a buffer does not fail
	})
	writer.Flush()
	return out.Bytes()
}
