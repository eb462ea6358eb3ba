// Package charge divides what runs cost into charges, and answers every question
// about money by filtering and grouping them, as pprof does with its samples.
//
// A charge is a part of one request's cost, with labels that say who spent it, where, when and
// on what. Charges with the same labels add up, so a [Table] of them stays small. [Of] works out
// a run's charges, and then:
//
//	now := charges.Requests.Where(charge.When, charge.Now)
//	now.Total()
//	now.By(charge.Day, charge.Role)
//
// To add a breakdown, add a [Label] with its name, and set it where [Of] sets the others.
package charge

// A Label is one thing that is known of a charge.
type Label int

// The labels.
const (
	Project Label = iota
	Team
	User
	Branch
	Client
	Role
	Model
	Source // what the tokens were: a tool's results, prompts, replies and so on
	Day    // as 2026-11-30, or Undated
	Month  // as 2026-11, or Undated
	Payer  // a plan, the API, or unknown

	When       // Now, Before or LaterBefore
	Subagent   // Yes in a subagent or fork
	Over       // the largest of Sizes that the request is over, in tokens
	Miss       // the cause, if the request missed the cache
	MissReason // and the API's reason for that, if it gave one
	StartUp    // Yes for the first request of a new conversation
	Cheaper    // the model that the request would move to, if roles went to cheaper ones
	Kind       // of a named thing within a source, such as File
	Name       // of that thing
	InProject  // the project within which Name is a path

	labelCount
)

// names are those of the labels that a person can ask for, with report --by.
var names = [...]string{
	Project: "project",
	Team:    "team",
	User:    "user",
	Branch:  "branch",
	Client:  "client",
	Role:    "role",
	Model:   "model",
	Source:  "source",
	Day:     "day",
	Month:   "month",
	Payer:   "payer",
}

// Named returns the labels that a person can ask for.
func Named() (labels []Label) {
	for label, name := range names {
		if name != "" {
			labels = append(labels, Label(label))
		}
	}
	return labels
}

// String returns the name of one of the Named labels.
func (l Label) String() string { return names[l] }

// MarshalText returns the label's name.
func (l Label) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// Labels are a value for each label. One that does not apply is empty.
type Labels [labelCount]string

// Values of the labels.
const (
	Yes = "yes"
	// NotLogged stands for a model, project or branch that no log names.
	NotLogged = "(not logged)"
	// Undated is the day of a request whose log has no time.
	Undated = "undated"

	// On 10 November, a review of that month holds its first ten days against the first ten of October.
	Now         = "now"
	Before      = "before"
	LaterBefore = "later in the month before"

	// The sources that are no items of a window.
	Output    = "output and fees"
	Undivided = "unknown"

	// The kinds of named thing. The rest of a source has no name and no kind.
	File         = "file"
	Command      = "command"
	Server       = "MCP server"
	Instructions = "instruction file"
	SkillListing = "skill listing"
	RoleListing  = "role listing"
)

// Sizes are the sizes of a request, in tokens, that the label Over tells apart. They are choices.
var Sizes = [...]int64{100_000, 150_000, 200_000, 400_000}
