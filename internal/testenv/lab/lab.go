// Package lab runs a sweep's trials into a temporary store, without Temporal, for the tests of tables and reports.
package lab

import (
	"os"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv" //nolint:revive // as in the tests that this serves
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Toy is a sweep file's line for a data set that trains in no time.
const Toy = "datasets: [{name: toy, generate: ssin, rows: 120, features: 5}]\n"

// Lab is a run that has been submitted.
type Lab struct {
	Repo  *repo.Repo
	Run   *repo.Run
	Study registry.Entry
	// Trials is the whole grid, in order.
	Trials []sweep.Trial

	t          testing.TB
	workspaces map[string]*repo.Workspace // by the data's hash
}

// New submits a sweep file of a registered study.
func New(t testing.TB, file string) *Lab {
	spec := Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t)
	return submit(t, file, spec, Must(registry.Find(spec.Study))(t))
}

// NewOf submits a sweep file of a study that the test has made up. It needs no runner, unless it trains.
func NewOf(t testing.TB, study registry.Entry, file string) *Lab {
	vocabulary := sweep.Vocabulary{Studies: []sweep.Study{study.Study.Study}}
	return submit(t, file, Must(sweep.Parse("s.yaml", []byte(file), vocabulary))(t), study)
}

func submit(t testing.TB, file string, spec *sweep.Spec, study registry.Entry) *Lab {
	l := &Lab{
		Repo:  repotest.New(t),
		Run:   &repo.Run{Run: protocol.Run{Project: "p", Name: spec.Name, ID: repo.NewRunID(time.Now()), Format: artifacts.StoreFormat}, Spec: spec, Source: file},
		Study: study,
		t:     t,

		workspaces: map[string]*repo.Workspace{},
	}
	loader := &dataset.Loader{Base: ".", DataDir: os.Getenv("PCSWEEP_DATA_DIR")}
	var infos []*dataset.Info
	for _, d := range spec.Datasets {
		table, info, err := loader.Load(t.Context(), d, spec.Split)
		Check(t, err)
		Check(t, l.Repo.SaveTable(t.Context(), info.Data.Hash, table))
		for c := range spec.On(d.Variant()).Configs() {
			l.Trials = append(l.Trials, spec.TrialsOf(info.Data, c)...)
		}
		infos = append(infos, info)
	}
	Check(t, l.Repo.Submit(t.Context(), l.Run, infos))
	return l
}

// Again ends the run, and submits the sweep once more in the same store.
func (l *Lab) Again() *Lab {
	l.upload()
	counts := Must(l.Repo.Close(l.t.Context(), l.Run, func(*repo.Part) {}))(l.t)
	Check(l.t, l.Repo.End(l.t.Context(), l.Run, protocol.Outcome{Trials: counts}))

	var infos []*dataset.Info
	for i := range l.Run.Spec.Datasets {
		infos = append(infos, Must(l.Repo.Info(l.t.Context(), l.Run, i))(l.t))
	}
	run := &repo.Run{Run: l.Run.Run, Spec: l.Run.Spec, Source: l.Run.Source}
	run.ID = repo.NewRunID(time.Now().Add(time.Hour))
	Check(l.t, l.Repo.Submit(l.t.Context(), run, infos))

	later := *l
	later.Run = run
	later.workspaces = map[string]*repo.Workspace{}
	return &later
}

func (l *Lab) workspace(t sweep.Trial) *repo.Workspace {
	if l.workspaces[t.Data] == nil {
		l.workspaces[t.Data] = repotest.Workspace(l.t, l.Repo, l.Run, t.Data)
	}
	return l.workspaces[t.Data]
}

// Train computes a trial, and does not save it.
func (l *Lab) Train(t sweep.Trial) *trial.Result {
	w := l.workspace(t)
	result, _, err := l.Study.NewRunner(w).Run(l.t.Context(), t, w.Checkpoints(t.ID, t.ID, time.Hour))
	Check(l.t, err)
	return result
}

// Save finishes a trial with a result.
func (l *Lab) Save(t sweep.Trial, result *trial.Result) {
	Check(l.t, l.workspace(t).Save(l.t.Context(), t.ID, result, nil))
}

// SaveAll finishes each trial with the result that it is given, unless that is nil.
func (l *Lab) SaveAll(resultOf func(sweep.Trial) *trial.Result) *Lab {
	for _, t := range l.Trials {
		if result := resultOf(t); result != nil {
			l.Save(t, result)
		}
	}
	return l
}

// Search takes a search on the first data set to its end, round by round, and finishes each trial with the result that it is given.
func (l *Lab) Search(resultOf func(sweep.Trial) *trial.Result) *Lab {
	ctx := l.t.Context()
	info := Must(l.Repo.Info(ctx, l.Run, 0))(l.t)
	turn := repo.Turn{Attempt: 1}
	saved := map[string]bool{}
	for {
		l.upload()
		part := Must(l.Repo.PartBefore(ctx, l.Run, info, turn))(l.t)
		plan := Must(part.Plan(ctx, l.Study.Study))(l.t)
		turn.Chunk = Must(part.Commit(ctx, turn))(l.t)
		if plan.Train == nil {
			return l
		}
		for _, pack := range plan.Train {
			for _, item := range pack.Items {
				if saved[item.ID] {
					l.t.Fatal("a finished trial was planned again; a lab saves no models, so set keep_models: false")
				}
				saved[item.ID] = true
				l.Save(item.Trial, resultOf(item.Trial))
			}
		}
	}
}

// TrainAll computes and saves every trial.
func (l *Lab) TrainAll() *Lab { return l.SaveAll(l.Train) }

// Source returns the run as it stands now.
func (l *Lab) Source() *view.Source {
	l.upload()
	return l.Study.Source(l.Repo, l.Run)
}

func (l *Lab) upload() {
	for _, w := range l.workspaces {
		repotest.Upload(l.t, w)
	}
}
