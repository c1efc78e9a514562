package view

import (
	"context"
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// monitored is one data set of a Monitor.
type monitored struct {
	part *repo.Part
	// configs has each configuration's trials, and ids its id, in the part's order. They are nil if the run is too large for that.
	configs [][]scheduler.Row
	ids     []string
	// held has the results that Configs read last, and heldCost their costOf. The same few configurations are asked for again and again.
	held     map[string]heldResult // by trial
	heldCost int64
}

type heldResult struct {
	outcome *trial.Outcome
	result  *trial.Result
}

// heldFor returns nil unless the result that an outcome names is held.
func (d *monitored) heldFor(outcome *trial.Outcome) *trial.Result {
	if outcome == nil || !trial.Same(outcome, d.held[outcome.Trial].outcome) {
		return nil
	}
	return d.held[outcome.Trial].result
}

// chosen yields the trials of the configurations with some ids, or of all if ids is nil.
func (d *monitored) chosen(ids map[string]bool) iter.Seq[[]scheduler.Row] {
	return func(yield func([]scheduler.Row) bool) {
		for i, id := range d.configIDs() {
			if (ids == nil || ids[id]) && !yield(d.configs[i]) {
				return
			}
		}
		if d.configs != nil {
			return
		}
		for config := range d.part.Configs() {
			if (ids == nil || ids[d.part.Spec.ConfigID(d.part.Info.Name, config)]) && !yield(d.part.RowsOf(config)) {
				return
			}
		}
	}
}

// update follows the part. A grid's trials stay the same, which spares hashing their ids again.
func (d *monitored) update() {
	if d.part.Spec.Search != nil {
		d.configs = slices.Collect(d.part.Rows())
		d.ids = nil
		return
	}
	for _, rows := range d.configs {
		for i := range rows {
			rows[i].Outcome = d.part.Outcome(rows[i].ID)
		}
	}
}

// all adds to the configurations the winner's trials on fresh seeds.
func (d *monitored) all() iter.Seq[[]scheduler.Row] {
	return func(yield func([]scheduler.Row) bool) {
		for rows := range d.chosen(nil) {
			if !yield(rows) {
				return
			}
		}
		_, fresh := d.part.Confirmation()
		yield(fresh)
	}
}

func (d *monitored) counts(duplicate bool) protocol.Counts {
	counts := protocol.Counts{Total: d.part.Total()}
	for rows := range d.all() {
		for _, row := range rows {
			if row.Outcome != nil {
				scheduler.Count(&counts, row.Outcome.Status, duplicate || row.Outcome.Reused)
			}
		}
	}
	return counts
}

func (d *monitored) configIDs() []string {
	for _, rows := range d.configs[len(d.ids):] {
		d.ids = append(d.ids, d.part.Spec.ConfigIDOf(d.part.Info.Name, rows[0].Trial))
	}
	return d.ids
}

func (d *monitored) scope(layout Layout) *Scope {
	return &Scope{Spec: d.part.Spec.On(d.part.Data.Variant), Info: d.part.Info, Layout: layout}
}

// read returns the data sets that have been read. Where the tables are stored ones, journals are read only once they are needed.
func (m *Monitor) read(ctx context.Context) (datasets []*monitored, err error) {
	for i, d := range m.datasets {
		if d == nil && m.progress == nil {
			info, err := m.Source.Info(ctx, i)
			if err != nil {
				return nil, err
			}
			if info == nil {
				continue
			}
			part, err := m.Source.part(ctx, info)
			if err != nil {
				return nil, err
			}
			d = &monitored{part: part}
			if !isHuge(part.Spec) {
				d.configs = slices.Collect(part.Rows())
			}
			m.datasets[i] = d
		}
		if d != nil {
			datasets = append(datasets, d)
		}
	}
	return datasets, nil
}

// Configs reads the finished trials of the configurations with some ids, or of all if ids is nil. They have no ranks.
func (m *Monitor) Configs(ctx context.Context, ids map[string]bool, visit func(*Scope, *Config)) error {
	if ids != nil && len(ids) == 0 {
		return nil
	}
	layout, err := m.Layout(ctx)
	if err != nil {
		return err
	}
	datasets, err := m.read(ctx)
	if err != nil {
		return err
	}
	for _, d := range datasets {
		wanted := slices.Collect(d.chosen(ids))
		scope := d.scope(layout)
		const atOnce = 16
		for some := range slices.Chunk(wanted, atOnce) {
			if err := d.hold(ctx, slices.Concat(some...)); err != nil {
				return err
			}
			for _, rows := range some {
				if trials := d.heldTrials(rows); trials != nil {
					visit(scope, newConfig(scope, trials))
				}
			}
		}
	}
	return nil
}

// hold reads those results of some trials that are not held yet.
func (d *monitored) hold(ctx context.Context, rows []scheduler.Row) error {
	const mostHeld = 32 << 20
	if d.held == nil || d.heldCost > mostHeld {
		d.held = map[string]heldResult{}
		d.heldCost = 0
	}
	var missing []*trial.Outcome
	for _, row := range rows {
		if row.Outcome != nil && d.heldFor(row.Outcome) == nil {
			missing = append(missing, row.Outcome)
			d.heldCost += costOf(row.Outcome)
		}
	}
	return d.part.EachResult(ctx, missing, func(id string, result *trial.Result) { d.held[id] = heldResult{d.part.Outcome(id), result} })
}

func (d *monitored) heldTrials(rows []scheduler.Row) (trials []Trial) {
	for seed, row := range rows {
		if result := d.heldFor(row.Outcome); result != nil {
			trials = append(trials, trialOf(row, seed, result))
		}
	}
	return trials
}

// trialOf returns a trial as the run's tables show it.
func trialOf(row scheduler.Row, seedIndex int, result *trial.Result) Trial {
	if row.StoppedAt > 0 {
		result = result.StopAt(row.StoppedAt)
	}
	return Trial{Trial: row.Trial, Result: result, SeedIndex: seedIndex}
}
