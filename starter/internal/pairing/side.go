// Package pairing sets the winners of two sweeps side by side, on the splits that they have in common.
package pairing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/choose"
)

// Side is one of the sweeps that are compared.
type Side struct {
	// Name is what the user calls it.
	Name string
	// Tables has the summary and the trials.
	Tables  *view.Tables
	Winners []*choose.Winner
	// Metric is set by ChooseMetrics.
	Metric string
}

// Error says why sweeps cannot be compared as they were named.
type Error struct{ error }

func errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// metrics names the columns of the side's trials that are measurements.
func (s *Side) metrics(ctx context.Context) (names []string, err error) {
	columns, err := s.Tables.Columns(ctx, view.Trials.Name)
	for _, c := range columns {
		if c.Type == table.Float && s.Tables.Source.Run.Spec.Axis(c.Name).Name == "" {
			names = append(names, c.Name)
		}
	}
	return names, err
}

// ChooseMetrics takes one name for all sides, one for each, or none. By default it takes
// the first of the sides' own metrics that all of them have, on test rows where it can.
func ChooseMetrics(ctx context.Context, sides []*Side, given []string) error {
	available := make([][]string, len(sides))
	var own []string
	for i, s := range sides {
		var err error
		if available[i], err = s.metrics(ctx); err != nil {
			return err
		}
		metric := s.Tables.Source.Run.Spec.Metric
		if tested := sweep.TestTwin(metric); slices.Contains(available[i], tested) {
			metric = tested
		}
		own = append(own, metric)
	}
	if given == nil {
		common := slices.IndexFunc(own, func(metric string) bool {
			return !slices.ContainsFunc(available, func(names []string) bool { return !slices.Contains(names, metric) })
		})
		if common < 0 {
			return errorf("the sweeps call their metrics %s; if these measure the same, add --metric %s",
				strings.Join(own, " and "), phrase.ShellWord(strings.Join(own, ",")))
		}
		given = own[common : common+1]
	}
	if len(given) != 1 && len(given) != len(sides) {
		return errorf("--metric: give one name, or one for each of the %d sweeps", len(sides))
	}
	for i, s := range sides {
		s.Metric = given[i%len(given)]
		if !slices.Contains(available[i], s.Metric) {
			return errorf("--metric: %s has no metric %q %s", s.Name, s.Metric, phrase.Hint(s.Metric, available[i]))
		}
	}
	return nil
}

// onValidationRows reports whether the side's metric scores a trial's validation rows.
func (s *Side) onValidationRows(t sweep.Trial) bool {
	return t.Split.Validation > 0 && sweep.TestTwin(s.Metric) != ""
}

// score is one trial's.
type score struct {
	seed  int64
	value float64
	// rows is equal for the trials that were scored on the same rows.
	rows string
	held view.HeldOut
}

// scores returns those of a winner's trials that are ok.
func (s *Side) scores(ctx context.Context, w *choose.Winner) (scores []score, err error) {
	err = s.Tables.Scan(ctx, view.Trials.Name, map[string]bool{w.ConfigID: true}, func(row table.Record) {
		value := row.Number(s.Metric)
		if row.Text("status") == string(trial.OK) && !math.IsNaN(value) {
			seed, _ := row.Cell("seed").(int64)
			scores = append(scores, score{seed: seed, value: value})
		}
	})
	if err != nil {
		return nil, err
	}
	if scores == nil {
		return nil, errorf("%s has no %s on %s; choose another --metric", s.Name, s.Metric, w.Info.Name)
	}
	return scores, s.addRows(ctx, w, scores)
}

// addRows draws each trial's split again. Equal settings are not needed for equal rows, nor enough.
func (s *Side) addRows(ctx context.Context, w *choose.Winner, scores []score) error {
	if w.Info.Data.Kind != sweep.Tabular { // the seed alone draws the data
		for i := range scores {
			scores[i].rows = fmt.Sprint("seed ", scores[i].seed)
		}
		return nil
	}
	stored, err := s.Tables.Source.Repo.Table(ctx, w.Info.Data.Hash, 0)
	if err != nil {
		return err
	}
	for i := range scores {
		parts, err := stored.Outline.Split(w.Trials[0].Split, scores[i].seed)
		if err != nil {
			return err
		}
		scored := parts.Test
		if s.onValidationRows(w.Trials[0]) {
			scored = parts.Validation
		}
		scores[i].rows = sweep.Digest(fmt.Sprint(scored))
		scores[i].held = view.HeldOut{Test: float64(len(parts.Test)), Validation: float64(len(parts.Validation))}
	}
	return nil
}
