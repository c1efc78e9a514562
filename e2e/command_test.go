//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

const commandStudy = "study: command\nmetric: score\ngoal: max\n"

func (u *user) logOf(trial row) string {
	return u.ok("logs", trial["trial_id"].(string)[:8]).out.String()
}

func TestCommandOnOneMachine(t *testing.T) {
	Program(t, "sh")
	u := newUser(t, "AWS_SECRET_ACCESS_KEY=hidden", "MY_SETTING=kept")
	Check(t, os.Mkdir(u.path("lib"), 0o700))
	u.write("lib/factor", "2")
	u.write("train.sh", `echo "$# arguments: <$2> $MY_SETTING$AWS_SECRET_ACCESS_KEY"
[ "$1" = 3 ] && { echo "three is too many" >&2; exit 7; }
echo '{"score": 0, "val/loss": 1}' >>"$PCSWEEP_METRICS"
echo "{\"score\": $(($1 * $(cat lib/factor) + $3))}" >>"$PCSWEEP_METRICS"`)
	const sweep = commandStudy + "command: [sh, train.sh, '{n}', '{word}', '{seed}']\ninputs: [lib]\nseeds: 2\nparams:\n  word: 'a b; $(c) {n}'\n  n: "
	u.write("s.yaml", sweep+"[1, 2]")
	page := string(Must(os.ReadFile(u.runs(4, 0, "s.yaml").Report))(t))
	if !strings.Contains(page, "n 2 ranks first") || !strings.Contains(page, "val/loss") || !strings.Contains(page, "score by epoch") {
		t.Error("the report lacks the leader, a metric or the curve")
	}
	best, last := u.table("s", "summary")[1], u.table("s", "trials")[3]
	if best["rank"] != 1.0 || best["score_mean"] != 4.5 || last["score"] != 5.0 || last["val/loss"] != 1.0 ||
		u.table("s", "comparisons")[0]["difference"] != -2.0 || len(u.table("s", "epochs")) != 8 {
		t.Errorf("got %v and %v", best, last)
	}
	if log := u.logOf(last); log != "3 arguments: <a b; $(c) {n}> kept\n" {
		t.Errorf("the log is %q", log)
	}

	u.write("s.yaml", sweep+"{from: 1, to: 3}")
	u.start("run", "s.yaml").exits(1).says("0 computed, 4 reused, 0 diverged, 2 failed")
	if failed := u.table("s", "trials")[5]; !strings.Contains(fmt.Sprint(failed["error"]), "exit status 7; its log ends: 3 arguments") ||
		!strings.HasSuffix(u.logOf(failed), "three is too many\n") {
		t.Errorf("got %v", failed)
	}
	for _, file := range []string{"lib/factor", "train.sh", "s.yaml"} {
		before := string(Must(os.ReadFile(u.path(file)))(t))
		if stored := u.json("plan", "s.yaml").Trials.Reused; stored != 4 {
			t.Errorf("%d trials are stored", stored)
		}
		if u.write(file, before+"\nrevision: 2"); u.json("plan", "s.yaml").Trials.Reused != 0 {
			t.Errorf("trials are reused after an edit of %s", file)
		}
		u.write(file, before)
	}
}

// counting waits at its third epoch until its second argument names a file, and leaves a child's id in its first.
const counting = `env; sleep 600 & echo $! >"$1"
epoch=$(cat "$PCSWEEP_CHECKPOINT/done" || echo 0)
while [ $epoch -lt 5 ]; do
  epoch=$((epoch + 1))
  echo "{\"epoch\": $epoch, \"score\": $epoch}" >>"$PCSWEEP_METRICS"; echo "trained $epoch"
  [ $epoch = 3 ] && [ ! -e "$2" ] && wait
  echo $epoch >"$PCSWEEP_CHECKPOINT/next"; mv "$PCSWEEP_CHECKPOINT/next" "$PCSWEEP_CHECKPOINT/done"
done`

// child waits for the id in a file, removes that, and returns a function that waits for the process to end.
func child(t *testing.T, file string) (awaitEnd func()) {
	var id []byte
	Eventually(t, "the program to start", func() (err error) {
		if id, err = os.ReadFile(file); len(id) == 0 {
			return errors.Join(err, errors.New("no id"))
		}
		return os.Remove(file)
	})
	return func() {
		Eventually(t, "the program's child to end", func() error {
			if stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(id)) + "/stat"); err == nil && !strings.Contains(string(stat), ") Z") {
				return errors.New(string(stat))
			}
			return nil
		})
	}
}

func TestCommandOnACluster(t *testing.T) {
	Program(t, "sh")
	t.Parallel() // most of it is a wait for a missed heartbeat
	address := Temporal(t).Address
	store, marks := t.TempDir(), t.TempDir()
	cluster := []string{"TEMPORAL_ADDRESS=" + address, "PCSWEEP_STORE=" + store}
	u, id, goOn := newUser(t, cluster...), filepath.Join(marks, "child"), filepath.Join(marks, "go-on")
	worker := func(args ...string) *process {
		return newUser(t, append([]string{"AWS_SECRET_ACCESS_KEY=hidden", "OTHER_TOKEN=hidden", "WANTED=passed"}, cluster...)...).
			start(append([]string{"worker", "--pool", "cpu", "--checkpoint-every", "100ms", "--pass-env", "WANTED"}, args...)...).says("worker ready")
	}
	u.write("train.sh", counting)
	u.write("s.yaml", commandStudy+fmt.Sprintf("seeds: 1\ncommand: [sh, train.sh, %q, %q]", id, goOn))
	u.start("worker", "--pool", "control")
	w := worker()
	u.start("run", "s.yaml").exits(1).says("--allow-commands")
	w.signal(syscall.SIGTERM).exits(0)

	w = worker("--allow-commands")
	u.ok("run", "s.yaml", "--detach")
	awaitEnd := child(t, id)
	u.ok("cancel", "s")
	awaitEnd()

	w.signal(syscall.SIGTERM).exits(0) // it may still be storing the cancelled trial's log and checkpoint
	Check(t, os.RemoveAll(filepath.Join(store, "checkpoints")))
	Check(t, os.RemoveAll(filepath.Join(store, "logs")))
	w = worker("--allow-commands")
	run := u.start("run", "s.yaml")
	awaitEnd = child(t, id)
	Eventually(t, "a checkpoint and a log", func() error {
		for pattern, want := range map[string]string{"checkpoints/*/*.arrows": `"epoch": 2`, "logs/*/*.arrows": "trained 3"} {
			found, _ := filepath.Glob(filepath.Join(store, pattern))
			if content, _ := os.ReadFile(strings.Join(found, "")); !strings.Contains(string(content), want) {
				return errors.New(pattern)
			}
		}
		return nil
	})
	w.signal(syscall.SIGKILL)
	awaitEnd()

	w = worker("--allow-commands")
	awaitEnd = child(t, id)
	w.signal(syscall.SIGTERM).exits(0)
	awaitEnd()

	Check(t, os.WriteFile(goOn, nil, 0o600))
	worker("--allow-commands")
	run.exits(0)
	child(t, id)()
	var scores []any
	for _, r := range u.table("s", "epochs") {
		scores = append(scores, r["score"])
	}
	log := u.logOf(u.table("s", "trials")[0])
	if fmt.Sprint(scores) != "[1 2 3 4 5]" || strings.Count(log, "trained 1") != 1 || !strings.Contains(log, "WANTED=passed") ||
		strings.Contains(log, "hidden") || strings.Contains(log, address) {
		t.Errorf("got %v and the log\n%s", scores, log)
	}
}

func TestEachCommandHasItsOwnGPU(t *testing.T) {
	Program(t, "sh")
	u := newUser(t, "LD_LIBRARY_PATH="+StandInFolder(t), "STANDIN_devices=4", "CUDA_VISIBLE_DEVICES=3,1")
	// A folder is the lock of each device, and no trial ends before both have been used.
	u.write("train.sh", `cd "$1"; mkdir "$CUDA_VISIBLE_DEVICES" || exit; touch "used$CUDA_VISIBLE_DEVICES"
until [ -e used1 -a -e used3 ]; do sleep 0.05; done; sleep 0.1
echo "{\"score\": $CUDA_VISIBLE_DEVICES}" >>"$PCSWEEP_METRICS"; rmdir "$CUDA_VISIBLE_DEVICES"`)
	u.write("s.yaml", commandStudy+fmt.Sprintf("pool: gpu\nseeds: 6\ntimeout: 20\ncommand: [sh, train.sh, %q]", t.TempDir()))
	u.runs(6, 0, "s.yaml", "--slots", "4")
	trainedOn := map[any]any{}
	for _, r := range u.table("s", "trials") {
		trainedOn[r["score"]] = r["hardware"]
	}
	if !reflect.DeepEqual(trainedOn, map[any]any{1.0: "Stand-in for a GPU", 3.0: "Stand-in for a GPU"}) {
		t.Errorf("got %v", trainedOn)
	}
}

func TestCommandOnASchedule(t *testing.T) {
	Program(t, "sh")
	u := newUser(t)
	u.write("train.sh", `echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	u.start("up").says("Ready")
	u.ok("schedule", "create", u.write("s.yaml", commandStudy+"seeds: 2\ncommand: [sh, train.sh]"), "--cron", "@yearly").says("snapshot")
	u.write("train.sh", "exit 1")
	u.ok("schedule", "trigger", "s")
	Eventually(t, "the tick's trials", func() error {
		if stored := u.records(segment.Result); len(stored) < 2 {
			return fmt.Errorf("%d are stored", len(stored))
		}
		return nil
	})
	if summary := u.table("s", "summary"); summary[0]["score_mean"] != 1.0 {
		t.Errorf("got %v", summary)
	}
}

func TestHalvingOfACommand(t *testing.T) {
	Program(t, "sh")
	u := newUser(t)
	u.write("train.sh", `epoch=$(cat "$PCSWEEP_CHECKPOINT/done" || echo 0)
while [ $epoch -lt $2 ]; do
  epoch=$((epoch + 1)); echo $epoch >>"$3/epochs"
  echo "{\"epoch\": $epoch, \"score\": $1}" >>"$PCSWEEP_METRICS"; echo $epoch >"$PCSWEEP_CHECKPOINT/done"
done`)
	marks := t.TempDir()
	u.write("s.yaml", commandStudy+fmt.Sprintf(`command: [sh, train.sh, "{x}", "{epochs}", %q]
seeds: 1
params: {x: {min: 1e-3, max: 1, log: true}, epochs: 9}
search: {algorithm: sobol, configurations: 9, stopping: {min_epochs: 1, factor: 3}}`, marks))
	u.ok("run", "s.yaml")
	const want = 9*1 + 3*2 + 1*6
	if trained := strings.Count(string(Must(os.ReadFile(filepath.Join(marks, "epochs")))(t)), "\n"); trained != want || len(u.table("s", "epochs")) != want {
		t.Errorf("%d epochs were trained, and the table has %d", trained, len(u.table("s", "epochs")))
	}
	for _, r := range u.table("s", "trials") {
		if log := u.logOf(r); r["score"] != r["x"] || r["status"] == "ok" && strings.Count(log, "going on") != 2 {
			t.Errorf("got %v with the log %q", r, log)
		}
	}
}

func TestPyTorchExample(t *testing.T) {
	python := os.Getenv("PCSWEEP_TORCH_PYTHON")
	if python == "" {
		t.Skip("needs PyTorch: set PCSWEEP_TORCH_PYTHON to a python3 that has it")
	}
	u := newUser(t, "PATH="+filepath.Dir(python)+":"+os.Getenv("PATH"))
	u.runs(4, 0, Path("examples", "pytorch.yaml"))
	for _, r := range u.table("pytorch", "summary") {
		if r["rank"] == 1.0 && (r["learning_rate"] != 0.02 || r["test_accuracy_mean"].(float64) < 0.7) {
			t.Errorf("the leader is %v", r)
		}
	}
	if rows := u.table("pytorch", "epochs"); len(rows) != 4*20 {
		t.Errorf("epochs has %d rows", len(rows))
	}
}

func TestAChildInASessionOfItsOwnEndsWithItsTrial(t *testing.T) {
	Program(t, "setsid")
	u := newUser(t)
	id := filepath.Join(t.TempDir(), "child")
	u.write("train.sh", `setsid sh -c 'echo $$ >"$0"; exec sleep 600' "$1" &
until [ -s "$1" ]; do sleep 0.02; done
echo '{"score": 1}' >>"$PCSWEEP_METRICS"; sleep "$2"`)
	const sweep = commandStudy + "seeds: 1\ncommand: [sh, train.sh, %q, %q]"
	u.runs(1, 0, u.write("s.yaml", fmt.Sprintf(sweep, id, "0")))
	child(t, id)()

	run := u.start("run", u.write("s.yaml", fmt.Sprintf(sweep, id, "600")))
	awaitEnd := child(t, id)
	run.signal(os.Kill)
	awaitEnd()
}
