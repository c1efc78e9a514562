package workflows

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/pcsweep/pcsweep/activities"
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	sweepfile "github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
)

const toy = "datasets: [{name: toy, generate: ssin, rows: 60, features: 4}]\n"

// rig runs a Sweep with the real activities, in Temporal's test environment.
type rig struct {
	t    *testing.T
	env  *testsuite.TestWorkflowEnvironment
	repo *repo.Repo
	run  *repo.Run
	// started counts the activities of each type, and before is called ahead of each.
	started map[string]int
	before  func(name string)
}

func newRig(t *testing.T, file string) *rig {
	suite := &testsuite.WorkflowTestSuite{}
	suite.SetLogger(quiet)
	r := &rig{t: t, env: suite.NewTestWorkflowEnvironment(), repo: repotest.New(t), started: map[string]int{}, before: func(string) {}}
	r.run = repotest.Run(1, Must(sweepfile.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t))
	Check(t, r.repo.Submit(t.Context(), r.run, nil))

	Register(r.env)
	a := activities.New(activities.Config{Store: r.repo.Store, Slots: 2, Memory: 1 << 30, CheckpointEvery: time.Hour, LocalFiles: true})
	a.RegisterControl(r.env)
	a.RegisterCompute(r.env)
	r.env.SetTestTimeout(2 * time.Minute)
	r.env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		r.started[info.ActivityType.Name]++
		r.before(info.ActivityType.Name)
	})
	return r
}

// execute returns the outcome that the store has, and the workflow's error.
func (r *rig) execute() (protocol.Outcome, error) {
	r.env.ExecuteWorkflow(protocol.SweepWorkflow, r.run.Input(protocol.CPUPool, false))
	ended := Must(r.repo.Ended(r.t.Context(), r.run))(r.t)
	if ended == nil {
		r.t.Fatalf("the run has no outcome: %v", r.env.GetWorkflowError())
	}
	return ended.Outcome, r.env.GetWorkflowError()
}

func TestASweepEndsWithItsJournalWhole(t *testing.T) {
	for name, rest := range map[string]string{
		"grid":      "seeds: 2\nparams: {epochs: 2}",
		"explained": "seeds: 2\nparams: {epochs: 2}\nexplain: {rows: 2}",
		"search": "seeds: 1\nsearch: {algorithm: tpe, configurations: 12, stopping: {min_epochs: 1}}\n" +
			"params: {method: pca-nn, epochs: 3, learning_rate: {min: 1e-4, max: 1}}",
	} {
		r := newRig(t, toy+rest)
		outcome, err := r.execute()
		want := protocol.Counts{Total: 12, Computed: 12}
		journal := Must(r.repo.Count(t.Context(), r.run))(t)
		if err != nil || outcome.Status != protocol.Completed || outcome.Trials != want || journal != want || (outcome.Explained == want) != (name == "explained") {
			t.Errorf("%s: got %+v and %v, and the journal has %+v", name, outcome, err, journal)
		}
	}
}

func TestBadDataCostsNoTraining(t *testing.T) {
	r := newRig(t, "datasets: [{generate: ssin}, absent.csv]")
	outcome, err := r.execute()
	if err == nil || outcome.Status != protocol.Failed || !strings.Contains(outcome.Error, "absent.csv") || r.started[protocol.Plan] > 0 {
		t.Errorf("got %+v and %v, after %v", outcome, err, r.started)
	}
}

func TestLostResultsAreComputedAgainButNotForever(t *testing.T) {
	for losses, want := range map[int]protocol.Status{1: protocol.Completed, 99: protocol.Failed} {
		r := newRig(t, toy+"seeds: 1\nparams: {method: pca-nn, epochs: 1}")
		r.before = func(name string) {
			if name == protocol.Collect && r.started[name] <= losses {
				Check(t, artifacts.DeleteFolder(t.Context(), r.repo.Store, artifacts.SegmentsFolder))
			}
		}
		if outcome, _ := r.execute(); outcome.Status != want || r.started[protocol.Train+protocol.PackSuffix] != min(losses+1, mostRounds) {
			t.Errorf("%d losses gave %+v, after %v", losses, outcome, r.started)
		}
	}
}

func TestACancelledSweepRecordsWhatItHas(t *testing.T) {
	r := newRig(t, toy+"seeds: 1\nparams: {epochs: 1}")
	r.env.RegisterActivityWithOptions(func(ctx context.Context, _ protocol.Run) error {
		r.env.CancelWorkflow()
		<-ctx.Done()
		return ctx.Err()
	}, activity.RegisterOptions{Name: protocol.Report, DisableAlreadyRegisteredCheck: true})
	if outcome, err := r.execute(); !temporal.IsCanceledError(err) || outcome.Status != protocol.Cancelled || outcome.Trials.Computed != 6 {
		t.Errorf("got %+v and %v", outcome, err)
	}
}

func TestFailedTrialsFailASweepButNotItsExplanations(t *testing.T) {
	for request, fails := range []bool{true, false} {
		r := newRig(t, toy+"seeds: 1\nparams: {method: pca-nn, epochs: 1}")
		counts := protocol.Counts{Total: 2, Computed: 1, Failed: 1}
		r.env.RegisterActivityWithOptions(func(context.Context, protocol.Run) (protocol.Collected, error) {
			return protocol.Collected{Trials: counts}, nil
		}, activity.RegisterOptions{Name: protocol.Collect, DisableAlreadyRegisteredCheck: true})
		in := r.run.Input(protocol.CPUPool, false)
		in.Request = request
		r.env.ExecuteWorkflow(protocol.SweepWorkflow, in)

		var outcome protocol.Outcome
		failure, failed := errors.AsType[*temporal.ApplicationError](r.env.GetWorkflowError())
		if failed {
			Check(t, failure.Details(&outcome))
		} else {
			Check(t, r.env.GetWorkflowResult(&outcome))
		}
		if failed != fails || outcome.Trials != counts {
			t.Errorf("request %d gave %+v and %v", request, outcome, r.env.GetWorkflowError())
		}
	}
}
