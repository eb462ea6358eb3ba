package review

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words is a text as lower-case words, each with a space on both sides.
type words string

func wordsOf(text string) words {
	const short = 256 // bytes that are gathered on the stack
	b := append(make([]byte, 0, short), ' ')
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z':
			b = append(b, byte(r))
		case r != ' ' && isAlphanumeric(r):
			b = utf8.AppendRune(b, unicode.ToLower(r))
		case b[len(b)-1] != ' ' && r != '\'' && r != '’':
			b = append(b, ' ')
		}
	}
	if b[len(b)-1] != ' ' {
		b = append(b, ' ')
	}
	return words(b)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// has reports whether any of the phrases stands in w.
func (w words) has(phrases ...string) bool {
	for i := range len(w) {
		if w[i] == ' ' && w[i:].opens(phrases...) {
			return true
		}
	}
	return false
}

// opens reports whether w begins with one of the phrases.
func (w words) opens(phrases ...string) bool {
	for _, phrase := range phrases {
		if end := len(phrase) + 1; end < len(w) && w[end] == ' ' && string(w[1:end]) == phrase {
			return true
		}
	}
	return false
}

func (w words) count() int { return max(strings.Count(string(w), " ")-1, 0) }

func (w words) last() words {
	return w[max(strings.LastIndexByte(strings.TrimSuffix(string(w), " "), ' '), 0):]
}

// A lexicon is a set of phrases, filed by a hash of their first two bytes.
type lexicon [][]string

func shelfOf(first, second byte) byte { return first*29 + second }

// lexiconOf reads phrases between commas. One that ends in "*" matches any ending.
func lexiconOf(list string) lexicon {
	l := make(lexicon, math.MaxUint8+1)
	for phrase := range strings.SplitSeq(list, ",") {
		phrase, open := strings.CutSuffix(strings.TrimSpace(phrase), "*")
		if !open {
			phrase += " "
		}
		key := shelfOf(phrase[0], phrase[1])
		l[key] = append(l[key], phrase)
	}
	return l
}

// opening returns the phrase of l that w begins with, or "".
func (l lexicon) opening(w words) string {
	if len(w) > 2 {
		for _, phrase := range l[shelfOf(w[1], w[2])] {
			if strings.HasPrefix(string(w[1:]), phrase) {
				return phrase
			}
		}
	}
	return ""
}

// opens reports whether w begins with a phrase of l.
func (l lexicon) opens(w words) bool { return l.opening(w) != "" }

// in reports whether a phrase of l stands anywhere in w.
func (l lexicon) in(w words) bool {
	for i := range len(w) {
		if w[i] == ' ' && l.opens(w[i:]) {
			return true
		}
	}
	return false
}

// assertedIn is like in, but passes over a phrase that a denial closely precedes, as in "no real leak".
func (l lexicon) assertedIn(w words) bool {
	var previous [2]int // where the two words before begin
	for i := range len(w) {
		if w[i] != ' ' {
			continue
		}
		if l.opens(w[i:]) && !w[previous[0]:i+1].has("no", "without") {
			return true
		}
		previous = [2]int{previous[1], i}
	}
	return false
}

var (
	listMarker = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?(?:\*\*\d+[.)]\s*)?`)
	link       = regexp.MustCompile(`\[([^\]\n]*)\]\([^)\s]*\)`)
)

var (
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	oddSpaces  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
)

// tidy returns text without what a terminal or an editor adds to it. Its lines keep their numbers.
func tidy(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCode.ReplaceAllString(text, "")
	}
	if strings.Contains(text, "\r") || strings.Contains(text, "\u00a0") {
		text = oddSpaces.Replace(text)
	}
	return text
}

// markerOf returns the marker of a list item or a heading that a text opens with, or "".
func markerOf(text string) string {
	if text == "" || 'A' <= text[0] && text[0] <= 'z' || strings.HasPrefix(text, "**") {
		return ""
	}
	return listMarker.FindString(clip(text, maxTitle))
}

// plainText returns Markdown as one line, without markers, code blocks and link targets.
func plainText(source string) string {
	return plainTitle(source[len(markerOf(source)):])
}

// plainTitle is plainText for a text whose leading number is part of it.
func plainTitle(source string) string {
	source = withoutFences(source)
	if strings.Contains(source, "](") {
		source = link.ReplaceAllString(source, "$1")
	}
	return squeeze(strings.ReplaceAll(source, "**", ""))
}

// squeeze returns text with one space between its words, and none around them.
func squeeze(text string) string {
	var b strings.Builder
	text = strings.TrimSpace(text)
	done := 0
	for i, r := range text {
		// A space before a printable character is as it should be.
		if ' ' < r && r <= '~' || r == ' ' && ' ' < text[i+1] && text[i+1] <= '~' || i < done || !unicode.IsSpace(r) {
			continue
		}
		b.Grow(len(text) - done)
		b.WriteString(text[done:i])
		b.WriteByte(' ')
		done = len(text) - len(strings.TrimSpace(text[i:]))
	}
	if done == 0 {
		return text
	}
	b.WriteString(text[done:])
	return b.String()
}

// withoutFences returns Markdown without its fenced code blocks.
func withoutFences(source string) string {
	if !strings.Contains(source, "```") {
		return source
	}
	var b strings.Builder
	fenced := false
	for line := range strings.Lines(source) {
		if isFence(line) {
			fenced = !fenced
		} else if !fenced {
			b.WriteString(line)
		}
	}
	return b.String()
}

func isFence(line string) bool {
	info, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "```")
	return ok && !strings.Contains(strings.TrimLeft(info, "`"), "`")
}

// replaceBetween returns text with each stretch from one mark to another replaced.
func replaceBetween(text, from, to, replacement string) string {
	var b strings.Builder
	for {
		before, rest, opened := strings.Cut(text, from)
		_, after, closed := strings.Cut(rest, to)
		if !opened || !closed {
			return b.String() + text
		}
		b.Grow(len(text))
		b.WriteString(before)
		b.WriteString(replacement)
		text = after
	}
}

// withoutCode returns the author's own words: a name in code says nothing of a finding.
func withoutCode(text string) string { return replaceBetween(text, "`", "`", "x") }

func withoutAsides(text string) string { return replaceBetween(text, "(", ")", "") }

// clip returns at most the first n bytes of a text.
func clip(text string, n int) string { return text[:min(len(text), n)] }
