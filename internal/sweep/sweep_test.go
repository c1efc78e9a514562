package sweep_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var vocabulary = sweep.Vocabulary{
	Studies: []sweep.Study{mlp.Study.Study}, Catalogue: []string{"heart", "ionosphere"}, Formats: []string{"csv"},
	Generators: map[string][]sweep.Param{"ssin": {{Name: "rows", Type: table.Int, Default: []string{"2000"}, Min: 6, Max: 1e6}}},
}

const heart = "datasets: [heart]\n"

func parse(t Fataler, text string) *sweep.Spec {
	t.Helper()
	return Must(sweep.Parse("dir/s.yaml", []byte(text), vocabulary))(t)
}

func ids(s *sweep.Spec, data sweep.Data) (all []string) {
	for c := range s.Configs() {
		for _, trial := range s.TrialsOf(data, c) {
			all = append(all, trial.ID)
		}
	}
	return all
}

func TestDefaults(t *testing.T) {
	s := parse(t, heart)
	got := fmt.Sprintln(s.Name, s.Study, len(s.Seeds), s.Trials(), s.Split, s.Pool, s.Device, s.Metric, s.Goal, s.Baseline, s.KeepModels)
	if want := "s mlp 10 60 test=0.3 validation=0 cpu cpu test_accuracy max pca-nn true\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	for text, want := range map[string]string{
		"pool: gpu":                "gpu cuda test_accuracy max",
		"pool: gpu\ndevice: cpu":   "gpu cpu test_accuracy max",
		"device: cuda":             "gpu cuda test_accuracy max",
		"pool: big":                "big cpu test_accuracy max",
		"metric: test_loss":        "cpu cpu test_loss min",
		"split: {validation: 0.2}": "cpu cpu validation_accuracy max",
	} {
		if s := parse(t, heart+text); fmt.Sprint(s.Pool, " ", s.Device, " ", s.Metric, " ", s.Goal) != want {
			t.Errorf("%q gave %+v, want %s", text, s, want)
		}
	}
}

func TestParametersThatDoNotApplyDoNotMultiply(t *testing.T) {
	s := parse(t, heart+`seeds: 1
params:
  variance: [0.9, 0.95, 0.99]
  freeze: [0, 30, 100]
  subset: {from: 0.1, to: 0.5, step: 0.1}`)
	if n := len(ids(s, sweep.Data{})); n != 72 || s.Trials() != 72 {
		t.Errorf("spanned %d and counted %d trials, want 72", n, s.Trials())
	}
	for c := range s.Configs() {
		_, freeze := c["freeze"]
		_, subset := c["subset"]
		if freeze != strings.HasPrefix(c["method"], "pcsinit") || subset != (c["method"] == "pcsinit-sub") {
			t.Fatalf("wrong parameters in %v", c)
		}
	}
	if s := parse(t, heart+"params: {method: raw-mlp, freeze: [1, 2]}"); s.Trials() != 10 || len(s.Notes) != 1 {
		t.Errorf("an idle parameter gave %d trials and the notes %q", s.Trials(), s.Notes)
	}
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"learning_rate: [1e-3, 0.001, 0.0010, '1E-03', .001]":        "0.001",
		"subset: {from: 0.1, to: 0.5, step: 0.1}":                    "0.1 0.2 0.3 0.4 0.5",
		"subset: {from: 0.5, to: 0.25, step: -0.1}":                  "0.5 0.4 0.3",
		"subset: {from: 0.1, to: 0.7, count: 4}":                     "0.1 0.3 0.5 0.7",
		"learning_rate: {from: 1e-4, to: 0.1, count: 4, log: true}":  "0.0001 0.001 0.01 0.1",
		"freeze: [010, 10.0, 1e1, +10, {from: 9, to: 11}]":           "10 9 11",
		"batch_size: {from: 16, to: 128, count: 4, log: true}":       "16 32 64 128",
		"noise: [0, -0.0, 0.0]":                                      "0",
		"reset_adam: [True, no, false]":                              "true false",
		"init:\n    - &first xavier\n    - *first\n    - !!str he\n": "xavier he",
	} {
		name, _, _ := strings.Cut(text, ":")
		if got := strings.Join(parse(t, heart+"params:\n  "+text).Axis(name).Values, " "); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestFaultsHaveAPlaceAndACause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)+"x")
	}
	for text, want := range map[string]string{
		"":                                                          "1:1: the sweep file is empty",
		"seeds: 3":                                                  "1:1: the key `datasets` is missing",
		"- heart":                                                   "1:1: expected a mapping",
		"datasets: [hart]":                                          `1:12: unknown data set "hart" (did you mean "heart"?)`,
		"datasets: []":                                              "1:11: datasets is empty",
		"datasets: [heart":                                          "1:11: not valid YAML: sequence end token ']' not found; close each [",
		"datasets: [{path: a.csv, lable: y}]":                       `1:26: unknown data set key "lable" (did you mean "label"?)`,
		"datasets: [a.csv, b/a.csv]":                                `1:19: two data sets are named "a"`,
		"datasets: [{generate: sin}]":                               `1:23: unknown generator "sin" (did you mean "ssin"?)`,
		"datasets: [{generate: ssin, path: a}]":                     `1:29: unknown ssin key "path"`,
		heart + "seed: 3":                                           `2:1: unknown key "seed" (did you mean "seeds"?)`,
		heart + "seeds: 0":                                          "2:8: seeds must be a whole number from 1",
		heart + "seeds: [1, -1]":                                    "2:12: seeds must be a whole number from 0",
		heart + "seeds: 1\nseeds: 2":                                `3:1: not valid YAML: mapping key "seeds" already defined at [2:1]; keep one`,
		heart + "---\nseeds: 1":                                     "3:6: a sweep file holds one YAML document",
		heart + "name: ../x":                                        "2:7: the name",
		heart + "pool: control":                                     `2:7: the pool "control" runs no training`,
		heart + "split: {test: 1}":                                  "2:15: test must be above 0 and below 1, not 1",
		heart + "metric: validation_loss":                           "2:9: validation_loss needs validation rows",
		heart + "baseline: pcann":                                   `2:11: unknown baseline "pcann" (did you mean "pca-nn"?)`,
		heart + "params:\n  varience: 0.9":                          `3:3: unknown parameter "varience" (did you mean "variance"?)`,
		heart + "params:\n  variance: 95":                           "3:13: variance must be above 0 and at most 1, not 95",
		heart + "params:\n  variance: 0,9":                          `3:13: variance: "0,9" is not a number; write decimals with a point`,
		heart + "params:\n  variance:":                              "3:3: variance has no value",
		heart + "params:\n  noise: .nan":                            `3:10: noise: ".nan" is not a number`,
		heart + "params:\n  noise: 1e999":                           "3:10: noise must be at least 0, not +Inf",
		heart + "params:\n  epochs: 2.5":                            "3:11: epochs must be a whole number",
		heart + "params:\n  method: [pcsint]":                       `3:12: unknown method "pcsint" (did you mean "pcsinit"?)`,
		heart + "params:\n  init: {from: 1}":                        "3:10: init is not a number",
		heart + "params:\n  noise: {from: 1}":                       "3:11: a range needs",
		heart + "params:\n  freeze: [[1]]":                          "3:12: freeze takes a single value",
		heart + "params:\n\tfreeze: 1":                              "3:1: not valid YAML: found character '\t' that cannot start any token; indent with spaces",
		heart + `name: "a\S"`:                                       "2:10: not valid YAML: found unknown escape character 'S'; put text that has backslashes in single quotes",
		heart + "params:\nepochs: 3":                                `3:1: unknown key "epochs"; it is a parameter, so indent it`,
		heart + "params:\nrate: 3":                                  `3:1: unknown key "rate"; if it is a parameter, indent it`,
		heart + "label: y":                                          `2:1: unknown key "label"; it belongs to a data set`,
		heart + "params: {seeds: 3}":                                `2:10: unknown parameter "seeds"; it is a key of the sweep`,
		heart + "params:\n  epochs:3":                               "3:3: expected a mapping of parameters, such as `name: value`, and found a single value; put a colon and a space",
		heart + "split: 0.2":                                        "2:8: expected a mapping of split keys, such as `name: value`, and found a single value; its keys are folds,",
		heart + "params:\n  epochs: 1-10":                           `3:11: epochs: "1-10" is not a number; write a range as`,
		heart + "params:\n  init: he, xavier":                       `3:9: unknown init "he, xavier" (choose from he, xavier, orthogonal); write a list in brackets`,
		heart + "params: {freeze: *none}":                           "2:18: no anchor &none",
		heart + "params: {variance: 1, components: 2}":              "2:35: give variance or components, not both",
		heart + "params: {noise: {from: 0, to: 1, step: 0}}":        "2:18: this step never leads",
		heart + "params: {noise: {from: 0, to: 1, step: 1e-300}}":   "2:18: noise has more than 1000000 values",
		heart + "seeds: 1000\nparams: {epochs: {from: 1, to: 200}}": "3:10: this sweep has 1200000 trials",
		bomb:                         "7:9: aliases make this more than",
		strings.Repeat("[", 100000):  "1:65: values are nested",
		strings.Repeat("#", 1<<20+1): "1:1: a sweep file must not be larger",
	} {
		_, err := sweep.Parse("s.yaml", []byte(text), vocabulary)
		if _, typed := errors.AsType[*sweep.Error](err); !typed || !strings.HasPrefix(err.Error(), "s.yaml:"+want) {
			t.Errorf("%.80q\n got %v\nwant s.yaml:%s", text, err, want)
		}
	}
}

func TestAnyEditorsFileReadsAlike(t *testing.T) {
	const text = "#café\nname: naïve\ndatasets:\n  - &d {path: a.csv, label: y}\n  - <<: *d\n    name: b\nparams:\n  freeze: [1, 2]\n"
	want := Must(json.Marshal(parse(t, text)))(t)
	if !strings.Contains(string(want), `{"name":"b","path":"a.csv","label":"y"}`) {
		t.Fatalf("the merge key gave %s", want)
	}
	for name, variant := range map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\ufeff" + text,
		"no-break spaces": strings.NewReplacer(": ", ":\u00a0", "  ", "\u00a0\u00a0").Replace(text),
		"UTF-16":          Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t),
		"Windows-1252":    strings.NewReplacer("é", "\xe9", "ï", "\xef").Replace(text), "markers": "---\n" + text + "...\n",
	} {
		if got := Must(json.Marshal(parse(t, variant)))(t); !slices.Equal(got, want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// Stored results are found by these ids, so they may change only with the numerics version.
func TestIDsArePinned(t *testing.T) {
	s := parse(t, heart+"seeds: [7]\nparams: {method: pcsinit-sub, variance: 0.9, learning_rate: 1e-5}")
	s.Numerics = 1
	if got := ids(s, sweep.Data{Hash: "abc"}); !slices.Equal(got, []string{"a9e08fe377ac1d60e74c93f406d1a8ba"}) {
		t.Errorf("got %v", got)
	}
	var defaults []string
	for _, p := range mlp.Study.Params {
		defaults = append(defaults, p.Name+"="+strings.Join(p.Default, ","))
	}
	for _, pinned := range strings.Fields(`variance=0.95 components= freeze=30 freeze_rule=fixed subset=0.2 rank_from=full
		activation=relu reset_adam=false init=he hidden_layers=5 epochs=200 batch_size=64 learning_rate=0.001 noise=0`) {
		if !slices.Contains(defaults, pinned) {
			t.Errorf("the default %s has changed, and ids leave defaults out", pinned)
		}
	}
}

func TestWhatAnIDCovers(t *testing.T) {
	const base = heart + "seeds: 1\nparams:\n  method: pca-nn\n"
	data := sweep.Data{Hash: "abc"}
	id := ids(parse(t, base), data)[0]
	for change, same := range map[string]bool{
		"name: other": true, "pool: big": true, "keep_models: false": true, "metric: test_loss": true, "parallelism: 2": true,
		"  freeze: 3": true, "  variance: 0.950": true, "split: {test: 0.30}": true,
		"  variance: 0.9": false, "  components: 3": false, "  epochs: 3": false, "  noise: 0.1": false, "  init: xavier": false,
		"split: {test: 0.2}": false, "split: {validation: 0.2}": false, "device: cuda": false,
	} {
		if got := ids(parse(t, base+change), data)[0] == id; got != same {
			t.Errorf("%q: the id is the same: %v", change, got)
		}
	}

	s := parse(t, base)
	s.Axes = append(s.Axes, sweep.Axis{Param: sweep.Param{Name: "later", Default: []string{"0"}}, Values: []string{"0", "1"}})
	if got := ids(s, data); got[0] != id || got[1] == id {
		t.Error("a new parameter must leave the id alone at its default, and only there")
	}
	if s.Numerics++; ids(s, data)[0] == id || ids(parse(t, base), sweep.Data{Hash: "abd"})[0] == id {
		t.Error("the id ignores the numerics version or the data")
	}
	data.OwnTest = true
	if ids(parse(t, base), data)[0] != ids(parse(t, base+"split: {test: 0.2}"), data)[0] {
		t.Error("a share of test rows that has no effect changed the id")
	}
}

func TestGridsAreCountedAndDistinct(t *testing.T) {
	choices := map[string][]string{
		"method": mlp.Study.Params[0].Choices, "freeze": {"0", "30", "5"}, "subset": {"0.2", "1"}, "components": {"1", "2"},
		"activation": {"relu", "leaky-relu"}, "reset_adam": {"true", "false"}, "noise": {"0", "0.5"},
	}
	rapid.Check(t, func(t *rapid.T) {
		text := heart + "seeds: 2\nparams:\n"
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			if values := rapid.SliceOfN(rapid.SampledFrom(choices[name]), 0, 4).Draw(t, name); len(values) > 0 {
				text += fmt.Sprintf("  %s: [%s]\n", name, strings.Join(values, ", "))
			}
		}
		s, stored := parse(t, text), &sweep.Spec{}
		Check(t, json.Unmarshal(Must(json.Marshal(s))(t), stored))
		all := ids(s, sweep.Data{})
		if !slices.Equal(all, ids(stored, sweep.Data{})) {
			t.Fatal("a stored sweep spans another grid")
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(all)))); distinct != len(all) || distinct != s.Trials() {
			t.Fatalf("%d trials spanned, %d distinct, %d counted", len(all), distinct, s.Trials())
		}
	})
}

func TestNameAfter(t *testing.T) {
	for file, want := range map[string]string{
		"a/my sweep (1).yaml": "my sweep (1)", `C:\x\wine.csv.gz`: "wine", "https://h/a.csv?k=x/y": "a", "a:b?.yml": "a-b-", ".yaml": "sweep",
	} {
		if got := sweep.NameAfter(file); got != want {
			t.Errorf("%s gave %q, want %q", file, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(heart + "seeds: [1, {from: 2, to: 3}]\nsplit: {test: 0.2}\nparams:\n  noise: &n {from: 1, to: 2, count: 3, log: true}\n  learning_rate: *n\n")
	f.Add("datasets:\n- &d {path: a.csv, drop: [a], header: 2}\n- <<: *d\n  name: |\n    b\n- generate: ssin\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := sweep.Parse("s.yaml", []byte(text), vocabulary)
		if _, typed := errors.AsType[*sweep.Error](err); err != nil && !typed || err == nil && s.Trials() < 1 {
			t.Errorf("got %+v and %v", s, err)
		}
	})
}
