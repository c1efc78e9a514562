package view

import (
	"context"
	"math"
	"slices"
	"strings"
	"unique"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// draft holds the tables of one data set of an unfinished run. It learns of a trial in three steps:
//
//  1. The journal has its status and score at once, which is enough to rank.
//  2. Its result is read once, for its row of trials and the summary's other means.
//  3. Its whole configuration is read again, for the study's own tables, which need every seed's epochs or predictions.
//
// A small run takes all three in one refresh. In a large one, the last two catch up over several.
type draft struct {
	source *Source
	scope  *Scope
	// duplicate is set if an earlier data set has the same trials.
	duplicate bool
	configs   []draftConfig
	// tables has all but Trials and the Long ones, each with its builder.
	tables   []Table
	builders []Builder
	// next is the configuration at which the third step goes on, so that each has its turn.
	next int
}

type draftConfig struct {
	summary *Summary     // nil until a trial has finished
	trials  []draftTrial // by seed
	rows    [][]table.Row
	// changed is set until the summary has been made again, and outdated until the rows have.
	changed, outdated bool
}

type draftTrial struct {
	outcome   *trial.Outcome // nil if it is unfinished
	stoppedAt int
	// result has only what a summary needs. It comes from the journal until read is set.
	result *trial.Result
	read   bool
	row    table.Row
}

func newDraft(source *Source, scope *Scope, duplicate bool) *draft {
	d := &draft{source: source, scope: scope, duplicate: duplicate}
	for _, t := range source.Tables.Tables {
		if !t.Long && t.Name != Trials.Name {
			d.tables = append(d.tables, t)
			d.builders = append(d.builders, t.NewBuilder())
		}
	}
	return d
}

// revise takes the three steps. It shows each trial that it reads to discover.
func (d *draft) revise(ctx context.Context, data *monitored, spent *allowance, discover func([]Trial)) error {
	d.takeOutcomes(data.configs)
	err := d.readConfigs(ctx, data, spent, discover) // first, since it spares the second step those trials
	if err == nil {
		err = d.readResults(ctx, data, spent, discover)
	}
	for i := range d.configs {
		if d.configs[i].changed {
			d.summarise(&d.configs[i], data.configs[i])
		}
	}
	return err
}

func (d *draft) takeOutcomes(configs [][]scheduler.Row) {
	d.configs = append(d.configs, make([]draftConfig, len(configs)-len(d.configs))...)
	for i, rows := range configs {
		c := &d.configs[i]
		c.trials = append(c.trials, make([]draftTrial, len(rows)-len(c.trials))...)
		for seed, row := range rows {
			t := &c.trials[seed]
			if !trial.Same(t.outcome, row.Outcome) || row.Outcome != nil && t.stoppedAt != row.StoppedAt {
				*t = draftTrial{outcome: row.Outcome, stoppedAt: row.StoppedAt}
				c.changed = true
				c.outdated = true
			}
		}
	}
}

// take keeps the rows of some trials of a configuration, and what its summary needs of their results.
func (d *draft) take(c *draftConfig, trials []Trial) {
	if c.summary == nil {
		c.summary = newSummary(d.scope, trials[0].Trial)
	}
	d.makeRows(c, trials)
	for _, t := range trials {
		c.trials[t.SeedIndex].result = d.slim(t.Result)
	}
	c.changed = true
}

func (d *draft) makeRows(c *draftConfig, trials []Trial) {
	for i, t := range trials {
		trials[i].Reused = !t.Result.Is(trial.Failed) && (d.duplicate || c.trials[t.SeedIndex].outcome.Reused)
	}
	made := 0
	trialRows(d.scope, &Config{Summary: c.summary, Trials: trials}, func(row table.Row) {
		c.trials[trials[made].SeedIndex].row = kept(row)
		made++
	})
}

func (d *draft) slim(result *trial.Result) *trial.Result {
	slim := &trial.Result{Status: unique.Make(result.Status).Value(), StoppedAt: result.StoppedAt, Values: map[string]any{}}
	keep := func(name string) {
		if _, has := result.Number(name); has {
			slim.Values[name] = result.Values[name]
		}
	}
	for _, column := range d.scope.Layout.Means {
		keep(column.Name)
	}
	for _, name := range []string{"validation_rows", "test_rows"} {
		keep(name)
	}
	return slim
}

// summarise lets the journal stand in for the results that have not been read.
func (d *draft) summarise(c *draftConfig, rows []scheduler.Row) {
	var trials []Trial
	for seed := range c.trials {
		t := &c.trials[seed]
		if t.outcome == nil {
			continue
		}
		if t.result == nil {
			t.result = resultOf(d.scope.Spec, rows[seed])
		}
		trials = append(trials, Trial{Trial: rows[seed].Trial, Result: t.result, SeedIndex: seed})
	}
	c.changed = false
	if trials == nil {
		c.summary = nil
		return
	}
	c.setSummary(newConfig(d.scope, trials).Summary)
}

// setSummary keeps the pointer by which the builders know the configuration.
func (c *draftConfig) setSummary(summary *Summary) *Summary {
	if c.summary == nil {
		c.summary = summary
	}
	*c.summary = *summary
	return c.summary
}

// addTrialRows makes those of the unread trials only now, since the ranking does not wait for them.
func (d *draft) addTrialRows(f *Frame, data *monitored) {
	for i := range d.configs {
		c := &d.configs[i]
		var unread []Trial
		for seed, t := range c.trials {
			if t.outcome != nil && t.row == nil {
				unread = append(unread, Trial{Trial: data.configs[i][seed].Trial, Result: t.result, SeedIndex: seed})
			}
		}
		if unread != nil {
			d.makeRows(c, unread)
		}
		for _, t := range c.trials {
			if t.row != nil {
				f.Rows = append(f.Rows, t.row)
			}
		}
	}
}

// addRows ranks the configurations, adds the rows of every table but Trials to its frame, and returns the summaries.
func (d *draft) addRows(frames map[string]*Frame) (summaries []*Summary) {
	for _, c := range d.configs {
		if c.summary == nil {
			continue
		}
		c.summary.pareto = false
		summaries = append(summaries, c.summary)
		for i, rows := range c.rows {
			f := frames[d.tables[i].Name]
			f.Rows = append(f.Rows, rows...)
		}
	}
	summaries = withoutRepeats(d.scope.Spec, summaries)
	rank(d.scope.Spec, summaries)
	for i, builder := range d.builders {
		f := frames[d.tables[i].Name]
		builder.Finish(d.scope, summaries, func(row table.Row) { f.Rows = append(f.Rows, asStored(slices.Clone(row))) })
	}
	return summaries
}

// behind counts the configurations that the third step has yet to reach.
func (d *draft) behind() (count int) {
	for _, c := range d.configs {
		if c.outdated {
			count++
		}
	}
	return count
}

// asStored makes null of each number that is not finite, as storing a table does.
func asStored(row table.Row) table.Row {
	for i, cell := range row {
		if x, isFloat := cell.(float64); isFloat && (math.IsNaN(x) || math.IsInf(x, 0)) {
			row[i] = nil
		}
	}
	return row
}

// kept returns a copy of a row that shares no memory with the segment that its result was read from.
func kept(row table.Row) table.Row {
	row = asStored(slices.Clone(row))
	for i, cell := range row {
		switch cell := cell.(type) {
		case string:
			row[i] = strings.Clone(cell)
		case []float64:
			row[i] = slices.Clone(cell)
		}
	}
	return row
}
