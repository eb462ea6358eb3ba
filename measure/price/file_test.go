package price

import (
	"math"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func with(t *testing.T, text string) *Table {
	t.Helper()
	table, err := With([]byte(text), "p.csv")
	if err != nil {
		t.Fatal(err)
	}
	return table
}

var formsOfOnePrice = map[string]string{
	"plain":          "model,from,over,input,write,write_1h,read,output\nmine,2026-01-15,200000,2,2.5,4,0.1,10\n",
	"decimal commas": "Model price\n\nModel;From;Over;Input;Write;Write 1h;Read;Output\nMINE;15.01.2026;200.000;2,00 $;2,50 $;4;0,10;10\n",
	"vendor's words": "| Model ID | Valid from | Over | Base input ($/MTok) | 5m cache writes | 1h cache writes | Cache hits | Output per 1M tokens |\n" +
		"|-|-|-|-|-|-|-|-|\n| mine | Jan 15, 2026 | >200K | $2 / MTok | $2.50 | USD 4 | $0.10 | $10 |\n",
	"resaved": "#,model,alias,from,until,over,input,write,write_1h,read,output,fast,Notes\n1,mine,-,1/15/2026,n/a,2.00E+05,2,2.5,4,0.1,10,2x,10% off\n",
}

func TestFormsOfOnePrice(t *testing.T) {
	all := usage{Input: 1e5, Write: 1e5, Write1h: 1e5, Read: 1e5, Output: 1e5}
	for name, text := range formsOfOnePrice {
		t.Run(name, func(t *testing.T) {
			checkBills(t, with(t, text),
				bill{request{Model: "mine", Usage: all, Time: at("2026-01-15")}, 0.2 + 0.25 + 0.4 + 0.01 + 1, false},
				bill{request{Model: "mine", Usage: all, Time: at("2026-01-14")}, unpriced, false},
				bill{request{Model: "mine", Usage: small}, unpriced, false},
			)
		})
	}
}

func TestOwnRowsWinOnTheirDaysInAnyOrder(t *testing.T) {
	const model = "claude-opus-5"
	checkBills(t, with(t, "model,from,input,read,output\nclaude-opus-5,2026-10-01,2,0,10\nclaude-opus-5,2026-09-01,4,0,20\n"),
		bill{request{Model: model, Usage: small, Time: at("2026-08-31")}, 0.0075, false},
		bill{request{Model: model, Usage: small, Time: at("2026-09-30")}, 0.006, false},
		bill{request{Model: model, Usage: small, Time: at("2026-10-01")}, 0.003, false},
	)
}

func TestOwnRowKeepsTheBuiltinMultipliers(t *testing.T) {
	const model = "claude-opus-5"
	table := with(t, "model,input,read,output\nclaude-opus-5,2,0,10\nclaude-haiku-5-5,2,0,10\n")
	checkBills(t, table,
		bill{request{Model: model, Usage: small, Speed: transcript.Fast, US: true, Searches: 1}, 2.2*0.003 + 0.01, false},
		bill{request{Model: model, Usage: small, Speed: transcript.Batch}, 0.0015, false},
		bill{request{Model: "claude-haiku-5-5", Usage: usage{Input: 1e6}}, 2, false}, // but not the built-in tier
	)
	if rates, _ := table.Rates(&request{Model: model}); rates.Window != 1e6 || table.Cheaper(model) != "claude-sonnet-5-6" {
		t.Errorf("got a window of %d and the cheaper model %q", rates.Window, table.Cheaper(model))
	}
}

func TestPriceThatIsLeftOutMakesAFloor(t *testing.T) {
	checkBills(t, with(t, "model,input,write,read,output\na,2,,0.1,10\nb,2,2.5,0.1,10\n"),
		bill{request{Model: "a", Usage: usage{Write: 1e6}}, 2, true},
		bill{request{Model: "b", Usage: usage{Write: 1e6}}, 2.5, false},
		bill{request{Model: "b", Usage: usage{Write1h: 1e6}}, 2.5, true},
		bill{request{Model: "b", Usage: small, US: true}, 0.003, true},
		bill{request{Model: "b", Usage: small, Searches: 1}, 0.003, true},
		bill{request{Model: "b", Usage: small, Speed: transcript.Batch}, unpriced, false},
	)
}

func TestAliases(t *testing.T) {
	checkBills(t, with(t, "model,alias\nRelay,other\nother,claude-mythos-5\nclaude-opus-5,claude-sonnet-5\nclaude-opus-4.5,claude-opus-4-5\n"),
		bill{request{Model: "relay", Usage: small}, 0.015, false},
		bill{request{Model: "claude-opus-5", Usage: small}, 0.003, false},
		bill{request{Model: "claude-opus-4-5", Usage: small}, 0.0075, false},
	)
}

func TestDoubtfulFileNamesItsLine(t *testing.T) {
	const header = "model,alias,input,read,output,from,until,fast\n"
	for _, c := range []struct{ text, want string }{
		{header, "p.csv:1: there are no rows"},
		{"model,input,read,output,ending\na,1,1,1,2026-01-01\n", `p.csv:1: the column "ending" holds figures`},
		{"model,input per 1k tokens,read,output\na,0.003,1,1\n", `p.csv:1: the column "input per 1k tokens" is not in US dollars per million`},
		{"model,input_cost_per_token,read,output\na,0.003,1,1\n", `p.csv:1: the column "input_cost_per_token" is not in US`},
		{"model,input (€),read,output\na,1,1,1\n", `p.csv:1: the column "input (€)" is not in US`},
		{header + "a,,3e-06,3e-07,1.5e-05\n", `p.csv:2: input "3e-06" looks like a price per token`},
		{header + "a,,€3,1,1\n", `p.csv:2: input "€3" is not in US`},
		{header + "a,,1,,1\n", "p.csv:2: there is no read price"},
		{header + "a,,1,1,1,3/4/2026\n", `p.csv:2: from "3/4/2026" does not say for sure`},
		{header + "a,,1,1,1,2026-02-01,2026-02-01\n", "p.csv:2: the row would never apply"},
		{header + "a,,1,1,1,,,0\n", `p.csv:2: fast "0" would make those requests free`},
		{header + "a,,1,1,1\nA,,2,1,1\n", "p.csv:3: line 2 has other prices"},
		{header + ",gpt-5\n", "p.csv:2: the model is empty"},
		{header + "a,gpt-5,1,1,1\n", "p.csv:2: the row has an alias"},
		{header + "a,gpt-5\na,,1,1,1\n", "p.csv:2: another row also says"},
		{header + "a,opus\n", `p.csv:2: alias "opus" leads to no prices`},
		{header + "a,b\nb,a\n", `p.csv:2: alias "b" leads to no prices`},
		{header + "gpt-5,gpt-5.1\ngpt-5.1,gpt-5\n", `p.csv:2: alias "gpt-5.1" leads to no prices`},
	} {
		if _, err := With([]byte(c.text), "p.csv"); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range formsOfOnePrice {
		f.Add(text)
	}
	f.Add("model,alias,input,read,output,until,batch,window\na,b\nb,,1,0,2,31/1/2027,0.5,1M\nus.anthropic.claude-x-v1:0,a\n")
	f.Fuzz(func(t *testing.T, text string) {
		table := &Table{rows: map[string][]row{}, aliases: map[string]string{}, asOf: at("2026-12-25")}
		if err := table.read([]byte(text), "p.csv", userLayer); err != nil {
			if !strings.HasPrefix(err.Error(), "p.csv") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for alias := range table.aliases {
			if table.resolve(alias) == "" {
				t.Fatalf("alias %q leads nowhere", alias)
			}
		}
		for model := range table.rows {
			r := request{Model: model, Usage: usage{Input: 1e6, Write: 1, Write1h: 1, Read: 1, Output: 1}, Speed: transcript.Fast, US: true}
			if rates, _ := table.Rates(&r); model == "" || !(rates.Cost(r.Usage) >= 0) || math.IsInf(rates.Cost(r.Usage), 0) || rates.Window < 0 {
				t.Fatalf("%q has the rates %+v", model, rates)
			}
		}
	})
}
