package price

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

// The columns of a price file, besides model and alias. Each list holds the one before it.
var (
	rateColumns   = []string{"input", "write", "write_1h", "read", "output"}
	numberColumns = slices.Concat(rateColumns, []string{"over", "window", "search", "fast", "ultrafast", "batch", "us", "regional"})
	valueColumns  = slices.Concat(numberColumns, []string{"from", "until", "cheaper"})
)

// fillers are the words of a header that do not tell one column from another.
var fillers = strings.Fields(`
	usd eur gbp per mtok m 1m million 1k 1000 k thousand token tokens
	price prices cost rate base multiplier x
	cache 5m 30m web searches context
	id name valid effective date`)

// synonyms gives the column for other headers, once their fillers are dropped.
var synonyms = map[string]string{
	"in":             "input",
	"out":            "output",
	"writes":         "write",
	"creation":       "write",
	"creation_input": "write",
	"1h_write":       "write_1h",
	"1h_writes":      "write_1h",
	"creation_1h":    "write_1h",
	"reads":          "read",
	"read_input":     "read",
	"cached":         "read",
	"cached_input":   "read",
	"hit":            "read",
	"hits":           "read",
	"since":          "from",
}

// column returns the column that a header names, or "". For example,
// "Base input ($/MTok)" is input, and "1h cache writes" is write_1h.
func column(header string) string {
	words := slices.DeleteFunc(sheet.Words(header), func(word string) bool { return slices.Contains(fillers, word) })
	name := strings.Join(words, "_")
	if name == "model" || name == "alias" || slices.Contains(valueColumns, name) {
		return name
	}
	return synonyms[name]
}

var (
	rowNumberHeaders = []string{"", "id", "no", "index", "row"}
	remarkWords      = strings.Fields(`
		note notes comment comments remark remarks source sources url updated checked released`)
)

// isRemark reports whether a header is that of free text, or of the rows' numbers.
func isRemark(header string) bool {
	words := sheet.Words(header)
	if slices.Contains(rowNumberHeaders, strings.Join(words, " ")) {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(remarkWords, word) })
}

// otherUnit matches a header or a cell that is not in US dollars per million tokens.
var otherUnit = regexp.MustCompile(`(?i)` +
	`[€£¥₹¢]|\b(?:eur|gbp|cents?)\b` + // another currency
	`|(?:per|/)[ _]?(?:tok(?:en)?\b|1? ?k|1[,. ]?000(?:$|[^,. \d]| \D)|thousand)`) // per token or per thousand

// checkHeader refuses a sheet whose figures would be misread or left unused.
func checkHeader(s *sheet.Sheet) error {
	if s.Rows == nil {
		return s.HeaderErrorf("there are no rows below the header; add one for each model")
	}
	for _, name := range rateColumns {
		if header := s.Header(name); otherUnit.MatchString(header) {
			return s.HeaderErrorf("the column %q is not in US dollars per million tokens; convert it", header)
		}
	}
	for _, header := range s.Unread() {
		if !isRemark(header) {
			return s.HeaderErrorf(
				"the column %q holds figures that would not be used; correct its name, or call it notes", header)
		}
	}
	return nil
}
