package token

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Scale turns an o200k count into an estimate of what a family of models is
// billed for. Models with equal Scales share a tokenizer. Get one from
// [ScaleFor]; the zero Scale estimates everything at zero.
type Scale struct {
	factor   float64 // model tokens per o200k token
	framing  float64 // tokens around each item
	parallel float64 // further tokens around each of several tool results
}

// The coefficients were fitted on about 8,000 real steps that hold only tool
// results. docs/method.md gives their errors. Claude's tokenizer changed with
// version 4.7.
var (
	claudeBefore47 = Scale{factor: 1.148, framing: 20.5, parallel: 10.3}
	claudeFrom47   = Scale{factor: 1.594, framing: 10.1, parallel: 20.2}
	openAI         = Scale{factor: 1, framing: 11, parallel: -1.3}
	unscaled       = Scale{factor: 1}
)

// claudeVersion finds "4-5" in claude-opus-4-5-20251101 and "4" in claude-opus-4-20250514.
var claudeVersion = regexp.MustCompile(`claude\D*(\d+)(?:[-.](\d)\b)?`)

// ScaleFor returns the Scale of a model id. An unknown model keeps the raw count.
func ScaleFor(model string) Scale {
	model = strings.ToLower(model)
	if match := claudeVersion.FindStringSubmatch(model); match != nil {
		major, _ := strconv.Atoi(match[1])
		minor, _ := strconv.Atoi(match[2]) // 0 if there is none
		if major > 4 || (major == 4 && minor >= 7) {
			return claudeFrom47
		}
		return claudeBefore47
	}
	if strings.Contains(model, "gpt") || strings.Contains(model, "codex") {
		return openAI
	}
	return unscaled
}

// Estimate returns the size of an item of raw o200k tokens. parallel says that
// it is one of several tool results that arrive together.
func (s Scale) Estimate(raw int, parallel bool) int64 {
	size := s.factor*float64(raw) + s.framing
	if parallel {
		size += s.parallel
	}
	return int64(math.Round(size))
}
