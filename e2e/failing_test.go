//go:build linux && !noserver

package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// failingIf returns a sweep of 200 trials, whose program fails under a shell's condition on $n.
func failingIf(u *user, condition string) string {
	Program(u.t, "sh")
	u.write("train.sh", `n=$1; if `+condition+`; then echo "no such option: --x$n"; exit 2; fi; echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	return commandStudy + "seeds: 1\ncommand: [sh, train.sh, '{n}']\nparams: {n: {from: 1, to: 200}}\n"
}

func TestASweepInWhichAllFailsAlikeStopsEarly(t *testing.T) {
	u := newUser(t)
	sweep := failingIf(u, "true")
	p := u.start("run", u.write("s.yaml", sweep), "--json").exits(1)
	if s := decode[state](p); s.Status != "failed" || s.Trials.Failed > 20 || strings.Count(p.err.String(), "no such option") != 1 {
		t.Errorf("got %+v and\n%s", s, &p.err)
	}
	p = u.start("run", u.write("s.yaml", sweep+"max_failures: 50"), "--json").exits(1).says("`max_failures` is 50")
	if s := decode[state](p); s.Trials.Failed < 50 || s.Trials.Failed > 100 {
		t.Errorf("got %+v", s)
	}
}

func TestOneBadCornerDoesNotStopTheRest(t *testing.T) {
	u := newUser(t)
	p := u.start("run", u.write("s.yaml", failingIf(u, "[ $n -le 150 ]"))).exits(1).says("50 computed, 0 reused, 0 diverged, 150 failed")
	if strings.Count(p.err.String(), "no such option") != 1 {
		t.Errorf("the cause should be shown once:\n%s", &p.err)
	}
}

func TestRetries(t *testing.T) {
	Program(t, "sh")
	u := newUser(t)
	u.write("train.sh", `echo try >>"$1"; [ $(wc -l <"$1") -ge 3 ] && echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	for retries, code := range map[int]int{1: 1, 5: 0} {
		d := newDiary(t)
		u.write("s.yaml", commandStudy+fmt.Sprintf("seeds: 1\nretries: %d\ncommand: [sh, train.sh, %q]", retries, d.path))
		u.start("run", "s.yaml").exits(code)
		if tries := len(d.entries()); tries != min(retries+1, 3) {
			t.Errorf("%d retries gave %d tries", retries, tries)
		}
	}
}

func TestScoresNearTheLargestNumber(t *testing.T) {
	Program(t, "sh")
	u := newUser(t)
	u.write("train.sh", `for i in 1 2; do echo "{\"score\": $1.$(($2 + 5))e308, \"other\": -1.7e308}" >>"$PCSWEEP_METRICS"; done`)
	const sweep = commandStudy + "seeds: 3\ncommand: [sh, train.sh, '{sign}', '{seed}', '{x}']\n"
	for _, rest := range []string{
		"params: {sign: [-1, 1], x: [1, 2]}",
		"search: {algorithm: tpe, configurations: 14}\nparams: {sign: [-1, 1], x: {min: 0.0, max: 1}}",
	} {
		done := u.json("run", u.write("s.yaml", sweep+rest))
		for _, r := range u.table("s", "summary") {
			if mean, _ := r["score_mean"].(float64); math.Abs(mean/1.6e308-r["sign"].(float64)) > 1e-12 {
				t.Errorf("got %v", r)
			}
		}
		u.table("s", "comparisons")
		if page := TextOf(t, done.Report); strings.Contains(page, "+Inf") || !strings.Contains(page, "1.6e308") {
			t.Error("the report has an infinity, or lacks the mean")
		}
	}
}

func TestHalvingLeavesTheCheckpointsThatAnotherSweepKept(t *testing.T) {
	u := newUser(t)
	const sweep = toy + "seeds: 1\nparams: {method: pca-nn, learning_rate: [0.1, 0.01, 0.001], epochs: %d}\n"
	u.runs(3, 0, u.write("kept.yaml", fmt.Sprintf(sweep, 1)+"keep_checkpoints: true"))
	kept := fmt.Sprint(u.objects("checkpoints"))
	u.ok("run", u.write("s.yaml", fmt.Sprintf(sweep, 9)+"search: {stopping: {min_epochs: 1}}"))
	if left := u.objects("checkpoints"); len(left) != 3 || fmt.Sprint(left) != kept {
		t.Errorf("of %s, there are left %s", kept, left)
	}
}
