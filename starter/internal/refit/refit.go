// Package refit makes and finds the runs that train a sweep's winners on all rows.
// Such a run is an ordinary one, of a sweep whose name is that of the first with a suffix.
package refit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/choose"
)

const suffix = "-refit"

// Name returns the name of the sweep that holds another's refits.
func Name(name string) string {
	if sweep.CheckName(name+suffix) == nil {
		return name + suffix
	}
	// It is too long, and the digest keeps apart names that start alike.
	const kept = 80
	return strings.ToValidUTF8(name[:min(len(name), kept)], "") + "-" + sweep.Digest(name)[:8] + suffix
}

// Plan is a refit that is yet to be submitted.
type Plan struct {
	Spec *sweep.Spec
	// Source stands in for a sweep file.
	Source string
	Infos  []*dataset.Info
	// Notes say what is trained, and where that differs from the winner.
	Notes []string
}

// Check says why a sweep cannot be refitted, if so.
func Check(s *study.Study, run *repo.Run) error {
	switch {
	case s.Refit == nil:
		return fmt.Errorf("the study %s keeps no models, so there is nothing to refit; `pcsweep best` gives the winner's parameters", s.Name)
	case run.RefitOf != "":
		return fmt.Errorf("%s is itself a refit; name the sweep that it came from", run.Name)
	}
	return nil
}

// CheckWinners refuses winners that do not give one configuration for each data set.
func CheckWinners(winners []*choose.Winner) error {
	for _, w := range winners {
		var settings []string
		for _, other := range winners {
			if other.Info.Name == w.Info.Name {
				settings = append(settings, other.Setting)
			}
		}
		if len(settings) > 1 {
			example := "--param " + strings.ReplaceAll(settings[0], " ", " --param ")
			return fmt.Errorf("%s has a winner for each of %d problems; choose one, such as %s", w.Info.Name, len(settings), example)
		}
		if len(w.Spec.Schedule(w.Trials[0])) > 1 {
			return errors.New("pbt changed the winner's parameters as it trained, so no one configuration repeats it; " +
				"`pcsweep best` names its trials, whose models `predict` and `export` take")
		}
	}
	return nil
}

// New plans the refit of some winners that have passed CheckWinners.
func New(ctx context.Context, source *view.Source, winners []*choose.Winner) (*Plan, error) {
	run := source.Run
	p := &Plan{Source: fmt.Sprintf("# The winners of the sweep %q, run %s, trained on all rows by `pcsweep refit`.\n", run.Name, run.ID)}
	p.Spec = &sweep.Spec{
		Name: Name(run.Name), Study: run.Spec.Study, Numerics: source.Study.Numerics,
		Seeds: run.Spec.Seeds[:1], Split: sweep.Split{All: true},
		Pool: run.Spec.Pool, Device: run.Spec.Device, Sharing: run.Spec.Sharing,
		Metric: source.Study.Refit.Metric.Name, Goal: source.Study.Refit.Metric.Goal,
		Baseline: run.Spec.Baseline, KeepModels: true,
	}
	for _, param := range source.Study.Params {
		p.Spec.Axes = append(p.Spec.Axes, sweep.Axis{Param: param, Values: param.Default})
	}
	for _, w := range winners {
		if err := p.add(ctx, source, w); err != nil {
			return nil, err
		}
	}
	p.dropUnusedAxes(run.Spec)
	return p, nil
}

// dropUnusedAxes takes out the parameters that the sweep did without, unless the study has just set them.
func (p *Plan) dropUnusedAxes(swept *sweep.Spec) {
	p.Spec.Axes = slices.DeleteFunc(p.Spec.Axes, func(axis sweep.Axis) bool {
		isSet := slices.ContainsFunc(p.Spec.Datasets, func(d sweep.Dataset) bool { return d.Params[axis.Name] != nil })
		return !isSet && swept.Axis(axis.Name).Name == ""
	})
}

// add gives the winner's data set the winner's values as its own.
func (p *Plan) add(ctx context.Context, source *view.Source, w *choose.Winner) error {
	config, err := p.configOf(ctx, source, w)
	if err != nil {
		return err
	}
	d := w.Spec.Datasets[slices.Index(w.Spec.DatasetNames(), w.Info.Name)]
	d.Params = map[string][]string{}
	for _, axis := range p.Spec.Axes {
		value, applies := config[axis.Name]
		switch {
		case axis.Problem: // which keeps its default
		case applies:
			d.Params[axis.Name] = []string{value}
		default:
			d.Params[axis.Name] = nil
		}
	}
	info := *w.Info
	info.Data.Params = d.Params
	p.Infos = append(p.Infos, &info)
	p.Spec.Datasets = append(p.Spec.Datasets, d)
	p.Source += fmt.Sprintf("# %q: %s\n", info.Name, w.Describe())
	return nil
}

func (p *Plan) configOf(ctx context.Context, source *view.Source, w *choose.Winner) (sweep.Config, error) {
	part, err := source.Repo.Part(ctx, source.Run, w.Info)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, t := range w.Trials {
		ids = append(ids, t.ID)
	}
	results, err := part.Results(ctx, ids...)
	if err != nil {
		return nil, err
	}
	notef := func(format string, args ...any) {
		p.Notes = append(p.Notes, w.Info.Name+": "+fmt.Sprintf(format, args...))
	}
	notef("training %s on all %d rows", w.Describe(), w.Info.Rows)
	if w.Problem != "" {
		notef("the winner was chosen at %s, and the refit takes the rows as they are", w.Problem)
	}
	config := maps.Clone(w.Params)
	if note := source.Study.Refit.Adapt(config, results); note != "" {
		notef("%s", note)
	}
	return config, nil
}
