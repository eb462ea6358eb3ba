// Package textfile turns the bytes that users save into UTF-8 text.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes limits a file that is read whole: a report, sheet, snapshot or role.
const MaxBytes = 16 << 20

// NewReader returns r as UTF-8. Text that starts with a byte order mark, such as
// the UTF-16 that PowerShell's ">" writes, is decoded. Other text is left as it is.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll returns the text of r, which may be at most limit bytes long. Errors
// begin with name.
func ReadAll(r io.Reader, name string, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), limit+1))
	if err != nil {
		return nil, Explain(name, err)
	}
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB for this kind of file; check the path",
			name, limit>>20)
	}
	return text, nil
}

// Read returns the text of a file of at most MaxBytes.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer file.Close()
	return ReadAll(file, path, MaxBytes)
}

// Explain words a file error for a user: the name first, and no system call.
// "open /x/a.csv: permission denied" becomes "a.csv: permission denied".
func Explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check the path", name, fs.ErrNotExist)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
