package outfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// Write makes a file with what write writes. The file is whole, or else as it was before.
func Write(name string, write func(io.Writer) error) error {
	path := name
	if target, err := filepath.EvalSymlinks(name); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil {
		// Opening it also shows whether it may be replaced.
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return Explain(name, err)
		}
		if !old.Mode().IsRegular() { // a device or a pipe has no draft
			return Explain(name, cmp.Or(write(existing), existing.Close()))
		}
		_ = existing.Close() // nothing was written
	}

	const forSharing = 0o666 // the umask applies
	draftPath := filepath.Join(filepath.Dir(path), ".ctxstat-"+rand.Text())
	draft, err := os.OpenFile(draftPath, os.O_CREATE|os.O_EXCL|os.O_WRONLY, forSharing)
	if err != nil {
		return Explain(name, err)
	}
	defer os.Remove(draftPath)
	if old != nil {
		_ = draft.Chmod(old.Mode()) // not every file system has modes
	}
	if err := cmp.Or(write(draft), draft.Sync(), draft.Close()); err != nil {
		return Explain(name, err)
	}
	return Explain(name, os.Rename(draftPath, path))
}

// Explain words a failure to write a file, where what does not exist is its folder.
func Explain(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: there is no folder %s; create it first", name, filepath.Dir(name))
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("interrupted; %s is as it was", name)
	}
	return textfile.Explain(name, err)
}
