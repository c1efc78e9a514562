package view

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// HeldOut is the number of rows that trials keep from training, as a mean over seeds.
// The zero value stands for what the split's shares give.
type HeldOut struct{ Test, Validation float64 }

// Paired estimates a − b, two lists of a metric by seed, with the test that suits the way in which a data set was split.
func Paired(split sweep.Split, info *dataset.Info, metric string, held HeldOut, a, b []float64) stats.Comparison {
	return stats.Compare(a, b, RowRatio(split, info, metric, held))
}

// RowRatio chooses the paired test; see stats.Compare. Where each seed draws the scored rows anew from one table, it is
// their number over that of the rows left for training, which gives Nadeau and Bengio's test. Elsewhere it is 0, which
// gives the plain paired t test: seeds are independent once the scored rows are fixed, and so are fresh draws of data.
func RowRatio(split sweep.Split, info *dataset.Info, metric string, held HeldOut) float64 {
	if info.Data.Kind != sweep.Tabular || split.Fixed {
		return 0
	}
	if !(held.Test > 0) {
		held = expectedHeldOut(split, info)
	}
	// Trials that train on only some of these rows overlap no more than those that train on all.
	training := float64(info.Rows) - held.Test - held.Validation
	switch {
	case training <= 0:
		return 0
	case held.Validation > 0 && sweep.TestTwin(metric) != "":
		return held.Validation / training
	case info.Data.OwnTest:
		return 0
	}
	return held.Test / training
}

// expectedHeldOut is exact, but for groups and folds, whose sizes differ from seed to seed.
func expectedHeldOut(split sweep.Split, info *dataset.Info) HeldOut {
	const slack = 1e-9 // as in drawing a split
	rows := float64(info.Rows)
	test := float64(info.TestRows)
	if !info.Data.OwnTest {
		test = math.Ceil(split.Test*rows - slack)
	}
	return HeldOut{Test: test, Validation: math.Ceil(split.Validation*(rows-test) - slack)}
}

// HeldOut counts the rows that the trials which are ok have kept from training.
func (c *Config) HeldOut() HeldOut {
	mean := func(column string) float64 {
		values := c.Values(column)
		if values == nil {
			return 0
		}
		return stats.MeanInterval(values).Mean
	}
	return HeldOut{Test: mean("test_rows"), Validation: mean("validation_rows")}
}

// Test is one of a family of paired comparisons.
type Test struct {
	stats.Comparison
	// These are P and CorrectedP after Holm's correction for the size of the family.
	Holm, CorrectedHolm float64
}

// asFamily corrects the p-values of some comparisons for their number.
func asFamily(comparisons []stats.Comparison) []Test {
	var plain, corrected []float64
	for _, c := range comparisons {
		plain = append(plain, c.P)
		corrected = append(corrected, c.CorrectedP)
	}
	plain = stats.Holm(plain)
	corrected = stats.Holm(corrected)
	tests := make([]Test, len(comparisons))
	for i, c := range comparisons {
		tests[i] = Test{Comparison: c, Holm: plain[i], CorrectedHolm: corrected[i]}
	}
	return tests
}

func testColumns(spec *sweep.Spec) []table.Column {
	return []table.Column{
		table.Float.Column("difference", "The mean over the seeds of this configuration's score minus the baseline's"),
		table.Float.Column("ci_low", "The low end of the difference's 95% interval, by a paired t test"),
		table.Float.Column("ci_high", "The high end of that interval"),
		table.Float.Column("corrected_ci_low", "The low end of the difference's 95% interval, by the test that suits the split. Base claims on this one"),
		table.Float.Column("corrected_ci_high", "The high end of the corrected interval"),
		table.Float.Column("p", "The p-value of the paired t test"),
		table.Float.Column("p_holm", "`p`, after Holm's correction for the number of comparisons"),
		table.Float.Column(spec.FreeColumn("corrected_p"), "The p-value of the test that suits the split"),
		table.Float.Column(spec.FreeColumn("corrected_p_holm"), "`corrected_p`, after Holm's correction"),
	}
}

// cells fills testColumns.
func (t Test) cells() table.Row {
	return table.Row{
		t.Difference.Mean, t.Difference.Low, t.Difference.High, t.Corrected.Low, t.Corrected.High,
		t.P, t.Holm, t.CorrectedP, t.CorrectedHolm,
	}
}
