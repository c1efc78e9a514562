package starter

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/starter/internal/refit"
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
	cmd.Flags().StringVar(&n.dataset, "dataset", "", "take a sweep's refit, or a trial's names, from the data set of this `name` (default: the first with the trial)")
}

func (n naming) admits(p repo.Place) bool {
	return (n.sweep == "" || n.sweep == p.Run.Name) && (n.dataset == "" || n.dataset == p.Info.Name)
}

func describePlace(p repo.Place) string {
	return fmt.Sprintf("the data set %q of the sweep %q", p.Info.Name, p.Run.Name)
}

// findModel returns the model of the trial whose id has a prefix, or else the refit of the sweep with that name.
func (a *app) findModel(ctx context.Context, l *repo.Repo, name string, n naming) (t trained, err error) {
	if t.place, err = a.findPlace(ctx, l, name, n); err != nil {
		return t, err
	}
	records, err := l.Records(ctx, t.place.Run, t.place.Data)
	if err != nil {
		return t, err
	}
	t.Model, err = model.Load(ctx, records, t.place.ID)
	switch {
	case errors.Is(err, artifacts.ErrNotFound):
		return t, whyNoModel(ctx, l, t.place)
	case errors.Is(err, artifacts.ErrDamaged):
		return t, fmt.Errorf("%w; %s, which trains the trial afresh", err, howToRepeat(t.place.Run))
	case err == nil && !t.fitsItsNames():
		return t, fmt.Errorf("the model of trial %s does not fit %s", t.place.ID, describePlace(t.place))
	}
	return t, err
}

func (t trained) fitsItsNames() bool {
	info := t.place.Info
	return t.Features() == len(info.FeatureNames) && (t.Regression || t.Classes() == len(info.ClassNames))
}

func howToRepeat(run *repo.Run) string {
	if run.RefitOf != "" {
		return "give the same `pcsweep refit` again"
	}
	return fmt.Sprintf("run the sweep %q again", run.Name)
}

// findPlace lets a trial go before a sweep whose name reads like the start of its id.
func (a *app) findPlace(ctx context.Context, l *repo.Repo, name string, n naming) (repo.Place, error) {
	run, sweepErr := l.Find(ctx, a.project, name, "")
	latest, err := l.FindTrial(ctx, a.project, name)
	switch {
	case errors.Is(err, repo.ErrUnknown) && sweepErr == nil:
		return a.findRefit(ctx, l, run, n.dataset)
	case errors.Is(err, repo.ErrUnknown) && !hexadecimal.MatchString(name):
		return latest, fmt.Errorf("%w\n  nor is it a sweep's name: %w", err, sweepErr)
	case err != nil:
		return latest, err
	case sweepErr == nil:
		a.console.Printf("%s is taken for a trial's id; for the sweep's refit, write %s.", name, refit.Name(name))
	}
	if n.admits(latest) {
		return latest, nil
	}
	for place, err := range l.Places(ctx, a.project, latest.ID) {
		if err != nil || n.admits(place) {
			return place, err
		}
	}
	return latest, usagef("trial %s is in no sweep or data set of that name; it is in %s", latest.ID, describePlace(latest))
}

var hexadecimal = regexp.MustCompile(`^[0-9a-fA-F]+$`)

// findRefit takes a sweep's latest run, and the name of a data set or "".
func (a *app) findRefit(ctx context.Context, l *repo.Repo, latest *repo.Run, name string) (none repo.Place, err error) {
	runs, err := refit.Runs(ctx, l, latest)
	if err != nil {
		return none, err
	}
	command := "pcsweep refit " + phrase.ShellWord(latest.Name)
	if runs == nil && !keepsModels(latest) {
		return none, usagef("the sweep %q is of the study %s, which keeps no models", latest.Name, latest.Spec.Study)
	}
	if runs == nil {
		return none, usagef("the sweep %q has no one model yet; `%s` trains its winner on all rows, or give a trial's id", latest.Name, command)
	}
	places, err := refit.Models(ctx, l, runs...)
	if err != nil {
		return none, err
	}
	var names []string
	for _, p := range places {
		names = append(names, p.Info.Name)
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	i := slices.Index(names, name)
	switch {
	case name == "":
		return none, usagef("the sweep %q has a model for each of %d data sets; name one with --dataset %s", latest.Name, len(names), phrase.Hint("", names))
	case i < 0:
		return none, usagef("--dataset: the sweep %q has no refit on %q %s", latest.Name, name, phrase.Hint(name, names))
	case latest.RefitOf == "" && places[i].Run.RefitOf != latest.ID:
		a.console.Printf("This is the winner of the earlier run %s; `%s` takes that of the latest.", places[i].Run.RefitOf, command)
	}
	return places[i], nil
}

func keepsModels(run *repo.Run) bool {
	study, err := registry.Find(run.Spec.Study)
	return err == nil && !study.NoModels
}

func whyNoModel(ctx context.Context, l *repo.Repo, p repo.Place) error {
	if !keepsModels(p.Run) {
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
	return usagef("the model of trial %s is not in the store; %s, which trains it afresh", p.ID, howToRepeat(p.Run))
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
