//go:build !noserver

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var awkwardClasses = []string{"-1", "=rose", "iris"}

// awkward returns a table with a large offset, tiny units, a constant, text and
// missing cells: as a user has it, and as the features that it becomes.
func awkward(rows, wide int) (file, features string) {
	rng := rand.New(rand.NewPCG(1, 2))
	file = "when,tiny,same,colour"
	for j := range wide {
		file += fmt.Sprint(",x", j)
	}
	file += ",class\n"
	for i := range rows {
		class, colour := i%3, rng.IntN(3)
		before, after := fmt.Sprint(1e9+0.01*(float64(class)+rng.NormFloat64()), ",", 1e-12*rng.NormFloat64(), ",5,"), ""
		for j := range wide {
			if after += ","; rng.IntN(20) > 0 {
				after += fmt.Sprintf("%.4f", rng.NormFloat64()+float64(class*(j%2))/2)
			}
		}
		file += before + []string{"blue", "red", ""}[colour] + after + "," + awkwardClasses[class] + "\n"
		features += before + []string{"1,0", "0,1", ","}[colour] + after + "\n"
	}
	return file, features
}

func (u *user) predict(args ...string) []row {
	u.t.Helper()
	return decode[[]row](u.ok(append([]string{"predict", "--format", "json"}, args...)...))
}

// gap is the largest difference from a row's probabilities.
func gap(scored row, probabilities []any) (most float64) {
	for class, name := range awkwardClasses {
		most = max(most, math.Abs(scored["probability_"+name].(float64)-probabilities[class].(float64)))
	}
	return most
}

func TestPredictAndExportAgreeWithTraining(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const rows = 120
	shapes := map[string]int{"tall": 6, "wide": 600}
	for name, wide := range shapes {
		file, features := awkward(rows, wide)
		u.write(name+".csv", file)
		u.write(name+".features", features)
	}
	u.runs(22, 0, u.write("s.yaml", `datasets: [tall.csv, wide.csv]
seeds: 1
params:
  method: [pcsinit, pcsinit-act, pcsinit-sub, pca-nn, raw-mlp, zca-mlp, kpcsinit, spcsinit, aeinit, linear]
  activation: [relu, leaky-relu]
  epochs: 20
  freeze: 5`))
	trials, predictions := u.table("s", "trials"), u.table("s", "predictions")
	for name := range shapes {
		var models []string
		var scored [][]row
		for _, trial := range trials {
			if trial["dataset"] != name {
				continue
			}
			id := trial["trial_id"].(string)
			got, tested, most := u.predict(id[:8], name+".csv"), 0, 0.0
			for _, want := range predictions {
				if want["trial_id"] != id {
					continue
				}
				r := got[int(want["row"].(float64))]
				if tested++; r["row"] != want["row"] || r["predicted"] != want["predicted"] || r["predicted_name"] != want["predicted_name"] {
					t.Errorf("%s, %s: predicted %v, and the table has %v", name, trial["method"], r, want)
				}
				most = max(most, gap(r, want["probabilities"].([]any)))
			}
			// Training whitens the rows, and the model its weights, which rounds otherwise.
			if t.Logf("%s, %s: %.2g from the table", name, trial["method"], most); len(got) != rows || tested == 0 || most > 1e-4 || most > 0 && trial["method"] != "zca-mlp" {
				t.Errorf("%s, %s: %d rows, of which %d are up to %g from the table", name, trial["method"], len(got), tested, most)
			}
			u.ok("export", id, "-o", id+".onnx")
			models, scored = append(models, id+".onnx"), append(scored, got)
		}
		t.Run("onnxruntime on "+name, func(t *testing.T) { checkONNX(t, u.dir, name+".features", models, scored) })
	}
}

func checkONNX(t *testing.T, dir, features string, models []string, scored [][]row) {
	python := PythonFrom(t, "PCSWEEP_ONNX_PYTHON", "onnx, onnxruntime")
	cmd := exec.CommandContext(t.Context(), python, append([]string{Path("e2e", "testdata", "run_onnx.py"), features}, models...)...)
	cmd.Dir = dir
	results := decode[[]struct {
		Probabilities     [][]any
		Label             []float64
		Features, Classes []string
	}]((&user{t: t}).launch(cmd).exits(0))
	for i, want := range scored {
		got, most := results[i], 0.0
		if !slices.Equal(got.Classes, awkwardClasses) || !slices.Equal(got.Features[:6], []string{"when", "tiny", "same", "colour=blue", "colour=red", "x0"}) {
			t.Errorf("the metadata has %v and %v", got.Classes, got.Features)
		}
		for j, r := range want {
			if most = max(most, gap(r, got.Probabilities[j])); got.Label[j] != r["predicted"] {
				t.Errorf("%s: row %d has the label %v, want %v", models[i], j, got.Label[j], r)
			}
		}
		if t.Logf("%s: %.2g from predict", models[i], most); most > 1e-4 {
			t.Errorf("%s: probabilities are up to %g from predict's", models[i], most)
		}
	}
}

func TestNamesAndMissingModels(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("en.csv", flowers(30))
	u.write("de.csv", strings.NewReplacer("length,width", "Länge,Breite", "iris", "lilie").Replace(flowers(30)))
	const params = "seeds: 1\nparams: {method: pcsinit, epochs: 2, freeze: 1, learning_rate: "
	u.ok("run", u.write("first.yaml", "datasets: [en.csv]\n"+params+"[0.001, 1e30]}"))
	u.ok("run", u.write("second.yaml", "datasets: [de.csv]\n"+params+"[0.001, 0.002]}\nkeep_models: false"))
	id := func(name string, i int) string { return u.table(name, "trials")[i]["trial_id"].(string) }
	shared, diverged, unkept := id("first", 0), id("first", 1), id("second", 1)

	german := u.predict(shared, u.write("one.csv", "note,breite,Länge\nx,0.5,2.1\n"))
	english := u.predict(shared, u.write("bare.csv", "2.1,0.5"), "--sweep", "first")
	if len(german) != 1 || german[0]["probability_lilie"] == nil || german[0]["probability_lilie"] != english[0]["probability_iris"] {
		t.Errorf("got %v and %v", german, english)
	}
	if huge := u.predict(shared, u.write("huge.csv", "1e300,1e300\n1,1\n")); huge[0]["predicted"] != nil || huge[1]["predicted"] == nil {
		t.Errorf("got %v", huge)
	}
	u.ok("predict", shared, "de.csv", "-o", "out.csv")
	if text := string(Must(os.ReadFile(u.path("out.csv")))(t)); !strings.HasPrefix(text, "row,predicted,predicted_name,probability_<b>lily,") || strings.Count(text, "\n") != 31 {
		t.Errorf("wrote %s", text)
	}

	for args, want := range map[string]string{
		"predict " + shared + " en.csv":                    `needs: "Länge", "Breite"`,
		"predict " + shared + " en.csv --dataset de":       "with --sweep first --dataset en",
		"predict " + shared + " en.csv --sweep third":      "no sweep or data set of that name",
		"predict " + shared + " de.csv --format arff":      "--data-format",
		"predict " + shared + " de.csv --data-format arff": "de.csv: line 1",
		"predict " + shared + " de.csv -o de.csv":          "would overwrite",
		"predict " + shared + " de.csv --project other":    `in project "other"`,
		"predict " + diverged + " en.csv":                  "diverged",
		"predict first en.csv":                             "no one model yet",
		"predict third en.csv":                             "unknown trial",
		"export " + unkept + " -o m.onnx":                  "keep_models: false",
		"export " + shared:                                 "with -o",
	} {
		if p := u.start(strings.Fields(args)...).exits(2); !strings.Contains(p.err.String(), want) || p.out.String() != "" {
			t.Errorf("%s printed %q and said %q, want %q", args, &p.out, &p.err, want)
		}
	}
	for _, model := range u.records(segment.Model) {
		u.damageRecord(model)
	}
	u.start("export", shared, "-o", "m.onnx").says("damaged").exits(1)
	u.runs(1, 1, "first.yaml") // the run now knows that it has lost the model
	u.ok("export", shared, "-o", "m.onnx")
}
