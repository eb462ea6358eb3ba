package trial

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/ctxstat/ctxstat/report/show"
)

// A Progress writes a line for each finished trial and, at a terminal, keeps one live line for the oldest that is under way.
type Progress struct {
	Out  io.Writer
	Live bool

	lock    sync.Mutex
	current []*task
	ticker  *time.Timer
}

// A task is one trial's line of progress.
type task struct {
	progress   *Progress
	purse      *purse
	name, step string
	began      time.Time
}

const eraseLine = "\r\x1b[K"

// begin starts the line of a trial.
func (r *Runner) begin(name string) *task {
	p := r.Progress
	p.lock.Lock()
	defer p.lock.Unlock()
	t := &task{progress: p, purse: &r.purse, name: name, step: "cloning", began: time.Now()}
	p.current = append(p.current, t)
	if p.Live && p.ticker == nil {
		p.ticker = time.AfterFunc(0, p.draw)
	}
	return t
}

// doing says what the trial is doing.
func (t *task) doing(step string) {
	t.progress.lock.Lock()
	defer t.progress.lock.Unlock()
	t.step = step
}

// end writes the trial's last line.
func (t *task) end(status string) {
	p := t.progress
	p.lock.Lock()
	defer p.lock.Unlock()
	t.step = status
	p.current = slices.DeleteFunc(p.current, func(other *task) bool { return other == t })
	if p.Live {
		fmt.Fprint(p.Out, eraseLine)
	}
	fmt.Fprintln(p.Out, show.Cut(t.line()))
}

func (p *Progress) draw() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if len(p.current) == 0 {
		p.ticker = nil
		return
	}
	line := p.current[0].line()
	if others := len(p.current) - 1; others > 0 {
		line += fmt.Sprintf(" (and %d more)", others)
	}
	fmt.Fprint(p.Out, eraseLine, show.Cut(line))
	p.ticker.Reset(time.Second / 4)
}

// line has the figures first, so that a long name is what gets cut.
func (t *task) line() string {
	return fmt.Sprintf("%7s  $%.2f of $%.2f  %s: %s",
		time.Since(t.began).Round(time.Second), t.purse.cap-t.purse.left(), t.purse.cap, t.name, t.step)
}
