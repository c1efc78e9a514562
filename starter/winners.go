package starter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// estimate is a metric's mean over some seeds.
type estimate struct {
	Metric string  `json:"metric"`
	Score  float64 `json:"score"`
	// Interval is nil with one seed.
	Interval []float64 `json:"interval"`
}

// configuration is a row of the summary, with its trials.
type configuration struct {
	ConfigID string                     `json:"config_id"`
	Params   map[string]json.RawMessage `json:"params"`
	estimate
	// Means has the metrics after the first, and those that are constrained.
	Means map[string]float64 `json:"means,omitempty"`
	// Test is on test rows, where the choice was made on validation rows.
	Test   *estimate `json:"test,omitempty"`
	Trials []string  `json:"trials"`
}

// winner is a configuration that ranks first.
type winner struct {
	Dataset string `json:"dataset"`
	// Problem names the setting of the data on which it wins, where the data set has several.
	Problem string `json:"problem,omitempty"`
	configuration
	Fresh   *freshEstimate `json:"fresh_seeds,omitempty"`
	Command string         `json:"command"`
	// Arguments are those of the user's program in the first trial.
	Arguments []string `json:"arguments,omitempty"`
	// ContinuedAt has the epochs at which it went on from a shorter trial, where a run straight through may differ.
	ContinuedAt []int   `json:"continued_at,omitempty"`
	Schedule    []phase `json:"schedule,omitempty"`
	// Front has the problem's Pareto front, from the best on the first metric.
	Front []configuration `json:"front,omitempty"`
	// Others has the winners on the further problems and data sets.
	Others []winner `json:"others,omitempty"`

	setting sweep.Config // which Problem names
}

// where names the data set and any problem.
func (w *winner) where() string {
	return protocol.Leader{Dataset: w.Dataset, Problem: w.Problem}.Where()
}

type freshEstimate struct {
	estimate
	Trials []string `json:"trials"`
}

type phase struct {
	FirstEpoch int                        `json:"first_epoch"`
	LastEpoch  int                        `json:"last_epoch"`
	Params     map[string]json.RawMessage `json:"params"`
}

// readWinners returns at least one.
func (a *app) readWinners(ctx context.Context, s stored) (winners []winner, err error) {
	tables, err := a.openTables(ctx, s, "summary")
	if err != nil {
		return nil, err
	}
	defer tables.Close()
	r, err := tables.Reader("summary")
	if err != nil {
		return nil, err
	}
	problems := map[string]sweep.Problems{}
	for _, d := range s.Spec.Datasets {
		problems[d.Name] = s.Spec.On(d.Variant()).ProblemAxes()
	}
	record := table.NewRecord(r.Columns)
	fronts := map[string][]configuration{} // by where
	var unmet []string
	err = r.Rows(func(row table.Row) error {
		record.Row = row
		cell := record.Cell
		c, scored := configurationOf(s.Spec, cell)
		w := winner{Dataset: fmt.Sprint(cell("dataset")), configuration: c}
		w.setting = view.ProblemOf(problems[w.Dataset], record)
		w.Problem = problems[w.Dataset].Describe(w.setting)
		if scored && s.Spec.Others != nil && cell(sweep.ParetoColumn) == true {
			fronts[w.where()] = append(fronts[w.where()], c)
		}
		switch {
		case !scored || cell("rank") != int64(1):
		case s.Spec.Constraints != nil && cell(sweep.FeasibleColumn) != true:
			unmet = append(unmet, w.where())
		default:
			winners = append(winners, w)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case winners == nil && unmet != nil:
		return nil, fmt.Errorf("no configuration of run %s meets the constraints; `pcsweep results %s` shows how near they come", s.ID, phrase.ShellWord(s.Name))
	case winners == nil:
		return nil, fmt.Errorf("no trial of run %s has a score; see `pcsweep status %s`", s.ID, phrase.ShellWord(s.Name))
	case unmet != nil:
		a.console.Printf("No configuration meets the constraints on %s.", strings.Join(unmet, ", "))
	}
	for i := range winners {
		winners[i].Front = fronts[winners[i].where()]
	}
	names := s.Spec.DatasetNames()
	slices.SortStableFunc(winners, func(x, y winner) int {
		return cmp.Or(slices.Index(names, x.Dataset)-slices.Index(names, y.Dataset), problems[x.Dataset].Compare(x.setting, y.setting))
	})
	return winners, addTrials(ctx, tables.Source, winners)
}

func configurationOf(spec *sweep.Spec, cell func(column string) any) (c configuration, scored bool) {
	estimateOf := func(metric string) *estimate {
		number := func(suffix string) float64 {
			if x, isNumber := cell(metric + suffix).(float64); isNumber {
				return x
			}
			return math.NaN()
		}
		return newEstimate(metric, stats.Interval{Mean: number("_mean"), Low: number("_ci_low"), High: number("_ci_high")})
	}
	score := estimateOf(spec.Metric)
	if score == nil {
		return c, false
	}
	c = configuration{ConfigID: fmt.Sprint(cell("config_id")), estimate: *score, Test: estimateOf(sweep.TestTwin(spec.Metric)), Means: map[string]float64{}}
	for _, metric := range spec.FurtherMetrics() {
		if further := estimateOf(metric); further != nil {
			c.Means[metric] = further.Score
		}
	}
	return c, true
}

// newEstimate returns nil unless the mean is finite.
func newEstimate(metric string, score stats.Interval) *estimate {
	finite := func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
	if !finite(score.Mean) {
		return nil
	}
	score = view.Bounded(metric, score)
	e := &estimate{Metric: metric, Score: score.Mean}
	if finite(score.Low) && finite(score.High) {
		e.Interval = []float64{score.Low, score.High}
	}
	return e
}

// addTrials fills in what the summary does not have.
func addTrials(ctx context.Context, source *view.Source, winners []winner) error {
	for i := range winners {
		info, err := source.Info(ctx, slices.Index(source.Run.Spec.DatasetNames(), winners[i].Dataset))
		if err == nil && info != nil {
			err = winners[i].complete(ctx, source, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *winner) complete(ctx context.Context, source *view.Source, info *dataset.Info) error {
	spec := source.Run.Spec
	ids := []string{w.ConfigID}
	for _, member := range w.Front {
		ids = append(ids, member.ConfigID)
	}
	rows, err := source.Rows(ctx, info, ids...)
	if err != nil || rows[w.ConfigID] == nil {
		return err
	}
	w.take(spec, rows[w.ConfigID])
	for i := range w.Front {
		w.Front[i].take(spec, rows[w.Front[i].ConfigID])
	}
	slices.SortStableFunc(w.Front, func(a, b configuration) int { return view.CompareScores(spec.Goal, a.Score, b.Score) })

	first := rows[w.ConfigID][0]
	w.Command = "pcsweep rerun " + first.ID
	if spec.Command != nil && spec.Command.Function == "" {
		w.Arguments = spec.Arguments(first.Params, first.Seed, "data.csv")
	}
	for _, c := range first.Stored.Earlier {
		w.ContinuedAt = append(w.ContinuedAt, c.Int(spec.Stopping().Length))
	}
	for _, p := range spec.Schedule(first.Stored) {
		w.Schedule = append(w.Schedule, phase{p.First, p.Last, spec.Typed(p.Params)})
	}
	fresh, err := source.Fresh(ctx, info)
	if fresh != nil && fresh.ConfigID == w.ConfigID {
		w.Fresh = &freshEstimate{*newEstimate(spec.Metric, fresh.Score), fresh.Trials}
	}
	return err
}

func (c *configuration) take(spec *sweep.Spec, rows []scheduler.Row) {
	for _, row := range rows {
		c.Params = spec.Typed(row.Params)
		c.Trials = append(c.Trials, row.ID)
	}
}
