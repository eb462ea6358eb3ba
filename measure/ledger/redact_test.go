package ledger

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/transcript"
)

// eachText visits every string in a value, by the type and name of its field. It gives each list and pointer an element.
func eachText(v reflect.Value, field string, visit func(field string, text reflect.Value)) {
	switch v.Kind() {
	case reflect.String:
		visit(field, v)
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachText(v.Elem(), field, visit)
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachText(v.Index(0), field, visit)
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() {
				eachText(v.Field(i), v.Type().Name()+"."+f.Name, visit)
			}
		}
	case reflect.Map:
		if field != "Ledger.Prompts" { // which are never stored
			panic(field + " is of a kind that this test cannot fill")
		}
	case reflect.Interface, reflect.Array:
		panic(field + " is of a kind that this test cannot fill")
	}
}

// A new field of text fails this test until it is either redacted or listed as safe.
func TestRedactionKeepsOnlyTheFieldsThatAreSafe(t *testing.T) {
	const private = "/private"
	run := struct {
		Ledger    *Ledger
		Judgments []judgment.Judgment
	}{}
	eachText(reflect.ValueOf(&run).Elem(), "", func(field string, text reflect.Value) {
		switch field { // of the kinds whose labels and keys can give something away
		case "Item.Kind":
			text.SetString(string(transcript.Result))
		case "Entry.Kind":
			text.SetString(string(transcript.FileEntry))
		case "Judgment.Subject":
			text.SetString(string(judgment.OfFinding))
		default:
			text.SetString(private + "_" + field)
		}
	})
	redactor, public := Redactor("salt"), PublicKeys(run.Ledger, run.Judgments)
	run.Ledger = public.Ledger(redactor.Ledger(run.Ledger))
	run.Judgments = public.Judgments(redactor.Judgments(run.Judgments))

	safe := strings.Fields(`
		Tally.ID Tally.Client Tally.Version Tally.Effort Tally.Skills
		Window.ID Window.Parent Window.Kind Window.Role Window.Coverage Window.NextBreak Delegation.CallID Delegation.Ending
		Payment.Payer Payment.Plan Limit.Name Limit.Plan Request.MissReason Request.Meter Request.Speed Request.Break Item.Tool Item.CallID Item.Agents Row.Class Warning.Code
		Finding.AlsoBy Finding.Response Mention.Window Citation.State
		Defect.Kind Defect.By Defect.Tool Defect.Victim Write.Window Write.Tool Write.Outcome
		Trial.Conditions Trial.Baseline Trial.LastArm Trial.Rule Trial.Leak Judgment.Status Judgment.Judge Judgment.Origin`)
	eachText(reflect.ValueOf(&run).Elem(), "", func(field string, text reflect.Value) {
		_, source, isKept := strings.Cut(text.String(), private+"_")
		source, _, _ = strings.Cut(source, `"`) // a warning quotes its code
		if isKept && !slices.Contains(safe, source) {
			t.Errorf("%s keeps %s", field, text)
		}
	})
}

func TestOnlyPublicNamesOfModelsAreKept(t *testing.T) {
	redactor := Redactor("salt")
	const arn = "arn:aws:bedrock:us-east-1:111122223333:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0"
	for id, want := range map[string]string{
		"claude-opus-9[1m]":                 "claude-opus-9[1m]",
		"composer-2.5":                      "composer-2.5",
		"acme.anthropic.claude-sonnet-4-5":  "claude-sonnet-4-5",
		arn:                                 "CODE/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
		"projects/123456789012/endpoints/x": "CODE",
		"ft:gpt-5:acme::a1":                 "CODE",
		"claude-111122223333":               "CODE",
	} {
		if got := strings.Replace(redactor.Model(id), redactor.Name(id), "CODE", 1); got != want {
			t.Errorf("%s became %s, want %s", id, got, want)
		}
	}
}

func TestPublicKeysConfirmNoGuess(t *testing.T) {
	keysOf := func(name string) []string {
		l := &Ledger{
			Findings: []finding.Finding{finding.NewFinding("must fix, a.go:3: " + name + " leaks")},
			Defects:  []defect.Defect{{Key: "1-revert-" + transcript.Digest(name)}},
		}
		judgments := []judgment.Judgment{
			judgment.Addition(judgment.OfFinding, name, measure.Turns{}, 5), {Subject: judgment.OfDefect, Key: l.Defects[0].Key + judgment.AllOfIncident},
		}
		public := PublicKeys(l, judgments)
		hidden := public.Judgments(judgments)
		if back := public.Reversed().Judgments(hidden); !slices.Equal(back, judgments) {
			t.Errorf("the judgments came back as %v", back)
		}
		return []string{public.Of(l.Findings[0].Key), public.Of(l.Defects[0].Key), hidden[0].Key, hidden[1].Key}
	}
	if right, wrong := keysOf("kiln"), keysOf("loom"); !slices.Equal(right, wrong) {
		t.Errorf("the keys %v and %v tell two guesses apart", right, wrong)
	}
}
