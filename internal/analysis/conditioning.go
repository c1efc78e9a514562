package analysis

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/table"
)

var conditioningResults = slices.Concat(
	table.Columns(table.Float, "condition_raw", "condition_projected", "first_norm_start", "first_norm_end", "snr_gain"),
	table.Columns(table.Floats, "noise_gain", "noise_bound"),
)

func conditioningColumns(s *scope) []table.Column {
	return slices.Concat(trialKey, s.paramColumns(), conditioningResults)
}

func conditioningRows(s *scope, c *configuration, emit sink) {
	for _, e := range c.trials {
		if e.Result.Status() == ledger.OK {
			emit(s.resultCells(c, e, conditioningResults))
		}
	}
}
