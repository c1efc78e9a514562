package dashboard

import (
	"context"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

type coordinates struct {
	Axes  []coordinate `json:"axes" doc:"The swept parameters, and then the metrics"`
	Lines []line       `json:"lines" doc:"The worst first"`
	Total int          `json:"total" doc:"The selected configurations, of which the lines may be a sample"`
}

type coordinate struct {
	Column string   `json:"column" doc:"Of the summary"`
	Label  string   `json:"label"`
	Low    float64  `json:"low"`
	High   float64  `json:"high"`
	Log    bool     `json:"log"`
	Levels []string `json:"levels" doc:"Categories, which stand at 0, 1, 2 and so on"`
}

type line struct {
	ConfigID string     `json:"config_id"`
	Rank     int        `json:"rank"`
	Selected bool       `json:"selected"`
	Values   []*float64 `json:"values" doc:"One for each axis; null where it does not apply"`
}

func (s *Server) parallel(ctx context.Context, o *openRun, in *Selecting) (c coordinates, err error) {
	chosen, err := o.choose(ctx, *in)
	if err != nil {
		return c, err
	}
	// The axes span all configurations, so that they stand still under a brush.
	all := slices.Concat(chosen.chosen, chosen.others)
	var columns []int
	add := func(column, label string, listed []string) {
		i := table.Index(chosen.columns, column)
		if axis, applies := coordinateOf(all, i, chosen.columns[i], listed); applies {
			axis.Label = label
			c.Axes = append(c.Axes, axis)
			columns = append(columns, i)
		}
	}
	for _, axis := range swept(chosen.spec) {
		add(axis.Column(), axis.Name, axis.Values)
	}
	for _, metric := range slices.Backward(o.shownMetrics(chosen.columns)) {
		add(metric+"_mean", metric, nil)
	}

	record := table.NewRecord(chosen.columns)
	addLines := func(rows []table.Row, selected bool) {
		for _, record.Row = range slices.Backward(rows) {
			l := line{ConfigID: record.Text("config_id"), Rank: record.Int("rank"), Selected: selected}
			for i, axis := range c.Axes {
				l.Values = append(l.Values, axis.position(record.Row[columns[i]]))
			}
			c.Lines = append(c.Lines, l)
		}
	}
	const mostSelected, mostOthers = 400, 200
	addLines(evenly(chosen.others, mostOthers), false)
	addLines(evenly(chosen.chosen, mostSelected), true)
	c.Total = len(chosen.chosen)
	return c, nil
}

// coordinateOf spans a column. Categories keep the order in which the sweep file has listed them.
func coordinateOf(rows []table.Row, i int, column table.Column, listed []string) (axis coordinate, applies bool) {
	axis = coordinate{Column: column.Name, Low: math.Inf(1), High: math.Inf(-1)}
	levels := map[string]bool{}
	for _, row := range rows {
		if x, isNumber := numberOf(row[i]); isNumber {
			axis.Low = min(axis.Low, x)
			axis.High = max(axis.High, x)
		} else if row[i] != nil && !levels[textOf(row[i])] {
			levels[textOf(row[i])] = true
			axis.Levels = append(axis.Levels, textOf(row[i]))
		}
	}
	if axis.Levels != nil {
		slices.Sort(axis.Levels)
		slices.SortStableFunc(axis.Levels, func(a, b string) int { return slices.Index(listed, a) - slices.Index(listed, b) })
		axis.Low = 0
		axis.High = float64(len(axis.Levels) - 1)
	}
	const logFactor = 30 // as in the report
	axis.Log = axis.Low > 0 && axis.High >= logFactor*axis.Low
	return axis, axis.Low <= axis.High
}

func (axis coordinate) position(cell any) *float64 {
	if x, isNumber := numberOf(cell); isNumber {
		return &x
	}
	if cell == nil {
		return nil
	}
	return new(float64(slices.Index(axis.Levels, textOf(cell))))
}
