package transcript

// A Kind says how a window came to be.
type Kind string

// The kinds of window.
const (
	Main     Kind = "main"
	Subagent Kind = "subagent"
	Fork     Kind = "fork" // a subagent that starts with its parent's conversation
	Side     Kind = "side" // compaction, warm-up, advisor or side question: spend, but no delegation
)

// Delegated reports whether windows of this kind work for a parent.
func (k Kind) Delegated() bool { return k == Subagent || k == Fork }

// MainID is both the id and the role of every main window.
const MainID = "main"

// UnknownRole is the role of a subagent whose logs name none.
const UnknownRole = "unknown"

// Coverage says how much of a window the logs hold.
type Coverage string

// The degrees of coverage.
const (
	Whole   Coverage = "whole"   // its own transcript was read
	Partial Coverage = "partial" // some requests, as echoed in another log
	Missing Coverage = "missing" // known to have run, but its transcript was not found
)

// A Window is one agent's conversation.
type Window struct {
	ID       string   `doc:"id"`
	Parent   string   `doc:"parent,null"` // empty for the main window
	Kind     Kind     `doc:"kind"`
	Role     string   `doc:"role"`
	Coverage Coverage `doc:"coverage"`
	Delegation
	// Inherits marks a window whose first request carries an earlier conversation.
	Inherits bool
	// Limit is the most tokens that the window can hold, or 0 if not logged.
	Limit int64
	// CompactsAt is the size at which its client compacted it unasked, or 0.
	CompactsAt int64
	// NextBreak is a compaction or rewind that no request has followed yet.
	NextBreak Break
	// Preamble divides the system prompt and tools, if their definitions were logged.
	Preamble []Entry
	Requests []Request // deduplicated, in the order logged
	Spans    []Span    // when it was working
	Waits    []Wait    // the rest of its turns
}

// A Delegation is what is known of the call that started a window.
type Delegation struct {
	CallID string
	Turn   int // in which it started
	// ReadOnly marks a role that is known to have been given no editing tool.
	ReadOnly bool
	// LastPrompt is the size of the window's last prompt as its parent was told
	// it, or 0. It is all that is known of the size of a Missing window.
	LastPrompt int64
	// LastUsage is that of its last request, if that is the only one that the logs lack. It is in no total.
	LastUsage Usage
	// Ending says how it was cut short, and is empty if it was not.
	Ending Ending
	// ReportSize is the o200k size of its reports, without what the client wraps them in.
	ReportSize int
	// AskedModel is the model that the call named, for a log that shows no request of the window.
	AskedModel string
}

// An Ending is a way in which a subagent stops before its work is done.
type Ending string

// The endings.
const (
	Killed   Ending = "killed"    // by its parent or by a person
	APIError Ending = "api_error" // the model could not be reached
)

// A Span is a length of time in which a window's agent was working. A log that
// gives only durations has spans that count from zero.
type Span struct {
	Start, End Time
	Turn       int
}

// A Wait is a part of a turn that was not work: a permission prompt, a
// question, or a computer asleep.
type Wait struct {
	Span
	// Asked marks a wait for the answer to a question, which the log shows exactly.
	// Any other is what a gap between records took beyond the most that it could have needed.
	Asked bool
}

// Usage is the tokens billed. The classes never overlap.
type Usage struct {
	Input   int64 // not cached
	Write   int64 // written to the cache at its default lifetime
	Write1h int64 // written to the cache for an hour
	Read    int64 // read from the cache
	Output  int64 // thinking included
}

// Prompt returns the tokens sent.
func (u Usage) Prompt() int64 { return u.Input + u.Write + u.Write1h + u.Read }

// Add returns the sum of two usages.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Input:   u.Input + v.Input,
		Write:   u.Write + v.Write,
		Write1h: u.Write1h + v.Write1h,
		Read:    u.Read + v.Read,
		Output:  u.Output + v.Output,
	}
}

// Less returns what u has beyond v, in each class.
func (u Usage) Less(v Usage) Usage {
	return Usage{
		Input:   max(u.Input-v.Input, 0),
		Write:   max(u.Write-v.Write, 0),
		Write1h: max(u.Write1h-v.Write1h, 0),
		Read:    max(u.Read-v.Read, 0),
		Output:  max(u.Output-v.Output, 0),
	}
}

// A Meter says how far a request's Usage can be trusted.
type Meter string

// The states of a request's usage.
const (
	Final     Meter = "final"  // every count is as it was billed
	Open      Meter = "open"   // the output count never became final, so it is a lower bound
	Pooled    Meter = "pooled" // as Open, but the rest of its output is in a Lump
	Lump      Meter = "lump"   // no single request, but usage that a log gives only in total
	Unmetered Meter = "none"   // no usage was logged
)

// A Break says why a request does not continue from the one before it.
type Break string

// The reasons for a break.
const (
	Compaction Break = "compaction" // a summary replaced the conversation
	Rewind     Break = "rewind"     // the conversation went back to an earlier point
)

// A Speed is a service tier that changes the price. The standard tier is empty.
type Speed string

// The tiers that a price table may name.
const (
	Fast      Speed = "fast"
	Ultrafast Speed = "ultrafast"
	Batch     Speed = "batch"
	Flex      Speed = "flex"
)

// A Request is one billed call to a model.
type Request struct {
	// Key is equal for every copy of a request, in any file.
	Key   uint64
	Time  Time
	Turn  int // the person's prompt that led to it, from 1
	Model string
	Usage
	Meter Meter
	// Calls is how many requests a Lump stands for besides those listed: 0 if
	// none, or if the log does not say.
	Calls int
	// Context is the size of the prompt if Usage overstates it, because it sums
	// several passes of the model over the window. Otherwise it is 0.
	Context  int64
	Thinking int64 // the part of Output that was thinking, or 0 if not logged
	Searches int64 // billed web searches
	Speed    Speed
	US       bool // served with US data residency
	Break    Break
	// MissReason is the API's own word for why the request missed the cache, such as "tools_changed".
	MissReason string
	// Copied says that the log suggests, without proving it, that another run made the request.
	Copied bool
	// Stated is what the client says that it cost, for a request that a price table cannot price.
	Stated *Stated

	Arrivals []Item // entered the window since the previous request
	Reply    []Item // written by the model
}

// Stated is a client's own figure for a request.
type Stated struct {
	USD   float64
	Known bool // without it, USD is 0 and means nothing
	// AsOf is the time up to which the source of the figure goes. Clients correct their figures later.
	AsOf Time
}

// Sized reports whether the request's usage gives the size of its window.
func (r *Request) Sized() bool { return r.Meter != Lump && r.Meter != Unmetered }

// Size returns the number of tokens in the window when the request was sent.
func (r *Request) Size() int64 {
	if r.Context > 0 {
		return r.Context
	}
	return r.Prompt()
}

// An ItemKind says what an Item is.
type ItemKind string

// The kinds of item. The first group make up a Reply, and the second Arrivals.
const (
	Text       ItemKind = "text"
	Thinking   ItemKind = "thinking"
	Call       ItemKind = "call"
	Assignment ItemKind = "brief" // a call that starts a subagent or sends it a message
	Poll       ItemKind = "poll"  // a call that asks after a subagent

	System       ItemKind = "system" // the system prompt or tool definitions, where logged
	Instructions ItemKind = "instructions"
	Prompt       ItemKind = "prompt" // from a person or, in a subagent, from its parent
	Attachment   ItemKind = "attachment"
	Result       ItemKind = "result"
	Notice       ItemKind = "notice"  // anything else that the client inserts
	Summary      ItemKind = "summary" // of a compacted conversation
	ContextPanel ItemKind = "context" // the output of /context
)

// An Item is one piece of a conversation, measured.
type Item struct {
	Kind ItemKind
	Size
	// Opaque marks an item that also holds something that text cannot size, such
	// as an image.
	Opaque bool
	// Hint marks an item without text, which stands for something that the log gives
	// reason to think entered. It takes only tokens that nothing else explains.
	Hint bool
	// Lookup marks the result of a call that only read or searched.
	Lookup bool
	Tool   string // of a call or result; an MCP tool is "mcp:<server>"
	CallID string // of a result
	// Label is a path, a program's name or a type of notice: never content.
	Label string
	// Files are the absolute paths of the files whose content the item holds.
	Files []string
	// Agents are the windows that the item was written to or came from.
	Agents []string
	// Entries divide an item of Instructions among the things that it lists.
	Entries []Entry
}

// An Entry is one thing that a client tells the model of, whether or not it is ever used.
type Entry struct {
	Kind EntryKind
	Name string
	// Weight is its part of the item, against the other entries': the length of its text.
	Weight int
}

// An EntryKind says what an Entry is. That of the text around the entries is empty.
type EntryKind string

// The kinds of entry.
const (
	ServerEntry EntryKind = "server" // an MCP server's instructions, or the names of its tools
	SkillEntry  EntryKind = "skill"
	RoleEntry   EntryKind = "role"
	FileEntry   EntryKind = "file" // of instructions
)

// The names of the entries of a Preamble that have no kind.
const (
	SystemPrompt = "system prompt"
	BuiltInTools = "built-in tools"
)
