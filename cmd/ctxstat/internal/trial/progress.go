package trial

import (
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ctxstat/ctxstat/report/show"
)

// A Progress writes a line for each finished trial and, at a terminal, keeps one live line for the present one.
type Progress struct {
	Out  io.Writer
	Live bool
	Cap  float64 // dollars

	lock       sync.Mutex
	name, step string
	began      time.Time
	ticker     *time.Timer
	// cents is outside the lock, so that the cap is still watched while a paused terminal holds up the line.
	cents atomic.Int64
}

const eraseLine = "\r\x1b[K"

// Begin starts the line of a trial.
func (p *Progress) Begin(name string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.name = name
	p.step = "cloning"
	p.began = time.Now()
	if p.Live {
		p.ticker = time.AfterFunc(0, p.draw)
	}
}

// Step says what the trial is doing.
func (p *Progress) Step(step string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.step = step
}

// Spend says how many dollars the call has spent so far.
func (p *Progress) Spend(dollars float64) { p.cents.Store(int64(math.Round(dollars * 100))) }

// End writes the trial's last line.
func (p *Progress) End(status string, dollars float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.step = status
	p.Spend(dollars)
	if p.Live {
		p.ticker.Stop()
		fmt.Fprint(p.Out, eraseLine)
	}
	fmt.Fprintln(p.Out, p.line())
	p.name = ""
}

func (p *Progress) draw() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.name != "" {
		fmt.Fprint(p.Out, eraseLine, p.line())
		p.ticker.Reset(time.Second / 4)
	}
}

func (p *Progress) line() string {
	// The figures come first, so that a long name is what gets cut.
	return show.Cut(fmt.Sprintf("%7s  $%.2f of $%.2f  %s: %s",
		time.Since(p.began).Round(time.Second), float64(p.cents.Load())/100, p.Cap, p.name, p.step))
}
