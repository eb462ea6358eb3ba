package price

import (
	"math"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

type (
	request = transcript.Request
	usage   = transcript.Usage
)

func at(text string) transcript.Time {
	layout := time.DateOnly
	if len(text) > len(layout) {
		layout = time.DateTime
	}
	moment, err := time.Parse(layout, text)
	if err != nil {
		panic(err)
	}
	return transcript.Time(moment.UnixMilli())
}

const unpriced = -1

// A bill is a request and what it should cost in dollars.
type bill struct {
	request
	want  float64
	floor bool
}

func checkBills(t *testing.T, table *Table, bills ...bill) {
	t.Helper()
	for i, b := range bills {
		got := float64(unpriced)
		rates, priced := table.Rates(&b.request)
		if priced {
			got = rates.Cost(b.Usage) + rates.Searching(b.Searches)
		}
		if math.Abs(got-b.want) > 1e-9 || rates.AtLeast != b.floor {
			t.Errorf("bill %d, %s: got %v (floor %t), want %v (floor %t)", i, b.Model, got, rates.AtLeast, b.want, b.floor)
		}
	}
}

// small costs a thousandth of the input price and a ten-thousandth of the output price.
var small = usage{Input: 1000, Output: 100}

func TestHourLongWritesCostMoreThanShortOnes(t *testing.T) {
	checkBills(t, Builtin(), bill{
		request: request{Model: "claude-sonnet-4-5", Usage: usage{Input: 1000, Write: 2000, Write1h: 10000, Read: 50000, Output: 100}},
		want:    0.003 + 0.0075 + 0.06 + 0.015 + 0.0015,
	})
}

func TestWholePromptChoosesOneTierForAllTokens(t *testing.T) {
	const haiku = "claude-haiku-5-5"
	long := usage{Input: 1000, Read: 299000, Output: 1000}
	checkBills(t, Builtin(),
		bill{request{Model: haiku, Usage: usage{Input: 50000, Read: 50000, Output: 1000}}, 0.005 + 0.0005 + 0.0005, false},
		bill{request{Model: haiku, Usage: usage{Input: 50000, Read: 51000, Output: 1000}}, 0.025 + 0.00255 + 0.0025, false},
		bill{request{Model: "claude-sonnet-4", Usage: long, Time: at("2026-04-30")}, 0.006 + 0.1794 + 0.0225, false},
		bill{request{Model: "claude-sonnet-4-6", Usage: long, Time: at("2026-03-13")}, 0.003 + 0.0897 + 0.015, false},
		bill{request{Model: "gpt-5.5", Usage: long}, 0.01 + 0.299 + 0.045, false},
		// A total of many requests, or of several passes, is not one long prompt.
		bill{request{Model: "gpt-5.5", Usage: long, Meter: transcript.Lump}, 0.005 + 0.1495 + 0.03, true},
		bill{request{Model: "gpt-5.5", Usage: long, Context: 150000}, 0.005 + 0.1495 + 0.03, false},
	)
}

func TestLoggedSpeedTakesThatModelsMultiplierOnThatDay(t *testing.T) {
	const opus = 0.005 + 0.0025
	checkBills(t, Builtin(),
		bill{request{Model: "claude-opus-5", Usage: small, Speed: transcript.Fast}, 2 * opus, false},
		bill{request{Model: "claude-opus-4-7", Usage: small, Speed: transcript.Fast, Time: at("2026-07-23")}, 6 * opus, false},
		bill{request{Model: "claude-opus-4-7", Usage: small, Speed: transcript.Fast, Time: at("2026-07-24")}, opus, true},
		bill{request{Model: "claude-opus-5", Usage: small, Speed: transcript.Fast, US: true, Searches: 2}, 2.2*opus + 0.02, false},
		bill{request{Model: "claude-opus-4-5", Usage: small, Speed: transcript.Batch, US: true}, opus / 2, false},
		bill{request{Model: "gpt-5.5", Usage: small, Speed: transcript.Fast}, 2.5 * 0.008, false},
		bill{request{Model: "gpt-5.5", Usage: small, Speed: transcript.Flex}, 0.004, false},
		bill{request{Model: "gpt-5.5", Usage: small, Speed: "warp"}, 0.008, true},
		bill{request{Model: "gpt-6.2-sol", Usage: small, Speed: transcript.Ultrafast, Time: at("2027-02-28")}, 3 * 0.003, false},
		bill{request{Model: "gpt-6.2-sol", Usage: small, Speed: transcript.Ultrafast, Time: at("2027-03-01")}, 6 * 0.003, false},
	)
}

func TestSpellingsOfAModelShareItsName(t *testing.T) {
	table := Builtin()
	for id, want := range map[string]string{
		"us.anthropic.claude-sonnet-4-5-20250929-v1:0":   "claude-sonnet-4-5",
		"eu.anthropic.claude-sonnet-4-20250514-v1:0[1m]": "claude-sonnet-4",
		"global.anthropic.claude-opus-4-6-v1":            "claude-opus-4-6",
		"anthropic/claude-sonnet-4.5":                    "claude-sonnet-4-5",
		"claude-sonnet-4-5@20250929":                     "claude-sonnet-4-5",
		"claude-opus-4-20250514":                         "claude-opus-4",
		"claude-opus-5-5[1m]":                            "claude-opus-5-5",
		"claude-mythos-5-2":                              "claude-fable-5-2",
		"gpt-5.4-2026-03-05":                             "gpt-5.4",
		"claude-mythos-5-1":                              "claude-fable-5-1",
		"GPT-5.4-mini":                                   "gpt-5.4-mini",
		"Relay-1":                                        "Relay-1",
	} {
		if got := table.Name(id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestUnknownModelIsNeitherFreeNorItsNeighbour(t *testing.T) {
	for _, model := range []string{
		"", "opus", "claude-opus-5-9", "claude-mythos-5-9", "openai.gpt-5.4", "gpt-5-4", "gpt-5.5-pro",
		"arn:aws:bedrock:x:0:profile/demo",
	} {
		checkBills(t, Builtin(), bill{request{Model: model, Usage: small}, unpriced, false})
	}
}

func TestPastDaysKeepTheirPrices(t *testing.T) {
	checkBills(t, Builtin(),
		bill{request{Model: "gpt-5.6-sol", Usage: small, Time: at("2026-08-20 23:59:59")}, 0.005 + 0.003, false},
		bill{request{Model: "gpt-5.6-sol", Usage: small, Time: at("2026-08-21")}, 0.004 + 0.002, false},
		bill{request{Model: "gpt-5.6-sol", Usage: small}, 0.004 + 0.002, false},
		bill{request{Model: "claude-sonnet-5", Usage: small, Time: at("2026-09-15")}, 0.002 + 0.001, false},
	)
}

func TestNilAndZeroTablesHaveTheBuiltinPrices(t *testing.T) {
	for name, table := range map[string]*Table{"nil": nil, "zero": {}} {
		t.Run(name, func(t *testing.T) {
			checkBills(t, table,
				bill{request{Model: "gpt-5.6-sol", Usage: small}, 0.004 + 0.002, false},
				bill{request{}, unpriced, false},
			)
			if got := table.Name("claude-opus-5-5[1m]"); got != "claude-opus-5-5" {
				t.Errorf("got the name %q", got)
			}
			if got := table.Cheaper("claude-opus-5"); got != "claude-sonnet-5-6" {
				t.Errorf("got the cheaper model %q", got)
			}
			if got := table.Unmatched(); got != nil {
				t.Errorf("got the unmatched models %q", got)
			}
			if _, priced := table.Rates(nil); priced {
				t.Error("a nil request is priced")
			}
		})
	}
}

func TestBuiltinTableIsCoherent(t *testing.T) {
	table := Builtin()
	for model, rows := range table.rows {
		for _, r := range rows {
			rising := r.read.value < r.input.value && r.input.value <= r.write.value && r.write.value < r.output.value
			if !rising {
				t.Errorf("line %d: the prices do not rise from read to output", r.line)
			}
			for _, day := range []transcript.Time{1, r.from, r.until} {
				if _, priced := table.Rates(&request{Model: model, Time: day}); !priced {
					t.Errorf("line %d leaves days without a price", r.line)
				}
			}
		}
		own, _ := table.Rates(&request{Model: model})
		if other := table.Cheaper(model); other != "" {
			if rates, priced := table.Rates(&request{Model: other}); !priced || rates.Cost(small) >= own.Cost(small) {
				t.Errorf("%s is not cheaper than %s", other, model)
			}
		}
	}
}
