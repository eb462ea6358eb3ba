package build

import "github.com/ctxstat/ctxstat/transcript"

// A Head is what the first records of a file say about it.
type Head struct {
	Client   transcript.Client `json:"client,omitempty"` // empty if the file is no log
	Headless bool              `json:"headless,omitempty"`
	Session  string            `json:"session,omitempty"`
	// Child marks a subagent's file.
	Child bool `json:"child,omitempty"`
	// Agent is the id of a child that shares its parent's Session.
	Agent string `json:"agent,omitempty"`
	// Parent and Root are the sessions above a child that has its own Session.
	Parent string `json:"parent,omitempty"`
	Root   string `json:"root,omitempty"`
	// Team is that of a child that has a Session of its own and names no parent.
	Team string `json:"team,omitempty"`
	// Page marks a file that goes on from an earlier point of another with the same Session.
	Page  bool            `json:"page,omitempty"`
	Dir   string          `json:"dir,omitempty"` // the working folder
	Start transcript.Time `json:"start,omitempty"`
}

// A File is one of the files of a run.
type File struct {
	Path string
	Size int64 // in bytes, as stored
	Head
}
