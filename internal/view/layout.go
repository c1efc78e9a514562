package view

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

func layoutOf(ctx context.Context, source *Source) (Layout, error) {
	var reported Reported
	if source.Tables.Discover != nil {
		if err := readReported(ctx, source, &reported); err != nil {
			return Layout{}, err
		}
	}
	return layoutWith(source, reported), nil
}

func layoutWith(source *Source, reported Reported) Layout {
	return source.Tables.Layout(source.Study, source.Run.Spec, reported)
}

// Layout returns that of a sweep whose trials have reported some names. It needs no store.
func (s Set) Layout(declared *study.Study, spec *sweep.Spec, reported Reported) Layout {
	if s.Discover == nil {
		return declaredLayout(declared, spec).withMeans(spec.FurtherMetrics())
	}
	return s.Discover(spec, reported).withMeans(spec.FurtherMetrics())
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

// declaredLayout leaves out the metrics of a task that none of the data sets has.
func declaredLayout(s *study.Study, spec *sweep.Spec) Layout {
	var means, absent []string
	for _, m := range s.Metrics {
		means = append(means, m.Name)
		if !spec.HasTask(m.Task) {
			absent = append(absent, m.Name)
		}
	}
	means = append(means, s.Summarised...)
	present := func(columns []table.Column) []table.Column {
		kept := slices.DeleteFunc(slices.Clone(columns), func(c table.Column) bool { return slices.Contains(absent, c.Name) })
		return study.WithValidation(kept, spec.Split)
	}
	return Layout{
		Trials: present(s.Columns),
		Epochs: present(s.Epochs),
		Means:  present(table.Columns(table.Float, means...)),
	}
}

// readReported needs a reading of its own, since a table's columns come before its rows.
func readReported(ctx context.Context, source *Source, reported *Reported) error {
	collect := func(entries []repo.Entry) error {
		reported.add(append(finished(entries), source.running(entries)...))
		return nil
	}
	for i := range source.Run.Spec.Datasets {
		info, err := source.Info(ctx, i)
		if err != nil {
			return err
		}
		if info == nil {
			continue
		}
		if err := source.walk(ctx, info, collect); err != nil {
			return err
		}
	}
	return nil
}

// add takes in what some trials have reported, and says whether any of it is new.
func (r *Reported) add(trials []Trial) (news bool) {
	insert := func(names *[]string, name string) {
		if at, found := slices.BinarySearch(*names, name); !found {
			*names = slices.Insert(*names, at, strings.Clone(name))
			news = true
		}
	}
	isFraction := func(epoch float64) bool { return epoch != math.Trunc(epoch) }
	for _, t := range trials {
		for name := range t.Result.Epochs {
			insert(&r.Metrics, name)
		}
		for name := range t.Result.Texts {
			insert(&r.Texts, name)
		}
		if !r.FractionalEpochs && slices.ContainsFunc(t.Result.EpochNumbers, isFraction) {
			r.FractionalEpochs = true
			news = true
		}
	}
	return news
}

// merge takes in what other trials have reported.
func (r *Reported) merge(other Reported) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	r.Metrics = union(r.Metrics, other.Metrics)
	r.Texts = union(r.Texts, other.Texts)
	r.FractionalEpochs = r.FractionalEpochs || other.FractionalEpochs
}
