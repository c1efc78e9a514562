package workflows

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/view"
)

func (r *rig) snapshot() (s protocol.Snapshot) {
	Check(r.t, Must(r.env.QueryWorkflow(protocol.ProgressQuery))(r.t).Get(&s))
	return s
}

func TestTheSweepNamesTheLeaderOfItsTables(t *testing.T) {
	for _, rest := range []string{
		"seeds: 2\nparams: {epochs: [1, 2]}",
		"seeds: 1\nsearch: {algorithm: random, configurations: 6, mode: async, stopping: {min_epochs: 1}}\n" +
			"params: {method: pca-nn, epochs: 3, learning_rate: {min: 1e-4, max: 1}}",
	} {
		r := newRig(t, toy+rest)
		var beforeTables []protocol.Leader
		r.before = func(name string) {
			if name == protocol.Collect {
				beforeTables = r.snapshot().Leaders
			}
		}
		outcome, err := r.execute()
		Check(t, err)
		study := Must(registry.Find(r.run.Spec.Study))(t)
		tables := Must(view.Open(t.Context(), study.Source(r.repo, r.run), "summary"))(t)
		tables.Close()
		want := tables.Leaders
		if len(want) != 1 || !reflect.DeepEqual(outcome.Leaders, want) || !reflect.DeepEqual(r.snapshot().Leaders, want) {
			t.Fatalf("the tables have %+v, the outcome %+v and the query %+v", want, outcome.Leaders, r.snapshot().Leaders)
		}
		if len(beforeTables) != 1 || beforeTables[0].ConfigID != want[0].ConfigID {
			t.Errorf("the journal gave %+v, and the tables %+v", beforeTables, want)
		}
	}
}

// The workflow's clock stands still here, since it sets no timer.
func TestOfSteersInQuickSuccessionOnlyTheFirstRanks(t *testing.T) {
	const packs = 20
	suite := &testsuite.WorkflowTestSuite{}
	suite.SetLogger(quiet)
	env := suite.NewTestWorkflowEnvironment()
	Register(env)
	next := protocol.Planned{Async: true, Round: 1, Train: protocol.Packs{Count: 1}}
	env.RegisterActivityWithOptions(func(context.Context, protocol.DatasetRef) (protocol.Planned, error) {
		return next, nil
	}, activity.RegisterOptions{Name: protocol.Plan})
	env.RegisterActivityWithOptions(func(context.Context, protocol.PackRef) (protocol.PackDone, error) {
		return protocol.PackDone{Segments: []string{"s"}}, nil
	}, activity.RegisterOptions{Name: protocol.Train})
	var ranked []bool // of each Steer that had results
	env.RegisterActivityWithOptions(func(_ context.Context, in protocol.Steering) (protocol.Planned, error) {
		if in.Segments == nil {
			return protocol.Planned{Async: true, Round: 1}, nil
		}
		ranked = append(ranked, in.Rank)
		if len(ranked) == packs {
			return protocol.Planned{Async: true}, nil
		}
		return next, nil
	}, activity.RegisterOptions{Name: protocol.Steer})

	env.ExecuteWorkflow(protocol.DatasetWorkflow, datasetState{Window: 1, Reports: 3})
	Check(t, env.GetWorkflowError())
	if !ranked[0] || slices.Contains(ranked[1:], true) {
		t.Errorf("these ranked: %v", ranked)
	}
}
