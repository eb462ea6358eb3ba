package review

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// words is a text as lower-case words, each with a space on both sides.
type words string

func wordsOf(text string) words {
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte(' ')
	gap := true
	for _, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(unicode.ToLower(r))
			gap = false
		case r == '\'' || r == '’':
		case !gap:
			b.WriteByte(' ')
			gap = true
		}
	}
	if !gap {
		b.WriteByte(' ')
	}
	return words(b.String())
}

// has reports whether any of the phrases stands in w.
func (w words) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(w), " "+phrase+" ") })
}

// opens reports whether w begins with one of the phrases.
func (w words) opens(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(string(w), " "+phrase+" ") })
}

func (w words) count() int { return max(strings.Count(string(w), " ")-1, 0) }

func (w words) last() words {
	return w[max(strings.LastIndexByte(strings.TrimSuffix(string(w), " "), ' '), 0):]
}

// A lexicon is a set of phrases, filed by their first two bytes.
type lexicon map[[2]byte][]string

// lexiconOf reads phrases between commas. One that ends in "*" matches any ending.
func lexiconOf(list string) lexicon {
	l := lexicon{}
	for phrase := range strings.SplitSeq(list, ",") {
		phrase, open := strings.CutSuffix(strings.TrimSpace(phrase), "*")
		if !open {
			phrase += " "
		}
		key := [2]byte{phrase[0], phrase[1]}
		l[key] = append(l[key], phrase)
	}
	return l
}

// opens reports whether w begins with a phrase of l.
func (l lexicon) opens(w words) bool {
	return len(w) > 2 && slices.ContainsFunc(l[[2]byte{w[1], w[2]}], func(phrase string) bool { return strings.HasPrefix(string(w[1:]), phrase) })
}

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

// plainText returns Markdown as one line, without markers, code blocks and link targets.
func plainText(source string) string {
	return plainTitle(source[len(listMarker.FindString(source)):])
}

// plainTitle is plainText for a text whose leading number is part of it.
func plainTitle(source string) string {
	source = withoutFences(source)
	if strings.Contains(source, "](") {
		source = link.ReplaceAllString(source, "$1")
	}
	return squeeze(strings.ReplaceAll(source, "**", ""))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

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
