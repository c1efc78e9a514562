package view

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// allowance counts the bytes that one refresh has read in a draft's second and third step.
type allowance struct{ results, configs int64 }

const (
	resultsAllowed = 32 << 20
	configsAllowed = 8 << 20
)

// costOf adds to a result's bytes what decoding any result takes.
func costOf(o *trial.Outcome) int64 {
	if o == nil {
		return 0
	}
	return o.Length + 2<<10
}

func (d *draft) readConfigs(ctx context.Context, data *monitored, spent *allowance, discover func([]Trial)) error {
	var places []int
	var wanted [][]scheduler.Row
	for range d.configs {
		if spent.configs >= configsAllowed {
			break
		}
		if d.configs[d.next].outdated {
			places = append(places, d.next)
			wanted = append(wanted, data.configs[d.next])
			for _, row := range data.configs[d.next] {
				spent.configs += costOf(row.Outcome)
			}
		}
		d.next = (d.next + 1) % len(d.configs)
	}
	return data.part.WalkSome(ctx, slices.Values(wanted), func(entries []repo.Entry) error {
		c := &d.configs[places[0]]
		places = places[1:]
		trials := finished(entries)
		discover(trials)
		for seed := range c.trials {
			c.trials[seed].read = true // or else it is lost, and keeps what the journal says
		}
		c.rows = make([][]table.Row, len(d.builders))
		c.outdated = false
		if trials == nil {
			return nil
		}
		d.take(c, trials)
		whole := newConfig(d.scope, trials)
		whole.Summary = c.setSummary(whole.Summary)
		for i, builder := range d.builders {
			builder.Add(d.scope, whole, func(row table.Row) { c.rows[i] = append(c.rows[i], kept(row)) })
		}
		return nil
	})
}

// readResults goes in the order in which results are stored, which takes the fewest requests.
func (d *draft) readResults(ctx context.Context, data *monitored, spent *allowance, discover func([]Trial)) error {
	type place struct{ config, seed int }
	if spent.results >= resultsAllowed {
		return nil
	}
	places := map[string]place{}
	var unread []*trial.Outcome
	for i, c := range d.configs {
		for seed, t := range c.trials {
			if t.outcome != nil && !t.read {
				places[t.outcome.Trial] = place{i, seed}
				unread = append(unread, t.outcome)
			}
		}
	}
	slices.SortFunc(unread, compareCopies)
	count := 0
	for ; count < len(unread) && spent.results < resultsAllowed; count++ {
		spent.results += costOf(unread[count])
	}
	return data.part.EachResult(ctx, unread[:count], func(id string, result *trial.Result) {
		at := places[id]
		c := &d.configs[at.config]
		c.trials[at.seed].read = true
		if result == nil {
			return
		}
		trials := []Trial{trialOf(data.configs[at.config][at.seed], at.seed, result)}
		discover(trials)
		d.take(c, trials)
	})
}
