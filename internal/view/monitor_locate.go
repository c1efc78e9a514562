package view

import (
	"context"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
)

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
		candidates := d.all()
		if d.configs == nil && isHuge(d.part.Spec) {
			candidates = m.likelyConfigs(d.part, ids)
		}
		for rows := range candidates {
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

// likelyConfigs yields those of a grid's configurations that may have any of some trials. Working out
// every id of a huge grid takes seconds, so that is done once, and four bytes are kept of each.
func (m *Monitor) likelyConfigs(part *repo.Part, ids []string) iter.Seq[[]scheduler.Row] {
	name := part.Info.Name
	if m.checksums[name] == nil {
		for _, t := range part.Trials() {
			m.checksums[name] = append(m.checksums[name], checksumOf(t.ID))
		}
	}
	wanted := map[uint32]bool{}
	for _, id := range ids {
		wanted[checksumOf(id)] = true
	}
	return func(yield func([]scheduler.Row) bool) {
		rest := m.checksums[name]
		for config := range part.Configs() {
			own := rest[:len(part.Spec.Seeds)]
			rest = rest[len(own):]
			if slices.ContainsFunc(own, func(sum uint32) bool { return wanted[sum] }) && !yield(part.RowsOf(config)) {
				return
			}
		}
	}
}

func checksumOf(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }
