//go:build !noserver

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// prices returns a table whose label rises with `size` and owes nothing to `idle`, and its features alone.
func prices(rows int) (file, features string) {
	rng := rand.New(rand.NewPCG(1, 2))
	file = "idle,size,price\n"
	for range rows {
		size := 50 + 100*rng.Float64()
		cells := fmt.Sprintf("%.3f,%.3f", rng.NormFloat64(), size)
		file += fmt.Sprintf("%s,%.3f\n", cells, 1000+3*size+rng.NormFloat64())
		features += cells + "\n"
	}
	return file, features
}

type refitted struct {
	state
	Models []struct {
		Dataset, Trial string
		Rows           int
	}
}

func TestARefitIsUsedByItsSweepsName(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(90))
	u.runs(12, 0, u.write("s.yaml", `datasets: [flowers.csv]
seeds: 3
split: {validation: 0.2}
params: {method: pcsinit, hidden_layers: 1, width: 16, freeze: 2, epochs: 60, learning_rate: [1e-6, 0.03], patience: 5, schedule: cosine, label_noise: [0, 0.2]}`))
	u.start("predict", "s", "flowers.csv").exits(2).says("`pcsweep refit s`")
	u.start("refit", "s").exits(2).says("--param label_noise=0")

	first := decode[refitted](u.ok("refit", "s", "--param", "label_noise=0", "--json").says("the median of the winner's best_epoch"))
	again := decode[refitted](u.ok("refit", "s", "--param", "label_noise=0", "--json"))
	if first.Trials.Computed != 1 || again.Trials.Reused != 1 || first.Models[0].Rows != 90 || again.Models[0] != first.Models[0] {
		t.Fatalf("the refits gave %+v and %+v", first, again)
	}
	trial := u.table("s-refit", "trials")[0]
	if trial["learning_rate"] != 0.03 || trial["train_rows"] != 90.0 || trial["schedule_epochs"] != 60.0 || trial["test_accuracy"] != nil {
		t.Errorf("the refit is %v", trial)
	}

	u.write("new.csv", "width,length\n1.5,0.3\n1.5,4.3\n")
	if got := u.predict("s", "new.csv"); got[0]["predicted_name"] != "=rose" || got[1]["predicted_name"] != "<b>lily" {
		t.Errorf("predicted %v", got)
	}
	if u.ok("export", "s", "-o", "-").out.String() != u.ok("export", first.Models[0].Trial, "-o", "-").out.String() {
		t.Error("the sweep's name exports another model than its refit's id")
	}
	for _, args := range [][]string{{"s", "new.csv"}, {"s-refit"}} {
		printed := strings.Fields(u.ok(append([]string{"explain"}, args...)...).out.String())
		if strings.Join(printed[:3], " ") != "feature importance length" {
			t.Errorf("explain %v printed %q", args, printed)
		}
	}
	if printed := u.ok("explain", "s", "--seed", "0", "--rows", "5").out.String(); !strings.Contains(printed, "leading features") || !strings.Contains(printed, "length") {
		t.Errorf("explain printed %s", printed)
	}
	u.start("refit", "s-refit").exits(2).says("itself a refit")
}

func TestARegressionIsRefittedExportedAndExplained(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file, features := prices(100)
	u.write("prices.csv", file)
	u.write("prices.features", features)
	u.runs(4, 0, u.write("s.yaml", `datasets: [{path: prices.csv, task: regression}]
seeds: 2
params: {method: [linear, pcsinit], hidden_layers: 1, width: 8, learning_rate: 0.03, schedule: cosine}`))
	u.ok("refit", "s", "--method", "linear")

	u.write("new.csv", "size,idle\n60,0\n140,0\n")
	got := u.predict("s", "new.csv")
	for i, want := range []float64{1180, 1420} {
		if math.Abs(got[i]["estimate"].(float64)-want) > 2 {
			t.Errorf("estimated %v, want %v", got[i], want)
		}
	}
	// Both rows have one background, so their values differ as their estimates do.
	values := decode[[]row](u.ok("explain", "s", "new.csv", "--format", "json"))
	if len(values) != 4 || values[1]["feature"] != "size" || math.Abs(values[3]["value"].(float64)-values[1]["value"].(float64)-240) > 2 {
		t.Errorf("explained %v", values)
	}

	python := PythonFrom(t, "PCSWEEP_ONNX_PYTHON", "onnx, onnxruntime")
	for _, trial := range u.table("s", "trials") {
		id := trial["trial_id"].(string)
		u.ok("export", id, "-o", "model.onnx")
		cmd := exec.CommandContext(t.Context(), python, Path("e2e", "testdata", "run_onnx.py"), "prices.features", "model.onnx")
		cmd.Dir = u.dir
		estimates := decode[[]struct{ Estimate [][]float64 }](u.launch(cmd).exits(0))[0].Estimate
		for i, want := range u.predict(id, "prices.csv") {
			if math.Abs(estimates[i][0]-want["estimate"].(float64)) > 1e-3 {
				t.Errorf("%s: onnxruntime gives %v, and predict %v", trial["method"], estimates[i], want)
			}
		}
	}
}
