//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func column(rows []row, name string) string {
	var cells []any
	for _, r := range rows {
		cells = append(cells, r[name])
	}
	return fmt.Sprint(cells)
}

func (u *user) read(name string) string { return string(Must(os.ReadFile(u.path(name)))(u.t)) }

type winner struct {
	Params    map[string]any
	Score     float64
	Interval  []float64
	Trials    []string
	Command   string
	Arguments []string
}

func (u *user) best(name string) winner { return decode[winner](u.ok("best", name, "--json")) }

// Each sweep file of testdata/program begins with its right result.
func TestEverydayScripts(t *testing.T) {
	Program(t, "python3")
	u := newUser(t)
	Check(t, os.CopyFS(u.dir, os.DirFS("testdata/program")))
	for name, want := range map[string]map[string]string{
		"best-epoch":     {"wer": "[0.2]", "best_epoch": "[2]"},
		"big-number":     {"is_float": "[1 0]"},
		"whole-float":    {"is_float": "[1 1]"},
		"everyday-names": {"param_rank": "[4 4 8 8]", "param_dataset": "[squad imdb squad imdb]"},
		"goal-guess":     {"wer": "[0.3 0.8]"},
		"logging-habits": {"status": "[ok ok ok ok ok]", "phase": "[<nil> <nil> eval <nil> <nil>]"},
	} {
		u.ok("run", name+".yaml")
		trials := u.table(name, "trials")
		for name, cells := range want {
			if got := column(trials, name); got != cells {
				t.Errorf("%s is %s, want %s", name, got, cells)
			}
		}
	}
	if best := u.best("goal-guess"); best.Params["lr"] != 0.0 {
		t.Errorf("the winner is %+v", best)
	}
	u.ok("best", "big-number").says("only a guess")
	u.ok("run", "best-epoch.yaml", "--set", "reduce=last", "--set", "seeds=10").says("1 reused").says("WARNING")
	if best := u.best("best-epoch"); best.Score < 0.299 || len(best.Trials) != 10 || best.Interval == nil {
		t.Errorf("the winner is %+v", best)
	}
	if said := u.start("run", "all-fail.yaml").exits(1).says("its first 12 trials all failed").err.String(); strings.Count(said, "ValueError: ") != 1 {
		t.Errorf("it said:\n%s", said)
	}

	u.runs(24, 0, "unchanged.yaml")
	best := u.best("unchanged")
	u.ok("get", best.Trials[0], "-o", "winner")
	if model := u.read("winner/model.txt"); best.Score != 1.5 || !strings.Contains(model, "optimizer='adam', momentum=0, layers=[128], clip=None, augment=False") {
		t.Errorf("the winner is %+v, with the model %s", best, model)
	}
	u.write("unchanged.py", u.read("unchanged.py")+"print('edited')\n")
	u.env = append(u.env, "TMPDIR="+t.TempDir())
	if again := u.ok(strings.Fields(best.Command)[1:]...).says("val_loss is 1.5 now, and 1.5 in the store"); !strings.HasSuffix(again.out.String(), "val_loss=1.500\n") {
		t.Errorf("the rerun printed %q", &again.out)
	}

	u.start("run", "wandb-sweep.yaml").exits(2).says("pcsweep import")
	u.ok("import", "wandb-sweep.yaml", "-o", "imported.yaml").says("wandb.log")
	u.runs(12, 0, "imported.yaml", "--set", `metrics.stdout=val_loss=(?P<val_loss>\S+)`)
}

func TestExamplesOfUsersCode(t *testing.T) {
	libraries, torch := PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "hydra, lightgbm, sklearn, tensorboardX"), PythonFrom(t, "PCSWEEP_TORCH_PYTHON", "torch")
	for _, c := range []struct {
		name, python, metric, library string
		trials                        int
		low, high                     float64
	}{
		{"spirals", torch, "val_loss", "torch==", 24, 0, 0.2},
		{"digits", libraries, "val/accuracy", "hydra_core==", 8, 0.95, 1},
		{"forest", libraries, "accuracy", "scikit_learn==", 12, 0.94, 1},
		{"boosting", libraries, "rmse", "lightgbm==", 12, 50, 62},
	} {
		u := newUser(t, "PATH="+filepath.Dir(c.python)+":"+os.Getenv("PATH"))
		file := Path("examples", "code", c.name+".yaml")
		notes := u.ok("run", file).says(fmt.Sprintf(" %d computed", c.trials)).err.String()
		if strings.Contains(notes, "cold") || strings.Contains(notes, "anew") {
			t.Errorf("%s does not start warm:\n%s", c.name, notes)
		}
		best, trials := u.best(c.name), u.table(c.name, "trials")
		if best.Score < c.low || best.Score > c.high || !strings.Contains(fmt.Sprint(trials[0]["libraries"]), c.library) {
			t.Errorf("%s gave %+v, and %v", c.name, best, trials[0])
		}
		u.env = append(u.env, "TMPDIR="+t.TempDir())
		last := trials[len(trials)-1] // a rerun is cold
		u.ok("rerun", last["trial_id"].(string)).says(fmt.Sprintf("is %v now, and %[1]v in the store", last[c.metric]))
	}
}

func TestClickAndHydraGetTheValuesAsWritten(t *testing.T) {
	python := PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "click, hydra")
	const params = `params: {text: ['a b', '1', 'null', "it's", '${x}', 'é,[\', ''], real: 1.0, on: true, sizes: {values: [[1, 2]]}}`
	for style, script := range map[string]string{
		"click": `import click
@click.command()
@click.option("--text")
@click.option("--real", type=float)
@click.option("--on", is_flag=True)
@click.option("--sizes", type=int, multiple=True)
def main(text, real, on, sizes): show(text, real, on, sizes)`,
		"hydra": `import hydra
@hydra.main(version_base=None, config_path=".", config_name="config")
def main(c): show(c.text, c.real, c["on"], c.sizes)`,
	} {
		u := newUser(t)
		u.write("config.yaml", `{text: a, real: 0, "on": false, sizes: []}`)
		u.write("train.py", script+"\ndef show(text, *rest): print('score=1', '<' + text + '>', rest[0], rest[1], list(rest[2]))\nmain()")
		u.runs(7, 0, u.write("s.yaml", commandStudy+fmt.Sprintf("command: [%q, train.py, '{args}']\nargs: %s\nmetrics: {stdout: 'score=(?P<score>.)'}\n%s", python, style, params)))
		for _, r := range u.table("s", "trials") {
			if got := u.logOf(r); got != fmt.Sprintf("score=1 <%s> 1.0 True [1, 2]\n", r["text"]) {
				t.Errorf("%s got %q for %q", style, got, r["text"])
			}
		}
	}
}

func TestWatchingAndStoppingATrialOnACluster(t *testing.T) {
	Program(t, "python3")
	cluster := []string{"TEMPORAL_ADDRESS=" + Temporal(t).Address, "PCSWEEP_STORE=s3://" + MinIO(t)}
	u, goOn := newUser(t, cluster...), filepath.Join(t.TempDir(), "go-on")
	newUser(t, cluster...).start("worker", "--pool", "control", "--pool", "cpu", "--slots", "2", "--allow-commands")
	u.write("train.py", `import os, sys, time
def objective(x):
    print("began", os.environ["PCSWEEP_TRIAL"])
    yield x
    while x == 1 or not os.path.exists(os.environ["GO_ON"]):
        time.sleep(0.05)
    os.mkdir("plots")
    with open("plots/é big.bin", "wb") as file:
        file.write(b"0123456789" * 10_000_000)
    print("ended")
    yield {"score": 10}`)
	git := exec.CommandContext(t.Context(), "sh", "-c", Program(t, "git")+" init -q . && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a && git rev-parse HEAD")
	git.Dir = u.dir
	commit := strings.TrimSpace(string(Must(git.Output())(t)))
	u.write("s.yaml", commandStudy+fmt.Sprintf("function: train:objective\nenv: {GO_ON: %q}\noutputs: [plots/]\nparams: {x: [1, 2]}", goOn))
	run := u.start("run", "s.yaml").says("Sweep s")

	var ids []string
	Eventually(t, "both trials' first scores", func() error {
		status := u.ok("status", "s").out.String()
		epochs := u.table("s", "epochs")
		if column(epochs, "score") != "[1 2]" || strings.Count(status, "epoch 1, score") != 2 {
			return errors.New(status)
		}
		ids = []string{epochs[0]["trial_id"].(string), epochs[1]["trial_id"].(string)}
		if !strings.Contains(status, ids[0]) || column(u.table("s", "trials"), "status") != "[running running]" {
			t.Fatalf("got %s", status)
		}
		return nil
	})
	u.start("get", ids[1]).exits(2).says("not finished")
	stopped, finished := u.start("logs", "-f", ids[0]), u.start("logs", "-f", ids[1])
	u.ok("cancel", "s", "--trial", ids[0][:8])
	stopped.exits(0)
	Check(t, os.WriteFile(goOn, nil, 0o600))
	if got := finished.exits(0).out.String(); got != "began "+ids[1]+"\nended\n" {
		t.Errorf("the log was %q", got)
	}
	run.exits(1).says("1 computed, 0 reused, 0 diverged, 1 failed")
	trials := u.table("s", "trials")
	if !strings.Contains(column(trials, "error"), "cancelled") || trials[1]["score"] != 10.0 || trials[1]["git_commit"] != commit {
		t.Errorf("got %v", trials)
	}
	if curves := column(u.table("s", "epochs"), "score"); curves != "[1 2 10]" {
		t.Errorf("the curves are %s", curves)
	}
	u.start("cancel", "s", "--trial", ids[1]).exits(2).says("not running")

	const size = 100_000_000
	u.ok("store", "prune", "--yes")
	u.ok("store", "check")
	u.ok("get", ids[1])
	if u.read(ids[1]+"/plots/é big.bin") != strings.Repeat("0123456789", size/10) {
		t.Error("the output has changed")
	}
	if before := decode[held](u.ok("store", "--json")); before.Total.Bytes < size {
		t.Errorf("the store has %+v", before)
	}
	u.ok("remove", "s", "--yes")
	if after := decode[held](u.ok("store", "--json")); after.Total.Bytes > size/100 {
		t.Errorf("the store still has %+v", after)
	}
}

func TestThePythonPackage(t *testing.T) {
	python := Python(t, "pandas, pyarrow")
	bin := t.TempDir()
	u := newUser(t, "PATH="+bin+":"+os.Getenv("PATH"), "PYTHONPATH="+Path("python"), "PYTHONDONTWRITEBYTECODE=1")
	Check(t, os.Symlink(Must(os.Executable())(t), filepath.Join(bin, "pcsweep")))
	u.write("train.py", `import sys, numpy, pcsweep

def objective(x, **others):
    assert pcsweep.params() == {"x": x, "seed": pcsweep.params()["seed"], **others}
    pcsweep.report(epoch=1, loss=numpy.float32(9))
    return {"epoch": 2, "loss": 1 / x}

if __name__ == "__main__":
    sys.modules["ipykernel"] = sys
    run = pcsweep.run({"function": objective, "metric": "loss", "params": {"x": numpy.arange(3), "tiny": 1e-5}}, overrides={"seeds": 2})
    print("got", run.trials["failed"], pcsweep.best(run).params, pcsweep.results("sweep", "epochs").loss.tolist(), pcsweep.params())
    for wrong in lambda: pcsweep.run({"sedes": 1}), lambda: pcsweep.results("absent"), lambda: pcsweep.run({"function": lambda: 0}):
        try:
            wrong()
        except pcsweep.SweepError as error:
            print("refused:", error)`)
	script := u.command("train.py")
	script.Path = python
	script.Args[0] = python
	printed := u.launch(script).exits(0).out.String()
	for _, want := range []string{
		"trials\r", "got 2 {'tiny': 1e-05, 'x': 2} [9.0, 9.0, 9.0, 1.0, 9.0, 1.0, 9.0, 0.5, 9.0, 0.5] {}",
		`refused: unknown key "sedes"`, `refused: unknown sweep "absent"`, "refused: each trial imports",
	} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is missing from\n%s", want, printed)
		}
	}
}

func TestRulesAndRerunInABuiltInStudy(t *testing.T) {
	u := newUser(t)
	u.write("s.yaml", toy+`seeds: 1
params: {method: [pcsinit, raw-mlp], epochs: 2, learning_rate: {values: [0.01, 0.1], when: {method: pcsinit}}, variance: [0.5, 0.9]}
exclude: [{learning_rate: 0.1, variance: 0.5}]
include: [{method: pcsinit, learning_rate: 0.5, variance: 0.7}]
`)
	configs := func() map[string]bool {
		all := map[string]bool{}
		for _, r := range u.table("s", "trials") {
			all[fmt.Sprint(r["method"], " ", r["learning_rate"], " ", r["variance"])] = true
		}
		return all
	}
	u.ok("run", "s.yaml")
	grid := configs()
	if !grid["pcsinit 0.5 0.7"] || !grid["pcsinit 0.1 0.9"] || grid["pcsinit 0.1 0.5"] || !grid["raw-mlp 0.001 0.9"] || len(grid) != 6 {
		t.Errorf("got %v", grid)
	}
	best := u.best("s")
	objects := len(u.objects(""))
	u.ok("rerun", best.Trials[0]).says(fmt.Sprintf("is %v now, and %[1]v in the store", best.Score))
	if len(u.objects("")) != objects {
		t.Error("the rerun has stored something")
	}
	for _, algorithm := range []string{"random", "sobol", "tpe"} {
		u.ok("run", "s.yaml", "--set", "split.validation=0.2", "--set", "search={algorithm: "+algorithm+", configurations: 50}")
		if got := configs(); !reflect.DeepEqual(got, grid) {
			t.Errorf("%s tried %v", algorithm, got)
		}
	}
}
