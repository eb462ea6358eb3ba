package transcript

// A Column is one of those in a statement: a table of usage that a client's makers
// export, with a row for each event and no word of runs.
type Column = string

// The columns.
const (
	TimeColumn   Column = "time"
	UserColumn   Column = "user"
	KindColumn   Column = "kind" // how it was billed
	ModelColumn  Column = "model"
	InputColumn  Column = "input"
	WriteColumn  Column = "write"
	ReadColumn   Column = "read"
	OutputColumn Column = "output"
	TotalColumn  Column = "total" // of tokens
	CostColumn   Column = "cost"
)
