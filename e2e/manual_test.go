//go:build unix && !noserver

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// The manual's commands run in its order, on small files with the names that it uses.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, name := range []string{"my.csv", "new.csv"} {
		u.write(name, flowers(45))
	}
	u.write("gasoline.csv", strings.Replace(flowers(45), "width", "octane", 1))
	u.write("sweep.yaml", "datasets: [{name: heart, path: my.csv}]\nseeds: 2\nparams: {method: [pcsinit, pca-nn], epochs: 5}")
	u.write("search.yaml", toy+"seeds: 1\nsearch: {algorithm: tpe, configurations: 3}\nparams: {method: pca-nn, epochs: 1, learning_rate: {min: 1e-4, max: 1}}")
	u.write("forest.yaml", "datasets: [{name: heart, path: my.csv}]\nseeds: 2\nparams: {method: linear, epochs: 5}")
	u.start("up").says("Ready")
	u.ok("run", "forest.yaml")
	// These need a cluster or a GPU, or have tests of their own, so only their flags are checked.
	elsewhere, ran := regexp.MustCompile(`^(worker|up|ui)( |$)|--device cuda|examples/`), 0
	var done state
	for _, block := range slices.DeleteFunc(Blocks(t, "sh"), isTutorial) {
		for _, line := range commandLine.FindAllStringSubmatch(block.Text, -1) {
			if elsewhere.MatchString(line[1]) {
				printed(t, append(argsOf(line[1]), "--help")...)
				for _, file := range regexp.MustCompile(`examples/\S+`).FindAllString(line[1], -1) {
					Must(os.Stat(Path(file)))(t)
				}
				continue
			}
			if strings.HasPrefix(line[1], "schedule create") {
				done = u.json("status", "sweep")
			}
			if before, after, found := strings.Cut(line[1], "3fa9"); found {
				line[1] = before + u.table("sweep", "trials")[0]["trial_id"].(string)[:6] + after
			}
			u.ok(argsOf(strings.Replace(line[1], "NAME", "sweep", 1))...)
			if ran++; strings.HasPrefix(line[1], "schedule trigger") { // a later page removes the sweep
				Eventually(t, "the tick's end", func() error {
					if s := u.json("status", "sweep"); s.Status != "completed" || s.Run == done.Run {
						return fmt.Errorf("%+v", s)
					}
					return nil
				})
				u.ok("schedule", "delete", "sweep")
			}
		}
	}
	if ran < 20 {
		t.Errorf("ran only %d commands", ran)
	}
}

func TestTheManualsPythonRuns(t *testing.T) {
	t.Parallel()
	pythons := map[string]string{"results.md": Python(t, "pandas"), "models.md": PythonFrom(t, "PCSWEEP_ONNX_PYTHON", "onnxruntime, pandas")}
	u := newUser(t)
	done := u.runs(1, 0, u.write("s.yaml", "datasets: ["+u.write("new.csv", flowers(45))+"]\nseeds: 1\nparams: {method: pcsinit}"))
	u.ok("export", u.table("s", "trials")[0]["trial_id"].(string), "-o", "model.onnx")
	for _, block := range Blocks(t, "python") {
		if python := pythons[block.File]; python != "" {
			cmd := exec.CommandContext(t.Context(), python, "-c", strings.Replace(block.Text, "NAME/RUN", "s/"+done.Run, 1))
			cmd.Dir = u.dir
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", block.File, err, out)
			}
			delete(pythons, block.File)
		}
	}
	if len(pythons) > 0 {
		t.Errorf("found no Python in %v", pythons)
	}
}

func TestExamplesRun(t *testing.T) {
	u := newUser(t, "PCSWEEP_DATA_DIR="+DataDir(t))
	// The long ones run on their smallest data set, and the images are only planned.
	args := map[string]string{
		"paper": "run --dataset heart", "sensitivity": "run --dataset heart", "drift": "run --dataset heart", "paper-images": "plan",
		"robustness": "run --dataset heart --set seeds=2", "double-descent": "run --set seeds=1 --set epochs=20",
	}
	tested := []string{"quickstart", "paper-tabular", "bias-variance", "explain", "pytorch"} // with checks of their own
	for _, file := range Must(filepath.Glob(Path("examples", "*.yaml")))(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		if slices.Contains(tested, name) {
			continue
		} else if args[name] == "" {
			args[name] = "run"
		}
		if s := u.json(append(strings.Fields(args[name]), file)...); s.Trials.Total == 0 || args[name] != "plan" && s.Trials.Finished() != s.Trials.Total {
			t.Errorf("%s gave %+v", name, s)
		}
	}
}
