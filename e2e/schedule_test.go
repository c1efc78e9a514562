//go:build unix && !noserver

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

type schedule struct {
	Name, State string
	Next        []time.Time
	Last        []state
}

// awaitRuns returns the runs of the sweep "s", the latest first, once at least n have completed and none is going.
func (u *user) awaitRuns(n int) (runs []state) {
	u.t.Helper()
	Eventually(u.t, "scheduled runs", func() error {
		if runs = nil; len(decode[[]state](u.ok("list", "--json"))) > 0 {
			runs = decode[[]state](u.ok("list", "s", "--json"))
		}
		if len(runs) < n || runs[0].Status != "completed" {
			return fmt.Errorf("%+v", runs)
		}
		return nil
	})
	return runs
}

// tick triggers a schedule's n-th run. A trigger would be skipped while the last run is going.
func (u *user) tick(n int) state {
	u.t.Helper()
	u.awaitIdleSchedule(n - 1)
	u.ok("schedule", "trigger", "s")
	return u.awaitRuns(n)[0]
}

const scheduled = "datasets: [flowers.csv]\nseeds: 2\nparams: {method: [pcsinit, pca-nn], epochs: 3}\n"

func TestCommandsThatNeedUpWaitForItToStart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(45))
	file := u.write("s.yaml", scheduled)
	u.start("up", "--store", "elsewhere")
	detached := u.start("run", file, "--detach")
	u.ok("schedule", "create", file, "--cron", "0 0 1 1 *").says("Created")
	detached.exits(0)
	if run := u.awaitRuns(1)[0]; run.Trials.Computed != 4 {
		t.Errorf("the detached run gave %+v", run)
	}
}

func TestScheduleUnderUp(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(45))
	create := []string{"schedule", "create", u.write("s.yaml", scheduled), "--cron"}
	u.start(append(create, "@daily")...).exits(2).says("pcsweep up")
	u.start("up").says("Ready")
	u.start(append(create, "61 * * * *")...).exits(2).says("--cron")
	u.start(append(create, "@daily", "--timezone", "Mars")...).exits(2).says("--timezone")
	u.ok(append(create, "0 0 1 1 *")...).says("Created")
	u.ok(append(create, "30 2 1 7 *", "--timezone", "Asia/Tokyo", "--fresh-seeds")...).says("Updated")
	Eventually(t, "the update", func() error {
		if listed := decode[[]schedule](u.ok("schedule", "list", "--json")); len(listed) != 1 || listed[0].Next[0].UTC().Format("01-02 15:04") != "06-30 17:30" {
			return fmt.Errorf("%+v", listed)
		}
		return nil
	})

	first, second := u.tick(1), u.tick(2)
	u.write("flowers.csv", flowers(48))
	third := u.tick(3)
	if got := fmt.Sprint(first.Trials, second.Trials, third.Trials); got != "{4 4 0 0 0} {8 4 4 0 0} {12 12 0 0 0}" {
		t.Errorf("fresh seeds, and then changed data, gave %s", got)
	}
	for report, want := range map[string]string{second.Report: "The data is unchanged", third.Report: "The data has changed"} {
		if page := string(Must(os.ReadFile(report))(t)); !strings.Contains(page, "Since the run before") || !strings.Contains(page, want) {
			t.Errorf("%s does not say %q", report, want)
		}
	}

	u.ok("schedule", "pause", "s")
	if listed := decode[[]schedule](u.ok("schedule", "list", "--json"))[0]; listed.State != "paused" || len(listed.Last) != 3 || listed.Last[0].Run != third.Run {
		t.Errorf("listed %+v", listed)
	}
	u.ok("schedule", "resume", "s")
	u.ok("schedule", "delete", "s")
	u.start("schedule", "trigger", "t").exits(2).says(`no schedule "t"`)
	if len(u.table("s", "trials", "--run", first.Run)) != 4 || u.ok("schedule", "list", "--json").out.String() != "[]\n" {
		t.Error("deleting should keep the runs, and only those")
	}
}

// missTicks schedules five ticks some time ahead, and keeps the server down until they are past.
// It returns nil if the server was still up for the first.
func missTicks(t *testing.T, ahead time.Duration) *user {
	u := newUser(t)
	u.write("flowers.csv", flowers(45))
	up := u.start("up").says("Ready")
	first := time.Now().UTC().Add(ahead).Truncate(5 * time.Second)
	cron := fmt.Sprintf("%d-%d %s * *", first.Second(), first.Second()+4, first.Format("4 15 2 1"))
	u.ok("schedule", "create", u.write("s.yaml", scheduled), "--cron", cron)
	up.signal(os.Interrupt).exits(0)
	if time.Now().After(first) {
		return nil
	}
	time.Sleep(time.Until(first.Add(5 * time.Second)))
	return u
}

func TestAnOutageIsFollowedByOneRun(t *testing.T) {
	t.Parallel()
	var u *user
	for ahead := 10 * time.Second; u == nil; ahead *= 2 {
		u = missTicks(t, ahead)
	}
	u.start("up").says("Ready")
	u.awaitIdleSchedule(5)
	if runs := u.awaitRuns(1); len(runs) != 1 {
		t.Errorf("got %+v", runs)
	}
}

func TestScheduleOnACluster(t *testing.T) {
	bucket := "s3://" + MinIO(t)
	address := Temporal(t).Address
	u := newUser(t, "TEMPORAL_ADDRESS="+address, "PCSWEEP_STORE=.pcsweep/store")
	upload := func(rows int) {
		Check(t, Must(artifacts.Open(bucket))(t).Put(t.Context(), "remote.csv", strings.NewReader(flowers(rows)), int64(len(flowers(rows)))))
	}
	upload(30)
	u.write("flowers.csv", flowers(45))
	u.start("worker").says("worker ready")
	u.write("s.yaml", strings.Replace(scheduled, "flowers.csv", "flowers.csv, "+bucket+"/remote.csv", 1))
	u.ok("schedule", "create", "s.yaml", "--cron", "0 0 1 1 *").says("flowers: took a snapshot")

	first := u.tick(1)
	u.write("flowers.csv", flowers(48))
	second := u.tick(2)
	upload(33)
	if got := fmt.Sprint(first.Trials.Computed, second.Trials.Computed, u.tick(3).Trials.Computed); got != "8 0 4" {
		t.Errorf("computed %s", got)
	}
	const query = "PcsweepSweep = 's' AND PcsweepDataset = 'remote' AND WorkflowType = 'Dataset'"
	Eventually(t, "the search attributes", func() error {
		if out, err := exec.CommandContext(t.Context(), "temporal", "workflow", "count", "--address", address, "--query", query).CombinedOutput(); string(out) != "Total: 3\n" {
			return fmt.Errorf("%s%w", out, err)
		}
		return nil
	})
}

func TestTicksThatFindNothingNewStoreNextToNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(45))
	u.start("up").says("Ready")
	u.ok("schedule", "create", u.write("s.yaml", scheduled), "--cron", "0 0 1 1 *")
	first, second := u.tick(1), u.tick(2)
	epochs := u.table("s", "epochs")
	third := u.tick(3)
	u.awaitIdleSchedule(3)

	files := func(report string) (names []string) {
		for _, entry := range Must(os.ReadDir(filepath.Dir(report)))(t) {
			names = append(names, entry.Name())
		}
		return names
	}
	if got := strings.Join(files(second.Report), " "); got != "datasets journal outcome.json run.json summary.arrow tables.json" {
		t.Errorf("the repeated tick keeps %s", got)
	}
	if computed, latest := files(first.Report), files(third.Report); !slices.Equal(computed, latest) || !slices.Contains(latest, "epochs.arrow") {
		t.Errorf("the tick that computed has %s, and the latest %s", computed, latest)
	}
	if again := u.table("s", "epochs", "--run", second.Run); len(epochs) == 0 || !reflect.DeepEqual(again, epochs) {
		t.Errorf("the repeated tick's epochs are %v, and were %v", again, epochs)
	}
	u.ok("report", "s", "--run", second.Run, "-o", "again.html")
	u.ok("store", "check")
}
