//go:build !noserver

package e2e

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// bowl reports a loss for each of $3 epochs, which falls towards a floor that is least at x = 0.3, and logs each start.
// It pauses for $PAUSE seconds an epoch. With $EVERY, it is scored only so often.
const bowl = `echo "$1 $2" >>"$STARTS"
for epoch in $(seq "$3"); do
  sleep "$PAUSE"
  awk -v x="$1" -v seed="$2" -v epoch="$epoch" -v every="${EVERY:-1}" 'BEGIN {
    srand(int(x * 1e6) + seed); noise = 0.004 * rand()
    if (epoch % every) printf "{\"epoch\": %d, \"pace\": 1}\n", epoch
    else printf "{\"epoch\": %d, \"loss\": %.9f, \"size\": %s}\n", epoch, (x - 0.3)^2 + 0.1 / epoch + noise, 1 - x }' >>"$PCSWEEP_METRICS"
done`

// bowlUser has the program. The function that comes with it writes the sweep s.yaml, from all its keys but the program's.
func bowlUser(t *testing.T, pause float64, more ...string) (*user, func(format string, args ...any) string) {
	Program(t, "sh")
	Program(t, "awk")
	u := newUser(t, append(more, fmt.Sprint("PAUSE=", pause))...)
	u.env = append(u.env, "STARTS="+u.path("starts"))
	u.write("bowl.sh", bowl)
	return u, func(format string, args ...any) string {
		return u.write("s.yaml", "study: command\ncommand: [sh, bowl.sh, '{x}', '{seed}', '{epochs}']\n"+fmt.Sprintf(format, args...))
	}
}

func (u *user) starts() int {
	content, _ := os.ReadFile(u.path("starts"))
	return strings.Count(string(content), "\n")
}

// rows returns the trials of the sweep "s", apart from which run computed them.
func (u *user) rows() []row {
	rows := u.table("s", "trials")
	for _, r := range rows {
		delete(r, "reused")
	}
	return rows
}

type champion struct {
	Score    float64
	Params   map[string]any
	Trials   []string
	Means    map[string]float64
	Test     *champion
	Fresh    *champion `json:"fresh_seeds"`
	Front    []champion
	Schedule []struct {
		First  int `json:"first_epoch"`
		Last   int `json:"last_epoch"`
		Params map[string]float64
	}
}

func (u *user) winner() champion { return decode[champion](u.ok("best", "s", "--json")) }

func count(rows []row, column string, value any) int { return len(where(rows, column, value)) }

func TestAnAsyncSearchIsPermanentThroughAKill(t *testing.T) {
	u, sweep := bowlUser(t, 0.1)
	const file = "metric: loss\nseeds: 1\nparams: {x: {min: 0.0, max: 1.0}, epochs: 2}\nsearch: {algorithm: auto, configurations: %d}"
	killed := u.start("run", sweep(file, 30), "--slots", "3")
	u.awaitAtLeast(12, "results", func() int { return len(u.records(segment.Result)) })
	<-killed.signal(syscall.SIGKILL).exited
	early := u.table("s", "trials")

	if s := u.json("run", "s.yaml", "--slots", "4"); s.Trials.Total != 30 || s.Trials.Finished() != 30 || s.Trials.Reused < len(early) || len(early) == 0 {
		t.Fatalf("after the kill: %+v", s)
	}
	before := u.rows()
	for _, r := range early {
		if count(before, "trial_id", r["trial_id"]) != 1 {
			t.Errorf("the search has forgotten %v", r)
		}
	}
	if x := u.winner().Params["x"].(float64); math.Abs(x-0.3) > 0.1 {
		t.Errorf("the best x is %v", x)
	}
	started := u.starts()
	u.runs(0, 30, "s.yaml")
	u.runs(6, 30, sweep(file, 36))
	if after := u.rows(); !reflect.DeepEqual(after[:30], before) || u.starts() != started+6 {
		t.Errorf("a larger budget started %d trials, and has\n%v after\n%v", u.starts()-started, after, before)
	}
	for _, r := range before {
		began, ended := Must(time.Parse(time.RFC3339, r["started_at"].(string)))(t), Must(time.Parse(time.RFC3339, r["finished_at"].(string)))(t)
		if ended.Sub(began) < 200*time.Millisecond || r["worker"] == "" {
			t.Errorf("got %v", r)
		}
	}
}

func TestAFreeSlotDoesNotWaitForASlowTrial(t *testing.T) {
	u, _ := bowlUser(t, 0)
	// The first trial ends only once the 25th has started, which in rounds would be never.
	u.write("wait.sh", `echo >>"$STARTS"; while [ "$1" = 0.5 ] && [ "$(wc -l <"$STARTS")" -lt 25 ]; do sleep 0.1; done; echo "{\"loss\": $1}" >"$PCSWEEP_METRICS"`)
	u.write("s.yaml", "study: command\ncommand: [sh, wait.sh, '{x}']\nmetric: loss\nseeds: 1\ntimeout: 3m\nparams: {x: {min: 0.0, max: 1.0}}\n"+
		"search: {algorithm: tpe, mode: async, configurations: 25, start: {x: 0.5}}")
	u.runs(25, 0, "s.yaml", "--slots", "3")
}

func TestASearchInRoundsTellsOfIdleSlots(t *testing.T) {
	u, sweep := bowlUser(t, 1)
	u.ok("run", sweep("metric: loss\nseeds: 1\nparams: {x: {min: 0.0, max: 1.0}, epochs: 1}\nsearch: {algorithm: tpe, batch: 1, configurations: 15}"), "--slots", "8").
		says("`mode: async` under `search` keeps them busy")
}

func TestALiveRuleStopsProgramsForItsOwnSearchAlone(t *testing.T) {
	for rule, every := range map[string]string{"asha": "1", "median": "4"} {
		t.Run(rule, func(t *testing.T) {
			u, sweep := bowlUser(t, 0.1, "EVERY="+every)
			const grid = "metric: loss\nseeds: 2\nparams: {x: [0.3, 0.4, 0.1, 0.6, 0.7, 0.8, 0.9, 1.0], epochs: 32}\n"
			s := u.json("run", sweep(grid+"search: {stopping: {algorithm: %s, min_epochs: 2}}", rule), "--slots", "4")
			rows := u.rows()
			stopped := count(rows, "status", "stopped")
			if stopped < 4 || len(rows) != 16-stopped || s.Trials.Total != len(rows) || s.Trials.Computed != len(rows) || u.winner().Params["x"] != 0.3 {
				t.Fatalf("got %+v and %v", s, rows)
			}
			for _, r := range rows {
				if r["status"] == "stopped" && (r["seed"] != 0.0 || r["stopped_at"].(float64) >= 32 || r["loss"] == nil) {
					t.Errorf("got %v", r)
				}
			}
			u.shows(s, fmt.Sprintf("stopped %d early", stopped), "Scores at each cut")

			u.runs(0, len(rows), "s.yaml")
			u.ok("remove", "s", "--run", s.Run, "--yes")
			if again := u.rows(); !reflect.DeepEqual(again, rows) {
				t.Errorf("the same file has\n%v after\n%v", again, rows)
			}
			u.ok("store", "check")
			u.runs(2*stopped, 16-2*stopped, sweep("%s", grid+"split: {validation: 0.2}"), "--slots", "16")
		})
	}
}

func TestAStoppedNetworkHasTheFirstEpochsOfAWholeOne(t *testing.T) {
	const sweep = toy + "seeds: 1\nmetric: validation_loss\nsplit: {validation: 0.2}\n" +
		"params: {method: pca-nn, epochs: 27, learning_rate: [1e-2, 3e-3, 2e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7]}\n"
	u := newUser(t)
	u.runs(12, 0, u.write("s.yaml", sweep+"search: {stopping: {algorithm: asha, min_epochs: 3}}"), "--slots", "1")
	got, stopped := u.epochsByTrial(), count(u.rows(), "status", "stopped")
	if winner := u.winner(); stopped < 4 || winner.Test == nil {
		t.Errorf("%d were stopped, and the winner is %+v", stopped, winner)
	}
	u.runs(stopped, 12-stopped, u.write("s.yaml", sweep))
	for id, whole := range u.epochsByTrial() {
		if len(whole) != 27 || !reflect.DeepEqual(losses(got[id]), losses(whole[:len(got[id])])) {
			t.Errorf("%v differs from straight training", id)
		}
	}
}

func TestARaceSparesSeedsAndConfirmsItsWinner(t *testing.T) {
	u, sweep := bowlUser(t, 0)
	s := u.json("run", sweep("metric: loss\nseeds: 8\nparams: {x: {from: 0, to: 0.9, step: 0.1}, epochs: 1}\nsearch: {race: true, confirm: 3}"))
	rows, winner := u.rows(), u.winner()
	if len(rows) > 40 || s.Trials.Total != len(rows)+3 || u.starts() != s.Trials.Total || u.json("status", "s").Trials != s.Trials {
		t.Errorf("got %+v, with %d rows", s, len(rows))
	}
	if winner.Params["x"] != 0.3 || len(winner.Trials) != 8 || len(winner.Fresh.Trials) != 3 || math.Abs(winner.Fresh.Score-0.102) > 0.002 {
		t.Errorf("got %+v", winner)
	}
	u.shows(s, fmt.Sprintf("took %d trials in place of 80", len(rows)), "On 3 fresh seeds")
	u.ok("rerun", winner.Fresh.Trials[0])
	u.runs(0, s.Trials.Total, "s.yaml")
}

func TestSeveralMetricsGiveAFrontWithinTheConstraints(t *testing.T) {
	u, sweep := bowlUser(t, 0)
	const file = "metric: [loss, size]\ngoal: [min, min]\nconstraints: [%s]\nseeds: 1\nparams: {x: %s, epochs: 1}\n"
	s := u.runs(6, 0, sweep(file, "size <= 0.5, loss < 0.5", "[0.1, 0.3, 0.5, 0.7, 0.9, 1.0]"))
	for _, r := range u.table("s", "summary") {
		x := r["x"].(float64)
		if feasible := 0.5 <= x && x <= 0.9; r["feasible"] != feasible || r["pareto"] != feasible || (r["rank"].(float64) <= 3) != feasible {
			t.Errorf("got %v", r)
		}
	}
	if winner := u.winner(); winner.Params["x"] != 0.5 || len(winner.Front) != 3 || winner.Front[2].Means["size"] != 0.1 || len(winner.Front[2].Trials) != 1 {
		t.Errorf("got %+v", winner)
	}
	u.shows(s, "3 of 6 configurations are feasible", "The Pareto front, by size", "<h3>Pareto front</h3>")

	u.ok("run", sweep(file, "sise < 1", "0.1")).says("no trial has reported sise")
	u.start("best", "s").exits(1).says("meets the constraints")

	u.ok("run", sweep(file+"search: {algorithm: gp, configurations: 30}", "size >= 0.2", "{min: 0.0, max: 1.0}"))
	if front := u.winner().Front; len(front) < 15 { // half of the range is on it
		t.Errorf("the front has %d configurations", len(front))
	}
}

func TestASearchEndsAtItsTargetOrItsTime(t *testing.T) {
	u, sweep := bowlUser(t, 0.2)
	const file = "metric: loss\nseeds: 1\nparams: {x: {min: 0.0, max: 1.0}, epochs: 1}\nsearch: {algorithm: sobol, %s}"
	for _, limit := range []string{"target: 0.11", "time: 2s", "time: 2s, mode: rounds"} {
		s := u.json("run", sweep(file, limit), "--fresh")
		if s.Status != "completed" || s.Trials.Total > 200 || s.Trials.Total != len(u.rows()) {
			t.Errorf("%s: got %+v", limit, s)
		}
		u.shows(s, "It ended at its "+strings.Split(limit, ":")[0])
		u.runs(0, s.Trials.Total, "s.yaml")
	}
}

func TestASearchLearnsFromOtherSweepsWhenAsked(t *testing.T) {
	u, sweep := bowlUser(t, 0)
	u.runs(26, 0, sweep("name: other\nmetric: size\nseeds: 1\nsplit: {validation: 0.2}\nparams: {x: {from: 0.01, to: 1.21, step: 0.1}, epochs: [1, 2]}"))
	const file = "metric: loss\nseeds: 1\nparams: {x: {min: 0.0, max: 1.0}, epochs: 1}\nsearch: {algorithm: gp, configurations: 4, learn: %v}"
	u.ok("run", sweep(file, true), "--slots", "1").says("learns from 10 configurations")
	if first := u.table("s", "trials")[0]; first["x"] != 0.31 || first["reused"] != true {
		t.Errorf("the first trial is %v", first)
	}
	u.ok("remove", "other", "--yes")
	u.runs(0, 4, "s.yaml")
	u.runs(4, 0, sweep(file, false))
}

func TestAnAsyncSearchFollowsItsPoolAndItsPauses(t *testing.T) {
	Program(t, "awk")
	starts := newUser(t)
	tm := newTeam(t, "STARTS="+starts.path("starts"), "GATE="+starts.path("gate"))
	tm.write("wait.sh", `echo >>"$STARTS"; while [ ! -e "$GATE" ]; do sleep 0.1; done; echo "{\"loss\": $1}" >"$PCSWEEP_METRICS"`)
	tm.write("s.yaml", "study: command\ncommand: [sh, wait.sh, '{x}']\nmetric: loss\nseeds: 1\nparams: {x: {min: 0.0, max: 1.0}}\nsearch: {algorithm: auto, configurations: 30}")
	worker := func(name, slots string) *process {
		return tm.with().worker(name, "--pool", "cpu", "--slots", slots, "--allow-commands", "--pass-env", "STARTS,GATE")
	}
	tm.with().worker("control", "--pool", "control")
	first := worker("first", "2")
	run := tm.start("run", "s.yaml")
	starts.awaitAtLeast(2, "trials", starts.starts)
	// No trial ends meanwhile, so only the new worker can prompt the search.
	worker("second", "9")
	starts.awaitAtLeast(11, "trials", starts.starts)

	tm.ok("pause", "s")
	tm.awaitStatus("s", "paused")
	first.signal(syscall.SIGTERM).exits(0)
	tm.ok("resume", "s")
	starts.awaitAtLeast(20, "trials", starts.starts)
	starts.write("gate", "")
	run.exits(0).says("30 computed")
	if rows := tm.rows(); count(rows, "worker", "second") != 30 {
		t.Errorf("got %v", rows)
	}
}

func TestAnAsyncSearchInWhichAllFailsStopsEarly(t *testing.T) {
	u := newUser(t)
	sweep := failingIf(u, "true") + "search: {algorithm: auto, configurations: 150}\n"
	if s := decode[state](u.start("run", u.write("s.yaml", sweep), "--json").exits(1).says("all failed")); s.Trials.Failed > 30 {
		t.Errorf("got %+v", s)
	}
	if s := decode[state](u.start("run", u.write("s.yaml", sweep+"max_failures: 40"), "--json").exits(1)); s.Trials.Failed < 40 || s.Trials.Failed > 80 {
		t.Errorf("got %+v", s)
	}
}

func TestStoppingRulesOnAGPU(t *testing.T) {
	const sweep = toy + "seeds: 1\nmetric: validation_loss\nparams: {method: pca-nn, epochs: 6, learning_rate: {min: 1e-6, max: 1e-2, log: true}}\n" +
		"search: {algorithm: sobol, %s}"
	u := newUser(t, "LD_LIBRARY_PATH="+StandInFolder(t))
	scores := func() (all []any) {
		for _, r := range u.table("s", "epochs") {
			all = append(all, r["train_loss"], r["learning_rate"])
		}
		return all
	}
	// Confirming the winner trains its whole schedule again.
	u.write("s.yaml", fmt.Sprintf(sweep, "mode: rounds, configurations: 4, confirm: 1, stopping: {algorithm: pbt, min_epochs: 2, factor: 2}"))
	u.runs(5, 0, "s.yaml")
	onProcessor, fresh := scores(), u.winner().Fresh.Score
	u.runs(5, 0, "s.yaml", "--device", "cuda")
	if got := u.winner().Fresh.Score; !reflect.DeepEqual(scores(), onProcessor) || math.Abs(got-fresh) > 1e-6 {
		t.Errorf("pbt differs from the processor's; on a fresh seed it has %v for %v", got, fresh)
	}
	// The host hears from these trials every 50 epochs.
	u.write("s.yaml", strings.Replace(fmt.Sprintf(sweep, "configurations: 40, stopping: {algorithm: asha}"), "rows: 200", "rows: 40", 1))
	u.ok("run", "s.yaml", "--device", "cuda", "--set", "params.epochs=101", "--set", "params.hidden_layers=1")
	if rows := u.rows(); count(rows, "status", "stopped") == 0 || count(rows, "status", "ok") == 0 {
		t.Errorf("got %v", rows)
	}
}

func TestTrialsThatCannotWinLeaveAWinner(t *testing.T) {
	u, _ := bowlUser(t, 0)
	// A larger x is better, until it diverges above 5 and fails at 5.
	u.write("late.sh", `for epoch in 1 2 3 4 5 6; do sleep 0.2; loss=-$1
  [ $epoch -ge 5 ] && [ $1 -gt 5 ] && loss=NaN; [ $epoch -ge 5 ] && [ $1 = 5 ] && exit 1
  echo "{\"epoch\": $epoch, \"loss\": $loss, \"size\": $1}" >>"$PCSWEEP_METRICS"; done`)
	u.write("s.yaml", "study: command\ncommand: [sh, late.sh, '{x}']\nmetric: loss\nseeds: 1\nconstraints: size < 4\n"+
		"params: {x: [9, 5, 4, 3, 2], epochs: 6}\nsearch: {stopping: {algorithm: asha, factor: 9}}")
	for _, slots := range []string{"1", "5"} {
		<-u.start("run", "s.yaml", "--recompute", "--slots", slots).exited
		if winner := u.winner(); winner.Params["x"] != 3.0 {
			t.Errorf("on %s slots, got %+v", slots, winner)
		}
	}
}
