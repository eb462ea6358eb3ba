package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func read(text string) (*Sheet, error) {
	column := func(header string) string {
		if words := Words(header); len(words) > 0 && (words[0] == "name" || words[0] == "value") {
			return words[0]
		}
		return ""
	}
	return Read([]byte(text), "s.csv", Layout{Column: column, Required: []string{"name"}, Units: true})
}

func mustRead(t *testing.T, text string) *Sheet {
	t.Helper()
	s, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFormsOfOneTable(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                 "name,value\na b,1\nc,2\n",
		"semicolons and CRLF":   "name;value\r\na b;1\r\nc;2",
		"tabs and CR":           "name\tvalue\ra b\t1\rc\t2\r",
		"Markdown":              "| **Name** | Value |\n|:--|--:|\n| `a b` | 1 |\n| c | **2** |\n",
		"fenced":                "```csv\nname,value\na b,1\nc,2\n```\n",
		"title and empty rows":  "Name\nsep=,\n,\nname,value\n\na b,1\n,\nc,2\n,\n",
		"comment":               "name,value\n# left out,3\na b,1\nc,2\n",
		"quoted and padded":     "\"name\", \"value\"\n\" a  b \", \"1\"\nc ,2\n",
		"other column order":    "remark,VALUE,Name\nx,1,a b\n5\" disk,2,c\n",
		"remark on two lines":   "name,value,remark\na b,1,\"x,\ny\"\nc,2,\n",
		"header repeated":       "name,value\na b,1\nName,Value\nc,2\n",
		"units below":           "name,value\n,(x1000)\na b,1\nc,2\n",
		"spare comma on all":    "name,value\na b,1,\nc,2,\n",
		"unseen characters":     "name,value\na\u00a0b\x00,\x1b[1m1\x1b[0m\n\u200bc,２\n",
		"the exact header wins": "name,value before,Value (k)\na b,7,1\nc,8,2\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := mustRead(t, text)
			var got []string
			for _, row := range s.Rows {
				got = append(got, s.Cell(row, "name")+"="+s.Cell(row, "value"))
			}
			if want := []string{"a b=1", "c=2"}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"open quote":             {"name,value,remark\na,1,\"oops\nb,2,\n", "s.csv:2: a quote is not closed"},
		"unquoted decimal comma": {"name,value\n\na,0,5\n", "s.csv:3: more cells"},
		"shift into an empty":    {"name,x,value\na,1,2\nb,0,5,\n", "s.csv:3: more cells"},
		"two columns alike":      {"title\nname,value a,value b\n", `s.csv:2: "value a" and "value b"`},
		"another header below":   {"name,value,x\na,1,2\nname,x,value\nb,3,4\n", "s.csv:3: a second header"},
		"Latin-1":                {"name,value\nPr\xfcfung,1\n", "s.csv:2: the text is not UTF-8"},
		"no header":              {"a,1\n", "s.csv: no header names name"},
	} {
		if _, err := read(c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestTicketNumberIsNoComment(t *testing.T) {
	if s := mustRead(t, "name,value\n# 12,1\n#13,2\n"); len(s.Rows) != 2 {
		t.Errorf("got %d rows, want 2", len(s.Rows))
	}
}

// sheetWith returns a sheet whose one value is all that it shows of its conventions.
func sheetWith(t *testing.T, separator, value string) *Sheet {
	t.Helper()
	s := mustRead(t, fmt.Sprintf("name%svalue\na%[1]s%q\n", separator, value))
	s.LearnDecimalMark("value")
	s.LearnDayOrder("value")
	return s
}

const refused = -1

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		separator, beside, text string
		want                    float64
	}{
		{",", "", "0.41", 0.41}, {";", "", "0,41", 0.41}, {",", "", ".5", 0.5}, {",", "", "4.1E-01", 0.41}, {";", "", "4,190E+04", 41900},
		{",", "", "1,234.5", 1234.5}, {";", "", "1.234,5", 1234.5}, {";", "", "1 234,5", 1234.5}, {";", "", "1'234.5", 1234.5},
		{";", "", "0.125", 0.125},
		{",", "", "1.234", 1.234}, {";", "0.5", "1.234", 1.234}, {";", "0,5", "1.234", 1234}, {";", "0,5", "1,234", 1.234},
		{";", "", "1.234", refused}, {",", "", "1,234", refused},
		{",", "", "12'30", refused}, {",", "", "3 4", refused}, {",", "", "3¹", refused}, {",", "", "-1", refused},
		{",", "", "inf", refused}, {",", "", "1e99", refused}, {",", "", "", refused},
	} {
		got, err := sheetWith(t, c.separator, c.beside).Number(tidy(c.text))
		if (err != nil) != (c.want == refused) || err == nil && got != c.want {
			t.Errorf("%q beside %q, parted by %q: got %v, %v; want %v", c.text, c.beside, c.separator, got, err, c.want)
		}
	}
	if _, err := sheetWith(t, ";", "").Number("1.234"); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("got %v, want ErrAmbiguous", err)
	}
}

func TestTokens(t *testing.T) {
	s := sheetWith(t, ",", "")
	for _, c := range []struct {
		cell, header string
		want         float64
	}{
		{"41900", "", 41900}, {"41,900", "", 41900}, {"41.900", "", 41900}, {"41900.0", "", 41900}, {"4.190E+04", "", 41900},
		{"41.9k", "", 41900}, {"41,9 K tokens", "", 41900}, {"1.1M", "", 1100000}, {"1,1 Mio.", "", 1100000},
		{"41.9", "Tokens (k)", 41900}, {"42", "Tokens (1000s)", 42000}, {"42", "Tokens ('000)", 42000}, {"1.5M", "Tokens (k)", 1500000},
		{"41.9", "Tokens", refused}, {"1,234k", "", refused},
	} {
		if got, err := s.Tokens(c.cell, c.header); (err != nil) != (c.want == refused) || err == nil && got != c.want {
			t.Errorf("%q under %q: got %v, %v; want %v", c.cell, c.header, got, err, c.want)
		}
	}
}

func TestDay(t *testing.T) {
	for _, c := range []struct{ beside, text, want string }{
		{"", "2026-03-04", "2026-03-04"}, {"", "2026/3/4", "2026-03-04"}, {"", "4.3.2026", "2026-03-04"}, {"", "Mar 4, 2026", "2026-03-04"},
		{"", "4-Mar-26", "2026-03-04"}, {"", "2026-03-04 00:00:00", "2026-03-04"}, {"", "2026-03-04T00:00:00Z", "2026-03-04"},
		{"15/1/2026", "4/3/2026", "2026-03-04"}, {"1/15/2026", "4/3/2026", "2026-04-03"},
		{"", "4/3/2026", ""}, {"", "46037", ""}, {"", "2026-02-30", ""}, {"", "2026-03-04 12:00", ""},
	} {
		got := ""
		if day, err := sheetWith(t, ",", c.beside).Day(c.text); err == nil {
			got = day.Format(time.DateOnly)
		}
		if got != c.want {
			t.Errorf("%q beside %q: got %q, want %q", c.text, c.beside, got, c.want)
		}
	}
}
