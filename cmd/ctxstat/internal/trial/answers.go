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
	case len(task.Bugs) == 0:
		return ""
	case task.PlanInHistory:
		return ledger.PlanInHistory
	case mark.ReadOutside:
		return ledger.ReadOutside
	}
	return ""
}

// pathWord matches a word of a command line that may be a path out of the clone.
var pathWord = regexp.MustCompile(`(?:^|[\s'"=(<:,])((?:/|~|\$\{?HOME\}?|\.\./|[A-Za-z]:[\\/])[^\s'"();|&<>,]*)`)

// readOutside reports whether an agent of a run in a clone read the checkout, the plan or the
// stage, or ran a command that names one of them. Other files, such as a library's, are harmless.
func (r *Runner) readOutside(ctx context.Context, source load.Source, clone string) bool {
	run, err := load.NewReader(func([]byte) transcript.Size { return transcript.Size{} }).Read(ctx, source)
	if err != nil {
		return false // it was read a moment ago
	}
	places := []string{r.Bench.Checkout.Root, r.Bench.Checkout.Main, r.Bench.scratch.Dir}
	if r.Plan.File != "" {
		places = append(places, r.Plan.File)
	}
	inHome := strings.NewReplacer("~", r.Host.Home, "$HOME", r.Host.Home, "${HOME}", r.Host.Home)
	reaches := func(name string, withAllBelow bool) bool {
		if strings.HasPrefix(name, "~") || strings.HasPrefix(name, "$") {
			name = inHome.Replace(name)
		}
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
		if strings.Contains(command, r.Bench.Checkout.Root+string(filepath.Separator)) { // which may have a space in it
			return true
		}
		for _, word := range pathWord.FindAllStringSubmatch(command, -1) {
			if reaches(word[1], false) {
				return true
			}
		}
	}
	return false
}

func isInside(dir, name string) bool {
	_, inside := repo.Inside(dir, name)
	return inside
}
