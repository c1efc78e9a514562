package refit

import (
	"context"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// Runs returns the refits that a name stands for, the latest first. That is the name of a sweep, or of its refits.
func Runs(ctx context.Context, l *repo.Repo, latest *repo.Run) (runs []*repo.Run, err error) {
	name := latest.Name
	if latest.RefitOf == "" {
		name = Name(name)
	}
	ids, err := l.RunIDs(ctx, latest.Project, name)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Backward(ids) {
		run, err := l.Run(ctx, latest.Project, name, id)
		if err != nil && !errors.Is(err, artifacts.ErrNotFound) {
			return nil, err
		}
		if err == nil && run.RefitOf != "" {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// Models returns the trial that each data set has in the first of some refits to have that data set.
func Models(ctx context.Context, l *repo.Repo, runs ...*repo.Run) (places []repo.Place, err error) {
	seen := map[string]bool{}
	for _, run := range runs {
		infos, err := l.Infos(ctx, run)
		if err != nil {
			return nil, err
		}
		for i, info := range infos {
			if info == nil || seen[info.Name] {
				continue
			}
			seen[info.Name] = true
			for config := range run.Spec.On(info.Data.Variant).Configs() {
				t := run.Spec.TrialOf(info.Data, config, run.Spec.Seeds[0])
				places = append(places, repo.Place{Trial: t, Run: run, Dataset: i, Info: info})
			}
		}
	}
	return places, nil
}
