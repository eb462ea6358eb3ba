package jsonl

import "github.com/ctxstat/ctxstat/transcript"

// Damage is what a Scan had to skip.
type Damage struct {
	Lines int  // how many are damaged
	First int  // number of the first damaged line
	Cut   bool // the last line is unfinished, as in a file that is being written
}

// add notes a line that is not JSON. One that lacks its newline is only unfinished.
func (d *Damage) add(number int, unfinished bool) {
	if unfinished {
		d.Cut = true
		return
	}
	d.Lines++
	if d.First == 0 {
		d.First = number
	}
}

// Warnings describes the damage to the named file.
func (d Damage) Warnings(name string) []transcript.Warning {
	var warnings []transcript.Warning
	if d.Lines > 0 {
		warnings = append(warnings, transcript.Warnf(transcript.DamagedLines,
			"%s:%d: skipped %d damaged line(s), starting here. "+
				"Whatever they held is not counted, so the cost is a lower bound.", name, d.First, d.Lines))
	}
	if d.Cut {
		warnings = append(warnings, transcript.Warnf("unfinished-line",
			"%s: the last line is unfinished and was skipped. "+
				"If the run is still going, read it again when it has ended.", name))
	}
	return warnings
}
