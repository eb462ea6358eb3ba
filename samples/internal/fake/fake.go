// Package fake writes constructed Claude Code transcripts in the real on-disk
// format, for the samples and the benchmark. Usage follows from the text, as it
// would for a current model with a warm cache.
package fake

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Session is one run being written.
type Session struct {
	Dir    string // the project's folder
	Branch string // main if it is empty
	Main   *Window
	// SignatureBytes pads each block of thinking, as its real signature does.
	SignatureBytes int

	id      string
	now     time.Time
	files   map[string]*strings.Builder // by path below the project's folder of transcripts
	serials int                         // how many seeds were given out
}

// New starts a session in a folder. name makes its ids unique.
func New(name, dir, model string, start time.Time) *Session {
	s := &Session{Dir: dir, id: uuid(name), now: start, files: map[string]*strings.Builder{}}
	s.Main = &Window{session: s, model: model, file: s.id + ".jsonl", fresh: mainSystem}
	return s
}

// uuid returns what looks like a random UUID, but is the same for the same seed.
func uuid(seed string) string {
	hex := transcript.Digest(seed) + transcript.Digest(seed, "more")
	return fmt.Sprintf("%s-%s-4%s-8%s-%s", hex[:8], hex[8:12], hex[13:16], hex[17:20], hex[20:])
}

// newSeed returns a text that no other call returns, from which to make an id.
func (s *Session) newSeed() string {
	s.serials++
	return fmt.Sprint(s.id, s.serials)
}

func (s *Session) newID() string { return transcript.Digest(s.newSeed()) }

// appendJSON adds a line to one of a session's files.
func appendJSON[T record | agentMeta](s *Session, file string, line T) {
	if s.files[file] == nil {
		s.files[file] = new(strings.Builder)
	}
	encoder := json.NewEncoder(s.files[file])
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		panic(err) // only plain data is written
	}
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// Write writes the session below a "projects" folder, and returns its main transcript's path.
func (s *Session) Write(projects string) (string, error) {
	// Claude Code keeps the transcripts of /work/shelf in -work-shelf.
	folder := filepath.Join(projects, notAlphanumeric.ReplaceAllString(s.Dir, "-"))
	for name, content := range s.files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, s.Main.file), nil
}
