// Package registry lists the studies with their runners. A new study is added here.
package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command"
	commandrunner "github.com/pcsweep/pcsweep/internal/study/command/runner"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	mlprunner "github.com/pcsweep/pcsweep/internal/study/mlp/runner"
	pcrrunner "github.com/pcsweep/pcsweep/internal/study/pcr/runner"
	"github.com/pcsweep/pcsweep/internal/sweep"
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
	Run(ctx context.Context, t sweep.Trial, checkpoints *ledger.Checkpoints) (ledger.Result, artifacts.Bundle, error)
}

// GPURunner is a Runner that can also train on a GPU.
type GPURunner interface {
	// RunTogether calls each trial's Done, unless it returns an error. Checkpoints are as for Run.
	RunTogether(ctx context.Context, device *gpu.Device, trials []ledger.Assignment) error
}

// ProgramRunner is a Runner that starts the user's own program, which a worker must allow.
type ProgramRunner interface {
	// UseHost is called before the first trial.
	UseHost(host study.Host)
}

// ExplainingRunner is the Runner of a study that has explainers.
type ExplainingRunner interface {
	// Explain explains the stored model of a trial that is ok.
	Explain(ctx context.Context, t sweep.Trial, job sweep.Job) (*ledger.Explanation, error)
	// Price estimates what Explain takes.
	Price(c sweep.Config, s study.Shape, job sweep.Job) study.Cost
}

// Entry is a study with its runner.
type Entry struct {
	*study.Study
	NewRunner func(*ledger.Ledger, *ledger.Run, *cache.Cache) Runner
}

var entries = []Entry{
	entry(mlp.Study, mlprunner.New),
	entry(pcrrunner.Study(), pcrrunner.New),
	entry(command.Study, commandrunner.New),
}

func entry[R Runner](s *study.Study, newRunner func(*ledger.Ledger, *ledger.Run, *cache.Cache) R) Entry {
	return Entry{s, func(l *ledger.Ledger, r *ledger.Run, c *cache.Cache) Runner { return newRunner(l, r, c) }}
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
