package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// trained is a trial's model, and the place that names its features and classes.
type trained struct {
	*model.Model
	place repo.Place
}

// naming chooses among the data sets that share a trial and differ in their names.
type naming struct{ sweep, dataset string }

func (n *naming) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&n.sweep, "sweep", "", "take feature and class names from the sweep of this `name` (default: the latest with the trial)")
	cmd.Flags().StringVar(&n.dataset, "dataset", "", "take them from the data set of this `name` (default: the first with the trial)")
}

func (n naming) admits(p repo.Place) bool {
	return (n.sweep == "" || n.sweep == p.Run.Name) && (n.dataset == "" || n.dataset == p.Info.Name)
}

func describePlace(p repo.Place) string {
	return fmt.Sprintf("the data set %q of the sweep %q", p.Info.Name, p.Run.Name)
}

// findModel returns the model of the trial whose id has the prefix.
func (a *app) findModel(ctx context.Context, l *repo.Repo, prefix string, n naming) (t trained, err error) {
	latest, err := l.FindTrial(ctx, a.project, prefix)
	if err != nil {
		return t, err
	}
	if t.place = latest; !n.admits(latest) {
		for t.place, err = range l.Places(ctx, a.project, latest.ID) {
			if err != nil {
				return t, err
			} else if n.admits(t.place) {
				break
			}
		}
	}
	if !n.admits(t.place) {
		return t, usagef("trial %s is in no sweep or data set of that name; it is in %s", latest.ID, describePlace(latest))
	}
	records, err := l.Records(ctx, t.place.Run, t.place.Data)
	if err != nil {
		return t, err
	}
	t.Model, err = model.Load(ctx, records, latest.ID)
	switch {
	case errors.Is(err, artifacts.ErrNotFound):
		return t, whyNoModel(ctx, l, t.place)
	case errors.Is(err, artifacts.ErrDamaged):
		return t, fmt.Errorf("%w; run the sweep %q again, which trains the trial afresh", err, t.place.Run.Name)
	case err == nil && (t.Features() != len(t.place.Info.FeatureNames) || t.Classes() != len(t.place.Info.ClassNames)):
		return t, fmt.Errorf("the model of trial %s does not fit %s", latest.ID, describePlace(t.place))
	}
	return t, err
}

func whyNoModel(ctx context.Context, l *repo.Repo, p repo.Place) error {
	if p.Run.Spec.Study != mlp.Study.Name {
		return usagef("trial %s is of the study %s, which keeps no models", p.ID, p.Run.Spec.Study)
	}
	result, err := l.Result(ctx, p)
	if err != nil {
		return err
	}
	switch name := p.Run.Name; {
	case result.Is(trial.Diverged):
		return usagef("trial %s diverged, and so has no model: %s; choose one whose status is ok", p.ID, result.Error)
	case result.Is(trial.Failed):
		return usagef("trial %s failed, and so has no model: %s; running the sweep %q again retries it", p.ID, result.Error, name)
	case !p.Run.Spec.KeepModels:
		return usagef("trial %s has no model, since the sweep %q has `keep_models: false`; remove that and run it again", p.ID, name)
	case result == nil:
		return usagef("trial %s is not finished; see `pcsweep status %s`", p.ID, phrase.ShellWord(name))
	}
	return usagef("the model of trial %s is not in the store; run the sweep %q again, which trains it afresh", p.ID, p.Run.Name)
}

func (a *app) introduce(t trained) {
	a.console.Printf("Trial %s: %s, seed %d, with the names of %s.", t.place.ID, t.place.Params[sweep.MethodParam], t.place.Seed, describePlace(t.place))
}

// withOtherNames adds to a fault in the data where the trial has other feature names.
func (a *app) withOtherNames(ctx context.Context, l *repo.Repo, used repo.Place, fault error) error {
	if _, lacking := errors.AsType[dataset.ColumnsError](fault); !lacking {
		return fault
	}
	for p, err := range l.Places(ctx, a.project, used.ID) {
		if err == nil && !slices.Equal(p.Info.FeatureNames, used.Info.FeatureNames) {
			return fmt.Errorf("%w\n  with --sweep %s --dataset %s, the trial's features are %s",
				fault, phrase.ShellWord(p.Run.Name), phrase.ShellWord(p.Info.Name), dataset.QuoteSome(p.Info.FeatureNames))
		}
	}
	return fault
}
