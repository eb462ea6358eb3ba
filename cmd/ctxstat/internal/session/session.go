// Package session is what the commands share: the system that they run on, the database and
// prices that they open, and the ways in which arguments and filters name runs.
package session

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A Session is what one command has opened, and has to warn of.
type Session struct {
	System
	Command string

	// The flags that all commands share, as they were given.
	DBFlag, PricesFile string
	Lines, NoImport    bool

	// What follows from them. The database and the reader are nil until they are needed.
	Prices       func() *price.Table
	pricesDigest string // of the file
	DB           *store.DB
	reader       *ingest.Reader
	Sources      map[string]load.Source // of the runs that were read from files, by id
	owners       *charge.Owners
	stdinRead    bool
	Warnings     []transcript.Warning // of the command, beside those of its result
}

// AllWarnings returns the command's own warnings, once its work is done.
func (s *Session) AllWarnings() []transcript.Warning {
	models := s.Prices().Unmatched()
	if models == nil || s.PricesFile == "" {
		return s.Warnings
	}
	return append(s.Warnings, transcript.Warnf("prices-unused",
		"%s prices %s, which no request here used. "+
			"If that is a slip, write the id as the log has it, such as claude-opus-5-6.",
		s.PricesFile, strings.Join(models, ", ")))
}

// PrintWarnings is for a command whose output has no place for them.
func (s *Session) PrintWarnings() { s.PrintThese(s.AllWarnings()) }

// PrintThese writes some warnings to standard error.
func (s *Session) PrintThese(warnings []transcript.Warning) {
	for _, w := range warnings {
		fmt.Fprintln(s.Stderr, "ctxstat:", show.Clean(w.Remedy.After(w.Message, s.DBFlag)))
	}
}

// ReadText returns the text of a file, or of standard input for "-".
func (s *Session) ReadText(name string, limit int64) ([]byte, error) {
	if name == "-" {
		return textfile.ReadAll(s.Stdin, stdinName, limit)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, textfile.Explain(name, err)
	}
	defer file.Close()
	return textfile.ReadAll(file, name, limit)
}

const stdinName = "standard input"

// Close closes the database, if it was opened.
func (s *Session) Close() {
	if s.DB != nil {
		_ = s.DB.Close() // every change was committed when it was made
	}
}

// HasPipedInput reports whether something was piped or redirected to standard input.
func (s *Session) HasPipedInput() bool {
	if file, ok := s.Stdin.(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&(os.ModeCharDevice|os.ModeSocket) != 0 {
			return false
		}
	}
	// A pipe can be empty, so look at its first byte, and keep that for whoever reads next.
	buffered := bufio.NewReader(s.Stdin)
	_, err := buffered.Peek(1)
	s.Stdin = buffered
	return err == nil
}
