package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ctxstat/ctxstat/measure"
)

// A figure is an amount as a reader sees it: a number, after marks that say how
// far to trust it. Figures are made by methods of Document, which notes each mark
// for its legend.

// The marks. An exact figure has none.
const (
	markEstimated = "~"
	markModelled  = "≈"
	markFloor     = "≥"
	markUnknown   = "?"
)

// unknown is an amount of which nothing is known.
var unknown measure.Amount

// notApplicable stands for a figure that does not exist, as opposed to one that is unknown.
var notApplicable = cell{text: "-", basis: "none"}

// A figureFunc is one of the methods that make a figure, such as [Document.dollars].
type figureFunc func(measure.Amount) cell

// legend explains the marks that the document uses.
func (d *Document) legend(separator string) string {
	var entries []string
	explain := func(mark, meaning string) {
		if d.usedMarks[mark] && d.shows(mark) {
			entries = append(entries, mark+" "+meaning)
		}
	}
	explain(markEstimated, "estimated")
	explain(markModelled, "modelled")
	explain(markFloor, "at least")
	explain(markUnknown, "unknown")
	return strings.Join(entries, separator)
}

// mark returns the one mark that goes before an amount, and notes it for the legend.
// Of two that apply it is the graver: a floor can be further off than an estimate.
func (d *Document) mark(a measure.Amount) string {
	var mark string
	switch {
	case !a.Known():
		mark = markUnknown
	case a.AtLeast:
		mark = markFloor
	case a.Basis == measure.Estimated:
		mark = markEstimated
	case a.Basis == measure.Modelled:
		mark = markModelled
	}
	d.usedMarks[mark] = true
	return mark
}

// marked puts a mark before a number. Beside a sign it would be misread, so there it is spelled out.
func marked(mark, number string) string {
	switch {
	case mark == "" || strings.IndexAny(number, "+-") != 0:
		return mark + number
	case mark == markFloor:
		return "at least " + number
	}
	return "about " + number
}

// figure shows an amount, with its value written by format.
func (d *Document) figure(a measure.Amount, format func(float64) string) cell {
	c := cell{basis: a.Basis.String()}
	if a.Known() {
		c.number = format(a.Value)
		c.raw = formatRaw(a)
	}
	if a.AtLeast {
		c.basis += ", at least"
		// A gap that is too small to change the number is not worth a mark.
		if likely := a.Likely(); !likely.AtLeast && format(likely.Value) == c.number {
			a.AtLeast = false
		}
	}
	c.mark = d.mark(a)
	c.text = marked(c.mark, c.number)
	return c
}

// likelyDiffers reports whether a reader could tell a cost from what it likely is.
func (d *Document) likelyDiffers(cost measure.Amount) bool {
	return d.formatDollars(cost.Likely().Value) != d.formatDollars(cost.Value)
}

// dollarsAndLikely shows a cost for a sentence. A floor says how far off it
// probably is: "at least $1,053 (likely $1,100)".
func (d *Document) dollarsAndLikely(cost measure.Amount) string {
	likely := cost.Likely()
	if !d.likelyDiffers(cost) {
		return d.dollars(cost).text
	}
	text := "at least " + d.formatDollars(cost.Value) + " (likely " + d.formatDollars(likely.Value)
	if likely.AtLeast {
		text += " or more"
	}
	return text + ")"
}

func (d *Document) unknownFigure() cell { return d.count(unknown) }

// count shows tokens, lines or things in full.
func (d *Document) count(a measure.Amount) cell { return d.figure(a, formatCount) }

// compact shows a count in three digits or so.
func (d *Document) compact(a measure.Amount) cell { return d.figure(a, formatCompact) }

// percent shows a share, which is from 0 to 1.
func (d *Document) percent(a measure.Amount) cell { return d.figure(a, formatShare) }

func (d *Document) seconds(a measure.Amount) cell { return d.figure(a, formatSeconds) }

func (d *Document) dollars(a measure.Amount) cell {
	c := d.figure(a, d.formatDollars)
	tooSmallToShow := strings.Contains(c.number, "<")
	switch {
	case tooSmallToShow && c.mark == markFloor, tooSmallToShow && a.Value < 0:
		// "At least less than $0.001" would make no sense.
		c.number = d.formatDollars(0)
		c.text = marked(c.mark, c.number)
	case tooSmallToShow:
		// "Less than" is loose enough to need no other mark.
		c.text = c.number
	}
	return c
}

// scaleDollars drops the tenths of a cent from a document whose largest sum is $10 or more.
func (d *Document) scaleDollars(largest float64) {
	if largest >= 10 {
		d.dollarDecimals = 2
	}
}

// change shows the change between two amounts, in per cent. The cell is empty
// if either is unknown, or if there is nothing to take a percentage of.
func (d *Document) change(from, to measure.Amount) cell {
	diff := to.Minus(from)
	if !diff.Known() || from.Value <= 0 {
		return cell{}
	}
	// If only the smaller is a floor, it may really be the larger, so not even the sign is known.
	fellToFloor := diff.Value < 0 && to.AtLeast && !from.AtLeast
	roseFromFloor := diff.Value > 0 && from.AtLeast && !to.AtLeast
	if fellToFloor || roseFromFloor {
		return d.unknownFigure()
	}
	diff.Value /= from.Value
	return d.figure(diff, formatChange)
}

// changeInBrackets returns a change for a sentence, " (+24%)", or "" if it has no value.
func (d *Document) changeInBrackets(from, to measure.Amount) string {
	change := d.change(from, to)
	if change.raw == "" {
		return ""
	}
	return " (" + change.text + ")"
}

// integerCell shows a number that is exact by its nature, such as a line number.
func integerCell[T int | int64](n T) cell {
	return cell{text: humanize.Comma(int64(n)), raw: strconv.FormatInt(int64(n), 10)}
}

// shareCell shows a part of a whole in per cent.
func shareCell(part, whole float64) cell {
	if whole <= 0 {
		return cell{}
	}
	share := part / whole
	return cell{text: formatShare(share), raw: strconv.FormatFloat(share, 'f', 4, 64)}
}

// barCell shows a part of a whole as a bar.
func barCell(part, whole float64) cell {
	if whole <= 0 {
		return cell{}
	}
	return cell{share: min(max(part/whole, 0), 1)}
}

func reported[T int | int64 | float64](v T) measure.Amount {
	return measure.Amount{Value: float64(v), Basis: measure.Reported}
}

func estimated[T int64 | float64](v T) measure.Amount {
	return measure.Amount{Value: float64(v), Basis: measure.Estimated}
}

// magnitude returns an amount without its sign.
func magnitude(a measure.Amount) measure.Amount {
	a.Value = math.Abs(a.Value)
	return a
}
