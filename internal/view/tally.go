package view

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// tally keeps the running means of a grid's results on one data set, so that each result is read once.
// It lives in a worker's cache. A worker that lacks it reads the results again.
type tally struct {
	sync.Mutex
	reported Reported
	// cappedAs is the column with what a capped parameter came to, or "".
	cappedAs string
	// columns numbers the numeric values that any result has.
	columns map[string]int
	configs map[int]*configTally // by their places in the grid
	waiting []uncounted
}

type configTally struct {
	counted []bool          // by seed
	means   []stats.Running // by column
	capped  []float64       // as in a Summary
}

// uncounted is a finished trial whose result has not been read.
type uncounted struct {
	outcome *trial.Outcome
	config  *configTally
	seed    int
}

func newTally(spec *sweep.Spec) *tally {
	axis, _ := spec.CappedAxis()
	return &tally{cappedAs: axis.CappedAs, columns: map[string]int{}, configs: map[int]*configTally{}}
}

// note queues those of a configuration's results that are new, and reads the queue once it is long.
func (t *tally) note(ctx context.Context, part *repo.Part, config int, rows []scheduler.Row) error {
	const mostWaiting = 1 << 16
	c := t.configs[config]
	if c == nil {
		c = &configTally{counted: make([]bool, len(rows))}
		if t.cappedAs != "" {
			c.capped = NaNs(len(rows))
		}
		t.configs[config] = c
	}
	for seed, row := range rows {
		if hasResult(row) && !c.counted[seed] {
			t.waiting = append(t.waiting, uncounted{row.Outcome, c, seed})
		}
	}
	if len(t.waiting) < mostWaiting {
		return nil
	}
	return t.readWaiting(ctx, part)
}

// readWaiting goes in the order in which results are stored, which takes the fewest requests.
func (t *tally) readWaiting(ctx context.Context, part *repo.Part) error {
	waiting := t.waiting
	t.waiting = nil
	slices.SortFunc(waiting, func(a, b uncounted) int { return compareCopies(a.outcome, b.outcome) })
	outcomes := make([]*trial.Outcome, len(waiting))
	for i, u := range waiting {
		outcomes[i] = u.outcome
	}
	return part.EachResult(ctx, outcomes, func(_ string, result *trial.Result) {
		next := waiting[0]
		waiting = waiting[1:]
		if result == nil { // it is lost, and will be computed again
			return
		}
		next.config.counted[next.seed] = true
		if value, has := result.Number(t.cappedAs); has {
			next.config.capped[next.seed] = value
		}
		t.reported.add([]Trial{{Result: result}})
		if result.Is(trial.OK) {
			t.add(next.config, result)
		}
	})
}

func compareCopies(a, b *trial.Outcome) int {
	return cmp.Or(cmp.Compare(a.Segment, b.Segment), cmp.Compare(a.Offset, b.Offset))
}

func (t *tally) add(c *configTally, result *trial.Result) {
	for name := range result.Values {
		x, isNumber := result.Number(name)
		if !isNumber || math.IsNaN(x) {
			continue
		}
		column, known := t.columns[name]
		if !known {
			column = len(t.columns)
			t.columns[strings.Clone(name)] = column
		}
		for len(c.means) <= column {
			c.means = append(c.means, stats.Running{})
		}
		c.means[column].Add(x)
	}
}

// fill gives a summary from the journal, which has only the mean of the sweep's metric, all the means of a layout.
func (t *tally) fill(summary *Summary, config int, scope *Scope) {
	if c := t.configs[config]; c != nil && c.capped != nil {
		summary.capped = c.capped
	}
	score := summary.means[0]
	summary.means = nil
	for _, column := range scope.Layout.Means {
		mean := t.mean(config, column.Name)
		if column.Name == scope.Spec.Metric { // to the last bit, so that the ranks agree with it
			mean = score
		}
		summary.means = append(summary.means, mean)
	}
}

// mean is NaN if none of the configuration's results has the column.
func (t *tally) mean(config int, name string) stats.Interval {
	var values stats.Running
	c := t.configs[config]
	column, known := t.columns[name]
	if c != nil && known && column < len(c.means) {
		values = c.means[column]
	}
	return values.Interval()
}
