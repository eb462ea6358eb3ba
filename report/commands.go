package report

import (
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// UseDatabase makes each command that the document suggests name a database.
func (d *Document) UseDatabase(path string) { d.database = path }

// spelled returns a copy of the document in which each command is shell text.
func (d *Document) spelled() *Document {
	out := *d
	out.blocks = mapList(d.blocks, d.spellBlock)
	out.warnings = mapList(d.warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warning{Code: w.Code, Message: w.Remedy.After(w.Message, d.database)}
	})
	if d.parts != nil {
		out.parts = mapList(d.parts, (*Document).spelled)
	}
	return &out
}

func (d *Document) spellBlock(b block) block {
	switch b := b.(type) {
	case command:
		return command{purpose: b.purpose, typed: b.typed + b.next.Line(d.database)}
	case steps:
		return bullets(d.spellSteps(b))
	case *table:
		spelled := *b
		spelled.note = b.next.After(b.note, d.database)
		return &spelled
	}
	return b
}

func (d *Document) spellSteps(all []experiment.Step) []string {
	return mapList(all, func(step experiment.Step) string { return step.Command.After(step.Text, d.database) })
}
