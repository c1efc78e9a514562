//go:build unix

package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// bench runs a shell script, in which `say` reports a line.
type bench struct{ *Runner }

func newBench(t *testing.T, script string) bench {
	Program(t, "sh")
	script = strings.NewReplacer("{", "{{", "}", "}}").Replace(`say() { echo "$1" >>"$PCSWEEP_METRICS"; }; cd "$PCSWEEP_CHECKPOINT"; ` + script)
	run := repotest.Run(1, &sweep.Spec{
		Metric: "loss", Datasets: []sweep.Dataset{{Generate: sweep.NoData, Drawn: true}}, Axes: []sweep.Axis{{Param: sweep.Param{Name: "epochs"}}},
		Command: &sweep.Command{Args: []string{"sh", "-c", script, "sh", "{epochs}"}},
	})
	return bench{New(repotest.Workspace(t, repotest.New(t), run, "data"))}
}

func (b bench) try(ctx context.Context, epochs string, keep bool, saved func()) (*trial.Result, error) {
	checkpoints := b.repo.Checkpoints("lineage", "id"+epochs, time.Millisecond)
	checkpoints.Keep, checkpoints.Reached = keep, func(int, bool) { saved() }
	result, _, err := b.Run(ctx, sweep.Trial{ID: "id" + epochs, Params: sweep.Config{"epochs": epochs}}, checkpoints)
	return result, err
}

func TestOutcomes(t *testing.T) {
	for script, want := range map[string]string{
		`say '{"loss": 2, "info": null}'; say ''; printf '{"loss": 1}' >>"$PCSWEEP_METRICS"`: "ok [2 1] [1 2]",
		`say '{"epoch": 0, "loss": 2}'; say '{"test": 1}'`:                                   "ok [2 NaN] [0 0]",
		`say '{"loss": NaN}'; say '{"loss": 1}'`:                                             "diverged [+Inf 1] [1 2]loss was NaN at epoch 1",
		`say '{"loss": 1, "other": -Infinity}'`:                                              "ok [1]",
		`say '{"loss": -nan}'`:                                                               "diverged",
		`say '{"loss": 1e999}'`:                                                              "diverged",
		`say '{"loss": 1}'; say '{"loss": '`:                                                 "of $PCSWEEP_METRICS is not a JSON object",
		`say '{"loss": "low"}'`:                                                              "must be a number",
		`say '{"loss": 1, "epoch": 0.5}'`:                                                    "ok [1] [0.5]",
		`say '{"loss": 1, "status": 1}'`:                                                     "ok [1]",
		`say '{"loss": 1, "epochs": 1}'`:                                                     "ok [1]",
		`say '{"los": 1}'; echo bye`:                                                         `(did you mean "los"?); its log ends: bye`,
		`true`:                                                                               "reported no metric",
		`say '{"loss": 1}'; seq 9 >&2; exit 3`:                                               "failed the program ended with exit status 3; its log ends: 5 | 6 | 7 | 8 | 9",
		`echo $(seq 100000 100050); exit 3`:                                                  "its log ends: 100011 100012",
		`kill -9 $$`:                                                                         "signal: killed",
		`echo waiting; sleep 60`:                                                             "timeout of 1s; raise `timeout` if it needs longer; its log ends: waiting",
	} {
		b := newBench(t, script)
		if strings.Contains(want, "timeout") {
			b.spec.Command.Timeout = time.Second
		}
		result, err := b.try(t.Context(), "1", false, func() {})
		var got string
		if result != nil {
			got = fmt.Sprint(result.Status, " ", result.Epochs["loss"], " ", result.EpochNumbers, result.Error)
		}
		if _, own := errors.AsType[*study.Failure](err); own {
			got = "failed " + err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q and %v, want %q", script, got, err, want)
		}
	}
}

func TestAProgramThatCannotStartHasAWayOut(t *testing.T) {
	for want, mode := range map[string]os.FileMode{"chmod +x": 0o600, "a first line such as #!": 0o700} {
		program := filepath.Join(t.TempDir(), "train")
		Check(t, os.WriteFile(program, []byte("echo hello\n"), mode))
		b := newBench(t, "")
		b.spec.Command.Args = []string{program}
		if _, err := b.try(t.Context(), "1", false, func() {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("mode %v gave %v, want %q", mode, err, want)
		}
	}
}

func TestLinesPastACheckpointAreNotDoubled(t *testing.T) {
	marks := t.TempDir()
	b := newBench(t, fmt.Sprintf(`marks=%q; trap 'exit 0' TERM
[ -e deep/link ] || { say '{"loss": 1}'; mkdir deep; echo >state; ln -s ../state deep/link; }
until [ -e "$marks/saved" ]; do sleep 0.02; done
say '{"loss": 2}'; mkdir "$marks/once" && { sleep 60 & wait; }; say '{"loss": 3}'`, marks))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := b.try(ctx, "3", false, func() {
		if found, _ := filepath.Glob(filepath.Join(marks, "*")); found == nil {
			Check(t, os.WriteFile(filepath.Join(marks, "saved"), nil, 0o600))
			Eventually(t, "the second line", func() error { _, err := os.Stat(filepath.Join(marks, "once")); return err })
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("a program that exits with 0 when it is stopped gave %v", err)
	}
	if got := fmt.Sprint(Must(b.try(t.Context(), "3", false, func() {}))(t).Epochs["loss"]); got != "[1 2 3]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAKeptCheckpointServesALongerTrial(t *testing.T) {
	for keptAndAsked, want := range map[[2]bool]string{{true, true}: "[1 2]", {false, true}: "[2]", {true, false}: "[2]"} {
		b := newBench(t, `say "{\"loss\": $1}"; echo >state$1; sleep 0.2`)
		b.spec.KeepCheckpoints = keptAndAsked[1]
		Must(b.try(t.Context(), "1", keptAndAsked[0], func() {}))(t)
		if got := fmt.Sprint(Must(b.try(t.Context(), "2", false, func() {}))(t).Epochs["loss"]); got != want {
			t.Errorf("kept and asked for %v: got %s", keptAndAsked, got)
		}
	}
}

func TestNoCheckpointHidesABrokenLine(t *testing.T) {
	b := newBench(t, `[ -e done ] && exit; say '{"epoch": 1, "loss": 1}'; say '{"epoch": 2, "loss": "low"}'; echo >done; sleep 0.3`)
	for attempt := range 2 {
		if result, err := b.try(t.Context(), "2", false, func() {}); err == nil || !strings.Contains(err.Error(), "must be a number") {
			t.Errorf("attempt %d gave %v and %v", attempt, result, err)
		}
	}
}

func TestALogIsBounded(t *testing.T) {
	b := newBench(t, `seq 500000; say '{"loss": 1}'`)
	Must(b.try(t.Context(), "1", false, func() {}))(t)
	repotest.Upload(t, b.repo)
	stored, _, err := b.repo.Log(t.Context(), "id1")
	if log := string(stored.Output); err != nil || len(log) > logHead+logTail+100 || !strings.HasPrefix(log, "1\n2\n") ||
		!strings.HasSuffix(log, "\n500000\n") || !strings.Contains(log, "bytes are left out") {
		t.Errorf("got %d bytes and %v", len(log), err)
	}
}

func TestASilentProgramIsNamedUntilItSpeaks(t *testing.T) {
	defer func(usual time.Duration) { longSilence = usual }(longSilence)
	longSilence = 100 * time.Millisecond
	marks := t.TempDir()
	b := newBench(t, fmt.Sprintf(`cd %q; until [ -e named ]; do sleep 0.02; done; until [ -e cleared ]; do echo; sleep 0.02; done; say '{"loss": 1}'`, marks))
	b.spec.Command.Timeout = time.Minute
	named := false
	b.host.Waiting = func(note string) {
		if strings.Contains(note, "has written nothing") {
			named = true
			Check(t, os.WriteFile(filepath.Join(marks, "named"), nil, 0o600))
		} else if named {
			Check(t, os.WriteFile(filepath.Join(marks, "cleared"), nil, 0o600))
		}
	}
	if result := Must(b.try(t.Context(), "1", false, func() {}))(t); result.Status != trial.OK {
		t.Errorf("got %+v", result)
	}
}

func TestOutputsAreWhatTheProgramWrote(t *testing.T) {
	b := newBench(t, `say '{"loss": 1}'; cd "$OLDPWD"; mkdir -p o/a/b; touch o/m.pt o/a/b/m.pt o/a/x.txt; echo old >rewritten.pt`)
	content := "old\n"
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	Check(t, b.repo.SaveFile(t.Context(), hash, io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))))
	b.spec.Command.Files = []sweep.File{{Path: "untouched.pt", SHA256: hash}, {Path: "rewritten.pt", SHA256: hash}}
	b.spec.Command.Outputs = []string{"**/*.pt"}
	result := Must(b.try(t.Context(), "1", false, func() {}))(t)
	Check(t, b.StoreOutputs(t.Context(), sweep.Trial{ID: "id1"}, result))
	var paths []string
	for _, output := range result.Outputs {
		paths = append(paths, output.Path)
	}
	if got := fmt.Sprint(paths); got != "[o/a/b/m.pt o/m.pt rewritten.pt]" {
		t.Errorf("got %s", got)
	}
}

func TestAResultSoFarSaysWhenAndWhereItBegan(t *testing.T) {
	b := newBench(t, `say '{"loss": 1}'; sleep 600`)
	b.repo.Worker = "w1"
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = b.try(ctx, "1", false, func() {})
	}()
	var live *trial.Result
	Eventually(t, "a result so far", func() error {
		if live = Must(b.repo.Live(ctx, b.repo.Run))(t)["id1"]; live == nil {
			return errors.New("there is none")
		}
		return nil
	})
	stop()
	<-ended
	if live.Worker != "w1" || live.Started.IsZero() {
		t.Errorf("got %+v", live)
	}
}
