// Package scratch makes private folders that do not outlive ctxstat, however it ends.
//
// A folder is locked while it is in use, and the system drops the lock of a process that dies.
// ctxstat starts itself a second time to wait for that and clear up. What even that misses, as
// after a power cut, is cleared when the next folder is made in the same place.
package scratch

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
)

const (
	prefix   = "ctxstat-scratch-"
	lockName = "lock"
	// cleanerName is the name under which ctxstat starts itself to clear up.
	cleanerName = "ctxstat-cleaner"
)

// A Folder is a scratch folder that is in use.
type Folder struct {
	Dir     string
	keep    string
	lock    *flock.Flock
	cleaner *exec.Cmd
}

// New makes a folder within another. keep, unless it is empty, names a subfolder whose files must not
// be lost: in the end they move to the subfolder of that name in the parent. The caller closes the folder.
func New(parent, keep string) (*Folder, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	clearAbandoned(parent, keep)
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, keep: keep, lock: flock.New(filepath.Join(dir, lockName))}
	f.cleaner = &exec.Cmd{Path: self, Args: []string{cleanerName, dir, keep}, Dir: parent, Env: []string{}}
	child.Detach(f.cleaner)
	err = f.lock.Lock()
	if err == nil {
		err = f.cleaner.Start()
	}
	if err != nil {
		Remove(dir)
		return nil, err
	}
	return f, nil
}

// Close removes the folder. If the files to keep cannot be moved, it leaves them and fails.
func (f *Folder) Close() error {
	_ = f.cleaner.Process.Kill() // it only waits
	_ = f.cleaner.Wait()
	err := handOver(f.Dir, f.keep)
	_ = f.lock.Unlock() // Windows removes no file that is open
	if err == nil {
		Remove(f.Dir)
	}
	return err
}

// CleanIfAsked does the work of a cleaner and exits, if the program was started as one.
func CleanIfAsked() {
	if os.Args[0] != cleanerName {
		return
	}
	dir, keep := os.Args[1], os.Args[2]
	if lock := existingLock(dir); lock.Lock() == nil && lock.Unlock() == nil {
		time.Sleep(time.Second) // for the guards to end what still writes there
		clearAbandoned(filepath.Dir(dir), keep)
	}
	os.Exit(0)
}

// existingLock returns the lock of a folder. It is never created, since the folder may be one that is just being made.
func existingLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
}

// clearAbandoned removes the scratch folders within another that no process has locked.
func clearAbandoned(parent, keep string) {
	entries, _ := os.ReadDir(parent) // what cannot be listed cannot be cleared
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock := existingLock(dir)
		if free, _ := lock.TryLock(); free && lock.Unlock() == nil && handOver(dir, keep) == nil {
			Remove(dir)
		}
	}
}

// handOver moves the files below a folder's subfolder to the same place in its parent.
func handOver(dir, subfolder string) error {
	if _, err := os.Stat(filepath.Join(dir, subfolder)); subfolder == "" || err != nil {
		return nil //nolint:nilerr // there is nothing to move
	}
	return fs.WalkDir(os.DirFS(dir), subfolder, func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(filepath.Dir(dir), name)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		}
		return os.Rename(filepath.Join(dir, name), target)
	})
}

// Remove removes a folder, in which a build may have left folders that cannot be written.
func Remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error { // what is left is only scratch
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700) //nolint:gosec // a folder, and no link
		}
		return err
	})
	os.RemoveAll(dir)
}
