package transcript

// An Option is something about a client that its user can change. Each takes a value.
type Option string

// The options, with their values.
const (
	CacheLifetime      Option = "cache lifetime"       // of the main window: "5m" or "1h"
	ChildCacheLifetime Option = "child cache lifetime" // likewise, of subagents
	CompactAt          Option = "compact at"           // a number of tokens
	CompactNow         Option = "compact now"          // none
	Delegate           Option = "delegate"             // none
	MainModel          Option = "main model"           // a model
	RoleModel          Option = "role model"           // a model
	DropServer         Option = "drop server"          // names
	DropSkill          Option = "drop skill"           // names
	DropRole           Option = "drop role"            // names
)

// A Setting is an option of a client, with what it is set to.
type Setting struct {
	Client Client
	Option Option
	Values []string
	Role   string // of RoleModel
}

// Value returns the first of the values, or "".
func (s Setting) Value() string {
	if len(s.Values) == 0 {
		return ""
	}
	return s.Values[0]
}
