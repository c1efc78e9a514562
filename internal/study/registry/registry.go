// Package registry lists the studies with their runners and views. A new study is
// one line in entries, and nothing else outside its own folder.
package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command"
	commandrunner "github.com/pcsweep/pcsweep/internal/study/command/runner"
	commandviews "github.com/pcsweep/pcsweep/internal/study/command/views"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	mlprunner "github.com/pcsweep/pcsweep/internal/study/mlp/runner"
	mlpviews "github.com/pcsweep/pcsweep/internal/study/mlp/views"
	pcrrunner "github.com/pcsweep/pcsweep/internal/study/pcr/runner"
	pcrviews "github.com/pcsweep/pcsweep/internal/study/pcr/views"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// Runner computes the trials of one pack, one at a time, on one core. An error
// that is the trial's own is a *study.Failure.
type Runner interface {
	// Prepare stores what the trial shares with others. Run does the same for
	// whatever it finds missing, so Prepare only saves work.
	Prepare(ctx context.Context, t sweep.Trial) error
	// Run returns a result, and the model if the trial has one. It goes on from a
	// checkpoint if there is one, and saves one if the context ends first.
	Run(ctx context.Context, t sweep.Trial, checkpoints *repo.Checkpoints) (*trial.Result, artifacts.Bundle, error)
}

// GPURunner is a Runner that can also train on a GPU.
type GPURunner interface {
	// RunTogether calls each trial's Done, unless it returns an error. Checkpoints are as for Run.
	RunTogether(ctx context.Context, device *gpu.Device, turn study.Turn, trials []repo.Assignment) error
}

// ProgramRunner is a Runner that starts the user's own program, which a worker must allow.
type ProgramRunner interface {
	// UseHost is called before the first trial.
	UseHost(host study.Host)
	// StoreOutputs uploads a result's Outputs, and fills in their hashes. It must be called for
	// each result that has any, and needs no slot. An error that is the trial's own is a *study.Failure.
	StoreOutputs(ctx context.Context, t sweep.Trial, result *trial.Result) error
	// Attach runs a trial in a folder that stays, on this process's own standard streams, and stores nothing.
	Attach(ctx context.Context, t sweep.Trial, folder string) (*trial.Result, error)
}

// ExplainingRunner is the Runner of a study that has explainers.
type ExplainingRunner interface {
	// Explain explains the stored model of a trial that is ok.
	Explain(ctx context.Context, t sweep.Trial, job sweep.Job) (*repo.Explanation, error)
	// Price estimates what Explain takes.
	Price(c sweep.Config, s study.Shape, job sweep.Job) study.Cost
}

// Entry is a study with its runner and its views.
type Entry struct {
	*study.Study
	NewRunner func(*repo.Workspace) Runner
	Tables    view.Set
	Report    report.Parts
	// Calibrate, if set, gives a better Estimate to one who has the table and can spare a moment.
	Calibrate func(*dataset.Table) study.Estimator
}

// entries starts with the default study.
var entries = []Entry{
	{mlp.Study, asRunner(mlprunner.New), mlpviews.Tables, mlpviews.Report, mlprunner.Calibrate},
	{pcrrunner.Study(), asRunner(pcrrunner.New), pcrviews.Tables, pcrviews.Report, nil},
	{command.Study, asRunner(commandrunner.New), commandviews.Tables, commandviews.Report, nil},
}

// asRunner lets a constructor return its own type, so that a runner need not import this package.
func asRunner[R Runner](newRunner func(*repo.Workspace) R) func(*repo.Workspace) Runner {
	return func(w *repo.Workspace) Runner { return newRunner(w) }
}

// Source returns a run of the study, for its tables and its report to read.
func (e Entry) Source(l *repo.Repo, run *repo.Run) *view.Source {
	return &view.Source{Repo: l, Run: run, Study: e.Study, Tables: e.Tables}
}

// Find returns the named study.
func Find(name string) (Entry, error) {
	for _, e := range entries {
		if e.Name == name {
			return e, nil
		}
	}
	return Entry{}, fmt.Errorf("this pcsweep has no study %q; upgrade it", name)
}

// Vocabulary returns all that a sweep file may name.
func Vocabulary() sweep.Vocabulary {
	v := sweep.Vocabulary{
		Catalogue: dataset.Catalogue(), Generators: dataset.Generators, Formats: format.Names(),
		Delimiters: slices.Sorted(maps.Keys(format.Delimiters)), Decimals: slices.Sorted(maps.Keys(format.DecimalMarks)),
	}
	for _, e := range entries {
		v.Studies = append(v.Studies, e.Study.Study)
	}
	return v
}
