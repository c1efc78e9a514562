package command

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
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
		"{from: 1, to: 3}": "int [1 2 3]", "{from: 0, to: 1, count: 3}": "float [0.0 0.5 1.0]", "[5, {from: 0, to: 1, step: 0.5}]": "float [5 0.0 0.5 1.0]",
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
		"metric: loss":                                       "`command` is missing",
		"command: [p]":                                       "`metric` is missing",
		"command: python train.py":                           "no shell",
		"command: [python a.py]":                             "commas",
		"command: [p, [a]]":                                  "quotes",
		"command: [p, '{data}']":                             "no `datasets`",
		"command: [p, 'a}']":                                 "lone }",
		"command: [p, '{rat}']\nparams: {rate: 1}":           `s.yaml:2:14: unknown placeholder "{rat}" (did you mean "rate"?)`,
		"metric: status":                                     "built-in",
		head + "params: {loss: 1}":                           "would share a column",
		head + "params: {loss_mean: 1}":                      "would share a column",
		head + "params: {x: {values: [[{a: 1}]]}}":           "dotted name",
		head + "function: a:b":                               "not both",
		head + "args: hydra":                                 "the command has none",
		head + "outputs: [../model.pt]":                      "not in the program's folder",
		head + "metrics: {stdout: 'loss=(.*)'}":              "named group",
		head + "env: {PCSWEEP_TRIAL: a}":                     "leave it out",
		"function: train.py:f":                               "module:name",
		head + "params: {a: [1, 2]}\nexclude: [{a: 3}]":      "never has the value 3",
		head + "params: {a: [1, 2]}\nexclude: [{a: [1, 2]}]": "no configuration",
		head + "params: {a: {values: [1], when: {b: 1}}, b: {values: [1], when: {a: 1}}}": "circle",
		head + "params: {'a b': 1}":    "cannot name",
		head + "params: {epochs: 1.5}": "whole number",
		head + "timeout: soon":         "such as 90s",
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
		got := spec.Arguments(slices.Collect(spec.Configs())[0], 7, "")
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
		head + "params: {x: 1}\nwarm: false\nreduce: best":     true,
		head + "params: {x: 1.0}":                              false,
		head + "params: {x: 1}\nenv: {A: b}":                   false,
		head + "params: {x: 1}\noutputs: [a]":                  false,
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

func firstArguments(t Fataler, text string) string {
	spec := Must(parse("metric: loss\n" + text))(t)
	return strings.Join(spec.Arguments(slices.Collect(spec.Configs())[0], 7, "")[1:], " ")
}

func TestHowArgsSpellsParameters(t *testing.T) {
	const all = "command: [p, '{args}']\nparams: {a.b: 1.0, on: true, off: false, none: [null, 1], list: {values: [[1, x]]}, text: '1'}\n"
	for text, want := range map[string]string{
		all:                 "--a.b=1.0 --on --list 1 x --text=1",
		all + "seeds: 2":    "--a.b=1.0 --on --list 1 x --text=1 --seed=7",
		all + "args: click": "--a.b=1.0 --on --list=1 --list=x --text=1",
		all + "args: hydra": "a.b=1.0 on=true off=false none=null list=[1,x] text='1'",
		all + "args: wandb": `--a.b=1.0 --on=True --off=False --none=None --list=[1, "x"] --text=1`,
		"command: [p, '{args}']\nparams: {x: {values: [[-0.00001, -1e21]]}}": "--x -0.00001 -1000000000000000000000.0",
		"command: [p, '{x}', '{args}']\nparams: {x: 1, y: 2}":                "1 --y=2",
		"command: [p, --x, '{x}', '--y={x}', z]\nparams: {x: [null, 1]}":     "z",
	} {
		if got := firstArguments(t, text); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestANumberKeepsItsTypeAndValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := rapid.StringMatching(`-?[1-9][0-9]{0,11}(\.0|\.25|e[1-3])?`).Draw(t, "number")
		placeholder := rapid.SampledFrom([]string{"--x={x}", "{args}"}).Draw(t, "placeholder")
		got := strings.TrimPrefix(firstArguments(t, fmt.Sprintf("command: [p, %q]\nparams: {x: [%s, 0.5]}", placeholder, written)), "--x=")
		if strings.ContainsAny(got, ".e") != strings.ContainsAny(written, ".e") || Must(strconv.ParseFloat(got, 64))(t) != Must(strconv.ParseFloat(written, 64))(t) {
			t.Fatalf("%s arrives as %s", written, got)
		}
	})
}

func TestSeedsAndWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"metric: loss\ncommand: [p]":                    "10 min",
		"metric: val_wer\ncommand: [p, '{args}']":       "1 min",
		"metric: mAP\nfunction: a:b":                    "1 max",
		"metric: neg_mean_squared_error\nfunction: a:b": "1 max",
		"metric: power\nfunction: a:b":                  "only a guess",
		head + "search: {algorithm: random, configurations: 2}\nparams: {x: {min: 0, max: 1}}": "just the two integers",
	} {
		spec := Must(parse(text))(t)
		if got := fmt.Sprint(len(spec.Seeds), " ", spec.Goal, spec.Notes); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestRulesGiveTheGridThatTheyDescribe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := func(name string) string { return rapid.SampledFrom([]string{"1", "2"}).Draw(t, name) }
		when, excludedA, excludedC := value("when"), value("excluded a"), value("excluded c")
		includedA, includedC := value("included a"), rapid.SampledFrom([]string{"1", "2", "3"}).Draw(t, "included c")
		spec := Must(parse(fmt.Sprintf(head+"seeds: 1\nparams: {b: {values: [1, 2], when: {a: %s}}, a: [1, 2], c: [1, 2]}\n"+
			"exclude: [{a: %s, c: %s}]\ninclude: [{a: %s, c: %s}]", when, excludedA, excludedC, includedA, includedC)))(t)
		var got, want []string
		for config := range spec.Configs() {
			got = append(got, config["a"]+config["c"]+config["b"])
		}
		for _, ac := range []string{"11", "12", "13", "21", "22", "23"} {
			switch {
			case ac != includedA+includedC && (ac == excludedA+excludedC || ac[1] == '3'):
			case ac[:1] == when:
				want = append(want, ac+"1", ac+"2")
			default:
				want = append(want, ac)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) || spec.Trials() != len(want) {
			t.Fatalf("got %v, counted as %d, want %v", got, spec.Trials(), want)
		}
	})
}

const katib = `apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata: {name: tuning}
spec:
  objective: {type: minimize, goal: 0.01, objectiveMetricName: val-loss}
  algorithm: {algorithmName: cmaes}
  maxTrialCount: 7
  parameters:
    - {name: lr, parameterType: double, feasibleSpace: {min: "0.01", max: "1"}}
    - {name: depth, parameterType: int, feasibleSpace: {min: "2", max: "5"}}
  trialTemplate:
    trialParameters: [{name: rate, reference: lr}, {name: layers, reference: depth}]
    trialSpec:
      spec: {template: {spec: {containers: [{name: main, image: i, command: [python3, t.py, "--lr=${trialParameters.rate}", "${trialParameters.layers}"]}]}}}
`

func TestAKatibExperimentIsImported(t *testing.T) {
	vocabulary := sweep.Vocabulary{Studies: []sweep.Study{Study.Study}}
	if _, err := sweep.Parse("k.yaml", []byte(katib), vocabulary); err == nil || !strings.Contains(err.Error(), "pcsweep import k.yaml") {
		t.Errorf("as a sweep file, it gave %v", err)
	}
	text, left, err := sweep.Import("k.yaml", []byte(katib))
	Check(t, err)
	spec := Must(sweep.Parse("s.yaml", []byte(text), vocabulary))(t)
	got := fmt.Sprintln(spec.Name, spec.Trials(), spec.Goal, spec.Reduce, spec.Command.Args, spec.Axis("lr").Type, spec.Axis("depth").Type, *spec.Search.Target)
	if got != "tuning 7 min best [python3 t.py --lr={lr} {depth}] float int 0.01\n" {
		t.Errorf("got %s from\n%s", got, text)
	}
	for _, lost := range []string{"cmaes", "image"} {
		if !strings.Contains(fmt.Sprint(left), lost) {
			t.Errorf("%q does not name %s", left, lost)
		}
	}
}
