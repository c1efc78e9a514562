//go:build !noserver

package e2e

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func where(rows []row, column string, value any) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r[column] != value })
}

func (u *user) shows(s state, wanted ...string) {
	u.t.Helper()
	page := string(Must(os.ReadFile(s.Report))(u.t))
	for _, want := range wanted {
		if !strings.Contains(page, want) {
			u.t.Errorf("the report lacks %q", want)
		}
	}
}

func TestASweepExplainsItself(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("s.yaml", `datasets: [{name: toy, generate: ssin, rows: 600, features: 6, informative: 2}]
seeds: 3
split: {seed: 4}
params: {method: [pcsinit-sub, pca-nn], epochs: 60, hidden_layers: 1, learning_rate: 0.01, noise: 5}
explain: {explainers: [shap, saliency, permutation], rows: 20, background: 10, local: 20}`)
	done := u.runs(6, 0, "s.yaml")
	if done.Explained != (protocol.Counts{Total: 6, Computed: 6}) || len(u.records(segment.Preparation)) != 1+3 {
		t.Fatalf("got %+v, with the decompositions %v", done, u.records(segment.Preparation))
	}
	u.shows(done, "Top features of pca-nn, by SHAP", "One row explained", "Indirect beside direct", "Features × components",
		"Faithfulness by class", "shap-indirect (approximate)", "all share one split")

	// The tables must agree with each other: importance and stability follow from the local values.
	local := where(where(u.table("s", "local_attributions"), "method", "pca-nn"), "explainer", "shap")
	cells, importance := map[string][]float64{}, map[string]float64{}
	for _, r := range local {
		cell := fmt.Sprint(r["row"], " ", r["class"], r["feature"])
		cells[cell] = append(cells[cell], r["value"].(float64))
		importance[fmt.Sprint(r["trial_id"], r["class"], r["feature"])] += math.Abs(r["value"].(float64)) / 20
	}
	global := where(where(u.table("s", "attributions"), "method", "pca-nn"), "explainer", "shap")
	if len(cells) != 20*2*6 || len(global) != 3*2*6 {
		t.Fatalf("%d cells of single rows, and %d importances", len(cells), len(global))
	}
	for _, r := range global {
		if want := importance[fmt.Sprint(r["trial_id"], r["class"], r["feature"])]; math.Abs(r["importance"].(float64)-want) > 1e-6*want {
			t.Errorf("%v, want %v", r, want)
		}
	}
	var stability float64
	for _, v := range cells {
		a, b, c := v[0]-v[1], v[0]-v[2], v[1]-v[2]
		stability += (a*a + b*b + c*c) / 6 / float64(len(cells))
	}
	quality := u.table("s", "explanation_quality")
	for _, r := range where(where(quality, "method", "pca-nn"), "explainer", "shap") {
		if math.Abs(r["stability"].(float64)-stability) > 1e-9 || r["fidelity"] != 1.0 || r["overlap"] != 6.0 || r["overlap_method"] != "pcsinit-sub" || r["aopc"].(float64) <= 0 {
			t.Errorf("%v, want a stability of %v", r, stability)
		}
	}
	indirect := where(quality, "approximate", true)
	if len(quality) != 3*2*(3+4) || len(indirect) != 3*2 || indirect[0]["distance"].(float64) <= 0 {
		t.Errorf("%d rows, and of the indirect route %v", len(quality), indirect)
	}
}

func TestExplainingAfterwardsComputesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.start("up").says("Temporal UI")
	u.write("flowers.csv", flowers(60))
	u.write("s.yaml", "datasets: [flowers.csv]\nseeds: 2\nparams: {method: [pcsinit, zca-mlp], components: 2, epochs: 5, learning_rate: [0.01, 1e300]}")
	before := u.runs(8, 0, "s.yaml")
	u.ok("results", "s", "--table", "attributions").says("No trial of this run has been explained")
	explains := func(computed, reused int, args ...string) *process {
		t.Helper()
		p := u.ok(append([]string{"explain", "s", "--json"}, args...)...)
		if s := decode[state](p); s.Run != before.Run || s.Explained != (protocol.Counts{Total: computed + reused, Computed: computed, Reused: reused}) {
			t.Fatalf("explain %v gave %+v, want %d computed and %d reused", args, s, computed, reused)
		}
		return p
	}
	explains(1, 0, "--method", "zca-mlp", "--seed", "1", "--dataset", "flowers", "--param", "learning_rate=1e-2")
	explains(3, 1).says("flowers: 4 trials diverged, which leaves no model to explain")
	want := u.table("s", "attributions")
	if len(want) != 4*3*2 || want[0]["feature"] != "length" || want[0]["class_name"] != "<b>lily" || u.table("s", "explanation_quality")[0]["stability"] != nil {
		t.Fatalf("got %v", want)
	}
	u.shows(before, "Top features of zca-mlp", "&lt;b&gt;lily")

	explains(2, 0, "--explainer", "saliency", "--seed", "0") // adds to the others
	u.damageRecord(u.records(segment.Explanation)[0])
	u.damageRecord(u.records(segment.Model)[0])
	u.ok("explain", "s").says("damaged object")
	explains(0, 4)
	if got := u.table("s", "attributions"); len(got) != 6*3*2 || !reflect.DeepEqual(where(got, "explainer", "shap"), want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if after := u.json("status", "s"); after.Status != "completed" || after.Trials != before.Trials {
		t.Errorf("the run was %+v, and is %+v", before, after)
	}

	u.start("explain", "s", "--param", "learning_rate=1e300").exits(1).says("none of the chosen trials has a model")
	u.start("explain", "s", "--dataset", "flower").exits(2).says(`--dataset: the sweep has no data set "flower" (did you mean "flowers"?)`)
	u.runs(1, 0, u.write("bare.yaml", toy+"seeds: 1\nkeep_models: false\nparams: {method: pcsinit, epochs: 1}"))
	u.start("explain", "bare").exits(2).says("keep_models: false")

	u.runs(1, 0, u.write("wide.yaml", "datasets: [{generate: ssin}]\nseeds: 1\nparams: {method: pcsinit, epochs: 1}"))
	long := u.start("explain", "wide", "--rows", "600", "--background", "1000", "--coalitions", "20000").says("Explaining wide")
	u.start("explain", "wide").exits(2).says("other explanations")
	u.ok("cancel", "wide")
	long.exits(1).says("were cancelled")
}

func TestAnExplanationThatFailsIsANote(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("s.yaml", "datasets: [{generate: ssin, rows: 60, features: 40}]\nseeds: 1\nparams: {method: pcsinit, epochs: 1}\nexplain: {coalitions: 1000000}")
	run := u.ok("run", "s.yaml", "--memory", "16MiB", "--json").says("a trial could not be explained: it needs about")
	if s := decode[state](run); s.Status != "completed" || s.Explained.Failed != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestImagesAreExplainedAsImages(t *testing.T) {
	t.Parallel()
	const count = 40
	u, images, labels := newUser(t), []byte{0, 0, 8, 3, 0, 0, 0, count, 0, 0, 0, 3, 0, 0, 0, 4}, []byte{0, 0, 8, 1, 0, 0, 0, count}
	for i := range count {
		labels = append(labels, byte(i%2))
		for j := range 3 * 4 {
			images = append(images, byte(i*j*37%101+100*(i%2)))
		}
	}
	u.write("a-images-idx3-ubyte", string(images))
	u.write("a-labels-idx1-ubyte", string(labels))
	u.write("s.yaml", "datasets: [{path: a-images-idx3-ubyte}]\nseeds: 1\nparams: {method: pcsinit, epochs: 3}\nexplain: {coalitions: 64}")
	u.shows(u.runs(1, 0, "s.yaml"), "Pixels that pcsinit relies on", "Single images explained", "data:image/png")
	u.ok("report", "s", "--figures", "figures")
}

func TestTheExampleFindsTheInformativeFeatures(t *testing.T) {
	t.Parallel()
	u, example := newUser(t), string(Must(os.ReadFile(Path("examples", "explain.yaml")))(t))
	u.runs(25, 0, u.write("s.yaml", strings.Replace(example, "[pcsinit, pca-nn, raw-mlp]", "pcsinit", 1)))
	var fidelity float64
	for _, r := range where(u.table("s", "explanation_quality"), "class", 0.0) {
		fidelity += r["fidelity"].(float64) / 25
	}
	if fidelity < 0.8 {
		t.Errorf("the mean fidelity is %v", fidelity)
	}
}
