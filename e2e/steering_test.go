//go:build unix && !noserver

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// endless has two trials of a moment, and two that would take an hour.
const endless = toy + "seeds: 2\nparams: {method: pcsinit, batch_size: 1, epochs: [1, 1000000], freeze: 5}\n"

func (u *user) awaitStatus(name, want string) {
	u.t.Helper()
	Eventually(u.t, name+" to be "+want, func() error {
		if s := u.json("status", name); s.Status != want {
			return fmt.Errorf("%+v", s)
		}
		return nil
	})
}

func TestPauseResumeCancel(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := u.start("run", u.write("s.yaml", endless), "--slots", "4", "--checkpoint-every", "1h", "--json")
	u.awaitTwo(segment.Result)
	attached := u.start("run", "s.yaml", "--json").says("attaching")

	// With so long an interval, only a pause writes a checkpoint.
	u.awaitTraining(2)
	u.ok("pause", "s").says("s is paused")
	u.awaitTwoCheckpoints()
	paused := u.objects("checkpoints")
	u.awaitStatus("s", "paused")
	u.ok("resume", "s").says("s is running")
	u.awaitTraining(2)
	u.ok("pause", "s")
	Eventually(t, "the trials to have gone further", func() error {
		if now := u.objects("checkpoints"); len(now) != 2 || now[0] <= paused[0] || now[1] <= paused[1] {
			return fmt.Errorf("%v, from %v", now, paused)
		}
		return nil
	})

	u.ok("cancel", "s").says("2 of 4 trials stored")
	for _, p := range []*process{attached, run} {
		if s := decode[state](p.exits(1).says("cancelled")); s.Status != "cancelled" || s.Trials.Computed != 2 {
			t.Errorf("got %+v", s)
		}
	}
	if u.start("pause", "s").exits(2).says("not running"); len(u.table("s", "trials")) != 2 {
		t.Error("finished results were not kept")
	}
}

func TestALongTrialGoesOnAfterCtrlC(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.start("run", u.write("s.yaml", endless), "--slots", "4", "--checkpoint-every", "1h")
	u.awaitTwo(segment.Result)
	u.awaitTraining(2)
	p.signal(os.Interrupt).exits(130)
	var reached int
	for _, path := range u.objects("checkpoints") {
		var epoch int
		Must(fmt.Sscanf(path[strings.LastIndexByte(path, '/')+1:], "%09d-", &epoch))(t)
		reached = max(reached, epoch)
	}
	if reached == 0 {
		t.Fatal("no checkpoint")
	}
	file := strings.Replace(endless, "1000000", fmt.Sprint(reached+10), 1)
	calm := newUser(t)
	calm.runs(4, 0, calm.write("s.yaml", file))
	if u.runs(2, 2, u.write("s.yaml", file)); !reflect.DeepEqual(u.bits(), calm.bits()) {
		t.Error("going on from a checkpoint changed the results")
	}
}

func TestTheOwnerStaysForItsGuests(t *testing.T) {
	t.Parallel()
	if usual, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:8233"); err == nil {
		defer usual.Close() // the UI's port is taken either way
	}
	u := newUser(t)
	owner := u.start("run", u.write("s.yaml", endless), "--slots", "8").says("Temporal UI")
	guest := u.start("run", u.write("other.yaml", endless+"split: {test: 0.5}")).says("Temporal UI")
	u.ok("cancel", "s")
	owner.says("staying until they have finished")
	if u.awaitStatus("other", "running"); uiOf(owner) != uiOf(guest) || owner.gone() {
		t.Errorf("the owner said\n%s\nand the guest\n%s", &owner.err, &guest.err)
	}
	guest.signal(syscall.SIGTERM).exits(130)
	owner.exits(1)

	// A killed owner is noticed too.
	owner = u.start("run", "s.yaml").says("Temporal UI")
	guest = u.start("run", "other.yaml").says("Temporal UI")
	owner.signal(syscall.SIGKILL)
	guest.exits(1).says("has stopped; run this again")
	u.awaitStatus("s", "interrupted")
}

func TestMemoryBudget(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.start("run", u.write("big.yaml", "datasets: [{generate: ssin, rows: 4000, features: 200}]"), "--memory", "4MiB").exits(2).
		says(`the data set "ssin" needs about 10 MiB of memory on a worker, whose budget is 4 MiB`)
	u.write("s.yaml", "datasets: [{generate: ssin, rows: 100, features: 40}]\nseeds: 1\nparams: {epochs: 1, method: pcsinit, hidden_layers: [1, 1000]}")
	if s := decode[state](u.start("run", "s.yaml", "--memory", "4MiB", "--json").exits(1).says("it needs about")); s.Trials.Computed != 1 || s.Trials.Failed != 1 {
		t.Errorf("got %+v", s)
	}
}

// The kernel's limit on data makes one trial crash its process for real.
func TestATrialThatCrashesItsWorkerIsIsolated(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's limit on a process's data")
	}
	t.Parallel()
	address := Temporal(t).Address
	u := newUser(t, "TEMPORAL_ADDRESS="+address, "PCSWEEP_STORE=.pcsweep/store")
	u.write("s.yaml", "datasets: [{generate: ssin, rows: 900, features: 500}]\nseeds: 1\nparams: {method: pcsinit, epochs: 1, freeze: 0, components: [2, 3, 500], hidden_layers: [0, 1000]}")
	u.start("worker", "--pool", "control").says("worker ready")
	run, crashes := u.start("run", "s.yaml", "--json"), 0
	for !run.gone() {
		cmd := u.command("worker", "--pool", "cpu", "--slots", "2", "--memory", "1TiB")
		cmd.Path, cmd.Args = Must(exec.LookPath("sh"))(t), slices.Concat([]string{"sh", "-c", `ulimit -d 700000 && exec "$0" "$@"`}, cmd.Args)
		select {
		case <-u.launch(cmd).exited:
			crashes++
		case <-run.exited:
		}
	}
	if s := decode[state](run.exits(1)); s.Trials.Computed != 5 || s.Trials.Failed != 1 || crashes != 5 {
		t.Errorf("%d crashes, and %+v", crashes, s)
	}
	if last := u.table("s", "trials")[5]; last["status"] != "failed" || !strings.Contains(last["error"].(string), "its worker died") {
		t.Errorf("got %v", last)
	}
}

func TestRunningNetworksShowUntilTheirRunIsKilled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := u.start("run", u.write("s.yaml", endless), "--slots", "4")
	u.awaitTwo(segment.Result)
	var running []row
	u.awaitAtLeast(2, "running trials", func() int {
		running = where(u.table("s", "trials"), "status", "running")
		return len(running)
	})
	if r := running[0]; r["test_accuracy"] == nil || r["finished_at"] != nil || len(where(u.table("s", "epochs"), "trial_id", r["trial_id"])) == 0 {
		t.Errorf("%v is not a running trial with a curve", r)
	}

	<-run.signal(syscall.SIGKILL).exited
	// Without its journal, the run is as if it had been killed before it noted any trial.
	Check(t, os.RemoveAll(u.path(".pcsweep/store/sweeps/default/s/"+u.json("status", "s").Run+"/journal")))
	s := u.json("status", "s")
	if rows := u.table("s", "trials"); s.Status != "interrupted" || s.Trials.Finished() != 2 || len(rows) != 2 {
		t.Errorf("status gave %+v beside %d results", s, len(rows))
	}
}
