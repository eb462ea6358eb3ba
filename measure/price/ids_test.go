package price

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// inputPrice returns the dollars for a million uncached tokens.
func inputPrice(table *Table, model, day string) float64 {
	rates, priced := table.Rates(&request{Model: model, Time: at(day)})
	if !priced {
		return unpriced
	}
	return math.Round(rates.Sending(1e9)) / 1e3
}

func TestIDsOfGatewaysAndClouds(t *testing.T) {
	for model, want := range map[string]float64{
		"openrouter/z-ai/glm-4.7":            0.6,
		"MiniMax-M2.5":                       0.3,
		"claude-opus-4-6-thinking":           5,
		"claude-4.6-opus-max-thinking":       5,
		"google/gemini-3.1-pro-high":         2,
		"gpt-5.4-mini-extra-high":            0.75,
		"gpt-5.1-codex-max-high":             1.25,
		"anthropic/claude-opus-5-fast":       10,
		"composer-2-fast":                    1.5,
		"openai/gpt-oss-120b:free":           0,
		"global.anthropic.claude-sonnet-4-6": 3,
		"eu.anthropic.claude-sonnet-4-6":     3.3,
		"us.anthropic.claude-opus-4-1-v1:0":  15,
		"gemini-3.8-flash":                   0.75,
		"gpt-5.2-codex-max":                  unpriced,
		"openrouter/auto":                    unpriced,
		"kimi-k2-thinking":                   unpriced,
		"claude-opus-5-7":                    unpriced,
	} {
		if got := inputPrice(nil, model, "2026-12-31"); got != want {
			t.Errorf("%s costs %v, want %v", model, got, want)
		}
	}
	if got := inputPrice(nil, "gemini-3.8-flash", "2027-01-01"); got != 1.5 {
		t.Errorf("after its introductory price it costs %v, want 1.5", got)
	}
}

func TestOnlyAdviceGuessesAPrice(t *testing.T) {
	guessing := Builtin().Guessing()
	for model, want := range map[string]float64{"claude-opus-9": 4, "claude-haiku-9": 0.1, "gpt-9-sol": 2, "house-heron": unpriced} {
		if got := inputPrice(guessing, model, "2026-12-31"); got != want {
			t.Errorf("%s is guessed at %v, want %v", model, got, want)
		}
	}
}

func TestLiteLLMPricesOnlyWhatTheTableLacks(t *testing.T) {
	entry := func(id, provider string, input float64) string {
		return fmt.Sprintf(`%q: {"mode": "chat", "litellm_provider": %q, "input_cost_per_token": %g, "output_cost_per_token": 1e-5}`,
			id, provider, input/1e6)
	}
	undated, err := ReadLiteLLM([]byte("{"+strings.Join([]string{
		`"sample_spec": {"mode": "one of: chat", "input_cost_per_token": 0}`,
		entry("gpt-5.4", "openai", 99),
		entry("openrouter/z-ai/glm-9", "openrouter", 4), entry("zai/glm-9", "zai", 6),
		entry("a/open", "a", 1), entry("b/open", "b", 2),
		entry("ollama/local", "ollama", 0),
	}, ",")+"}"), "file")
	if err != nil {
		t.Fatal(err)
	}
	table := Builtin()
	table.Undated = func() *Undated { return undated }
	for model, want := range map[string]float64{
		"gpt-5.4": 2.5, "GLM-9-thinking": 6, "glm-9-fast": unpriced,
		"z-ai/glm-9": 4, "a/open": 1, "open": unpriced, "local": unpriced, "sample_spec": unpriced,
	} {
		if got := inputPrice(table, model, "2026-12-31"); got != want {
			t.Errorf("%s costs %v, want %v", model, got, want)
		}
	}
	if rates, _ := table.Rates(&request{Model: "glm-9", Usage: usage{Read: 1}}); !rates.AtLeast || !rates.Undated {
		t.Errorf("a read without a price gives %+v", rates)
	}
	if _, err := ReadLiteLLM([]byte(`{"a": {`), "file"); err == nil {
		t.Error("half a file was read")
	}
}
