package workflows

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// A new build must be able to take over the sweeps that an old one started. If
// this fails, guard the change with workflow.GetVersion.
func TestRecordedHistoriesReplay(t *testing.T) {
	histories, err := filepath.Glob("testdata/*.json")
	if err != nil || len(histories) < 11 {
		t.Fatalf("found %v, %v", histories, err)
	}
	for _, path := range histories {
		replayer := worker.NewWorkflowReplayer()
		Register(replayer)
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(quiet, path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEveryPackRunsOnceAcrossContinueAsNew(t *testing.T) {
	const prepare, train, window = 7, 40, 5
	var mu sync.Mutex
	ran := map[protocol.PackRef]int{}
	state, runs := datasetState{Window: window, Reports: 3}, 0
	for ; ; runs++ {
		suite := &testsuite.WorkflowTestSuite{}
		suite.SetLogger(quiet)
		env := suite.NewTestWorkflowEnvironment()
		Register(env)
		env.RegisterActivityWithOptions(func(context.Context, protocol.DatasetRef) (protocol.Planned, error) {
			return protocol.Planned{Prepare: protocol.Packs{List: "p", Count: prepare}, Train: protocol.Packs{List: "t", Count: train}}, nil
		}, activity.RegisterOptions{Name: protocol.Plan})
		inFlight, started := 0, 0
		for _, name := range []string{protocol.Prepare, protocol.Train} {
			env.RegisterActivityWithOptions(func(_ context.Context, in protocol.PackRef) (protocol.Progress, error) {
				mu.Lock()
				defer mu.Unlock()
				if ran[in]++; in.List == "t" && len(ran) <= prepare {
					t.Error("training began before all was prepared")
				}
				return protocol.Progress{Trials: protocol.Counts{Computed: 1}}, nil
			}, activity.RegisterOptions{Name: name})
		}
		env.SetOnActivityStartedListener(func(*activity.Info, context.Context, converter.EncodedValues) {
			if inFlight, started = inFlight+1, started+1; inFlight > window {
				t.Errorf("%d packs in flight", inFlight)
			}
			env.SetCurrentHistoryLength(started * historyLimit / 6)
		})
		env.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) { inFlight-- })

		env.ExecuteWorkflow(protocol.DatasetWorkflow, state)
		next, continued := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
		if !continued {
			if err := env.GetWorkflowResult(&state.Progress); err != nil {
				t.Fatal(err)
			}
			break
		}
		if state = (datasetState{}); converter.GetDefaultDataConverter().FromPayloads(next.Input, &state) != nil {
			t.Fatal("the state does not decode")
		}
	}
	if len(ran) != prepare+train || state.Progress.Trials.Computed != prepare+train || runs < 3 {
		t.Errorf("%d packs ran, counted as %d, in %d runs", len(ran), state.Progress.Trials.Computed, runs+1)
	}
}

func TestOnlyShortPacksAreJoinedAndNotTheLast(t *testing.T) {
	const count = 100
	for seconds, longest := range map[float64]int{0.01: 8, 0.5: 4, 3: 1} {
		suite := &testsuite.WorkflowTestSuite{}
		suite.SetLogger(quiet)
		env := suite.NewTestWorkflowEnvironment()
		Register(env)
		env.RegisterActivityWithOptions(func(context.Context, protocol.DatasetRef) (protocol.Planned, error) {
			return protocol.Planned{Train: protocol.Packs{Count: count}, Joinable: true, Share: protocol.Share{Packs: 2}}, nil
		}, activity.RegisterOptions{Name: protocol.Plan})
		var mu sync.Mutex
		var sizes [count]int // of the activity that had each pack
		env.RegisterActivityWithOptions(func(_ context.Context, in protocol.PackRef) (protocol.Progress, error) {
			mu.Lock()
			defer mu.Unlock()
			for i := range 1 + in.More {
				sizes[in.Pack+i] += 1 + in.More
			}
			return protocol.Progress{Trials: protocol.Counts{Computed: 1 + in.More}, Spent: seconds * float64(1+in.More)}, nil
		}, activity.RegisterOptions{Name: protocol.Train})
		env.ExecuteWorkflow(protocol.DatasetWorkflow, datasetState{Window: 20, Reports: 3})
		var done protocol.Progress
		err := env.GetWorkflowResult(&done)
		if err != nil || done.Trials.Computed != count || slices.Min(sizes[:]) != 1 || slices.Max(sizes[:]) != longest || slices.Max(sizes[count-8:]) != 1 {
			t.Errorf("packs of %v s gave %+v and %v, in activities of %v", seconds, done.Trials, err, sizes)
		}
	}
}
