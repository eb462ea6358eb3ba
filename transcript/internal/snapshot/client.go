package snapshot

import "github.com/ctxstat/ctxstat/transcript"

// Client is the client of a run that is known from snapshots alone.
const Client = transcript.ClaudeCode
