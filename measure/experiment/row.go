package experiment

import (
	"errors"
	"math"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

var (
	neverCell = lazy.Regexp(`(?i)^(?:never|never accepted|dnf)$`)
	yesCell   = lazy.Regexp(`(?i)^(?:yes|y|true|x|1|never)$`)
	noCell    = lazy.Regexp(`(?i)^(?:no|n|false|0|-|)$`)

	otherMoney = lazy.Regexp(`(?i)[€£¥₹₩₽]|\b(?:ca?|au?|nz|hk|r)\$|` +
		`(?:^|[^a-z])(?:euros?|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|brl|credits?|requests?)\b`)
	dollars = lazy.Regexp(`(?i)us ?\$|\$|usd|dollars?`)
	cents   = lazy.Regexp(`(?i)¢|(?:^|[ (\[_])(?:cents?|ct)\b`)
	// accountingZero is how a spreadsheet's accounting format shows $0.
	accountingZero = lazy.Regexp(`^(?:\$ ?-|- ?\$)$`)
)

// readTrial reads the figures in one row of a sheet.
func readTrial(s *sheet.Sheet, row sheet.Row, label Label) (Trial, error) {
	t := Trial{Label: label, Sheet: s.Name, Line: row.Line}
	never := s.Cell(row, neverColumn)
	t.NeverAccepted = yesCell().MatchString(never)
	if !t.NeverAccepted && !noCell().MatchString(never) {
		return Trial{}, s.Errorf(row, "%s %q is neither yes nor no; write one of them", neverColumn, never)
	}

	for _, figure := range []struct {
		column string
		read   func(s *sheet.Sheet, cell, header string) (float64, error)
		into   *measure.Amount
	}{
		{column: elapsedColumn, read: readElapsed, into: &t.Elapsed},
		{column: tokensColumn, read: (*sheet.Sheet).Tokens, into: &t.Tokens},
		{column: costColumn, read: readDollars, into: &t.Cost},
		{column: acceptedColumn, read: readCount, into: &t.Accepted},
		{column: rejectedColumn, read: readCount, into: &t.Rejected},
		{column: defectsColumn, read: readCount, into: &t.Defects},
		{column: scoreColumn, read: readScore, into: &t.Score},
	} {
		cell := s.Cell(row, figure.column)
		if figure.column == elapsedColumn && neverCell().MatchString(cell) {
			t.NeverAccepted = true
			continue
		}
		if sheet.Unknown(cell) {
			continue
		}
		header := harmlessPhrase().ReplaceAllString(s.Header(figure.column), " ")
		// A figure may be marked as rough, or with a spreadsheet's ' as text.
		value, err := figure.read(s, strings.TrimLeft(cell, "~≈' "), header)
		if err != nil {
			return Trial{}, s.Errorf(row, "%s %q %w", figure.column, cell, err)
		}
		*figure.into = measure.Amount{Value: value, Basis: measure.Entered}
	}
	return t, nil
}

func readElapsed(s *sheet.Sheet, cell, header string) (float64, error) {
	seconds, err := readSeconds(s, cell, header)
	if err == nil && seconds == 0 {
		err = errors.New("is no time at all, which would win any task; leave the cell empty if the time is not known")
	}
	return seconds, err
}

func readDollars(s *sheet.Sheet, cell, header string) (float64, error) {
	if otherMoney().MatchString(cell + " " + header) {
		return 0, errors.New("is not in US dollars; convert it")
	}
	if accountingZero().MatchString(cell) {
		return 0, nil
	}
	number := cents().ReplaceAllString(dollars().ReplaceAllString(cell, ""), "")
	value, err := s.Number(strings.TrimSpace(number))
	// The cell's own unit counts before the header's.
	inCents := cents().MatchString(cell) || (cents().MatchString(header) && !dollars().MatchString(cell))
	if inCents {
		value /= 100
	}
	return value, err
}

func readCount(s *sheet.Sheet, cell, _ string) (float64, error) {
	if strings.EqualFold(cell, "none") {
		return 0, nil
	}
	value, err := s.Number(cell)
	if err == nil && value != math.Trunc(value) {
		err = errors.New("is not a whole number; give each run its own row")
	}
	return value, err
}

func readScore(_ *sheet.Sheet, cell, header string) (float64, error) {
	inPercent := strings.Contains(header, "%") || strings.Contains(strings.ToLower(header), "percent")
	if inPercent && !strings.ContainsAny(cell, "%/") {
		cell += "%"
	}
	return ParseShare(cell)
}
