package doc

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// UseDatabase makes each command that the document suggests name a database.
func (d *Document) UseDatabase(path string) { d.database = path }

// Suggest adds a command to run next. args are the words after "ctxstat".
func (d *Document) Suggest(purpose string, args ...string) {
	d.Add(Suggestion{Purpose: purpose, Command: transcript.NewCommand(args...)})
}

// withCommandLines returns a copy of the document in which each command is shell
// text, with the database named. The formats see only such copies.
func (d *Document) withCommandLines() *Document {
	out := *d
	out.Blocks = list.Map(d.Blocks, d.blockWithCommandLines)
	out.warnings = list.Map(d.warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warning{Code: w.Code, Message: w.Remedy.After(w.Message, d.database)}
	})
	if d.Parts != nil {
		out.Parts = list.Map(d.Parts, (*Document).withCommandLines)
	}
	return &out
}

func (d *Document) blockWithCommandLines(b Block) Block {
	switch b := b.(type) {
	case Suggestion:
		return CommandLine{Purpose: b.Purpose, Line: b.Command.Line(d.database)}
	case Steps:
		return Bullets(list.Map(b, d.stepText))
	case Cards:
		return Cards(list.Map(b, func(c Card) Card {
			c.Lines = slices.Clone(c.Lines)
			for _, s := range c.Commands {
				c.Lines = append(c.Lines, s.Command.After(s.Purpose, d.database))
			}
			return c
		}))
	case *Table:
		copied := b.withMarksHoisted()
		copied.Note = b.Command.After(copied.Note, d.database)
		return copied
	}
	return b
}

func (d *Document) stepText(step transcript.Suggestion) string {
	return step.Command.After(step.Purpose, d.database)
}
