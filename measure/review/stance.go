package review

import (
	"regexp"
	"slices"
	"strings"
)

// A stance is what a section's title says about the entries in it. The enclosing
// section is the best cue to a finding; a citation is a poor one, since praise
// and maps of the code are full of them.
type stance int

const (
	neutral   stance = iota
	problems         // its entries are findings unless they say otherwise
	possible         // "Findings": problems in a review, facts in an exploration
	restating        // its entries repeat findings, if the report has any elsewhere
	cleared          // praise, passed checks, descriptions and finished work
)

// promises reports whether a title announces findings.
func (s stance) promises() bool { return s == problems || s == possible }

const (
	maxTitle       = 300 // bytes of a title that are read
	maxTitleLength = 8   // words, beyond which a title is a sentence
)

// toBeDone is the demand in "issues that must be fixed", which is not work done.
var toBeDone = regexp.MustCompile(` be (?:fixed|addressed|resolved) `)

// nameOf returns the words of a title, without its number, code and asides.
func nameOf(title string) words {
	title = plainTitle(clip(title, maxTitle))
	if label, rest, _ := cutOrdinal(title); label == "" {
		title = rest
	}
	if title = withoutAsides(withoutCode(title)); strings.HasSuffix(title, ":") {
		title = lastSentence(title) // only that leads in to the list
	}
	return wordsOf(title)
}

func stanceOf(title string) stance {
	name := nameOf(title)
	if name.has("be") {
		name = words(toBeDone.ReplaceAllString(string(name), " "))
	}
	names := problemTitles.in(name) || findingTitles.in(name)
	graded := severityIn(name) != "" && isCategory(name) && !name.opens("important details", "important notes", "important things")
	switch {
	case strings.HasSuffix(strings.TrimRight(title, "* "), "?"):
		return neutral
	case nothingFound.opens(name):
		return cleared
	case openTitles.in(name) && (names || isCategory(name)):
		return problems
	case nothingTitles.in(name) || describingTitles.opens(name) && !problemTitles.in(name) && !isStatement(name):
		return cleared
	// The last word of a title is its subject: "Verified findings", but "Edge cases covered".
	case praiseTitles.in(name) && !name.has("not", "missing") && !problemTitles.in(name.last()) && !name.last().has("findings"):
		return cleared
	case restatingTitles.opens(name) && !names, name.opens("verdict"):
		return restating
	case name.count() > maxTitleLength && !problemNouns.in(name) && !name.has("findings"):
		return neutral
	case problemTitles.in(name) || graded || wordsOf(clip(title, maxTitle)).has("action needed", "action required") || announces(name) ||
		findingTitles.in(name) && severityIn(wordsOf(clip(title, maxTitle))) != "":
		return problems
	case findingTitles.in(name) || problemNames.in(name.last()) && isCategory(name):
		return possible
	case restatingTitles.in(name) && !name.last().has("assessment"):
		return restating
	}
	return neutral
}

// isStatement reports whether a title is a sentence, as "Context is dropped" is and "Context" is not.
func isStatement(name words) bool {
	return name.opens("i", "we", "this", "it") || !name.opens("what", "how") && name.has("is", "are", "not", "never", "can")
}

// isCategory reports whether a title only names a class of things, as "Minor
// issues" does and "Missing test for expired tokens" does not.
func isCategory(name words) bool {
	vocabulary := []lexicon{categoryWords, problemTitles, problemNames, findingTitles, restatingTitles, praiseTitles, nothingTitles, openTitles}
	for i := range max(len(name)-1, 0) {
		if name[i] != ' ' {
			continue
		}
		word, _, _ := strings.Cut(string(name[i+1:]), " ")
		_, grade := severities[word]
		known := slices.ContainsFunc(vocabulary, func(l lexicon) bool { return l.opens(name[i:]) })
		if !grade && !known && strings.Trim(word, "0123456789") != "" {
			return false
		}
	}
	return true
}

// A genre is what kind of report its opening and its last line say that it is.
type genre struct {
	review bool // it speaks of itself as one
	counts bool // it opens by saying how many problems it found
	work   bool // it tells of finished work
	clear  bool // it says that it found nothing
}

// The lines of text that can tell of work, and of a review.
const (
	workLines   = 2
	reviewLines = 12
)

// announcement is a review's count of what it found: "two real problems".
var announcement = regexp.MustCompile(` (?:[1-9]\d?|two|three|four|five|six|seven|eight|nine|several|few) (?:\pL+ ){0,2}` +
	`(?:issues|problems|bugs|concerns|nits|suggestions|(?:small|minor) (?:notes|things|points|comments)) `)

func announces(w words) bool {
	return (problemNouns.in(w) || w.has("small", "minor")) && announcement.MatchString(string(w))
}

func genreOf(lines []string) genre {
	var g genre
	titled := false
	wordsAt := func(i int) words { return wordsOf(withoutCode(clip(lines[i], maxTitle))) }
	for i, n := 0, 0; i < len(lines) && n < reviewLines; i++ {
		w := wordsAt(i)
		if w.count() == 0 {
			continue
		}
		n++
		entry := isEntryLine(lines[i])
		g.clear = g.clear || n <= workLines && !entry && !titled && findsNothing(w)
		titled = titled || n < workLines && stanceOf(lines[i]) == problems // "None" below it is about that section alone
		g.counts = g.counts || n <= workLines && announces(w)
		g.review = g.review || reviewWords.in(w) || g.counts
		g.work = g.work || n <= workLines && !entry && tellsOfWork(lines[i], w)
	}
	for i := len(lines) - 1; i >= 0; i-- {
		if w := wordsAt(i); w.count() > 0 {
			g.clear = g.clear || !isEntryLine(lines[i]) && findsNothing(w) && (i == 0 || strings.TrimSpace(lines[i-1]) == "")
			break
		}
	}
	return g
}

func isEntryLine(line string) bool {
	return strings.HasPrefix(line, "|") || !strings.HasPrefix(line, "#") && markerOf(line) != ""
}

func findsNothing(w words) bool {
	return allClear.in(w) && !w.has("other", "otherwise", "else", "elsewhere", "beyond", "but", "apart", "rest", "except")
}

func tellsOfWork(line string, w words) bool {
	if w.has("review of", "reviewed", "my review", "the review of") {
		return false
	}
	for sentence := range strings.FieldsFuncSeq(withoutCode(clip(line, maxTitle)), func(r rune) bool { return r == '.' || r == '!' }) {
		s := string(wordsOf(sentence))
		for _, word := range []string{" i ", " ive ", " have ", " now ", " successfully "} {
			if rest, ok := strings.CutPrefix(s, word); ok {
				s = " " + rest
			}
		}
		if workVerbs.opens(words(s)) && !words(s).has("review", "reviewing") || words(s).opens("fixed", "addressed", "applied") {
			return true
		}
	}
	return workDone.in(w) && !w.has("not", "but", "remain", "remains", "remaining")
}
