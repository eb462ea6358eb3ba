package doc

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/report/show"
)

// A figure is an amount as a reader sees it: a number, after marks that say how
// far to trust it. Figures are made by methods of Document, which notes each mark
// for its legend.

// The marks. An exact figure has none.
const (
	markEstimated = "~"
	markModelled  = "≈"
	markAtLeast   = "≥"
	MarkUnknown   = "?"
)

// Unknown is an amount of which nothing is known.
var Unknown measure.Amount

// NotApplicable stands for a figure that does not exist, as opposed to one that is unknown.
var NotApplicable = Cell{Text: "-", Basis: "none"}

// A FigureFunc is one of the methods that make a figure, such as [Document.dollars].
type FigureFunc func(measure.Amount) Cell

// Legend explains the marks that the document uses.
func (d *Document) Legend(separator string) string { return d.legendOf(d.words(), separator) }

// legendOf explains the marks of the document's figures that stand in some text.
func (d *Document) legendOf(text, separator string) string {
	var entries []string
	explain := func(mark, meaning string) {
		if d.usedMarks[mark] && hasMark(text, mark) {
			entries = append(entries, mark+" "+meaning)
		}
	}
	explain(markEstimated, "estimated")
	explain(markModelled, "modelled")
	explain(markAtLeast, "at least")
	explain(MarkUnknown, "unknown")
	return strings.Join(entries, separator)
}

// Mark returns the one mark that goes before an amount, and notes it for the legend.
// Of two that apply it is the graver: a lower bound can be further off than an estimate.
func (d *Document) Mark(a measure.Amount) string {
	var mark string
	switch {
	case !a.Known():
		mark = MarkUnknown
	case a.AtLeast:
		mark = markAtLeast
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
	case mark == markAtLeast:
		return "at least " + number
	}
	return "about " + number
}

// Figure shows an amount, with its value written by format.
func (d *Document) Figure(a measure.Amount, format func(float64) string) Cell {
	c := Cell{Basis: a.Basis.String()}
	if a.Known() {
		c.number = format(a.Value)
		c.Raw = show.Raw(a)
	}
	if a.AtLeast {
		c.Basis += ", at least"
		// A gap that is too small to change the number is not worth a mark.
		if likely := a.Likely(); !likely.AtLeast && format(likely.Value) == c.number {
			a.AtLeast = false
		}
	}
	c.mark = d.Mark(a)
	c.Text = marked(c.mark, c.number)
	return c
}

// LikelyDiffers reports whether a reader could tell a cost from what it likely is.
func (d *Document) LikelyDiffers(cost measure.Amount) bool {
	return d.PlainDollars(cost.Likely().Value) != d.PlainDollars(cost.Value)
}

// DollarsAndLikely shows a cost for a sentence. A lower bound says how far off it
// probably is: "at least $1,053 (likely $1,100)".
func (d *Document) DollarsAndLikely(cost measure.Amount) string {
	likely := cost.Likely()
	if !d.LikelyDiffers(cost) {
		return d.Dollars(cost).Text
	}
	text := "at least " + d.PlainDollars(cost.Value) + " (likely " + d.PlainDollars(likely.Value)
	if likely.AtLeast {
		text += " or more"
	}
	return text + ")"
}

// Unknown shows a figure of which nothing is known.
func (d *Document) Unknown() Cell { return d.Count(Unknown) }

// Count shows tokens, lines or things in full.
func (d *Document) Count(a measure.Amount) Cell { return d.Figure(a, show.Count) }

// Compact shows a count in three digits or so.
func (d *Document) Compact(a measure.Amount) Cell { return d.Figure(a, show.Compact) }

// Percent shows a share, which is from 0 to 1.
func (d *Document) Percent(a measure.Amount) Cell { return d.Figure(a, show.Share) }

// Seconds shows a duration.
func (d *Document) Seconds(a measure.Amount) Cell { return d.Figure(a, show.Seconds) }

// Dollars shows money, with the document's decimals.
func (d *Document) Dollars(a measure.Amount) Cell {
	c := d.Figure(a, d.PlainDollars)
	tooSmallToShow := strings.Contains(c.number, "<")
	switch {
	case tooSmallToShow && c.mark == markAtLeast, tooSmallToShow && a.Value < 0:
		// "At least less than $0.001" would make no sense.
		c.number = d.PlainDollars(0)
		c.Text = marked(c.mark, c.number)
	case tooSmallToShow:
		// "Less than" is loose enough to need no other mark.
		c.Text = c.number
	}
	return c
}

// ScaleDollars drops the tenths of a cent from a document whose largest sum is $10 or more.
func (d *Document) ScaleDollars(largest float64) {
	if largest >= 10 {
		d.DollarDecimals = 2
	}
}

// Change shows the change between two amounts, in per cent. The cell is empty
// if either is unknown, or if there is nothing to take a percentage of.
func (d *Document) Change(from, to measure.Amount) Cell {
	diff := to.Minus(from)
	if !diff.Known() || from.Value <= 0 {
		return Cell{}
	}
	// If only the smaller is a lower bound, it may really be the larger, so not even the sign is known.
	fellToBound := diff.Value < 0 && to.AtLeast && !from.AtLeast
	roseFromBound := diff.Value > 0 && from.AtLeast && !to.AtLeast
	if fellToBound || roseFromBound {
		return d.Unknown()
	}
	diff.Value /= from.Value
	return d.Figure(diff, show.Change)
}

// IntegerCell shows a number that is exact by its nature, such as a line number.
func IntegerCell[T int | int64](n T) Cell {
	return Cell{Text: humanize.Comma(int64(n)), Raw: strconv.FormatInt(int64(n), 10)}
}

// ShareCell shows a part of a whole in per cent.
func ShareCell(part, whole float64) Cell {
	if whole <= 0 {
		return Cell{}
	}
	share := part / whole
	return Cell{Text: show.Share(share), Raw: strconv.FormatFloat(share, 'f', 4, 64)}
}

// BarCell shows a part of a whole as a bar.
func BarCell(part, whole float64) Cell {
	if whole <= 0 {
		return Cell{}
	}
	return Cell{share: min(max(part/whole, 0), 1)}
}

// Reported returns an exact amount.
func Reported[T int | int64 | float64](v T) measure.Amount {
	return measure.Amount{Value: float64(v), Basis: measure.Reported}
}

// Estimated returns an estimated amount.
func Estimated[T int64 | float64](v T) measure.Amount {
	return measure.Amount{Value: float64(v), Basis: measure.Estimated}
}

// Magnitude returns an amount without its sign.
func Magnitude(a measure.Amount) measure.Amount {
	a.Value = math.Abs(a.Value)
	return a
}

// PlainDollars returns "$1,234.50", or "<$0.01" for a sum that would round to nothing.
func (d *Document) PlainDollars(v float64) string {
	if v < 0 {
		return "-" + d.PlainDollars(-v)
	}
	smallest := math.Pow10(-d.DollarDecimals)
	if v > 0 && v < smallest/2 {
		return "<" + d.PlainDollars(smallest)
	}
	return "$" + humanize.FormatFloat("#,###."+strings.Repeat("#", d.DollarDecimals), v)
}
