package dashboard

import (
	"context"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// estimate is a mean over seeds. One seed gives no interval.
type estimate struct {
	Mean float64  `json:"mean"`
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
}

// estimateOf returns nil unless the mean is finite.
func estimateOf(i stats.Interval) *estimate {
	if finite(i.Mean) == nil {
		return nil
	}
	return &estimate{Mean: i.Mean, Low: finite(i.Low), High: finite(i.High)}
}

func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

type seedCounts struct {
	OK       int `json:"ok"`
	Diverged int `json:"diverged"`
	Failed   int `json:"failed"`
	Stopped  int `json:"stopped"`
}

type leaderboardRequest struct {
	Selecting
	Sort   string `query:"sort" doc:"A column of the summary, with a minus for downwards; by default the setting of the data, and then the rank"`
	Group  string `query:"group" doc:"A parameter, of whose values only the best configurations are listed"`
	Offset int    `query:"offset" minimum:"0"`
	Limit  int    `query:"limit" default:"15" minimum:"1" maximum:"1000"`
}

type leaderboard struct {
	Configurations int        `json:"configurations" doc:"Those of the data set that have a finished trial"`
	Selected       int        `json:"selected"`
	Total          int        `json:"total" doc:"The rows on all pages"`
	Params         []string   `json:"params"`
	Metrics        []string   `json:"metrics" doc:"The first ranks"`
	Baseline       string     `json:"baseline" doc:"A sentence on what the differences are from"`
	Rows           []standing `json:"rows"`
}

type standing struct {
	ConfigID       string              `json:"config_id"`
	Rank           int                 `json:"rank"`
	Params         map[string]any      `json:"params"`
	Seeds          seedCounts          `json:"seeds"`
	Means          map[string]estimate `json:"means"`
	Difference     *estimate           `json:"difference,omitempty" doc:"From the baseline, paired by seed, with the corrected interval"`
	HolmP          *float64            `json:"p_holm,omitempty" doc:"Of the plain paired t test"`
	CorrectedP     *float64            `json:"corrected_p,omitempty" doc:"Of the test that gives the corrected interval"`
	CorrectedHolmP *float64            `json:"corrected_p_holm,omitempty"`
	Pareto         bool                `json:"pareto"`
	Infeasible     bool                `json:"infeasible"`
	GroupSize      int                 `json:"group_size,omitzero"`
}

func (s *Server) leaderboard(ctx context.Context, o *openRun, in *leaderboardRequest) (board leaderboard, err error) {
	chosen, err := o.choose(ctx, in.Selecting)
	if err != nil {
		return board, err
	}
	rows := chosen.chosen
	board = leaderboard{Configurations: len(rows) + len(chosen.others), Selected: len(rows), Metrics: o.shownMetrics(chosen.columns)}
	board.Baseline = report.BaselineCaption(chosen.spec)
	if chosen.spec.HasProblems() {
		board.Baseline += " Ranks count only the configurations with the same setting of the data."
	}
	for _, axis := range swept(chosen.spec) {
		board.Params = append(board.Params, axis.Column())
	}

	problems := view.RowsByProblem(chosen.spec.ProblemAxes(), chosen.columns, rows)
	sizes := map[string]int{}
	if in.Group != "" {
		group, err := findColumn(chosen.columns, in.Group)
		if err != nil {
			return board, err
		}
		for i := range problems {
			problems[i] = bestOfGroups(problems[i], group, table.Index(chosen.columns, "config_id"), sizes)
		}
	}
	rows = slices.Concat(problems...)
	if in.Sort != "" {
		if err := sortRows(rows, chosen.columns, in.Sort); err != nil {
			return board, err
		}
	}
	board.Total = len(rows)
	rows = page(rows, in.Offset, in.Limit)

	record := table.NewRecord(chosen.columns)
	places := map[string]int{}
	for i, row := range rows {
		record.Row = row
		board.Rows = append(board.Rows, standingOf(chosen.spec, record, board))
		board.Rows[i].GroupSize = sizes[board.Rows[i].ConfigID]
		places[board.Rows[i].ConfigID] = i
	}
	return board, o.Scan(ctx, view.Comparisons.Name, chosen.idsOf(rows), func(row table.Record) {
		line := &board.Rows[places[row.Text("config_id")]]
		difference := stats.Interval{Mean: row.Number("difference"), Low: row.Number("corrected_ci_low"), High: row.Number("corrected_ci_high")}
		line.Difference = estimateOf(view.BoundedDifference(chosen.spec.Metric, line.Means[chosen.spec.Metric].Mean, difference))
		line.HolmP = finite(row.Number("p_holm"))
		line.CorrectedP = finite(row.Number(chosen.spec.FreeColumn("corrected_p")))
		line.CorrectedHolmP = finite(row.Number(chosen.spec.FreeColumn("corrected_p_holm")))
	})
}

// bestOfGroups keeps the first of some ranked rows for each value of a column, and notes by its id how many it stands for.
func bestOfGroups(ranked []table.Row, groupColumn, idColumn int, sizes map[string]int) (best []table.Row) {
	firstID := map[any]string{}
	for _, row := range ranked {
		value := row[groupColumn]
		if firstID[value] == "" {
			firstID[value] = row[idColumn].(string)
			best = append(best, row)
		}
		sizes[firstID[value]]++
	}
	return best
}

// page takes all the rest for a limit of 0.
func page[T any](all []T, offset, limit int) []T {
	all = all[min(offset, len(all)):]
	if limit == 0 {
		return all
	}
	return all[:min(limit, len(all))]
}

// shownMetrics are those that decide, and the test score beside a validation score.
func (o *openRun) shownMetrics(summary []table.Column) (metrics []string) {
	spec := o.run.Spec
	for _, metric := range append([]string{spec.Metric, sweep.TestTwin(spec.Metric)}, spec.FurtherMetrics()...) {
		if table.Index(summary, metric+"_mean") >= 0 && !slices.Contains(metrics, metric) {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

func standingOf(spec *sweep.Spec, row table.Record, board leaderboard) standing {
	line := standing{
		ConfigID:   row.Text("config_id"),
		Rank:       row.Int("rank"),
		Params:     map[string]any{},
		Seeds:      seedCounts{OK: row.Int("seeds_ok"), Diverged: row.Int("seeds_diverged"), Failed: row.Int("seeds_failed"), Stopped: row.Int("seeds_stopped")},
		Means:      map[string]estimate{},
		Pareto:     spec.Others != nil && row.Cell(sweep.ParetoColumn) == true,
		Infeasible: spec.Constraints != nil && row.Cell(sweep.FeasibleColumn) != true,
	}
	for _, name := range board.Params {
		line.Params[name] = row.Cell(name)
	}
	for _, metric := range board.Metrics {
		if mean := estimateOf(view.MeanOf(row, metric)); mean != nil {
			line.Means[metric] = *mean
		}
	}
	return line
}
