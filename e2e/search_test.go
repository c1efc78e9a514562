//go:build !noserver

package e2e

import (
	"fmt"
	"reflect"
	"slices"
	"syscall"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func place(r row) any { return fmt.Sprint(r["config_id"], r["seed"]) }

func (u *user) epochsByTrial() map[any][]row {
	rows := map[any][]row{}
	for _, r := range u.table("s", "epochs") {
		rows[place(r)] = append(rows[place(r)], r)
	}
	return rows
}

func losses(epochs []row) (all []any) {
	for _, r := range epochs {
		all = append(all, r["train_loss"], r["validation_loss"], r["test_loss"])
	}
	return all
}

func TestHalvingGivesTheBitsOfStraightTraining(t *testing.T) {
	const sweep = toy + "seeds: 2\nmetric: validation_loss\n" +
		"params: {method: pcsinit, epochs: 18, freeze: [8, 12], learning_rate: [1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1e30]}\n"
	straight, halved := newUser(t), newUser(t)
	straight.runs(36, 0, straight.write("s.yaml", sweep+"split: {validation: 0.2}"))
	run := halved.ok("run", halved.write("s.yaml", sweep+"search: {stopping: {algorithm: halving, min_epochs: 2, factor: 3}}")).
		says("comes before values of freeze").says("36 computed, 0 reused, 4 diverged")

	want, got, fates := straight.epochsByTrial(), halved.epochsByTrial(), map[string]int{}
	for _, r := range halved.table("s", "trials") {
		id := place(r)
		fates[fmt.Sprint(r["status"], " ", r["stopped_at"], " ", len(got[id]))]++
		if !reflect.DeepEqual(losses(got[id]), losses(want[id][:len(got[id])])) {
			t.Errorf("%v differs from straight training", r)
		}
		if (r["trial_id"] == want[id][0]["trial_id"]) != (r["status"] == "ok") {
			t.Errorf("only a full trial has the id of one: %v", r)
		}
		if r["status"] == "stopped" && fates["stopped 6 6"] == 1 && r["stopped_at"] == 6.0 {
			halved.ok("export", r["trial_id"].(string)[:10], "-o", "m.onnx")
		}
	}
	// Each pair of freeze lengths ties, so 18 become 6, and then 2.
	if want := map[string]int{"diverged 2 1": 4, "stopped 2 2": 20, "stopped 6 6": 8, "ok <nil> 18": 4}; !reflect.DeepEqual(fates, want) {
		t.Errorf("got %v\n%s", fates, &run.out)
	}
	for _, r := range halved.table("s", "summary") {
		if rank := r["rank"].(float64); (rank <= 2) != (r["seeds_ok"] == 2.0) || (rank > 16) != (r["seeds_diverged"] == 2.0) {
			t.Errorf("ranked wrongly: %v", r)
		}
	}
	for _, r := range halved.table("s", "bias_variance") {
		if (r["brier_loss"] == nil) != (r["seeds_ok"] == 0.0) {
			t.Errorf("a stopped trial is in %v", r)
		}
	}
	if compared := halved.table("s", "comparisons"); !slices.ContainsFunc(compared, func(r row) bool { return r["seeds"] == 2.0 }) {
		t.Errorf("the finalists are not compared: %v", compared)
	}
	if left := halved.objects("checkpoints"); left != nil {
		t.Errorf("checkpoints are left: %v", left)
	}
	halved.shows(halved.runs(0, 36, "s.yaml"), "stopped 16 early", "168 epochs in place of 648", "which took no part in the choice", "Scores at each cut")
}

func TestASearchIsTheSameWhateverHappens(t *testing.T) {
	const sweep = toy + "seeds: 2\nsearch: {algorithm: tpe, configurations: 40, seed: 7, stopping: {min_epochs: 30}}\n" +
		"params: {method: [pcsinit-sub, raw-mlp], epochs: 200, freeze: 5, subset: {min: 0.1, max: 0.9}, learning_rate: {min: 1e-4, max: 1, log: true}}"
	calm, rough := newUser(t), newUser(t)
	calm.runs(80, 0, calm.write("s.yaml", sweep), "--slots", "1")

	killed := rough.start("run", rough.write("s.yaml", sweep), "--slots", "3")
	rough.awaitTwoCheckpoints()
	<-killed.signal(syscall.SIGKILL).exited
	damage(t, rough.objects("checkpoints")[0])
	if s := rough.json("run", "s.yaml"); s.Trials.Finished() != 80 || !reflect.DeepEqual(rough.bits(), calm.bits()) {
		t.Errorf("the search differs after a kill: %+v", s)
	}
	if plan := rough.json("plan", "s.yaml"); plan.Trials.Total != 80 || plan.Trials.Reused != 80 || rough.objects("checkpoints") != nil {
		t.Errorf("got %+v, and the checkpoints %v", plan, rough.objects("checkpoints"))
	}
	if slices.ContainsFunc(calm.table("s", "trials"), func(r row) bool { return (r["subset"] == nil) != (r["method"] == "raw-mlp") }) {
		t.Error("a parameter was sampled where it does not apply")
	}
}

func TestRaisingEpochsTrainsOnlyTheExtraOnes(t *testing.T) {
	sweep := func(epochs int) string {
		return toy + fmt.Sprintf("seeds: 1\nkeep_checkpoints: true\nparams: {method: [pcsinit, pca-nn], freeze: 7, epochs: %d}", epochs)
	}
	u, straight := newUser(t), newUser(t)
	u.runs(2, 0, u.write("s.yaml", sweep(5)))
	before := u.table("s", "epochs")
	u.runs(2, 0, u.write("s.yaml", sweep(9)))
	straight.runs(2, 0, straight.write("s.yaml", sweep(9)))
	// Training again would never take the same nanoseconds.
	if after := u.table("s", "epochs"); after[4]["train_seconds"] != before[4]["train_seconds"] || after[13]["train_seconds"] != before[9]["train_seconds"] {
		t.Error("the first epochs were trained again")
	}
	if !reflect.DeepEqual(u.bits(), straight.bits()) {
		t.Error("going on differs from training straight through")
	}
}

func TestASearchOfACommandRanksFailuresLast(t *testing.T) {
	Program(t, "sh")
	u := newUser(t)
	for n := range 3 {
		u.write(fmt.Sprintf("c%d.txt", n+1), fmt.Sprintf("{\"score\": %d}\n", n+1))
	}
	u.write("s.sh", `[ "$1 $2" != "c3.txt 1" ] && cat "$1" >>"$PCSWEEP_METRICS"`)
	u.write("s.yaml", "study: command\ncommand: [sh, s.sh, 'c{n}.txt', '{seed}']\nseeds: 2\nmetric: score\nparams: {n: {min: 1, max: 3}}\nsearch: {algorithm: random, configurations: 3}")
	u.start("run", "s.yaml").exits(1).says("1 trial failed")
	for _, r := range u.table("s", "summary") {
		if want := map[any]any{2.0: 1.0, 1.0: 2.0, 3.0: 3.0}[r["n"]]; r["rank"] != want {
			t.Errorf("got %v", r)
		}
	}
}
