package store

// A coder either writes values as nested JSON arrays or reads them back. A value's position
// says what it is, so both directions must agree on the order. They do, because one function
// serves for both:
//
//	func codeSpan(c *coder, span *transcript.Span) {
//		codeInt(c, &span.Start) // written from there, or read into it
//		codeInt(c, &span.End)
//	}
//
// Writing changes no value.
type coder struct {
	reading bool
	in      arrayReader
	out     arrayWriter
}

// newReader returns a coder that reads a text. The zero coder writes.
func newReader(text string) *coder { return &coder{reading: true, in: arrayReader{text: text}} }

// open begins an array, which has to be there when reading.
func (c *coder) open() {
	if !c.reading {
		c.out.open()
	} else if !c.in.open() {
		c.in.fail()
	}
}

// close ends an array.
func (c *coder) close() {
	if c.reading {
		c.in.close()
	} else {
		c.out.close()
	}
}

// has reports whether an optional value at the end of an array is to be coded: when
// writing, if it is set, and when reading, if the array goes on.
func (c *coder) has(isSet bool) bool {
	if c.reading {
		return c.in.more()
	}
	return isSet
}

func codeInt[T ~int | ~int64](c *coder, n *T) {
	if c.reading {
		*n = T(c.in.int())
	} else {
		c.out.int(int64(*n))
	}
}

func codeString[T ~string](c *coder, s *T) {
	if c.reading {
		*s = T(c.in.string())
	} else {
		c.out.string(string(*s))
	}
}

func codeStrings(c *coder, list *[]string) {
	if c.reading {
		*list = c.in.strings()
	} else {
		c.out.strings(*list)
	}
}

// codeFlags codes some bools as the bits of one number, the first as its lowest.
func codeFlags(c *coder, flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	codeInt(c, &bits)
	if c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// codeList codes a list as an array that has an array of fields for each element.
// Reading appends to the list.
func codeList[T any](c *coder, list *[]T, codeFields func(*coder, *T)) {
	c.open()
	for i := 0; c.has(i < len(*list)); i++ {
		at := i
		if c.reading {
			at = len(*list)
			*list = append(*list, *new(T))
		}
		c.open()
		codeFields(c, &(*list)[at])
		c.close()
	}
	c.close()
}
