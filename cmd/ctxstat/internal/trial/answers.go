package trial

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A task's known bugs stand in the plan, and their fixes in the checkout. A
// trial that could read either says nothing of how well its arm finds bugs.

// leak returns how the answers could have reached a trial with some mark, if they could.
func leak(task *plan.Task, mark ledger.Trial) ledger.Leak {
	switch {
	case !task.HasAnswers():
		return ""
	case task.PlanInHistory:
		return ledger.PlanInHistory
	case mark.ReadOutside:
		return ledger.ReadOutside
	}
	return ""
}

// readOutside reports whether an agent of a run in a clone read the checkout, the plan or the
// stage, or ran a command that names one of them. Other files, such as a library's, are harmless.
func (r *Runner) readOutside(ctx context.Context, source load.Source, clone string) bool {
	run, err := load.NewReader(func([]byte) transcript.Size { return transcript.Size{} }).Read(ctx, source)
	if err != nil {
		return false // it was read a moment ago
	}
	places := []string{r.Bench.Checkout.Root, r.Bench.Checkout.Main, r.Bench.stageDir()}
	if r.Plan.File != "" {
		places = append(places, r.Plan.File)
	}
	reaches := func(name string, withAllBelow bool) bool {
		name = homeWord.ReplaceAllLiteralString(name, r.Host.Home)
		if !filepath.IsAbs(name) {
			name = filepath.Join(clone, r.Plan.Folder, name)
		}
		return !isInside(clone, name) && slices.ContainsFunc(places, func(place string) bool {
			return isInside(place, name) || withAllBelow && isInside(name, place)
		})
	}

	for _, a := range run.Actions {
		looks := a.Verb == transcript.Read || a.Verb == transcript.Search || a.Verb == transcript.Glance
		if looks && a.Status != transcript.Denied && reaches(a.Path, a.Verb != transcript.Read) {
			return true
		}
	}
	for _, command := range run.Commands {
		if slices.ContainsFunc(pathsIn(command), func(name string) bool { return reaches(name, false) }) {
			return true
		}
	}
	return false
}

var (
	homeWord = regexp.MustCompile(`^(~|\$HOME|\$\{HOME\})`)
	// pathStart matches where a path out of the clone may begin in a command line.
	pathStart = regexp.MustCompile(`(?:^|[\s'"=(<:,])(/|~|\$\{?HOME|\.\./|[A-Za-z]:[\\/])`)
	unquoted  = strings.NewReplacer(`\ `, " ", `"`, "", "'", "")
)

// longestPath bounds the search for a path's end, which a long script would make slow.
const longestPath = 256

// pathsIn returns what may be paths out of the clone in a command line. A path
// can hold spaces, in any kind of quotes, so it is tried up to each place where it might end.
func pathsIn(command string) (paths []string) {
	for _, match := range pathStart.FindAllStringSubmatchIndex(command, -1) {
		rest, _, _ := strings.Cut(command[match[2]:], "\n")
		rest = rest[:min(len(rest), longestPath)] + " "
		for end, c := range rest {
			if strings.ContainsRune(" \t'\"();|&<>,:", c) {
				paths = append(paths, unquoted.Replace(rest[:end]))
			}
		}
	}
	return paths
}

func isInside(dir, name string) bool {
	_, inside := repo.Inside(dir, name)
	return inside
}
