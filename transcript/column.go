package transcript

// A Column is one of those in a usage export: a table of usage that a client's makers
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

// An ExportFormat is how a client's makers export usage.
type ExportFormat struct {
	Client Client
	Name   string // of the client
	// Column returns the column that a header names, given in lower case with one space between its words.
	Column func(header string) Column
}
