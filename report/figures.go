package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// The marks on figures that were not measured.
const (
	markEstimated = "~"
	markModelled  = "≈"
	markFloor     = "≥"
	markUnknown   = "?"
)

// legend explains the marks that the document uses.
func (d *Document) legend() string {
	var used []string
	for _, m := range [][2]string{{markEstimated, "estimated"}, {markModelled, "modelled"}, {markFloor, "at least"}, {markUnknown, "unknown"}} {
		if d.marks[m[0]] {
			used = append(used, m[0]+" "+m[1])
		}
	}
	return strings.Join(used, "   ")
}

// mark returns the marks that go before an amount.
func (d *Document) mark(a measure.Amount) string {
	var marks string
	for _, m := range []struct {
		mark    string
		applies bool
	}{
		{markUnknown, !a.Known()}, {markFloor, a.AtLeast},
		{markEstimated, a.Basis == measure.Estimated}, {markModelled, a.Basis == measure.Modelled},
	} {
		if m.applies {
			marks, d.marks[m.mark] = marks+m.mark, true
		}
	}
	return marks
}

func (d *Document) figure(a measure.Amount, spell func(float64) string) cell {
	c := cell{text: d.mark(a), basis: a.Basis.String()}
	if a.Known() {
		c.text, c.raw = c.text+spell(a.Value), strconv.FormatFloat(a.Rounded(), 'f', -1, 64)
	}
	if a.AtLeast {
		c.basis += ", at least"
	}
	return c
}

// count shows tokens, lines or things in full.
func (d *Document) count(a measure.Amount) cell { return d.figure(a, spellCount) }

// compact shows a count in three digits or so.
func (d *Document) compact(a measure.Amount) cell { return d.figure(a, spellCompact) }

func (d *Document) dollars(a measure.Amount) cell {
	c := d.figure(a, d.spellDollars)
	// "Less than" needs no other mark, and beside "at least" would make no sense.
	if _, rest, tiny := strings.Cut(c.text, "<"); tiny && a.AtLeast {
		c.text = d.mark(a) + d.spellDollars(0)
	} else if tiny && a.Value > 0 {
		c.text = "<" + rest
	}
	return c
}

func (d *Document) seconds(a measure.Amount) cell { return d.figure(a, spellSeconds) }

// scaleDollars shows tenths of a cent only where the largest sum is small.
func (d *Document) scaleDollars(largest float64) {
	if largest >= 10 {
		d.decimals = 2
	}
}

func spellCount(v float64) string {
	return strings.TrimSuffix(humanize.FormatFloat("#,###.#", v), ".0")
}

func spellCompact(v float64) string {
	for _, unit := range []struct {
		size   float64
		suffix string
	}{{1e9, "B"}, {1e6, "M"}, {1e3, "k"}} {
		if scaled := v / unit.size; math.Abs(scaled) >= 99.95 {
			return fmt.Sprintf("%.0f%s", scaled, unit.suffix)
		} else if math.Abs(scaled) >= 0.9995 {
			return fmt.Sprintf("%.1f%s", scaled, unit.suffix)
		}
	}
	return spellCount(math.Round(v))
}

func (d *Document) spellDollars(v float64) string {
	if v < 0 {
		return "-" + d.spellDollars(-v)
	}
	if least := math.Pow10(-d.decimals); v > 0 && v < least/2 {
		return "<" + d.spellDollars(least)
	}
	return "$" + humanize.FormatFloat("#,###."+strings.Repeat("#", d.decimals), v)
}

func spellSeconds(v float64) string {
	whole := int(math.Round(v))
	switch {
	case v < 59.95:
		return fmt.Sprintf("%.1f s", v)
	case whole < 3600:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	}
	minutes := (whole + 30) / 60
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}

func spellShare(v float64) string {
	if v > 0 && v < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

func spellChange(v float64) string {
	if math.Abs(v) < 0.005 {
		return "0%"
	}
	return fmt.Sprintf("%+.0f%%", 100*v)
}

// change shows b against a, in per cent.
func (d *Document) change(a, b measure.Amount) cell {
	diff := b.Minus(a)
	switch {
	case !diff.Known() || a.Value <= 0:
		return cell{}
	case diff.Value < 0 && b.AtLeast && !a.AtLeast, diff.Value > 0 && a.AtLeast && !b.AtLeast:
		return d.figure(measure.Amount{}, nil) // the smaller is a floor, so not even the sign is known
	}
	diff.Value /= a.Value
	return d.figure(diff, spellChange)
}

func text(s string) cell { return cell{text: s} }

func integer[T int | int64](n T) cell {
	return cell{text: humanize.Comma(int64(n)), raw: strconv.FormatInt(int64(n), 10)}
}

// share returns a part of a whole as a figure and as a bar.
func share(part, whole float64) (percent, bar cell) {
	if whole <= 0 {
		return cell{}, cell{}
	}
	v := part / whole
	return cell{text: spellShare(v), raw: strconv.FormatFloat(v, 'f', 4, 64)}, cell{share: min(max(v, 0), 1)}
}

// notApplicable is a figure that does not exist, as opposed to one that is unknown.
var notApplicable = cell{text: "-", basis: "none"}

func reported[T int | int64 | float64](v T) measure.Amount {
	return measure.Amount{Value: float64(v), Basis: measure.Reported}
}

func magnitude(a measure.Amount) measure.Amount {
	a.Value = math.Abs(a.Value)
	return a
}

// either returns the first word for a value of zero or more, else the second.
func either(v float64, positive, negative string) string {
	if v < 0 {
		return negative
	}
	return positive
}

// plural returns "1 run" or "2 runs".
func plural[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// series joins the first few of some names, and counts the rest.
func series(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func spellTime(t transcript.Time, zone *time.Location, layout string) string {
	if t == 0 {
		return "undated"
	}
	return t.In(zone).Format(layout)
}

const minuteLayout = "2006-01-02 15:04"

// within returns a path relative to a folder, if it lies in it.
func within(dir, file string) string {
	if dir == "" {
		return file
	}
	if file == dir {
		return "."
	}
	return strings.TrimPrefix(file, dir+"/")
}
