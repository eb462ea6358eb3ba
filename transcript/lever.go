package transcript

// A Lever is something about a client that its user can change. Each takes a value.
type Lever string

// The levers, with their values.
const (
	CacheLifetime      Lever = "cache lifetime"       // of the main window: "5m" or "1h"
	ChildCacheLifetime Lever = "child cache lifetime" // likewise, of subagents
	CompactAt          Lever = "compact at"           // a number of tokens
	CompactNow         Lever = "compact now"          // none
	Delegate           Lever = "delegate"             // none
	MainModel          Lever = "main model"           // a model
	RoleModel          Lever = "role model"           // a model
	DropServer         Lever = "drop server"          // its name
	DropSkill          Lever = "drop skill"           // its name
	DropRole           Lever = "drop role"            // its name
)
