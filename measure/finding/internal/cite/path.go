package cite

import (
	"net/url"
	"path"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// EndsWith reports whether name is a path or its last elements. A cited path
// begins after the last space in a name, so that is a boundary too.
func EndsWith(full, name string) bool {
	before, found := strings.CutSuffix(full, name)
	return found && (before == "" || strings.HasSuffix(before, "/") || strings.HasSuffix(before, " "))
}

// BaseName returns the part of a path that every citation of it ends with.
func BaseName(file string) string { return file[strings.LastIndexAny(file, "/ ")+1:] }

var (
	extensionForm = lazy.Regexp(`^\.(?:[a-z][a-z0-9]{0,9}|[RSC])$`)
	hostName      = lazy.Regexp(`^[\w.@-]+\.(?:com|org|net|io|dev|ai|co|edu|gov)/`)
	// githubPrefix is what precedes the path in a link to a file on GitHub.
	githubPrefix = lazy.Regexp(`^//github\.com/[^/]+/[^/]+/blob/[^/]+/`)
)

// A name without a folder must be known as that of a file: "db.prod:5432" and
// "self.count:0" have the form of places too.
var (
	fileExtensions = words.Set(`adoc asm astro bash bat bazel bzl c cc cfg cjs clj cljs cmake conf cpp cs csproj css
		csv cts cu cxx dart diff el elm env erb erl ex exs f90 feature fish fs gemspec gleam go gql gradle graphql
		groovy h hbs hcl heex hh hpp hrl hs htm html ini ipynb j2 java jinja jl js json jsonc jsonl jsx kt kts less
		lisp lock log lua m md mdc mdx mjs mk ml mli mm mod mts nim nix patch php pl plist pm prisma properties
		proto ps1 py pyi pyx r rake rb rs rst s sass sbt scala scss sh sol sql sum sv svelte svg swift tex tf tmpl
		toml tpl ts tsv tsx twig txt v vb vim vue xaml xml yaml yml zig zsh`)
	fileNames = words.Set(`Makefile Dockerfile Containerfile Gemfile Rakefile Justfile Jenkinsfile Procfile
		Vagrantfile Podfile Brewfile Caddyfile LICENSE README CODEOWNERS .gitignore .gitattributes .dockerignore
		.editorconfig .env.example .env.local .npmrc .bashrc .zshrc`)
	productNames = words.Set(`Node.js Next.js Vue.js Nuxt.js`)
)

// filePath returns the clean path in what precedes a line number, or "" if that
// is a host, a URL or a plain word. inLink says that it is a link's target, after "https:".
func filePath(text string, inLink bool) string {
	if inLink {
		text = githubPrefix().ReplaceAllString(text, "")
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	text = strings.ReplaceAll(text, `\`, "/")
	if !namesFile(text) {
		return ""
	}
	isAddress := strings.Contains(text, "//") || hostName().MatchString(text)
	isShortened := strings.Contains(text, ".../") || strings.HasPrefix(text, "...")
	if isAddress || isShortened || productNames[text] {
		return ""
	}
	// "~a.go:12" is an approximation, and "@a.go" a mention.
	if !strings.HasPrefix(text, "~/") {
		text = strings.TrimLeft(text, "@~")
	}
	return path.Clean(text)
}

// namesFile reports whether a path ends as that of a file does.
func namesFile(name string) bool {
	if fileNames[path.Base(name)] {
		return true
	}
	extension := path.Ext(name)
	if !extensionForm().MatchString(extension) {
		return false
	}
	return strings.Contains(name, "/") || fileExtensions[strings.ToLower(extension[1:])]
}
