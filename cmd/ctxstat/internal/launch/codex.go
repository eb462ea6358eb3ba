package launch

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pelletier/go-toml/v2"
)

// codex starts Codex, as version 0.177.3 was seen to behave.
//
// No flag hides the user's own roles, so the trials get a Codex home of their own.
// That lies within the user's, and has a link to the login.
type codex struct {
	usersHome, home string
}

func newCodex(host Host) driver {
	users := cmp.Or(host.getenv("CODEX_HOME"), filepath.Join(host.Home, ".codex"))
	return &codex{usersHome: users, home: filepath.Join(users, "ctxstat-"+rand.Text()[:8])}
}

func (c *codex) schemaFile() string { return filepath.Join(c.home, "findings.json") }

func (c *codex) command(job Job) (args, env []string) {
	args = []string{
		"exec", "--json", "--sandbox", "workspace-write", "-c", "approval_policy=never",
		"--add-dir", filepath.Join(job.Dir, ".git"), // or git commit would fail
	}
	if len(job.Roles) == 0 {
		args = append(args, "-c", "agents.enabled=false") // with --disable multi_agent it still delegates
	}
	if job.Model != "" {
		args = append(args, "--model", job.Model)
	}
	if job.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+strconv.Quote(job.Effort))
	}
	if job.Findings {
		args = append(args, "--output-schema", c.schemaFile())
	}
	args = append(args, job.Args...)
	return append(args, "-"), []string{"CODEX_HOME=" + c.home}
}

func (c *codex) prepare(job Job) error {
	agents := filepath.Join(c.home, "agents")
	err := errors.Join(os.RemoveAll(agents), writeFile(c.schemaFile(), []byte(findingsSchema)), c.linkLogin())
	if err != nil {
		return err
	}
	for i, r := range job.Roles {
		var settings map[string]any // a role may repeat any setting of the client
		if err := toml.Unmarshal([]byte(r.Text), &settings); err != nil {
			return err
		}
		if r.Model != "" {
			settings["model"] = r.Model
		}
		text, err := toml.Marshal(settings)
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(agents, fmt.Sprintf("role-%d.toml", i+1)), text); err != nil {
			return err
		}
	}
	return nil
}

// linkLogin lets Codex reach the user's login, and renew it in place.
func (c *codex) linkLogin() error {
	login := filepath.Join(c.usersHome, "auth.json")
	link := filepath.Join(c.home, "auth.json")
	_, noLogin := os.Stat(login) // a key in the environment needs none
	_, noLink := os.Lstat(link)
	if noLogin != nil || noLink == nil || os.Symlink(login, link) == nil {
		return nil //nolint:nilerr // nothing is left to do
	}
	return os.Link(login, link) // Windows lets few users make symbolic links
}

func (c *codex) askFor(role string) string { return "a subagent of the type " + role }

type codexEvent struct {
	Type   string
	Thread string `json:"thread_id"`
	Error  struct{ Message string }
}

// codexEvents returns the events that begin and end a call. Any others, of which there are many, are passed over.
func codexEvents(output []byte) (events []codexEvent) {
	for line := range bytes.Lines(output) {
		var e codexEvent
		if !bytes.HasPrefix(line, []byte(`{"type":"item.`)) && json.Unmarshal(line, &e) == nil {
			events = append(events, e)
		}
	}
	return events
}

func (c *codex) transcript(output []byte) string {
	for _, e := range codexEvents(output) {
		if e.Type == "thread.started" {
			pattern := "sessions/*/*/*/*" + e.Thread + ".jsonl"
			if path := findFile(c.home, pattern); path != "" {
				return path
			}
			return findFile(c.usersHome, pattern)
		}
	}
	return ""
}

// finish cannot tell that the API failed a subagent. Only the transcripts can.
func (c *codex) finish(output []byte) (Ending, error) {
	if err := c.handOverTranscripts(); err != nil {
		return Ending{}, err
	}
	for _, e := range codexEvents(output) {
		switch e.Type {
		case "turn.completed":
			return Ending{}, nil
		case "turn.failed":
			return Ending{Fault: faultOf(e.Error.Message, ClientError), Message: e.Error.Message}, nil
		}
	}
	return Ending{}, errNoResult
}

// handOverTranscripts moves the trial's transcripts to the user's, where every command finds them.
func (c *codex) handOverTranscripts() error {
	names, _ := fs.Glob(os.DirFS(c.home), "sessions/*/*/*/*") // the pattern is valid
	for _, name := range names {
		target := filepath.Join(c.usersHome, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(c.home, name), target); err != nil {
			return err
		}
	}
	return nil
}

func (c *codex) close() {
	if c.handOverTranscripts() == nil {
		os.RemoveAll(c.home)
	}
}
