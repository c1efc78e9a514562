//go:build !noserver

package e2e

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"syscall"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// annealed plans by its length, as a cosine schedule does: each epoch adds x/epochs to a sum that its checkpoint keeps.
const annealed = `echo "$1 $2" >>"$STARTS"
state="$PCSWEEP_CHECKPOINT/state"
[ -f "$state" ] || echo 0 0 >"$state"
awk -v x="$1" -v epochs="$2" -v out="$PCSWEEP_METRICS" '{ sum = $2
  for (e = $1 + 1; e <= epochs; e++) { sum += x / epochs; printf "{\"epoch\": %d, \"loss\": %.6f}\n", e, sum >>out }
  print epochs, sum }' "$state" >next && mv next "$state"`

const annealedSweep = "study: command\ncommand: [sh, annealed.sh, '{x}', '{epochs}']\nmetric: loss\nseeds: 1\n"

func annealedUser(t *testing.T) *user {
	u, _ := bowlUser(t, 0)
	u.write("annealed.sh", annealed)
	return u
}

func TestAContinuedProgramIsNotTakenForAFreshOne(t *testing.T) {
	const grid = annealedSweep + "params: {x: [1, 2, 3], epochs: 4}\n"
	u := annealedUser(t)
	for _, mode := range []string{"rounds", "async"} {
		// The second search finds the shorter trials stored, and their checkpoints gone.
		u.ok("run", u.write("s.yaml", grid+"search: {mode: "+mode+", stopping: {min_epochs: 2}}"), "--slots", "3")
		continued := u.winner()
		if continued.Score != 1.5 {
			t.Errorf("%s: halving gave %+v", mode, continued)
		}
		u.ok("rerun", continued.Trials[0]).says("loss is 1.5 now")
		u.runs(0, 3, "s.yaml")
		u.ok("remove", "s", "--yes")
		u.runs(3, 0, u.write("short.yaml", annealedSweep+"params: {x: [1, 2, 3], epochs: 2}\nsplit: {validation: 0.2}"), "--recompute")
	}
	u.ok("run", "s.yaml")
	continued := u.winner()
	u.runs(3, 0, u.write("s.yaml", grid))
	if fresh := u.winner(); fresh.Score != 1 || fresh.Trials[0] == continued.Trials[0] || u.objects("checkpoints") != nil {
		t.Errorf("an ordinary sweep gave %+v, and left %v", fresh, u.objects("checkpoints"))
	}

	const kept = annealedSweep + "keep_checkpoints: %v\nparams: {x: 5, epochs: %d}"
	u.runs(1, 0, u.write("s.yaml", fmt.Sprintf(kept, true, 2)))
	u.runs(1, 0, u.write("s.yaml", fmt.Sprintf(kept, true, 4)))
	u.runs(0, 1, "s.yaml")
	borrowed := u.winner().Score
	u.runs(1, 0, u.write("s.yaml", fmt.Sprintf(kept, false, 4)))
	if fresh := u.winner().Score; borrowed != 7.5 || fresh != 5 {
		t.Errorf("got %v with kept checkpoints, and %v without", borrowed, fresh)
	}
}

func TestWhatTheFirstReleaseContinuedIsNotReused(t *testing.T) {
	const grid = annealedSweep + "params: {x: [1, 2, 3], epochs: 4}\n"
	u := annealedUser(t)
	tm := newTeam(t, "PCSWEEP_STORE="+u.path(".pcsweep/store"), "STARTS="+u.path("starts"))
	tm.write("annealed.sh", annealed)
	tm.startFirstRelease("worker", "--allow-commands", "--pass-env", "STARTS").says("worker ready")
	tm.startFirstRelease("run", tm.write("halved.yaml", grid+"search: {stopping: {min_epochs: 2}}")).exits(0)
	tm.startFirstRelease("run", tm.write("plain.yaml", annealedSweep+"split: {validation: 0.2}\nparams: {x: 3, epochs: 4}")).exits(0)

	u.runs(2, 1, u.write("s.yaml", grid))
	if old := u.table("halved", "trials")[0]; u.winner().Score != 1 || old["loss"] != 1.5 {
		t.Errorf("the new run has %v, and the old one %v", u.winner().Score, old)
	}
}

func TestPBTGivesAProgramTheCheckpointsOfItsSchedule(t *testing.T) {
	u := annealedUser(t)
	s := u.runs(6, 0, u.write("s.yaml", annealedSweep+"params: {x: {min: 1.0, max: 9.0}, epochs: 8}\n"+
		"search: {algorithm: sobol, configurations: 6, stopping: {algorithm: pbt, min_epochs: 2, factor: 2}}"))
	winner := u.winner()
	var want float64
	for _, phase := range winner.Schedule {
		for epoch := phase.First; epoch <= phase.Last; epoch++ {
			want += phase.Params["x"] / float64(epoch+epoch%2)
		}
	}
	if math.Abs(winner.Score-want) > 1e-3 || u.starts() != 24 {
		t.Errorf("the winner %+v should score %v; %d programs were started", winner, want, u.starts())
	}
	u.shows(s, "The winner&#39;s schedule")
	u.runs(0, 6, "s.yaml")
}

func TestPBTOfNetworksIsTheSameWhateverHappens(t *testing.T) {
	const sweep = toy + "seeds: 2\nmetric: validation_loss\nparams: {method: pca-nn, epochs: 200, learning_rate: {min: 1e-7, max: 1e-3, log: true}}\n" +
		"search: {algorithm: sobol, mode: rounds, configurations: 6, confirm: 1, stopping: {algorithm: pbt, min_epochs: 25, factor: 2}}"
	calm, rough := newUser(t), newUser(t)
	calm.runs(13, 0, calm.write("s.yaml", sweep), "--slots", "1")
	killed := rough.start("run", rough.write("s.yaml", sweep), "--slots", "3")
	rough.awaitAtLeast(30, "results", func() int { return len(rough.records(segment.Result)) })
	<-killed.signal(syscall.SIGKILL).exited
	Check(t, os.RemoveAll(rough.path(".pcsweep/store/checkpoints")))
	rough.ok("run", "s.yaml")
	if !reflect.DeepEqual(rough.bits(), calm.bits()) || rough.objects("checkpoints") != nil {
		t.Errorf("the search differs after a kill, or has left %v", rough.objects("checkpoints"))
	}

	winner := decode[struct {
		Trials   []string
		Schedule []row
	}](calm.ok("best", "s", "--json"))
	first := slices.IndexFunc(calm.rows(), func(r row) bool { return r["trial_id"] == winner.Trials[0] })
	if len(winner.Schedule) < 2 || len(calm.epochsByTrial()) != 12 {
		t.Errorf("the winner is %+v", winner)
	}
	calm.ok("rerun", winner.Trials[0]).says(fmt.Sprintf("is %v now", calm.rows()[first]["validation_loss"]))
}
