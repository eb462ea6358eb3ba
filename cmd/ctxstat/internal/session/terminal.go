package session

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// IsTerminal reports whether output goes to a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// TerminalWidth returns the columns of a terminal, or 0 for anything else.
func TerminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		width, _, _ := term.GetSize(int(file.Fd()))
		return width
	}
	return 0
}

// Colour reports whether standard output may have colour.
func (s System) Colour() bool {
	if !IsTerminal(s.Stdout) || s.Getenv("NO_COLOR") != "" || s.Getenv("TERM") == "dumb" {
		return false
	}
	// The older Windows console shows colour codes as text.
	return s.OS != "windows" || s.Getenv("WT_SESSION") != ""
}

// A Keyboard returns the next key that a person presses.
type Keyboard func() (rune, error)

// KeyboardOf returns the keyboard of a terminal, or nil if file is none.
func KeyboardOf(file *os.File) Keyboard {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) {
		return nil
	}
	var typed []byte // ahead of the prompts
	return func() (rune, error) {
		if len(typed) == 0 {
			state, err := term.MakeRaw(fd)
			if err != nil {
				return 0, err
			}
			defer term.Restore(fd, state) //nolint:errcheck // nothing more can be done for the terminal
			buffer := make([]byte, 64)
			n, err := file.Read(buffer)
			typed = buffer[:n]
			// An arrow key's sequence ends in a letter, which must not count as one.
			if n == 0 || typed[0] == '\x1b' {
				typed = nil
				return 0, err
			}
		}
		key := rune(typed[0])
		typed = typed[1:]
		return key, nil
	}
}

// NextKey waits for one of the valid keys, in either case. The end of input counts as q.
func (s System) NextKey(valid string) (rune, error) {
	for {
		key, err := s.Terminal()
		if err == io.EOF || key == ctrlC || key == ctrlD { //nolint:errorlint // Read returns it bare
			return 'q', nil
		}
		key = unicode.ToLower(key)
		if err != nil || strings.ContainsRune(valid, key) {
			return key, err
		}
	}
}

// A terminal in raw mode sends these as keys, in place of a signal and the end of input.
const (
	ctrlC = '\x03'
	ctrlD = '\x04'
)
