package cursor

import "github.com/ctxstat/ctxstat/transcript"

// exportColumns are the headers of the usage CSV from Cursor's dashboard, in all
// its forms. The four classes of token do not overlap: "Input (w/ Cache Write)" is
// the writes alone. "Requests" is a unit of quota, and neither calls nor dollars.
var exportColumns = map[string]transcript.Column{
	"date":                  transcript.TimeColumn,
	"user":                  transcript.UserColumn,
	"kind":                  transcript.KindColumn,
	"model":                 transcript.ModelColumn,
	"input w o cache write": transcript.InputColumn,
	"input w cache write":   transcript.WriteColumn,
	"cache read":            transcript.ReadColumn,
	"output tokens":         transcript.OutputColumn,
	"output":                transcript.OutputColumn,
	"total tokens":          transcript.TotalColumn,
	"tokens":                transcript.TotalColumn,
	"cost":                  transcript.CostColumn,
}
