//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func (u *user) startFirstRelease(args ...string) *process {
	cmd := u.command(args...)
	cmd.Path = os.Getenv("PCSWEEP_FIRST_RELEASE")
	if cmd.Path == "" {
		u.t.Skip("needs the first release: build what .ci/first-release writes, and set PCSWEEP_FIRST_RELEASE to the program")
	}
	return u.launch(cmd)
}

func TestAWorkerOfTheFirstReleaseStoresNothing(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	tm := newTeam(t, "PCSWEEP_STORE="+store)
	tm.startFirstRelease("worker").says("worker ready")
	tm.with().worker("control", "--pool", "control")

	run := tm.start("run", tm.write("s.yaml", toy+"seeds: 2\nparams: {epochs: 2}")).says("store format 1; upgrade it")
	Eventually(t, "the old worker to be given a pack", func() error {
		c := tm.temporal()
		defer c.Close()
		for _, child := range Must(c.DescribeWorkflowExecution(t.Context(), "default/s", ""))(t).GetPendingChildren() {
			described, _ := c.DescribeWorkflowExecution(t.Context(), child.GetWorkflowId(), "")
			for _, activity := range described.GetPendingActivities() {
				if activity.GetAttempt() > 1 {
					return nil
				}
			}
		}
		return errors.New("no pack has been retried")
	})
	tm.with().worker("new", "--pool", "cpu")
	run.exits(0).says("12 computed")
	for _, folder := range []string{"trials", "models", "prepared"} {
		if _, err := os.Stat(filepath.Join(store, folder)); err == nil {
			t.Errorf("the old worker has stored %s", folder)
		}
	}
}

func TestASweepThatRunsDuringAnUpgradeEndsAndIsFinished(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	tm := newTeam(t, "PCSWEEP_STORE="+store)
	gate := filepath.Join(t.TempDir(), "gate") // a file beside the sweep would change the ids
	tm.write("train.sh", `while [ $1 -gt 2 ] && [ ! -e "$2" ]; do sleep 0.1; done; echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	tm.write("s.yaml", commandStudy+fmt.Sprintf("seeds: 1\ncommand: [sh, train.sh, '{n}', %q]\nparams: {n: [1, 2, 3, 4]}", gate))
	oldWorker := tm.startFirstRelease("worker", "--allow-commands", "--slots", "4").says("worker ready")
	oldRun := tm.startFirstRelease("run", "s.yaml")
	tm.awaitAtLeast(2, "results", func() int { return len(Must(filepath.Glob(filepath.Join(store, "trials", "*", "*")))(t)) })

	oldWorker.signal(syscall.SIGTERM).exits(0)
	Check(t, os.WriteFile(gate, nil, 0o600))
	tm.with().worker("new", "--allow-commands")
	oldRun.exits(1).says("the workers have been upgraded")
	tm.runs(2, 2, "s.yaml")
}

func TestAScheduleOfTheFirstReleaseGoesOn(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 2}")
	tm.startFirstRelease("schedule", "create", "s.yaml", "--cron", "0 0 1 1 *").exits(0)

	tm.with().worker("new")
	tm.ok("schedule", "trigger", "s")
	Eventually(t, "the schedule's run to end", func() error {
		runs := decode[[]state](tm.ok("list", "--json"))
		if len(runs) != 1 || runs[0].Status != "completed" || runs[0].Trials.Computed != 6 {
			return fmt.Errorf("got %+v", runs)
		}
		return nil
	})
}
