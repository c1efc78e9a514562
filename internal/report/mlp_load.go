package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
)

func (r loader) loadMLP(ctx context.Context, l *ledger.Ledger, declared *study.Study) (err error) {
	for _, s := range r.sections {
		if s.spectrum, err = analysis.FindSpectrum(ctx, l, r.run, s.info); err != nil {
			return err
		}
	}
	for _, step := range []func() error{r.biasVariance, r.runningTime, r.networks, r.epochs, r.conditioning, r.explanations} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	return r.examples(ctx, l, declared)
}

func (r loader) biasVariance() error {
	return r.read("bias_variance", nil, func(_ *section, c *config, row record) { c.biasVariance = row.numbers("brier_bias2", "brier_variance") })
}

// networks reads what only this study has in the trials table.
func (r loader) networks() error {
	return r.read("trials", nil, func(s *section, c *config, row record) {
		if row.text("status") != ledger.OK {
			return
		}
		c.unfrozenAt.add(row.number("unfrozen_at"))
		s.majority.add(row.number("test_majority_rate"))
		if c.detail != nil {
			id := strings.Clone(row.text("trial_id"))
			if c.detail.pcaSeconds[id] = math.NaN(); row.text("hardware") == s.hardware {
				c.detail.pcaSeconds[id] = row.number("pca_seconds")
			}
		}
	})
}

func (r loader) runningTime() error {
	trials := map[*section]map[string]int{}
	err := r.read("running_time", nil, func(s *section, _ *config, row record) {
		inner(trials, s)[strings.Clone(row.text("hardware"))] += int(row.number("seeds"))
	})
	for s, counts := range trials {
		s.hardware = slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	}
	return cmp.Or(err, r.read("running_time", nil, func(s *section, c *config, row record) {
		if row.text("hardware") == s.hardware && row.number("seeds") > c.time["seeds"] {
			c.time = row.numbers("seeds", "seeds_reached", "pca_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline")
		}
	}))
}

func (r loader) epochs() error {
	return r.read("epochs", r.leading, func(_ *section, c *config, row record) {
		pca, ok := c.detail.pcaSeconds[row.text("trial_id")]
		if !ok {
			return
		}
		epoch := int(row.number("epoch")) - 1
		c.detail.add("seconds", epoch, pca+row.number("train_seconds"))
		for _, column := range curveColumns {
			c.detail.add(column, epoch, row.number(column))
		}
	})
}

func (r loader) conditioning() error {
	return r.read("conditioning", r.leading, func(_ *section, c *config, row record) {
		for _, column := range []string{"condition_raw", "condition_projected"} {
			c.detail.add(column, 0, row.number(column))
		}
		for _, column := range []string{"noise_gain", "noise_bound"} {
			layers, _ := row.cell(column).([]float64)
			for layer, x := range layers {
				c.detail.add(column, layer, x)
			}
		}
	})
}
