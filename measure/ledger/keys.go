package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// The key of a finding is a digest of its wording, and that of a defect ends in a digest of
// its path. Either would confirm a guess, so a redacted run has public keys instead, which
// say only where the thing stands in the run. Whoever has the whole run can work out the
// same public keys, and so turn them back.

// publicMark comes before the number that ends a public key.
const publicMark = "-#"

// Keys maps the keys of a run's findings, defects and additions to others.
type Keys map[string]string

// PublicKeys returns the public key for each one of a run that is not public yet.
func PublicKeys(l *Ledger, judgments []judgment.Judgment) Keys {
	type thing struct{ key, place string }
	var things []thing
	for _, f := range l.Findings {
		things = append(things, thing{key: f.Key, place: placeOfFinding(f)})
	}
	for _, d := range l.Defects {
		things = append(things, thing{key: d.Key, place: WithoutDigest(d.Key)})
	}
	for _, j := range judgments {
		key := strings.TrimSuffix(j.Key, judgment.AllOfIncident)
		switch {
		case j.Added || j.Subject == judgment.OfDefect:
			things = append(things, thing{key: key, place: WithoutDigest(key)})
		case j.Subject == judgment.OfFinding || j.Subject == judgment.OfMatch:
			things = append(things, thing{key: key, place: fmt.Sprint("judged-", j.At)}) // if it is no longer found
		}
	}

	taken := map[string]bool{}
	for _, t := range things {
		taken[t.key] = true
	}
	keys := Keys{}
	for _, t := range things {
		for n := 0; keys[t.key] == "" && !strings.Contains(t.key, publicMark); n++ {
			if public := fmt.Sprintf("%s%s%03d", t.place, publicMark, n); !taken[public] {
				taken[public] = true
				keys[t.key] = public
			}
		}
	}
	return keys
}

// placeOfFinding is a digest of what redaction keeps of a finding, and later turns do not change.
func placeOfFinding(f finding.Finding) string {
	lines := list.Map(f.Citations, func(c finding.Citation) int { return c.Line })
	return transcript.Digest(fmt.Sprint(f.Mentions[:min(len(f.Mentions), 1)], f.Grade(), lines))
}

// WithoutDigest returns a key without its last part, which depends on the text.
func WithoutDigest(key string) string { return key[:max(strings.LastIndex(key, "-"), 0)] }

// Reversed returns the keys that undo k.
func (k Keys) Reversed() Keys {
	reversed := Keys{}
	for from, to := range k {
		reversed[to] = from
	}
	return reversed
}

// Of returns the key that takes the place of one.
func (k Keys) Of(key string) string {
	stem := strings.TrimSuffix(key, judgment.AllOfIncident)
	if k[stem] == "" {
		return key
	}
	return k[stem] + key[len(stem):]
}

// Ledger returns a copy with the keys replaced.
func (k Keys) Ledger(l *Ledger) *Ledger {
	out := *l
	out.Findings = list.Map(l.Findings, func(f finding.Finding) finding.Finding {
		f.Key = k.Of(f.Key)
		return f
	})
	out.Defects = list.Map(l.Defects, func(d defect.Defect) defect.Defect {
		d.Key = k.Of(d.Key)
		return d
	})
	return &out
}

// Judgments returns a copy with the keys replaced.
func (k Keys) Judgments(judgments []judgment.Judgment) []judgment.Judgment {
	judgments = slices.Clone(judgments)
	for i, j := range judgments {
		judgments[i].Key = k.Of(j.Key)
	}
	return judgments
}
