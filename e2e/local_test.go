//go:build !noserver

package e2e

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestQuickstart(t *testing.T) {
	u, file := newUser(t), Path("examples", "quickstart.yaml")
	first := u.ok("run", file).says("Temporal UI: http://127.0.0.1:").says("132 computed")
	if summary := first.out.String(); !regexp.MustCompile(`wide +zca-mlp .* 3 +0\.\d+ +\[0\.\d+, `).MatchString(summary) || strings.Contains(first.err.String(), "\r") {
		t.Errorf("printed\n%s\nand said\n%s", summary, &first.err)
	}
	for table, want := range map[string]struct {
		rows    int
		columns string
	}{
		"trials": {132, `trial_id config_id dataset seed method variance components freeze freeze_rule subset rank_from activation reset_adam
			init hidden_layers epochs batch_size learning_rate noise status error r variance_retained subset_rows unfrozen_at train_loss test_loss
			test_accuracy test_balanced_accuracy principal_angle_deg pca_seconds train_seconds eval_seconds device hardware pca_hardware reused`},
		"epochs":      {132 * 60, "trial_id config_id epoch frozen train_loss train_accuracy test_loss test_accuracy train_seconds"},
		"predictions": {132 * 300, "trial_id config_id row label predicted label_name predicted_name probabilities"},
		"summary":     {44, "config_id dataset method freeze seeds_ok seeds_diverged test_accuracy_mean test_accuracy_ci_low test_loss_ci_high"},
	} {
		rows := u.table("quickstart", table)
		for column := range strings.FieldsSeq(want.columns) {
			if _, present := rows[0][column]; !present || len(rows) != want.rows {
				t.Fatalf("%s has %d rows, and the column %s: %v", table, len(rows), column, present)
			}
		}
	}

	earlier := u.json("status", "quickstart")
	again := u.runs(0, 132, file)
	if plan := u.json("plan", file); plan.Trials.Reused != 132 || earlier.Trials.Computed != 132 || again.Run <= earlier.Run {
		t.Errorf("planned %+v after %+v and %+v", plan, earlier, again)
	}
	before, after := u.table("quickstart", "trials", "--run", earlier.Run)[0], u.table("quickstart", "trials")[0]
	if before["reused"] != false || after["reused"] != true || before["train_seconds"] != after["train_seconds"] {
		t.Errorf("a reused trial should keep its timings: %v, %v", before, after)
	}
	if sweeps, runs := decode[[]state](u.ok("list", "--json")), decode[[]state](u.ok("list", "quickstart", "--json")); len(sweeps) != 1 || len(runs) != 2 {
		t.Errorf("listed %v and %v", sweeps, runs)
	}
}

func TestOnlyWhatIsMissingIsComputed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	sweep := func(seeds int, freeze, more string) string {
		return u.write("s.yaml", fmt.Sprintf("%sseeds: %d\nparams: {method: [pcsinit, pca-nn], epochs: 5, freeze: %s}\n%s", toy, seeds, freeze, more))
	}
	u.runs(4, 0, sweep(2, "2", "keep_models: false"))
	if models := u.records(segment.Model); len(models) > 0 {
		t.Errorf("kept %v", models)
	}
	u.runs(4, 0, sweep(2, "2", "")) // for their models
	u.runs(5, 4, sweep(3, "[2.0, 3]", ""))
	want, times := u.bits(), u.table("s", "trials")[0]

	Check(t, os.RemoveAll(u.path(".pcsweep/temporal")))
	u.runs(0, 9, "s.yaml", "--project", "other", "--name", "same trials")
	u.runs(9, 0, "s.yaml", "--recompute", "--slots", "1")
	again := u.table("s", "trials")[0]
	if !reflect.DeepEqual(u.bits(), want) || again["train_seconds"] == times["train_seconds"] || again["pca_seconds"] == times["pca_seconds"] {
		t.Error("recomputing should give the same bits and new timings")
	}
}

func TestDamageIsNamedAndMended(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := u.runs(6, 0, u.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 3}")).Run
	want := u.bits()
	damage(t, u.path(".pcsweep/store/sweeps/default/s/"+run+"/epochs.arrow"))
	if u.ok("results", "s", "--table", "epochs").says("damaged object"); !reflect.DeepEqual(u.bits(), want) {
		t.Error("a damaged table was not made again")
	}

	damaged := []string{u.damageRecord(u.records(segment.Result)[0])}
	for _, preparation := range u.records(segment.Preparation) {
		u.damageRecord(preparation)
	}
	for _, path := range u.objects("data") {
		damage(t, path)
		damaged = append(damaged, path)
	}
	p := u.ok("run", "s.yaml").says("1 computed, 5 reused")
	for _, path := range damaged {
		p.says(path)
	}
	if u.runs(0, 6, "s.yaml"); !reflect.DeepEqual(u.bits(), want) {
		t.Error("the results changed")
	}
}

func TestBadTrialsAreRows(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := u.write("s.yaml", toy+"seeds: 2\nparams: {method: pcsinit, epochs: 3, learning_rate: [1e30, 0.001]}")
	for _, computed := range []int{4, 0} {
		if s := u.runs(computed, 4-computed, file); s.Trials.Diverged != 2 {
			t.Errorf("got %+v", s)
		}
	}
	trial, summary := u.table("s", "trials")[0], u.table("s", "summary")[0]
	if trial["status"] != "diverged" || trial["test_accuracy"] != nil || fmt.Sprint(summary["seeds_ok"], summary["seeds_diverged"], summary["rank"]) != "0 2 2" {
		t.Errorf("got %v and %v", trial, summary)
	}

	// Only the test rows vary, so no trial can start.
	u.write("flat.csv", "x,y\n"+strings.Repeat("1,a\n1,b\n", 5))
	u.write("test.csv", "x,y\n2,a\n3,b\n")
	u.write("f.yaml", "datasets: [{path: flat.csv, test_path: test.csv}, {generate: ssin, rows: 50}]\nseeds: 1\nparams: {epochs: 1}")
	for _, computed := range []int{6, 0} {
		s := decode[state](u.start("run", "f.yaml", "--json").exits(1))
		if s.Status != "failed" || s.Trials.Failed != 6 || s.Trials.Computed != computed {
			t.Errorf("got %+v", s)
		}
	}
	if trial := u.table("f", "trials")[0]; trial["status"] != "failed" || !strings.Contains(trial["error"].(string), "constant") {
		t.Errorf("got %v", trial)
	}
}

func TestOwnData(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.runs(60, 0, "--data", u.write("flowers.csv", flowers(45)), "--label", "species")
	if csv := u.ok("results", "flowers", "--table", "predictions", "--format", "csv").out.String(); !strings.Contains(csv, ",'=rose,") {
		t.Errorf("a class name could run as a formula:\n%.400s", csv)
	}

	// The same table under other names, after a row without a label.
	u.write("twin.csv", strings.NewReplacer("species\n", "class\n1,1,\n", "iris", "tulip").Replace(flowers(45)))
	u.runs(2, 2, u.write("s.yaml", "datasets: [flowers.csv, twin.csv]\nseeds: 2\nsplit: {validation: 0.2}\nparams: {method: pca-nn, epochs: 2}"))
	rows := u.table("s", "predictions")
	for i, first := range rows[:len(rows)/2] {
		twin := rows[len(rows)/2+i]
		if twin["trial_id"] != first["trial_id"] || twin["config_id"] == first["config_id"] || twin["row"] != first["row"].(float64)+1 ||
			twin["label_name"] != []string{"=rose", "tulip", "<b>lily"}[int(first["row"].(float64))%3] {
			t.Fatalf("%v\n%v", first, twin)
		}
	}
	if u.table("s", "summary")[0]["validation_accuracy_mean"] == nil || u.table("s", "epochs")[0]["validation_loss"] == nil {
		t.Error("validation rows were not scored")
	}
}

// slow takes some seconds, whatever the kernel, and starts to store results at once.
const slow = toy + "seeds: 40\nparams: {hidden_layers: 1, batch_size: 2, epochs: 60}\n"

func TestInterruptAndGoOn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.start("run", u.write("s.yaml", slow), "--slots", "1", "--json")
	u.awaitTwo(segment.Result)
	stopped := decode[state](p.signal(os.Interrupt).exits(130).says("Run the same command to go on"))
	stored := len(u.records(segment.Result))
	if status := u.json("status", "s"); stopped.Status != "interrupted" || status.Trials.Computed != stored || len(u.table("s", "trials")) != stored {
		t.Errorf("%d trials are stored, run says %+v, and status %+v", stored, stopped, status)
	}
	u.runs(240-stored, stored, "s.yaml")
}

func uiOf(up *process) string {
	return regexp.MustCompile(`Temporal UI: (http://[\d.:]+)`).FindStringSubmatch(up.says("Temporal UI").err.String())[1]
}

func TestUp(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	up := u.start("up", "--slots", "1", "--store", "elsewhere").says("Ready")
	u.start("up").exits(2).says("already runs")
	started := u.json("run", u.write("s.yaml", slow), "--detach")
	u.start("run", u.write("other.yaml", toy), "--name", "s").exits(2).says("a different sweep")
	Eventually(t, "the UI to list the sweep", func() error {
		if listed, err := fetch(t, uiOf(up)+"/api/v1/namespaces/default/workflows"); !strings.Contains(listed, "default/s") {
			return fmt.Errorf("%q, %w", listed, err)
		}
		return nil
	})

	up.signal(os.Interrupt).exits(0)
	u.start("up", "--store", "elsewhere").says("Ready")
	if done := u.json("status", "s", "--watch"); started.Status != "running" || done.Run != started.Run || done.Status != "completed" || done.Trials.Computed != 240 {
		t.Errorf("started %+v, and ended %+v", started, done)
	}
	u.runs(0, 240, "s.yaml")
	u.start("run", "other.yaml", "--store", "third").exits(1).says("another store")
}

// Trials that look long and diverge at once make many packs cheaply. They differ from their first epoch, or one pack would take them all.
func TestALongHistoryContinuesAsNew(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ui := uiOf(u.start("up").says("Ready"))
	file := u.write("s.yaml", toy+"seeds: 1\nparams: {method: pca-nn, epochs: 100000, batch_size: {from: 64, to: 963}, learning_rate: 1e30}")
	if s := u.runs(900, 0, file); s.Trials.Diverged != 900 {
		t.Errorf("got %+v", s)
	}
	Eventually(t, "a workflow that continued as new", func() error {
		if listed, err := fetch(t, ui+"/api/v1/namespaces/default/workflows"); !strings.Contains(listed, "CONTINUED_AS_NEW") {
			return fmt.Errorf("%q, %w", listed, err)
		}
		return nil
	})
}

func TestDataSetsWithParametersOfTheirOwn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("s.yaml", `datasets:
  - &toy {name: clean, generate: ssin, rows: 200, features: 6}
  - {<<: *toy, name: noisy, params: {noise: [0, 50], method: [pcsinit, raw-mlp]}}
seeds: 2
params: {method: [pcsinit, pca-nn], epochs: 3}`)
	if plan := u.json("plan", "s.yaml", "--dataset", "noisy"); plan.Trials.Total != 8 {
		t.Errorf("planned %+v", plan)
	}
	if plan := u.json("plan", "s.yaml"); plan.Trials.Total != 12 || plan.Trials.Reused != 2 {
		t.Errorf("planned %+v", plan)
	}
	u.runs(10, 2, "s.yaml") // both have pcsinit without noise
	var got []string
	for _, r := range u.table("s", "summary") {
		got = append(got, fmt.Sprintf("%v %v %v", r["dataset"], r["method"], r["noise"]))
	}
	want := []string{"clean pcsinit 0", "clean pca-nn 0", "noisy pcsinit 0", "noisy pcsinit 50", "noisy raw-mlp 0", "noisy raw-mlp 50"}
	// Each level of noise is a problem of its own, whose leader stands in for the baseline that noisy lacks.
	if compared := u.table("s", "comparisons"); !slices.Equal(got, want) || len(compared) != 1+2 {
		t.Errorf("summarised %q, and compared %v", got, compared)
	}
	u.runs(0, 4, "s.yaml", "--dataset", "clean")
}
