package report

import (
	"fmt"
	"slices"
	"strings"
)

func mlpParts(p *parts) {
	p.tables = append(p.tables, "epochs", "bias_variance", "running_time", "conditioning", "attributions", "explanation_quality")
	p.means, p.load = []string{"r", "test_accuracy", "principal_angle_deg"}, loader.loadMLP
	p.finding, p.caveats, p.remarks = (*section).mlpFinding, (*Report).mlpCaveats, (*section).mlpRemarks
	p.overview, p.figures, p.unit = (*section).timeTable, (*section).mlpFigures, withUnit
	p.before = []column{meanColumn("r", "r")}
	p.after = []column{
		{"bias²", func(c *config) float64 { return value(c.biasVariance, "brier_bias2") }},
		{"variance (Brier)", func(c *config) float64 { return value(c.biasVariance, "brier_variance") }},
		{"seconds", func(c *config) float64 { return value(c.time, "total_seconds") }},
	}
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
