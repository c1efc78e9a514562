package analysis

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

func biasVarianceColumns(s *scope) []table.Column {
	return slices.Concat(s.configColumns(), table.Columns(table.Int, "seeds_ok", "rows"), table.Columns(table.Float, "r_mean",
		"brier_loss", "brier_bias2", "brier_variance", "zero_one_loss", "zero_one_bias", "zero_one_variance"))
}

func biasVarianceRows(s *scope, c *configuration, emit sink) {
	var gathered stats.BiasVariance
	for _, e := range c.trials {
		if e.Result.Status() == ledger.OK {
			s.eachPrediction(e, func(_, place, label int, probabilities []float64) { gathered.Add(place, label, probabilities) })
		}
	}
	widths := c.values("r")
	rows, brier, zeroOne := gathered.Decompose()
	emit(append(s.configCells(c.id, c.params), int64(len(widths)), int64(rows), stat.Mean(widths, nil),
		brier.Loss, brier.Bias, brier.Variance, zeroOne.Loss, zeroOne.Bias, zeroOne.Variance))
}
