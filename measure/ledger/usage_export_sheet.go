package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
	"github.com/ctxstat/ctxstat/transcript"
)

// ErrNoUsageExport says that a text is not a client's export of usage.
var ErrNoUsageExport = errors.New("no usage export")

// ReadUsageExport reads a client's export of usage, and returns each person's months.
// user is whose it is if it names nobody. name is for messages.
func ReadUsageExport(text []byte, name, user string, formats []transcript.ExportFormat) (byUser map[string][]*Ledger, err error) {
	for _, format := range formats {
		s, err := sheet.Read(text, name, sheet.Layout{
			Column:   func(header string) string { return format.Column(strings.Join(sheet.Words(header), " ")) },
			Required: []string{transcript.TimeColumn, transcript.ModelColumn, transcript.TotalColumn},
		})
		if errors.Is(err, sheet.ErrNoHeader) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return exportReader{Sheet: s, format: format, user: user}.read()
	}
	return nil, ErrNoUsageExport
}

type exportReader struct {
	*sheet.Sheet
	format transcript.ExportFormat
	user   string
}

func (s exportReader) read() (map[string][]*Ledger, error) {
	s.LearnDayOrder(transcript.TimeColumn)
	s.LearnDecimalMark(transcript.CostColumn)
	type userMonth struct{ user, month string }
	months := map[userMonth][]event{}
	alike := map[string]int{}
	var last transcript.Time
	for _, row := range s.Rows {
		if s.Cell(row, transcript.ModelColumn) == "" && !strings.Contains(s.Cell(row, transcript.TimeColumn), ":") {
			continue // a sum that someone added below
		}
		e, err := s.event(row)
		if err != nil {
			return nil, err
		}
		// The key is the same in a person's own export and in their team's, and so cannot tell two people's rows apart.
		likeness := fmt.Sprint(s.format.Client, slotOf(&e.Request), e.Usage)
		alike[likeness]++
		e.Key, _ = strconv.ParseUint(transcript.Digest(likeness, strconv.Itoa(alike[likeness])), 16, 64) // a digest fits
		user := strings.ToLower(s.Cell(row, transcript.UserColumn))
		if user == "" || user == "you" {
			user = s.user
			e.Copied = true // so a row that names its user is the one that counts
		}
		of := userMonth{user: user, month: e.Time.In(time.UTC).Format("2006-01")}
		months[of] = append(months[of], e)
		last = max(last, e.Time)
	}
	if len(months) == 0 {
		return nil, s.HeaderErrorf("there are no rows below the header; export a period with some usage")
	}

	byUser := map[string][]*Ledger{}
	for of, events := range months {
		for _, e := range events {
			e.Stated.AsOf = last - last%minute
		}
		l := Ledger{Reader: ReaderVersion}
		l.Client = s.format.Client
		l.Session = UsageExportMark + of.month + ":" + strings.ToLower(of.user)
		l.ID = transcript.RunID(l.Client, l.Session)
		l.Title = s.format.Name + " usage in " + of.month
		l.Project = "(" + s.format.Name + " usage export)"
		byUser[of.user] = append(byUser[of.user], newUsageMonth(l, events))
	}
	return byUser, nil
}

func (s exportReader) event(row sheet.Row) (e event, err error) {
	bad := func(column string, err error) error {
		return s.Errorf(row, "%s %q %w", s.Header(column), s.Cell(row, column), err)
	}
	at, err := s.Moment(s.Cell(row, transcript.TimeColumn))
	if err != nil {
		return e, bad(transcript.TimeColumn, err)
	}
	e.Time = max(transcript.Time(at.UnixMilli()), minute) // since 0 is unknown
	e.Turn = 1
	e.Model = strings.ToLower(s.Cell(row, transcript.ModelColumn))
	e.Stated, err = s.cost(s.Cell(row, transcript.CostColumn))
	if err != nil {
		return e, bad(transcript.CostColumn, err)
	}

	var total int64
	columns := []string{
		transcript.InputColumn, transcript.WriteColumn, transcript.ReadColumn, transcript.OutputColumn, transcript.TotalColumn,
	}
	for i, count := range []*int64{&e.Input, &e.Write, &e.Read, &e.Output, &total} {
		if cell := s.Cell(row, columns[i]); !sheet.Unknown(cell) {
			tokens, err := s.Tokens(cell, "")
			if err != nil {
				return e, bad(columns[i], err)
			}
			*count = int64(tokens)
		}
	}
	counted := e.Prompt() + e.Output
	if counted > 0 && total > 0 && counted != total {
		return e, s.Errorf(row, "the tokens add up to %d, and not to their total of %d; "+
			"import the file as it was downloaded", counted, total)
	}

	e.Meter = transcript.Lump
	e.role = string(s.format.Client) + ": " + strings.ToLower(cmp.Or(s.Cell(row, transcript.KindColumn), "usage"))
	if counted == 0 && !e.Stated.Known {
		// In a window of their own, no lump is taken to cover them.
		e.Meter = transcript.Unmetered
		e.role = string(s.format.Client) + ": no figures"
	}
	return e, nil
}

// cost reads dollars. A word such as "Included" stands where the figure is not given.
func (s exportReader) cost(cell string) (*transcript.Stated, error) {
	if !strings.ContainsAny(cell, "0123456789") {
		return &transcript.Stated{Known: strings.EqualFold(cell, "free")}, nil
	}
	usd, err := s.Number(strings.Trim(cell, "$ "))
	return &transcript.Stated{USD: usd, Known: true}, err
}
