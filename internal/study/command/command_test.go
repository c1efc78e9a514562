package command

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func parse(text string) (*sweep.Spec, error) {
	return sweep.Parse("s.yaml", []byte("study: command\n"+text), sweep.Vocabulary{Studies: []sweep.Study{Study.Study}})
}

const head = "metric: loss\ncommand: [p]\n"

func TestTypesAreInferred(t *testing.T) {
	for written, want := range map[string]string{
		"[1, +2]": "int [1 2]", "[1, 1e-3, 0.0010]": "float [1 0.001]", "[True, false]": "bool [true false]",
		"[yes, no]": "text [yes no]", `["1.10", '2']`: "text [1.10 2]", "007": "text [007]", "!!str 5": "text [5]",
		"[1.50, auto]": "text [1.50 auto]", "[1, true]": "text [1 true]", "12345678901234567890": "text [12345678901234567890]",
		"{from: 1, to: 3}": "int [1 2 3]", "{from: 0, to: 1, count: 3}": "float [0 0.5 1]", "[5, {from: 0, to: 1, step: 0.5}]": "float [5 0 0.5 1]",
		"{min: 1, max: 64, log: true}": "int [1 64]", "{min: 0.0, max: 1}": "float [0 1]",
	} {
		axis := Must(parse(head + "search: {algorithm: random, configurations: 1}\nparams:\n  x: " + written))(t).Axis("x")
		if got := fmt.Sprint(axis.Type, " ", axis.Values); got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"metric: loss":                             "`command` is missing",
		"command: [p]":                             "`metric` is missing",
		"command: python train.py":                 "no shell",
		"command: [python a.py]":                   "commas",
		"command: [p, [a]]":                        "quotes",
		"command: [p, '{data}']":                   "no `datasets`",
		"command: [p, 'a}']":                       "lone }",
		"command: [p, '{rat}']\nparams: {rate: 1}": `s.yaml:2:14: unknown placeholder "{rat}" (did you mean "rate"?)`,
		"metric: status":                           "built-in",
		head + "params: {seed: 1}":                 "built-in",
		head + "params: {loss: 1}":                 "share the column loss",
		head + "params: {loss_mean: 1}":            "share the column loss_mean",
		head + "params: {'a b': 1}":                "cannot name",
		head + "params: {epochs: 1.5}":             "whole number",
		head + "params: {x: [[1], [2]]}":           "single value",
		head + "timeout: soon":                     "such as 90s",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAValueIsOneArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a1 {}$'"\\;*=é]{0,8}|\{seed\}`).Draw(t, "value")
		spec := Must(parse(fmt.Sprintf("metric: loss\ncommand: [p, {x}, '--x={{{x}}}', '{seed}']\nparams: {x: %s}", Must(json.Marshal(value))(t))))(t)
		got := spec.Command.Expand(slices.Collect(spec.Configs())[0], 7, "")
		if !slices.Equal(got, []string{"p", value, "--x={" + value + "}", "7"}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWhatAnIDCovers(t *testing.T) {
	id := func(text string) string {
		spec := Must(parse(text))(t)
		return spec.TrialsOf(sweep.Data{}, slices.Collect(spec.Configs())[0])[0].ID
	}
	for text, same := range map[string]bool{
		head + "params: {x: [1, 0.5]}":                         true,
		"metric: a\ncommand: [p]\ntimeout: 1h\nparams: {x: 1}": true,
		head + "params: {x: '1'}":                              false,
		head + "params: {x: 1}\nrevision: b":                   false,
		"metric: loss\ncommand: [p, '']\nparams: {x: 1}":       false,
	} {
		if (id(text) == id(head+"params: {x: 1}")) != same {
			t.Errorf("%q: want the same id: %v", text, same)
		}
	}
}
