// Package choose finds the configuration that ranks first on each of a run's data sets and problems.
package choose

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Winner is the best of the configurations that face one problem on one data set.
type Winner struct {
	Info *dataset.Info
	// Spec is the sweep as it is on this data set.
	Spec     *sweep.Spec
	ConfigID string
	Params   sweep.Config
	// Trials has one for each seed.
	Trials []sweep.Trial
	// Problem lists the problem's parameters that are not at their defaults, and so is equal across sweeps.
	Problem string
	// Setting also lists those that the sweep varies.
	Setting string
	// Among counts the configurations that it was chosen from.
	Among int

	rank int
}

// Describe names the winner by its method and its swept parameters, but for those of its problem.
func (w *Winner) Describe() string {
	return w.Spec.Describe(w.Params, w.Spec.ProblemAxes().Names()...)
}

// Filter narrows the configurations that may win. Its zero value admits all.
type Filter struct {
	Datasets []string
	// Params has values as the user typed them. A configuration that lacks the parameter passes.
	Params map[string][]string
}

func (f Filter) admits(spec *sweep.Spec, row table.Record) bool {
	if f.Datasets != nil && !slices.Contains(f.Datasets, row.Text("dataset")) {
		return false
	}
	for _, axis := range spec.Axes {
		cell := row.Cell(axis.Column())
		matches := func(typed string) bool {
			number, err := strconv.ParseFloat(typed, 64)
			return typed == fmt.Sprint(cell) || err == nil && number == row.Number(axis.Column())
		}
		if wanted := f.Params[axis.Name]; wanted != nil && cell != nil && !slices.ContainsFunc(wanted, matches) {
			return false
		}
	}
	return true
}

// Winners reads the winners from a run's summary, in its order. One must have a score, and meet any constraints.
func Winners(ctx context.Context, tables *view.Tables, filter Filter) (winners []*Winner, err error) {
	spec := tables.Source.Run.Spec
	infos, err := tables.Source.Repo.Infos(ctx, tables.Source.Run)
	if err != nil {
		return nil, err
	}
	byProblem := map[[2]string]*Winner{}
	err = tables.Scan(ctx, view.Summaries.Name, nil, func(row table.Record) {
		info := infos[slices.Index(spec.DatasetNames(), row.Text("dataset"))]
		if info == nil || row.Int("seeds_ok") == 0 || row.Cell(sweep.FeasibleColumn) == false || !filter.admits(spec, row) {
			return
		}
		key := [2]string{info.Name, problemOf(spec, row, false)}
		w := byProblem[key]
		if w == nil {
			w = &Winner{Info: info, Spec: spec.On(info.Data.Variant), Problem: key[1]}
			w.Setting = problemOf(w.Spec, row, true)
			byProblem[key] = w
			winners = append(winners, w)
		}
		if w.Among == 0 || row.Int("rank") < w.rank {
			w.rank = row.Int("rank")
			w.ConfigID = strings.Clone(row.Text("config_id"))
		}
		w.Among++
	})
	if err != nil {
		return nil, err
	}
	return winners, addTrials(ctx, tables.Source, winners)
}

func problemOf(spec *sweep.Spec, row table.Record, withVaried bool) string {
	var settings []string
	for _, axis := range spec.Axes {
		cell := row.Cell(axis.Column())
		if !axis.Problem || cell == nil {
			continue
		}
		isDefault := len(axis.Default) == 1 && cell == axis.Cell(sweep.Config{axis.Name: axis.Default[0]})
		if !isDefault || withVaried && spec.Varies(axis) {
			settings = append(settings, fmt.Sprintf("%s=%v", axis.Name, cell))
		}
	}
	return strings.Join(settings, " ")
}

func addTrials(ctx context.Context, source *view.Source, winners []*Winner) error {
	for _, w := range winners {
		rows, err := source.Rows(ctx, w.Info, w.ConfigID)
		if err != nil {
			return err
		}
		if rows[w.ConfigID] == nil {
			return fmt.Errorf("the journal of run %s lacks the configuration %s; see `pcsweep store check`", source.Run.ID, w.ConfigID)
		}
		for _, row := range rows[w.ConfigID] {
			w.Params = row.Params
			w.Trials = append(w.Trials, row.Stored)
		}
	}
	return nil
}
