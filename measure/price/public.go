package price

import (
	"regexp"
	"strings"
	"sync"
)

// publicWord matches the words and numbers of which makers and clients build the names of
// models. A number is a version, a size or a date, and too short for an account.
var publicWord = sync.OnceValue(func() *regexp.Regexp {
	const words = `anthropic openai google us eu au jp apac global
		claude opus sonnet haiku fable mythos gpt codex astra sol luna terra gemini composer auto default inherit
		moonshotai z ai minimax free grok deepseek qwen kimi glm llama mistral oss code coder chat agent review premium tool call
		mini nano lite flash pro max fast thinking low medium high xhigh extra preview latest exp context`
	const numbers = `|[a-z]?\d{1,3}[a-z]?|20\d\d(?:\d{4})?`
	return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(words), "|") + numbers + `)$`)
})

var builtin = sync.OnceValue(Builtin)

// PublicName returns a name for a model that says nothing of who uses it, or "" if its id gives none.
// An id of nothing but well-known words is such a name, so a model that is newer than the table keeps it.
func PublicName(id string) string {
	isBreak := func(r rune) bool { return strings.ContainsRune("-._/:@[]() ", r) }
	isPublic := true
	for _, word := range strings.FieldsFunc(strings.ToLower(id), isBreak) {
		isPublic = isPublic && publicWord().MatchString(word)
	}
	if isPublic {
		return id
	}
	if name := builtin().Name(id); builtin().rows[name] != nil && !strings.Contains(id, "/") {
		return name
	}
	return ""
}
