package fake

// These types are the parts of Claude Code's format that the samples need.

// A record is one line of a transcript.
type record struct {
	AgentID          string      `json:"agentId,omitempty"`
	Attachment       *modelCall  `json:"attachment,omitempty"`
	Content          string      `json:"content,omitempty"` // of a system record
	Cwd              string      `json:"cwd"`
	GitBranch        string      `json:"gitBranch"`
	IsCompactSummary bool        `json:"isCompactSummary,omitempty"`
	IsSidechain      bool        `json:"isSidechain"`
	Message          message     `json:"message,omitempty"`
	ParentUUID       *string     `json:"parentUuid"`
	RequestID        string      `json:"requestId,omitempty"`
	SessionID        string      `json:"sessionId"`
	Subtype          string      `json:"subtype,omitempty"`
	Timestamp        string      `json:"timestamp"`
	ToolLimits       *toolLimits `json:"toolLimits,omitempty"`
	ToolUseResult    *Details    `json:"toolUseResult,omitempty"`
	Type             string      `json:"type"`
	UUID             string      `json:"uuid"`
	Version          string      `json:"version"`
}

type toolLimits struct {
	Tools []string `json:"tools"`
}

// A message is a promptMessage, a resultMessage or a replyMessage.
type message interface{ isMessage() }

func (promptMessage) isMessage() {}
func (resultMessage) isMessage() {}
func (replyMessage) isMessage()  {}

type promptMessage struct {
	Content string `json:"content"`
	Role    string `json:"role"`
}

type resultMessage struct {
	Content []resultBlock `json:"content"`
	Role    string        `json:"role"`
}

type resultBlock struct {
	Content   string `json:"content"`
	ToolUseID string `json:"tool_use_id"`
	Type      string `json:"type"`
}

type replyMessage struct {
	Content      []replyBlock `json:"content"`
	ID           string       `json:"id"`
	Model        string       `json:"model"`
	Role         string       `json:"role"`
	StopReason   string       `json:"stop_reason"`
	StopSequence *string      `json:"stop_sequence"`
	Type         string       `json:"type"`
	Usage        usage        `json:"usage"`
}

// A replyBlock is thinking, text or a tool call.
type replyBlock struct {
	ID        string  `json:"id,omitempty"`
	Input     input   `json:"input,omitzero"`
	Name      string  `json:"name,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Text      string  `json:"text,omitempty"`
	Thinking  *string `json:"thinking,omitempty"`
	Type      string  `json:"type"`
}

// An input has the arguments of a call to any tool.
type input struct {
	Command      string `json:"command,omitempty"`
	Description  string `json:"description,omitempty"`
	FilePath     string `json:"file_path,omitempty"`
	NewString    string `json:"new_string,omitempty"`
	OldString    string `json:"old_string,omitempty"`
	Prompt       string `json:"prompt,omitempty"`
	SubagentType string `json:"subagent_type,omitempty"`
}

type usage struct {
	WriteByLifetime struct {
		Hour        *int64 `json:"ephemeral_1h_input_tokens,omitempty"`
		FiveMinutes *int64 `json:"ephemeral_5m_input_tokens,omitempty"`
	} `json:"cache_creation"`
	Write         int64 `json:"cache_creation_input_tokens"`
	Read          int64 `json:"cache_read_input_tokens"`
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	ServerToolUse struct {
		WebSearches int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`
	ServiceTier string `json:"service_tier"`
	Speed       string `json:"speed"`
}

// Details are what the client logs of a tool's result for itself. The model never sees them.
type Details struct {
	AgentID      string      `json:"agentId,omitempty"`
	File         FileDetails `json:"file,omitzero"`
	FilePath     string      `json:"filePath,omitempty"`
	OriginalFile string      `json:"originalFile,omitempty"`
	Status       string      `json:"status,omitempty"`
	Stdout       string      `json:"stdout,omitempty"`
}

// FileDetails are the client's copy of a file that was read.
type FileDetails struct {
	Content  string `json:"content"`
	FilePath string `json:"filePath"`
}

// A modelCall is one half of a request that the client makes for itself: what
// it sent, or what came back.
type modelCall struct {
	Came   *callResponse `json:"came,omitempty"`
	Sent   *callRequest  `json:"sent,omitempty"`
	Source string        `json:"source"`
	Type   string        `json:"type"`
}

type callRequest struct {
	Model string `json:"model"`
}

type callResponse struct {
	RequestID string    `json:"requestId"`
	Usage     callUsage `json:"usage"`
}

type callUsage struct {
	Read   int64 `json:"cache_read_input_tokens"`
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

// An agentMeta is the content of the .meta.json file beside a subagent's transcript.
type agentMeta struct {
	AgentType string `json:"agentType"`
	ToolUseID string `json:"toolUseId"`
}
