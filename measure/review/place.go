package review

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const rangePattern = `(\d{1,9})(?:[-–]L?(\d{1,9}))?`

var (
	// joint is what ties a line number to the path before it.
	joint     = regexp.MustCompile(`(?::L?|#L|` + "`?" + `(?:\*\*)?,? \(?(?:at |on |around )?~?[Ll]ines? ~?)$`)
	lineRange = regexp.MustCompile(`^` + rangePattern)
	// moreLines continues a citation: "a.go:12,40-44".
	moreLines = regexp.MustCompile(`^,(?:` + rangePattern + `\b| (\d{1,9})[-–](\d{1,9})\b)`)
	// notALine follows the number in a version, a tag or an address.
	notALine      = regexp.MustCompile(`^(?:\.?\d|-?\pL|/)`)
	extensionForm = regexp.MustCompile(`^\.(?:[a-z][a-z0-9]{0,9}|[RSC])$`)
	hostName      = regexp.MustCompile(`^[\w.@-]+\.(?:com|org|net|io|dev|ai|co|edu|gov)/`)
	githubRef     = regexp.MustCompile(`^//github\.com/[^/]+/[^/]+/blob/[^/]+/`)
)

// A name without a folder must be known as that of a file: "db.prod:5432" and
// "self.count:0" have the form of citations too.
var (
	fileExtensions = setOf(`adoc asm astro bash bat bazel bzl c cc cfg cjs clj cljs cmake conf cpp cs csproj css csv cts cu cxx dart diff el elm
		env erb erl ex exs f90 feature fish fs gemspec gleam go gql gradle graphql groovy h hbs hcl heex hh hpp hrl hs htm html ini ipynb j2
		java jinja jl js json jsonc jsonl jsx kt kts less lisp lock log lua m md mdc mdx mjs mk ml mli mm mod mts nim nix patch php pl plist pm
		prisma properties proto ps1 py pyi pyx r rake rb rs rst s sass sbt scala scss sh sol sql sum sv svelte svg swift tex tf tmpl toml tpl ts
		tsv tsx twig txt v vb vim vue xaml xml yaml yml zig zsh`)
	fileNames = setOf(`Makefile Dockerfile Containerfile Gemfile Rakefile Justfile Jenkinsfile Procfile Vagrantfile Podfile Brewfile Caddyfile
		LICENSE README CODEOWNERS .gitignore .gitattributes .dockerignore .editorconfig .env.example .env.local .npmrc .bashrc .zshrc`)
	productNames = setOf(`Node.js Next.js Vue.js Nuxt.js`)
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// A place is something in the form of a citation, by its offsets in a text. It
// has no path where a ":N" continues the citation before.
type place struct{ start, pathEnd, number int }

// maxPath and maxJoint bound how far back from a number its place can begin, in bytes.
const (
	maxPath  = 1024
	maxJoint = 24
)

// placesIn works back from each number, which is many times faster than a
// pattern that is tried at every byte.
func placesIn(text string) []place {
	var places []place
	for i := 1; i < len(text); i++ {
		if text[i] < '0' || text[i] > '9' || strings.IndexByte(":L ~", text[i-1]) < 0 {
			continue
		}
		before, length := text[max(i-maxJoint, 0):i], 1
		if text[i-1] != ':' {
			if text[i-1] != 'L' && !strings.Contains(before, "ine") {
				continue
			}
			length = len(joint.FindString(before))
		}
		p := place{pathStart(text, i-length), i - length, i}
		if length > 0 && p.start < p.pathEnd || strings.HasSuffix(before, "`:") {
			places = append(places, p)
		}
	}
	return places
}

// pathStart returns where the path that ends at an offset begins. Brackets belong
// to it only in pairs, as in "app/(shop)/[id].tsx".
func pathStart(text string, end int) int {
	start, balanced, open := end, end, 0
	for start > max(end-maxPath, 0) {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		switch {
		case (r == ')' || r == ']') && start < end:
			open++
		case (r == '(' || r == '[') && open > 0:
			open--
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_./\@~+-$%`, r):
			if r == ':' && isDrive(text, start) {
				return start - 2
			}
			return balanced
		}
		if start -= size; open == 0 {
			balanced = start
		}
	}
	return balanced
}

// isDrive reports whether "C:" stands before the slash at an offset.
func isDrive(text string, slash int) bool {
	return slash >= 2 && (text[slash] == '/' || text[slash] == '\\') && unicode.IsLetter(rune(text[slash-2])) &&
		(slash == 2 || !unicode.IsLetter(rune(text[slash-3])))
}

func (p place) end(text string) int { return p.number + len(lineRange.FindString(text[p.number:])) }

// afterCitation returns what follows the place that a text opens with, or "".
func afterCitation(text string) string {
	if places := placesIn(clip(text, maxTitle)); len(places) > 0 && places[0].start <= 1 &&
		fileName(text[places[0].start:places[0].pathEnd], false) != "" {
		return strings.TrimLeft(text[places[0].end(text):], "`:,-–— ")
	}
	return ""
}

func withoutPlaces(text string) string {
	var b strings.Builder
	done := 0
	for _, p := range placesIn(text) {
		b.WriteString(text[done:max(p.start, done)] + " ")
		done = p.end(text)
	}
	return b.String() + text[done:]
}

// findCitations returns the citations in Markdown, each once.
func findCitations(source string) []Citation { return citationsIn(withoutFences(source)) }

func hasCitation(source string) bool { return len(citationsIn(source)) > 0 }

// A spot is what all spellings of one citation have in common.
type spot struct {
	name string
	line int
}

func citationsIn(source string) []Citation {
	var found []Citation
	latest := map[spot]int{}
	add := func(c Citation, line, end string) {
		c.Line, _ = strconv.Atoi(line)
		if c.End, _ = strconv.Atoi(end); c.End <= c.Line {
			c.End = 0
		}
		// A link gives the same place twice, the second time in full.
		at := spot{baseName(c.Path), c.Line}
		if i, seen := latest[at]; seen && found[i].overlaps(c) {
			if found[i].End = max(found[i].End, c.End); len(c.Path) > len(found[i].Path) {
				found[i].Path = c.Path
			}
			return
		}
		latest[at], found = len(found), append(found, c)
	}
	file := ""
	for _, p := range placesIn(source) {
		if p.start < p.pathEnd {
			file = fileName(source[p.start:p.pathEnd], strings.HasSuffix(source[:p.start], "](https:"))
		}
		m := lineRange.FindStringSubmatch(source[p.number:])
		rest := source[p.number+len(m[0]):]
		if file == "" || notALine.MatchString(rest) {
			continue
		}
		c := Citation{Path: file, State: Unchecked, implied: p.start == p.pathEnd}
		add(c, m[1], m[2])
		for m := moreLines.FindStringSubmatch(rest); m != nil; m = moreLines.FindStringSubmatch(rest) {
			add(c, m[1]+m[3], m[2]+m[4])
			rest = rest[len(m[0]):]
		}
	}
	return found
}

// fileName returns the path in what precedes a line number, or "" if that is a
// host, a URL or a plain word.
func fileName(text string, linked bool) string {
	if linked {
		text = githubRef.ReplaceAllString(text, "")
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	text = strings.ReplaceAll(text, `\`, "/")
	ext := path.Ext(text)
	isFile := fileNames[path.Base(text)] ||
		extensionForm.MatchString(ext) && (strings.Contains(text, "/") || fileExtensions[strings.ToLower(ext[1:])])
	if !isFile || strings.Contains(text, "//") || strings.Contains(text, ".../") || strings.HasPrefix(text, "...") ||
		hostName.MatchString(text) || productNames[text] {
		return ""
	}
	// "~a.go:12" is an approximation, and "@a.go" a mention.
	if !strings.HasPrefix(text, "~/") {
		text = strings.TrimLeft(text, "@~")
	}
	return path.Clean(text)
}

// The bounds on the quotations of one finding: their number, and the runes of each.
const (
	maxQuotes      = 50
	maxQuoteLength = 200
)

// findQuotes returns what stands between backticks or double quotes within a line.
func findQuotes(source string) []string {
	var quotes []string
	for len(quotes) < maxQuotes {
		start := strings.IndexAny(source, "`\"")
		if start < 0 {
			break
		}
		mark := source[start : start+1]
		source = source[start+1:]
		quote, rest, closed := strings.Cut(source, mark)
		shortest := 2 + one(mark == `"`)
		if n := utf8.RuneCountInString(quote); closed && shortest <= n && n <= maxQuoteLength && !strings.Contains(quote, "\n") {
			quotes, source = append(quotes, squeeze(strings.TrimSuffix(quote, "()"))), rest
		}
	}
	return slices.DeleteFunc(quotes, func(quote string) bool { return len(quote) < 2 })
}
