package token

import (
	"bytes"
	"unicode/utf8"
)

// lineBreaks are the breaks of Python's str.splitlines, apart from CRLF.
const lineBreaks = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"

// Lines counts lines as Python's splitlines does: blank lines and an
// unterminated last line count, CRLF is one break, and empty text has none.
func Lines(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	n := 1 // and one more for each break, unless it ends the text
	last, _ := utf8.DecodeLastRune(text)
	var buf [utf8.UTFMax]byte
	for _, r := range lineBreaks {
		sep := utf8.AppendRune(buf[:0], r)
		// Most breaks are rare, and looking for one byte is the quickest way to rule one out.
		if bytes.IndexByte(text, sep[len(sep)-1]) < 0 {
			continue
		}
		n += bytes.Count(text, sep)
		if r == '\r' {
			n -= bytes.Count(text, []byte("\r\n"))
		}
		if r == last {
			n--
		}
	}
	return n
}
