package store

import (
	"context"
	"fmt"
	"time"

	codes "modernc.org/sqlite/lib"
)

const (
	// lockWait is how long a writer waits for others. Each holds the lock for one batch.
	lockWait = 2 * time.Minute
	// lockTry is how long SQLite itself waits, during which nothing can interrupt it.
	lockTry = 500 * time.Millisecond
	// lockRetry is the pause between two tries. SQLite refuses some locks at once, without waiting.
	lockRetry = 10 * time.Millisecond
	// noticeAfter is the wait that is worth telling a person of.
	noticeAfter = time.Second
)

type waitNoticeKey struct{}

// WithWaitNotice returns a context in which a long wait for a database's lock calls notice, once for each wait.
func WithWaitNotice(ctx context.Context, notice func(path string)) context.Context {
	return context.WithValue(ctx, waitNoticeKey{}, notice)
}

// whenUnlocked tries something again while another process has the lock, until ctx is done.
func (db *DB) whenUnlocked(ctx context.Context, try func() error) error {
	notice, _ := ctx.Value(waitNoticeKey{}).(func(string))
	for began := time.Now(); ; time.Sleep(lockRetry) {
		err := try()
		switch {
		case codeOf(err) != codes.SQLITE_BUSY || time.Since(began) > lockWait:
			return err
		case ctx.Err() != nil:
			return fmt.Errorf("%s is locked by another program: %w", db.path, ctx.Err())
		case notice != nil && time.Since(began) > noticeAfter:
			notice(db.path)
			notice = nil
		}
	}
}
