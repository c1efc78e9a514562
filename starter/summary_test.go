package starter

import (
	"slices"
	"testing"
)

func TestPrintedIntervalsKeepToTheRangeOfTheirMetric(t *testing.T) {
	row := map[string]any{
		"seeds_ok":           int64(2),
		"test_accuracy_mean": 0.95, "test_accuracy_ci_low": 0.3, "test_accuracy_ci_high": 1.6,
		"reward_mean": 0.5, "reward_ci_low": -1.0, "reward_ci_high": 2.0,
	}
	got := summaryLine(func(column string) any { return row[column] }, nil, []string{"test_accuracy", "reward"})
	if !slices.Equal(got, []any{"2", "0.9500", "[0.3000, 1.000]", "0.5000", "[-1.000, 2.000]"}) {
		t.Errorf("run prints %q", got)
	}
	best := estimate{Metric: "val_loss", Score: 0.1, Interval: []float64{-0.2, 0.4}}
	if got := best.String(); got != "0.1000, 95% interval [0.000, 0.4000]" {
		t.Errorf("best prints %s", got)
	}
}
