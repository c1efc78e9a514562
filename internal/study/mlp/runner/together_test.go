package runner

import (
	"context"
	"errors"
	"flag"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/standin"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

func openGPU(t testing.TB) *gpu.Device {
	if !RealGPU() {
		standin.Load(t)
	}
	devices := Must(gpu.Open())(t)
	for _, d := range devices {
		t.Cleanup(func() { _ = d.Close() })
	}
	return devices[0]
}

// notedTurn is a turn that nobody else waits for.
type notedTurn struct {
	calls []string
	over  chan struct{}
}

func (n *notedTurn) Await(context.Context) error { n.calls = append(n.calls, "await"); return nil }
func (n *notedTurn) NearlyOver()                 { n.calls = append(n.calls, "nearly over") }
func (n *notedTurn) Over() {
	n.calls = append(n.calls, "over")
	if n.over != nil {
		close(n.over)
	}
}

type outcome struct {
	result  *trial.Result
	model   artifacts.Bundle
	failure error
}

func (o *outcome) set(result *trial.Result, model artifacts.Bundle, failure *study.Failure) error {
	if o.result, o.model = result, model; failure != nil {
		o.failure = failure
	}
	return nil
}

// grid returns every trial of a sweep.
func (b *bench) grid(params string) (trials []sweep.Trial) {
	b.trial(params)
	for c := range b.runner.repo.Run.Spec.Configs() {
		trials = append(trials, b.runner.repo.Run.Spec.TrialsOf(b.data, c)...)
	}
	return trials
}

func (b *bench) checkpoints(t sweep.Trial) *repo.Checkpoints {
	return b.runner.repo.Checkpoints(b.runner.repo.Run.Spec.Lineage(t, declared.Epochs), t.ID, time.Hour)
}

func (b *bench) together(ctx context.Context, device *gpu.Device, trials []sweep.Trial, reached func(int, bool)) ([]outcome, error) {
	outcomes, assignments := make([]outcome, len(trials)), make([]repo.Assignment, len(trials))
	for i, t := range trials {
		assignments[i] = repo.Assignment{Trial: t, Checkpoints: b.checkpoints(t), Done: outcomes[i].set}
		assignments[i].Checkpoints.Reached = reached
	}
	return outcomes, b.runner.RunTogether(ctx, device, &notedTurn{}, assignments)
}

// checkAgainstProcessor trains each trial from the start, in a store of its own.
func checkAgainstProcessor(t *testing.T, b *bench, table *dataset.Table, trials []sweep.Trial, got []outcome) {
	fresh := newBench(t, table)
	fresh.runner.repo.Run.Spec = b.runner.repo.Run.Spec
	for i, tr := range trials {
		result, model, err := fresh.runner.Run(t.Context(), tr, fresh.checkpoints(tr))
		if (err == nil) != (got[i].failure == nil) {
			t.Fatalf("%v: %v on the processor, and %v on the GPU", tr.Params, err, got[i].failure)
		}
		if err != nil {
			continue
		}
		comparable := func(r *trial.Result) *trial.Result { return without(r, "seconds", "hardware", "device") }
		if result.Status != got[i].result.Status || result.Is(trial.OK) &&
			(!reflect.DeepEqual(comparable(result), comparable(got[i].result)) || !reflect.DeepEqual(model, got[i].model)) {
			t.Errorf("%v differs from the processor's", tr.Params)
		}
	}
}

func TestGPURunsEveryMethodAndParameter(t *testing.T) {
	device, table := openGPU(t), blobs(90, 12)
	b := newBench(t, table)
	b.keys = "seeds: [3, 4]\nsplit: {validation: 0.2}"
	var trials []sweep.Trial
	for _, params := range []string{
		"epochs: 3, freeze: [0, 2], variance: [0.6, 0.95]",
		"epochs: 4, freeze: 1, reset_adam: true, activation: leaky-relu, init: orthogonal, noise: 0.5, hidden_layers: 0, batch_size: 7",
		"epochs: 2, components: [2, 500], rank_from: subset, subset: 0.5, init: xavier, hidden_layers: 1, freeze_rule: plateau",
		"method: raw-mlp, epochs: 5, learning_rate: 1e30",
	} {
		trials = append(trials, b.grid(params)...)
	}
	got := Must(b.together(t.Context(), device, trials, nil))(t)
	checkAgainstProcessor(t, b, table, trials, got)
	if r := got[0].result; r.Values["device"] != "cuda" || r.Values["hardware"] != device.Name()+" (cuda)" || !(r.Values["train_seconds"].(float64) > 0) {
		t.Errorf("it ran on %v, %v, for %v s", r.Values["device"], r.Values["hardware"], r.Values["train_seconds"])
	}
	if last := got[len(got)-1].result; !last.Is(trial.Diverged) {
		t.Errorf("the last trial is %s", last.Status)
	}
}

func TestGPUCheckpointsServeTheProcessorAndBack(t *testing.T) {
	device, table := openGPU(t), blobs(60, 8)
	b := newBench(t, table)
	b.keys = "seeds: 1"
	trials := b.grid("method: pcsinit, epochs: [20, 130], freeze: [10, 70], hidden_layers: 1, reset_adam: true")
	long := slices.DeleteFunc(slices.Clone(trials), func(t sweep.Trial) bool { return t.Params.Int(declared.Epochs) < 130 })

	ctx, stop := context.WithCancel(t.Context())
	stop()
	first := b.checkpoints(long[0])
	if _, _, err := b.runner.Run(t.Context(), trials[0], b.checkpoints(trials[0])); err != nil { // so that the inputs are at hand
		t.Fatal(err)
	} else if _, _, err := b.runner.Run(ctx, long[0], first); !errors.Is(err, context.Canceled) {
		t.Fatalf("the processor was not interrupted: %v", err)
	}
	ctx, stop = context.WithCancel(t.Context())
	defer stop()
	got, err := b.together(ctx, device, trials, func(int, bool) { stop() })
	if finished := slices.DeleteFunc(got, func(o outcome) bool { return o.result == nil }); !errors.Is(err, context.Canceled) || len(finished) != 2 {
		t.Fatalf("%d trials finished before the interruption: %v", len(finished), err)
	}

	got = Must(b.together(t.Context(), device, long[:1], nil))(t)
	result, model, err := b.runner.Run(t.Context(), long[1], b.checkpoints(long[1]))
	got = append(got, outcome{result, model, err})
	checkAgainstProcessor(t, b, table, long, got)
	for _, o := range got {
		if both := o.result.Values["hardware"].(string); !strings.Contains(both, hardware) || !strings.Contains(both, device.Name()) {
			t.Errorf("a trial that moved ran on %s", both)
		}
	}
}

func TestGPUIsFreeWhileResultsAreStored(t *testing.T) {
	b := newBench(t, blobs(60, 8))
	b.keys = "seeds: 1"
	trials := b.grid("method: pcsinit, epochs: [2, 60, 110], hidden_layers: 1") // which end in three stretches
	turn := &notedTurn{over: make(chan struct{})}
	done := func(*trial.Result, artifacts.Bundle, *study.Failure) error {
		select {
		case <-turn.over:
			return nil
		case <-time.After(time.Minute):
			return errors.New("the device waits for the store")
		}
	}
	var assignments []repo.Assignment
	for _, each := range trials {
		assignments = append(assignments, repo.Assignment{Trial: each, Checkpoints: b.checkpoints(each), Done: done})
	}
	Check(t, b.runner.RunTogether(t.Context(), openGPU(t), turn, assignments))
	if got := slices.Compact(turn.calls); !slices.Equal(got, []string{"await", "nearly over", "over"}) {
		t.Errorf("got %q", got)
	}
}

func TestGPUTooSmallForOneTrial(t *testing.T) {
	standin.Load(t).Set("memory", 1<<20)
	b := newBench(t, blobs(60, 12))
	b.keys = "seeds: 1"
	got := Must(b.together(t.Context(), openGPU(t), b.grid("method: pcsinit, epochs: 1, hidden_layers: [1, 100, 2], components: 11"), nil))(t)
	if failed := slices.DeleteFunc(got, func(o outcome) bool { return o.result != nil }); len(failed) != 1 || !errors.Is(failed[0].failure, gpu.ErrTooLarge) {
		t.Errorf("failed: %v", failed)
	}
}

var (
	benchData   = flag.String("gpu.data", "heart", "the catalogue entry of BenchmarkGPU")
	benchTrials = flag.Int("gpu.trials", 10, "its number of seeds")
	benchParams = flag.String("gpu.params", "method: pcsinit", "its parameters")
)

// BenchmarkGPU is pcsweep's side of bench/gpu.py. PCA is done beforehand, as CPU workers would do it.
func BenchmarkGPU(b *testing.B) {
	device, loader := openGPU(b), dataset.Loader{DataDir: DataDir(b)}
	table, _, err := loader.Load(b.Context(), sweep.Dataset{Name: *benchData, From: *benchData}, sweep.Split{Test: 0.3})
	Check(b, err)
	bench := newBench(b, table)
	bench.keys = "seeds: " + strconv.Itoa(*benchTrials)
	trials := bench.grid(*benchParams)
	for _, t := range trials {
		Check(b, bench.runner.Prepare(b.Context(), t))
	}
	var got []outcome
	for b.Loop() {
		got = Must(bench.together(b.Context(), device, trials, nil))(b)
	}
	var seconds, accuracy float64
	for _, o := range got {
		Check(b, o.failure)
		seconds, accuracy = seconds+o.result.Values["train_seconds"].(float64)+o.result.Values["eval_seconds"].(float64), accuracy+o.result.Values["test_accuracy"].(float64)
	}
	b.Log("device:", device.Name())
	b.ReportMetric(seconds/float64(len(got)), "s/trial")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N*len(got)), "s/whole-trial")
	b.ReportMetric(accuracy/float64(len(got)), "accuracy")
}
