package report

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// UseDatabase makes each command that the document suggests name a database.
func (d *Document) UseDatabase(path string) { d.database = path }

// suggest adds a command to run next. args are the words after "ctxstat".
func (d *Document) suggest(purpose string, args ...string) {
	d.add(suggestion{purpose: purpose, command: transcript.NewCommand(args...)})
}

// withCommandLines returns a copy of the document in which each command is shell
// text, with the database named. The formats see only such copies.
func (d *Document) withCommandLines() *Document {
	out := *d
	out.blocks = mapList(d.blocks, d.blockWithCommandLines)
	out.warnings = mapList(d.warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warning{Code: w.Code, Message: w.Remedy.After(w.Message, d.database)}
	})
	if d.parts != nil {
		out.parts = mapList(d.parts, (*Document).withCommandLines)
	}
	return &out
}

func (d *Document) blockWithCommandLines(b block) block {
	switch b := b.(type) {
	case suggestion:
		return commandLine{purpose: b.purpose, line: b.command.Line(d.database)}
	case steps:
		return bullets(mapList(b, d.stepText))
	case cards:
		return cards(mapList(b, func(c card) card {
			c.Lines = slices.Clone(c.Lines)
			for _, s := range c.commands {
				c.Lines = append(c.Lines, s.command.After(s.purpose, d.database))
			}
			return c
		}))
	case *table:
		copied := b.withMarksHoisted()
		copied.note = b.command.After(copied.note, d.database)
		return copied
	}
	return b
}

func (d *Document) stepText(step experiment.Step) string {
	return step.Command.After(step.Text, d.database)
}
