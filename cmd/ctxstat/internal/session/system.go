package session

import (
	"cmp"
	"fmt"
	"io"
	"os/user"
	"path/filepath"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A System is all that the program takes from outside, besides files.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Environ        func() []string // for the programs that run starts
	Now            func() time.Time
	Zone           *time.Location
	OS             string
	Version        string // of the program
	// Administered says that the machine's own settings for the clients apply, as they do not in a test.
	Administered bool
	// Terminal is where a person presses keys, or nil if standard input is none.
	Terminal Keyboard
}

// A UsageError is a wrong call, as opposed to bad input.
type UsageError struct{ error }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{error: fmt.Errorf(format, args...)} }

// Home returns the home folder, or "".
func (s System) Home() string {
	if s.OS == "windows" {
		return s.Getenv("USERPROFILE")
	}
	return s.Getenv("HOME")
}

// dataDir returns where the system keeps a user's application data, or "".
func (s System) dataDir() string {
	variable := "XDG_DATA_HOME"
	below := ".local/share" // the home folder, if the variable is not set
	switch s.OS {
	case "windows":
		variable = "LOCALAPPDATA"
		below = "AppData/Local"
	case "darwin":
		below = "Library/Application Support"
	}
	if dir := s.Getenv(variable); dir != "" || s.Home() == "" {
		return dir
	}
	return filepath.Join(s.Home(), below)
}

// Account returns the name of whoever runs the program.
func (s System) Account() string {
	if name := cmp.Or(s.Getenv("USER"), s.Getenv("USERNAME"), s.Getenv("LOGNAME")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "unknown"
}

// Clock returns the present time.
func (s System) Clock() transcript.Time { return transcript.Time(s.Now().UnixMilli()) }

// ClientFolders returns the folders in which the clients would keep transcripts.
func (s System) ClientFolders() []string { return load.Homes(s.Home(), s.Getenv) }

// SearchedFolders returns the clients' folders for a message: those that exist or, if none does, all.
func (s System) SearchedFolders() []string {
	if found := Existing(s.ClientFolders()); len(found) > 0 {
		return found
	}
	return s.ClientFolders()
}

// Host returns what a client is started with.
func (s System) Host() launch.Host {
	host := launch.Host{Home: s.Home(), Env: repo.WithoutRepository(s.Environ())}
	if s.Administered {
		host.Administrators = launch.AdministratorsFolders(s.OS)
	}
	return host
}
