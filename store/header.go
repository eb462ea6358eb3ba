package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// The header with which every SQLite file begins. Offsets are in bytes, and
// numbers are big-endian and 4 bytes long.
const (
	headerSize          = 100
	sqliteMagic         = "SQLite format 3\x00"
	userVersionOffset   = 60
	applicationIDOffset = 68
)

// applicationID marks an SQLite file as ctxstat's. It spells "ctxs".
const applicationID = 0x63747873

// IsDatabase reports whether a regular file is an SQLite database.
func IsDatabase(path string) bool {
	header, err := readHeader(path)
	return err == nil && bytes.HasPrefix(header, []byte(sqliteMagic))
}

// IsOurs reports whether a file is a ctxstat database, of any version.
func IsOurs(path string) bool {
	header, err := readHeader(path)
	return err == nil && isOurs(header)
}

// checkHeader returns an error unless a file is empty, or is a database that this
// version can use. It reads the bytes itself, since SQLite may write to a file
// that it merely opens.
func checkHeader(path string) error {
	header, err := readHeader(path)
	if err != nil {
		return err
	}
	if len(header) == 0 {
		return nil
	}
	if !isOurs(header) {
		return fmt.Errorf("%s is not a ctxstat database, and was left as it is; name another file", path)
	}
	version := binary.BigEndian.Uint32(header[userVersionOffset:])
	return checkVersion(path, int(version))
}

// isOurs reports whether a header is that of a ctxstat database.
func isOurs(header []byte) bool {
	if len(header) < applicationIDOffset+4 || !bytes.HasPrefix(header, []byte(sqliteMagic)) {
		return false
	}
	return binary.BigEndian.Uint32(header[applicationIDOffset:]) == applicationID
}

// readHeader returns the first headerSize bytes of a file, or all of a shorter one.
func readHeader(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	defer file.Close()
	header, err := io.ReadAll(io.LimitReader(file, headerSize))
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	return header, nil
}
