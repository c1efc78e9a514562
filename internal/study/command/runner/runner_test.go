//go:build unix

package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// bench runs a shell script, in which `say` reports a line.
type bench struct {
	*Runner
	run *ledger.Run
}

func newBench(t *testing.T, script string) bench {
	Program(t, "sh")
	script = strings.NewReplacer("{", "{{", "}", "}}").Replace(`say() { echo "$1" >>"$PCSWEEP_METRICS"; }; cd "$PCSWEEP_CHECKPOINT"; ` + script)
	run := &ledger.Run{Spec: &sweep.Spec{
		Metric: "loss", Datasets: []sweep.Dataset{{Generate: sweep.NoData, Drawn: true}}, Axes: []sweep.Axis{{Param: sweep.Param{Name: "epochs"}}},
		Command: &sweep.Command{Args: []string{"sh", "-c", script, "sh", "{epochs}"}},
	}}
	return bench{New(&ledger.Ledger{Store: Must(artifacts.Open(t.TempDir()))(t)}, run, cache.New(0)), run}
}

func (b bench) try(ctx context.Context, epochs string, keep bool, saved func()) (ledger.Result, error) {
	checkpoints := b.ledger.Checkpoints(b.run, "lineage", "id"+epochs, time.Millisecond)
	checkpoints.Keep, checkpoints.Reached = keep, func(int, bool) { saved() }
	result, _, err := b.Run(ctx, sweep.Trial{ID: "id" + epochs, Params: sweep.Config{"epochs": epochs}}, checkpoints)
	return result, err
}

func TestOutcomes(t *testing.T) {
	for script, want := range map[string]string{
		`say '{"loss": 2, "info": null}'; say ''; printf '{"loss": 1}' >>"$PCSWEEP_METRICS"`: "ok [2 1] [1 2]",
		`say '{"epoch": 0, "loss": 2}'; say '{"test": 1}'`:                                   "ok [2 NaN] [0 0]",
		`say '{"loss": NaN}'; say '{"loss": 1}'`:                                             "diverged [NaN 1]",
		`say '{"loss": 1, "other": -Infinity}'`:                                              "other was -Inf at epoch 1",
		`say '{"loss": -nan}'`:                                                               "diverged",
		`say '{"loss": 1e999}'`:                                                              "diverged",
		`say '{"loss": 1}'; say '{"loss": '`:                                                 "failed line 2 of $PCSWEEP_METRICS",
		`say '{"loss": "low"}'`:                                                              "must be a number",
		`say '{"loss": 1, "epoch": 0.5}'`:                                                    "whole number",
		`say '{"loss": 1, "status": 1}'`:                                                     "built-in column",
		`say '{"loss": 1, "epochs": 1}'`:                                                     "share the column",
		`say '{"los": 1}'; echo bye`:                                                         `(did you mean "los"?); its log ends: bye`,
		`true`:                                                                               "reported no metric",
		`say '{"loss": 1}'; seq 9 >&2; exit 3`:                                               "failed the program ended with exit status 3; its log ends: 5 | 6 | 7 | 8 | 9",
		`kill -9 $$`:                                                                         "signal: killed",
		`echo waiting; sleep 60`:                                                             "timeout of 1s; its log ends: waiting",
	} {
		b := newBench(t, script)
		if strings.Contains(want, "timeout") {
			b.spec.Command.Timeout = time.Second
		}
		result, err := b.try(t.Context(), "1", false, func() {})
		got := fmt.Sprint(result.Status(), " ", result.Floats("epochs.loss"), " ", result.Floats("epochs.epoch"), result.Text("error"))
		if _, own := errors.AsType[*study.Failure](err); own {
			got = "failed " + err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q and %v, want %q", script, got, err, want)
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
	if got := fmt.Sprint(Must(b.try(t.Context(), "3", false, func() {}))(t).Floats("epochs.loss")); got != "[1 2 3]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAKeptCheckpointServesALongerTrial(t *testing.T) {
	for keptAndAsked, want := range map[[2]bool]string{{true, true}: "[1 2]", {false, true}: "[2]", {true, false}: "[2]"} {
		b := newBench(t, `say "{\"loss\": $1}"; echo >state$1; sleep 0.2`)
		b.spec.KeepCheckpoints = keptAndAsked[1]
		Must(b.try(t.Context(), "1", keptAndAsked[0], func() {}))(t)
		if got := fmt.Sprint(Must(b.try(t.Context(), "2", false, func() {}))(t).Floats("epochs.loss")); got != want {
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

func TestNumberedLinesSurviveAnyPreemption(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const epochs = 8
		report := func(from, to int) (text []byte) {
			for epoch := from + 1; epoch <= to; epoch++ {
				text = fmt.Appendf(text, "{\"epoch\": %d, \"loss\": %[1]d}\n", epoch)
			}
			if to == epochs {
				text = append(text, "{\"test\": 1}\n"...)
			}
			return text
		}
		var kept []line
		done := 0
		for range rapid.IntRange(1, 4).Draw(t, "preemptions") {
			saved := rapid.IntRange(done, epochs).Draw(t, "saved")
			all := report(done, epochs)
			content := all[:rapid.IntRange(len(report(done, saved)), len(all)).Draw(t, "written")]
			settled := rapid.IntRange(0, len(content)).Draw(t, "settled")
			if done < epochs {
				kept, done = continued(kept, lasting(content, settled)), saved
			}
		}
		got, want := continued(kept, Must(parseLines(report(done, epochs)))(t)), Must(parseLines(report(0, epochs)))(t)
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestALogIsBounded(t *testing.T) {
	b := newBench(t, `seq 500000; say '{"loss": 1}'`)
	Must(b.try(t.Context(), "1", false, func() {}))(t)
	output, _, err := b.ledger.Log(t.Context(), "id1")
	if log := string(output); err != nil || len(log) > logHead+logTail+100 || !strings.HasPrefix(log, "1\n2\n") ||
		!strings.HasSuffix(log, "\n500000\n") || !strings.Contains(log, "bytes are left out") {
		t.Errorf("got %d bytes and %v", len(log), err)
	}
}
