// Package client says which clients ctxstat reads, and what their logs can tell.
package client

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// Names returns the clients' names as a phrase, such as "A, B or C" for the conjunction "or".
func Names(conjunction string) string {
	var names []string
	for _, c := range clients.All() {
		names = append(names, c.Name)
	}
	return english.WordSeries(names, conjunction)
}

// IDs returns the clients' ids as a phrase, like Names.
func IDs(conjunction string) string {
	var ids []string
	for _, c := range clients.All() {
		ids = append(ids, string(c.ID))
	}
	return english.WordSeries(ids, conjunction)
}

// Parse returns the client that a person means by a word, in any letter case.
func Parse(word string) (transcript.Client, bool) {
	word = strings.ToLower(word)
	for _, c := range clients.All() {
		if word == string(c.ID) || slices.Contains(c.Aliases, word) {
			return c.ID, true
		}
	}
	return "", false
}

// SetTraits fills in what follows from a run's client and its version.
func SetTraits(t *transcript.Tally) {
	if c, known := clients.Of(t.Client); known {
		t.TotalsOnly = c.TotalsOnly
		t.Erases = c.Erases
		t.TotalsRunOn = c.TotalsRunOn != nil && c.TotalsRunOn(t.Version)
	}
}

// WhyNotRead completes "FILE ..." for a text that a client wrote in a form that
// is not read. For any other text it returns "".
func WhyNotRead(text []byte) string {
	for _, c := range clients.All() {
		if c.WhyNotRead == nil {
			continue
		}
		if why := c.WhyNotRead(text); why != "" {
			return why
		}
	}
	return ""
}

// ExportFormats returns the formats that there are.
func ExportFormats() (formats []transcript.ExportFormat) {
	for _, c := range clients.All() {
		if c.ExportColumn != nil {
			formats = append(formats, transcript.ExportFormat{Client: c.ID, Name: c.Name, Column: c.ExportColumn})
		}
	}
	return formats
}

// Settings tells what the clients can be set to, and what they do when they are not.
type Settings struct{}

// How says how a user makes a setting. It returns "" if that is not known to be possible.
func (Settings) How(s transcript.Setting) string {
	if c, known := clients.Of(s.Client); known && c.Setting != nil {
		return c.Setting(s)
	}
	return ""
}

// CompactsAt returns the size at which a client compacts a window by default, or 0 if that is not known.
// The window's limit is given as it was logged and as it is listed.
func (Settings) CompactsAt(id transcript.Client, logged, listed int64) int64 {
	if c, known := clients.Of(id); known && c.CompactsAt != nil {
		return c.CompactsAt(logged, listed)
	}
	return 0
}

// Explorer returns a client's built-in role for searching, or "".
func Explorer(id transcript.Client) string {
	if c, known := clients.Of(id); known {
		return c.Explorer
	}
	return ""
}

// CanAskFor reports whether a role is one that a prompt can name, and so one that a plan can test.
func CanAskFor(role string) bool {
	return role != transcript.UnknownRole &&
		!slices.ContainsFunc(clients.All(), func(c *descriptor.Client) bool { return slices.Contains(c.Nameless, role) })
}
