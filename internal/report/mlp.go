package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
)

func mlpParts(p *parts) {
	p.tables = append(p.tables, "epochs", "bias_variance", "running_time", "conditioning", "attributions", "explanation_quality")
	p.means, p.load = []string{"r", "test_accuracy", "principal_angle_deg"}, loader.loadMLP
	p.finding, p.caveats, p.remarks = (*section).mlpFinding, (*Report).mlpCaveats, (*section).mlpRemarks
	p.overview, p.figures, p.labels, p.unit = (*section).timeTable, (*section).mlpFigures, axisLabels, withUnit
	p.before = []column{meanColumn("r", "r")}
	p.after = []column{
		{"bias²", func(c *config) float64 { return value(c.biasVariance, "brier_bias2") }},
		{"variance (Brier)", func(c *config) float64 { return value(c.biasVariance, "brier_variance") }},
		{"seconds", func(c *config) float64 { return value(c.time, "total_seconds") }},
	}
}

// axisLabels gives the parameters that have a unit.
var axisLabels = map[string]string{
	mlp.Variance: "variance threshold (share)", mlp.Components: "components", mlp.Freeze: "freeze length (epochs)",
	mlp.Subset: "subset (share of training rows)", mlp.Noise: "noise (standard deviation, in the data's units)",
	mlp.BatchSize: "batch size (rows)",
}

func (s *section) mlpFigures() []figure {
	return slices.Concat(s.curves(), s.biasVariance(), s.spectrumFigure(), s.parameterFigures(), s.heatMap(), s.timeFigures(),
		s.drift(), s.conditionNumbers(), s.noiseGain(), s.shares(), s.parallel())
}

func (s *section) mlpFinding() string {
	leader, text := s.configs[0], s.leaderFinding()
	majority := s.majority.value()
	if accuracy := leader.interval("test_accuracy"); accuracy.Mean <= majority || accuracy.Low <= majority {
		return text + fmt.Sprintf(" It does not clearly beat always answering the commonest class, whose accuracy is %s.", number(majority))
	}
	return text + fmt.Sprintf(" The majority-class rate is %s.", number(majority))
}

func (r *Report) mlpCaveats() (caveats []string) {
	spec := r.run.Spec
	switch {
	case strings.HasPrefix(spec.Metric, "validation_"):
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s, and the findings quote test rows, which took no part in the choice. "+
			"A winner picked on test rows would be optimistic.", words(spec.Metric)))
	case strings.HasPrefix(spec.Metric, "test_"):
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s. A winner picked on test rows is optimistic: part of its score is luck. "+
			"For an honest estimate, rank on validation rows: set split: {validation: 0.2}, and no test metric.", words(spec.Metric)))
	default:
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s, which says how well they fit and not how well they predict.", words(spec.Metric)))
	}
	switch {
	case len(spec.Seeds) == 1:
		caveats = append(caveats, "There is one seed, so there are no intervals and no bias or variance: those measure how results differ between seeds.")
	case spec.Split.Fixed:
		caveats = append(caveats, "Intervals are 95% t intervals over seeds that all share one split. Neither they nor the corrected intervals cover "+
			"the choice of rows, so a lead holds for this split alone. To compare methods, leave out the split's seed.")
	default:
		caveats = append(caveats, "Intervals are 95% t intervals over seeds. Random splits overlap, so they are too narrow for new data; "+
			"a lead is claimed only where Nadeau and Bengio's corrected interval excludes 0.")
	}
	if len(r.hardware) > 1 {
		caveats = append(caveats, "The trials ran on different hardware. Each data set's times are those of the hardware that ran most of its trials.")
	}
	return caveats
}

func (s *section) mlpRemarks() (remarks []string) {
	if s.spec.Split.Fixed {
		remarks = append(remarks, fmt.Sprintf("the split and any noise are those of seed %d, so seeds vary only the initial weights, the order of rows and any subset; "+
			"variance and intervals leave out the choice of training data", s.spec.Split.Seed))
	} else if s.info.Data.OwnTest {
		remarks = append(remarks, "the test part is fixed, so seeds vary only the initial weights, the order of rows, any subset, noise and validation rows; "+
			"variance and intervals leave out the choice of training data")
	}
	return remarks
}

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
		if trials[s] == nil {
			trials[s] = map[string]int{}
		}
		hardware := strings.Clone(row.text("hardware"))
		trials[s][hardware] += int(row.number("seeds"))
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
