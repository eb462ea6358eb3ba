package transcript

// A Snapshot is one output of a client's /context command: a header such as
// "13.4k/200k tokens", and a row for each category of what fills the window.
type Snapshot struct {
	Model  string   `json:"model,omitempty"`
	Total  *Printed `json:"total,omitempty"`  // the tokens in use, by the header
	Window *Printed `json:"window,omitempty"` // the most that fit, by the header
	Rows   []Row    `json:"rows,omitempty"`
	// Turn is the number of turns before it, where it is part of a transcript.
	Turn int `json:"turn,omitempty"`
	// Compacted says that the conversation was compacted or cleared since the
	// snapshot before.
	Compacted bool `json:"compacted,omitempty"`
}

// Printed is a number of tokens as it was shown, perhaps rounded.
type Printed struct {
	Tokens int64 `json:"tokens"`
	// Step is the unit that it was rounded to: 100 for "13.4k", 0 if exact.
	Step int64 `json:"step,omitempty"`
}

// A Row is one category of a Snapshot.
type Row struct {
	Label string   `json:"label"`
	Class RowClass `json:"class"`
	Printed
}

// FreeSpace is the Label of the row for what is left of the window.
const FreeSpace = "Free space"

// A RowClass says whether a Row is part of the window.
type RowClass string

// The classes of row.
const (
	Content   RowClass = "content"   // what fills the window
	Buffer    RowClass = "buffer"    // reserved, and in some versions part of the header's total
	Uncounted RowClass = "uncounted" // free space and deferred tools
)

// Sum adds up the rows of one class. Their errors of rounding add up too, so its
// Step is the sum of theirs.
func (s Snapshot) Sum(class RowClass) Printed {
	var sum Printed
	for _, row := range s.Rows {
		if row.Class == class {
			sum.Tokens += row.Tokens
			sum.Step += row.Step
		}
	}
	return sum
}

// HasContent reports whether the snapshot lists any content row.
func (s Snapshot) HasContent() bool {
	for _, row := range s.Rows {
		if row.Class == Content {
			return true
		}
	}
	return false
}

// Used returns the tokens in the window: the sum of the content rows or,
// without any, the header's total.
func (s Snapshot) Used() int64 {
	if !s.HasContent() && s.Total != nil {
		return s.Total.Tokens
	}
	return s.Sum(Content).Tokens
}
