package view

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
)

// monitored is one data set of a Monitor.
type monitored struct {
	part *repo.Part
	// configs has each configuration's trials, and ids its id, in the part's order.
	configs [][]scheduler.Row
	ids     []string
}

func newMonitored(part *repo.Part) *monitored {
	return &monitored{part: part, configs: slices.Collect(part.Rows())}
}

// update follows the part. A grid's trials stay the same, which spares hashing their ids again.
func (d *monitored) update() {
	if d.part.Spec.Search != nil {
		*d = *newMonitored(d.part)
		return
	}
	for _, rows := range d.configs {
		for i := range rows {
			rows[i].Outcome = d.part.Outcome(rows[i].ID)
		}
	}
}

// all adds to the configurations the winner's trials on fresh seeds.
func (d *monitored) all() [][]scheduler.Row {
	_, fresh := d.part.Confirmation()
	return append(slices.Clip(d.configs), fresh)
}

func (d *monitored) counts(twin bool) protocol.Counts {
	counts := protocol.Counts{Total: d.part.Total()}
	for _, rows := range d.all() {
		for _, row := range rows {
			if row.Outcome != nil {
				scheduler.Count(&counts, row.Outcome.Status, twin || row.Outcome.Reused)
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

// read returns the data sets that have been read. A finished run's journals are read only once they are needed.
func (m *Monitor) read(ctx context.Context) (datasets []*monitored, err error) {
	for i, d := range m.datasets {
		if d == nil && m.stored {
			info, err := m.Source.Info(ctx, i)
			if info == nil {
				return nil, err
			}
			part, err := m.Source.part(ctx, info)
			if err != nil {
				return nil, err
			}
			d = newMonitored(part)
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
		var wanted [][]scheduler.Row
		for i, id := range d.configIDs() {
			if ids == nil || ids[id] {
				wanted = append(wanted, d.configs[i])
			}
		}
		scope := d.scope(layout)
		err := d.part.WalkSome(ctx, slices.Values(wanted), func(entries []repo.Entry) error {
			if trials := finished(entries); trials != nil {
				visit(scope, newConfig(scope, trials))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Located is a trial of a run, finished or not.
type Located struct {
	scheduler.Row
	Part     *repo.Part
	ConfigID string
}

// Locate finds trials by their ids. Data sets with the same content share trials, and then the first counts.
func (m *Monitor) Locate(ctx context.Context, ids ...string) (map[string]Located, error) {
	datasets, err := m.read(ctx)
	found := map[string]Located{}
	wanted := map[string]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	for _, d := range datasets {
		for _, rows := range d.all() {
			for _, row := range rows {
				if wanted[row.ID] {
					found[row.ID] = Located{row, d.part, d.part.Spec.ConfigIDOf(d.part.Info.Name, row.Trial)}
					delete(wanted, row.ID)
				}
			}
		}
	}
	return found, err
}
