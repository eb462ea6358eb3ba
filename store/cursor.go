package store

import (
	"encoding/json"
	"fmt"
)

// A cursor reads the JSON arrays that an encoder writes, a value at a time. A
// value past the end of its array is empty, and values that are not asked for
// are passed over. Strings share the memory of the text.
//
// A review reads every stored request, and a general parser takes five times as long.
type cursor struct {
	text string
	at   int
	err  error
}

func (c *cursor) fail() {
	if c.err == nil {
		c.err = fmt.Errorf("a list is malformed at byte %d", c.at)
	}
	c.at = len(c.text)
}

// more moves to the next value, and reports whether the array has one.
func (c *cursor) more() bool {
	if c.at < len(c.text) && c.text[c.at] == ',' {
		c.at++
	}
	return c.at < len(c.text) && c.text[c.at] != ']'
}

// open enters the next value, which is an array. It returns false if there is
// none, and otherwise close must follow.
func (c *cursor) open() bool {
	if !c.more() {
		return false
	}
	if c.text[c.at] != '[' {
		c.fail()
		return false
	}
	c.at++
	return true
}

func (c *cursor) mustOpen() {
	if !c.open() {
		c.fail()
	}
}

func (c *cursor) close() {
	for depth := 1; depth > 0; {
		switch more := c.more(); {
		case c.at == len(c.text):
			c.fail()
			return
		case !more:
			c.at, depth = c.at+1, depth-1
		case c.text[c.at] == '[':
			c.at, depth = c.at+1, depth+1
		case c.text[c.at] == '"':
			c.string()
		default:
			c.int()
		}
	}
}

// int reads a number, which is never negative.
func (c *cursor) int() (n int64) {
	if !c.more() {
		return 0
	}
	const maxDigits = 18
	end := c.at
	for ; end < len(c.text) && c.text[end]-'0' <= 9; end++ {
		n = 10*n + int64(c.text[end]-'0')
	}
	if end == c.at || end-c.at > maxDigits {
		c.fail()
		return 0
	}
	c.at = end
	return n
}

func (c *cursor) string() string {
	if !c.more() {
		return ""
	}
	start, escaped := c.at, false
	for end := start + 1; c.text[start] == '"' && end < len(c.text); end++ {
		switch c.text[end] {
		case '\\':
			end, escaped = end+1, true
		case '"':
			if c.at = end + 1; escaped {
				return c.unescape(c.text[start:c.at])
			}
			return c.text[start+1 : end]
		}
	}
	c.fail()
	return ""
}

func (c *cursor) unescape(quoted string) (text string) {
	if json.Unmarshal([]byte(quoted), &text) != nil {
		c.fail()
	}
	return text
}

func (c *cursor) strings() (all []string) {
	if c.open() {
		for c.more() {
			all = append(all, c.string())
		}
		c.close()
	}
	return all
}
