package view

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

func layoutOf(ctx context.Context, source *Source) (Layout, error) {
	spec := source.Run.Spec
	if source.Tables.Discover == nil {
		return declaredLayout(source.Study, spec.Split).withMeans(spec.FurtherMetrics()), nil
	}
	reported, err := readReported(ctx, source)
	if err != nil {
		return Layout{}, err
	}
	return source.Tables.Discover(spec, reported).withMeans(spec.FurtherMetrics()), nil
}

// withMeans adds to the summary the metrics that it lacks.
func (l Layout) withMeans(metrics []string) Layout {
	for _, name := range metrics {
		if table.Index(l.Means, name) < 0 {
			l.Means = append(slices.Clone(l.Means), table.Column{Name: name, Type: table.Float})
		}
	}
	return l
}

func declaredLayout(s *study.Study, split sweep.Split) Layout {
	var means []string
	for _, m := range s.Metrics {
		means = append(means, m.Name)
	}
	means = append(means, s.Summarised...)
	return Layout{
		Trials: study.WithValidation(s.Columns, split),
		Epochs: study.WithValidation(s.Epochs, split),
		Means:  study.WithValidation(table.Columns(table.Float, means...), split),
	}
}

// readReported needs a reading of its own, since a table's columns come before its rows.
func readReported(ctx context.Context, source *Source) (reported Reported, err error) {
	metrics := map[string]bool{}
	texts := map[string]bool{}
	collect := func(entries []repo.Entry) error {
		for _, t := range append(finished(entries), source.running(entries)...) {
			for name := range t.Result.Epochs {
				metrics[name] = true
			}
			for name := range t.Result.Texts {
				texts[name] = true
			}
			if slices.ContainsFunc(t.Result.EpochNumbers, func(epoch float64) bool { return epoch != math.Trunc(epoch) }) {
				reported.FractionalEpochs = true
			}
		}
		return nil
	}
	for i := range source.Run.Spec.Datasets {
		info, err := source.Info(ctx, i)
		if err != nil {
			return reported, err
		}
		if info == nil {
			continue
		}
		if err := source.walk(ctx, info, collect); err != nil {
			return reported, err
		}
	}
	reported.Metrics = slices.Sorted(maps.Keys(metrics))
	reported.Texts = slices.Sorted(maps.Keys(texts))
	return reported, nil
}
