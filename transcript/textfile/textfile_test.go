package textfile_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func TestByteOrderMarkChoosesTheEncoding(t *testing.T) {
	for _, saved := range []string{"é!", "\ufeffé!", "\xff\xfe\xe9\x00!\x00", "\xfe\xff\x00\xe9\x00!"} {
		text, err := textfile.ReadAll(strings.NewReader(saved), "name", 10)
		lt.Must(t, err)
		lt.Equal(t, string(text), "é!")
	}
}

func TestTextPastTheLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	_, err := textfile.ReadAll(strings.NewReader(strings.Repeat("x", limit)), "name", limit)
	lt.Must(t, err)
	_, err = textfile.ReadAll(strings.NewReader(strings.Repeat("x", limit+1)), "name", limit)
	lt.Fails(t, err, "name: larger than the limit of 1 MiB")
}

func TestErrorsNameTheFileAndNoSystemCall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent")
	_, err := textfile.Read(path)
	lt.Fails(t, err, path+": file does not exist; check the path")
	lt.Equal(t, errors.Is(err, fs.ErrNotExist), true)
	denied := &fs.PathError{Op: "open", Path: "/x/a", Err: fs.ErrPermission}
	lt.Equal(t, textfile.Explain("a", denied).Error(), "a: permission denied")
}
