package activities_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/pcsweep/pcsweep/activities"
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
)

const train = protocol.Train + protocol.PackSuffix

// planned is a run whose packs are in the store.
type planned struct {
	t    *testing.T
	repo *repo.Repo
	run  *repo.Run
	pack protocol.PackRef
}

func newPlanned(t *testing.T) *planned {
	const file = "datasets: [{generate: ssin, rows: 40}]\nseeds: 2\nparams: {method: pca-nn, epochs: 1}"
	p := &planned{t: t, repo: &repo.Repo{Store: Must(artifacts.Open(t.TempDir()))(t)}}
	p.run = &repo.Run{
		Run:  protocol.Run{Project: "p", Name: "s", ID: "1", Store: Must(p.repo.ID(t.Context()))(t), Format: artifacts.StoreFormat},
		Spec: Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t),
	}
	Check(t, p.repo.Submit(t.Context(), p.run, nil))
	var plan protocol.Planned
	Check(t, p.execute(protocol.Ingest, protocol.DatasetRef{Run: p.run.Run}, new(protocol.Ingested)))
	Check(t, p.execute(protocol.Plan, protocol.DatasetRef{Run: p.run.Run}, &plan))
	p.pack = protocol.PackRef{Run: p.run.Run, List: plan.Train.List}
	return p
}

// execute runs an activity on a new worker.
func (p *planned) execute(name string, in, out any) error {
	suite := &testsuite.WorkflowTestSuite{}
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestActivityEnvironment()
	a := activities.New(activities.Config{Store: p.repo.Store, Slots: 1, Memory: 1 << 30, CheckpointEvery: time.Hour})
	a.RegisterControl(env)
	a.RegisterCompute(env)
	result, err := env.ExecuteActivity(name, in)
	if err != nil {
		return err
	}
	return result.Get(out)
}

func TestAWorkerThatDiffersStoresNothing(t *testing.T) {
	for want, change := range map[string]func(*planned){
		"numerics version": func(p *planned) { p.run.Spec.Numerics++ },
		"store format":     func(p *planned) { p.pack.Run.Format++ },
		"another store":    func(p *planned) { p.pack.Run.Store, p.pack.Run.ID = "other", "2" },
		"run it again":     func(p *planned) { p.pack.Run.Format = 1 },
		"no study":         func(p *planned) { p.run.Spec.Study = "later" },
		`the parameter "later"`: func(p *planned) {
			p.run.Spec.Axes = append(p.run.Spec.Axes, sweep.Axis{Param: sweep.Param{Name: "later"}, Values: []string{"0.5"}})
		},
		`the value "later" of method`: func(p *planned) { p.run.Spec.Axis("method").Values[0] = "later" },
		`the metric "auc"`:            func(p *planned) { p.run.Spec.Metric = "auc" },
		"asks for 2 cpus":             func(p *planned) { p.run.Spec.Resources.CPUs = 2 },
		"the device cuda":             func(p *planned) { p.run.Spec.Device = sweep.CUDA },
	} {
		p := newPlanned(t)
		change(p)
		Check(t, p.repo.Submit(t.Context(), p.run, nil))
		err := p.execute(train, p.pack, new(protocol.Progress))
		if failure, ok := errors.AsType[*temporal.ApplicationError](err); !ok || !failure.NonRetryable() || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a lasting error about %s", err, want)
		}
		if stored := repotest.Records(t, p.repo.Store, segment.Result); len(stored) > 0 {
			t.Errorf("%s: stored %v", want, stored)
		}
	}
}

func TestARetriedPackCountsItsTrialsOnce(t *testing.T) {
	p := newPlanned(t)
	var first, second protocol.Progress
	Check(t, errors.Join(p.execute(train, p.pack, &first), p.execute(train, p.pack, &second)))
	if first.Trials != (protocol.Counts{Computed: 2}) || second.Trials != first.Trials {
		t.Errorf("got %+v and then %+v", first, second)
	}
}

func TestALostPackLeavesItsTrialsForAnotherRound(t *testing.T) {
	p := newPlanned(t)
	Check(t, p.repo.Store.Put(t.Context(), p.run.Keys().Packs(p.pack.List), strings.NewReader("spoilt"), 6))
	var progress protocol.Progress
	var collected protocol.Collected
	Check(t, errors.Join(p.execute(train, p.pack, &progress), p.execute(protocol.Collect, p.run.Run, &collected)))
	if len(progress.Notes) != 1 || !strings.Contains(progress.Notes[0], "damaged object") || len(collected.Incomplete) != 1 {
		t.Errorf("got %+v and %+v", progress, collected)
	}
}
