package starter

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func (a *app) rerunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rerun TRIAL",
		Short: "Run one trial again in the foreground, to debug it",
		Long: `Rerun runs a trial from its start on this machine, and stores nothing. A program
gets the files that were shipped with the trial, your environment and your
terminal, so a debugger works. Its folder stays. TRIAL is an id or its beginning.

Exit codes: 0 done, 1 the trial failed, 2 bad usage.`,
		Example: "  pcsweep rerun 3fa9",
		Args:    oneTrial,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.rerun(cmd.Context(), args[0]) },
	}
}

func (a *app) rerun(ctx context.Context, prefix string) error {
	l, place, err := a.findTrial(ctx, prefix)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "pcsweep-rerun-")
	if err != nil {
		return err
	}
	result, err := a.runHere(ctx, l, place, folder)
	if err != nil {
		return fmt.Errorf("trial %s failed: %w", place.ID, err)
	}
	stored, err := l.Result(ctx, place)
	metric := place.Run.Spec.Metric
	a.console.Printf("%s is %s now, and %s in the store.", metric, describeScore(place.Run.Reduce(result), metric), describeScore(stored, metric))
	if stored.Is(trial.Stopped) {
		a.console.Printf("The search stopped the stored trial at epoch %d, and this one ran to its end.", stored.StoppedAt)
	}
	return err
}

// runHere sends whatever the runner would store to a folder.
func (a *app) runHere(ctx context.Context, l *repo.Repo, place repo.Place, folder string) (*trial.Result, error) {
	spec := place.Run.Spec
	entry, err := registry.Find(spec.Study)
	if err != nil {
		return nil, err
	}
	store, err := artifacts.Open(filepath.Join(folder, "store"))
	if err != nil {
		return nil, err
	}
	scratch := &repo.Repo{Store: store}
	workspace, err := l.Workspace(ctx, place.Run, place.Data, "", scratch.NewWriter(place.Run, place.Data))
	if err != nil {
		return nil, err
	}
	runner := entry.NewRunner(workspace)
	if program, ok := runner.(registry.ProgramRunner); ok {
		a.console.Printf("Running trial %s in %s", place.ID, filepath.Join(folder, "work"))
		program.UseHost(study.Host{Own: true, CPUs: spec.Needs().CPUs})
		return program.Attach(ctx, place.Trial, folder)
	}
	defer os.RemoveAll(folder)
	result, err := runStages(ctx, scratch, place, runner, entry.Length)
	workspace.Flush(ctx)
	_, _ = workspace.Wait(ctx) // so that nothing writes to the folder once it is removed
	return result, err
}

// runStages runs the trials that one goes on from, and then that one. Their checkpoints go to a scratch store.
func runStages(ctx context.Context, scratch *repo.Repo, place repo.Place, runner registry.Runner, length string) (result *trial.Result, err error) {
	states, err := scratch.Workspace(ctx, place.Run, place.Data, "", nil)
	if err != nil {
		return nil, err
	}
	stages := []sweep.Trial{place.Trial}
	for stages[0].Earlier != nil {
		stages = slices.Insert(stages, 0, place.Run.Spec.Parent(stages[0]))
	}
	var state artifacts.Bundle
	for _, t := range stages {
		checkpoints := states.Checkpoints(t.ID, t.ID, math.MaxInt64)
		checkpoints.Origin = state
		checkpoints.Keep = t.ID != place.ID
		// A second interrupt ends the process.
		if result, _, err = runner.Run(context.WithoutCancel(ctx), t, checkpoints); err != nil || !result.Is(trial.OK) {
			return result, err
		}
		if state, err = checkpoints.LoadLast(ctx, t.Params.Int(length)); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func describeScore(result *trial.Result, metric string) string {
	if score, has := result.Number(metric); has {
		return fmt.Sprint(score)
	}
	return "missing"
}
