package transcript

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Warning qualifies a result. Its Code is stable; its Message says where the
// problem is and what to do about it.
type Warning struct {
	Code    string `json:"code" doc:"code"`
	Message string `json:"message" doc:"message"`
	// Remedy, if there is one, is the command that Message leads up to. It is not stored.
	Remedy Command `json:"-"`
}

// DamagedLines is the code of the warning that lines of a log were skipped.
const DamagedLines = "damaged-lines"

// ClockJump is the code of the warning that a log's clock stepped back.
const ClockJump = "clock-jump"

// Warnf returns a Warning with a formatted message.
func Warnf(code, format string, args ...any) Warning {
	return Warning{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithRemedy returns the warning with the command that has these words.
func (w Warning) WithRemedy(words ...string) Warning {
	w.Remedy = NewCommand(words...)
	return w
}

// A Command is a call of ctxstat that a result suggests. It holds plain words,
// which become shell text only in Line. The zero Command suggests nothing.
type Command struct {
	words string // joined by NUL, which no argument can hold, so that commands can be compared
}

// NewCommand returns the command with the words that follow "ctxstat".
func NewCommand(words ...string) Command { return Command{strings.Join(words, "\x00")} }

// Line returns the command as it can be pasted into a shell, or "" for the zero
// Command. Unless database is empty, the command names it with --db.
func (c Command) Line(database string) string {
	if c.words == "" {
		return ""
	}
	words := strings.Split(c.words, "\x00")
	if database != "" {
		words = append(words, "--db", database)
	}
	line := "ctxstat"
	for _, word := range words {
		line += " " + Quote(word)
	}
	return line
}

// Quote returns a word as it can be pasted into a shell.
func Quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word)
	}
	return quoted
}

// After returns a sentence that leads up to the command, followed by its Line.
func (c Command) After(sentence, database string) string {
	if c.words == "" {
		return sentence
	}
	return sentence + ": " + c.Line(database)
}

// A Suggestion is something to do, in words that may lead up to a command.
type Suggestion struct {
	Purpose string
	Command Command
}
