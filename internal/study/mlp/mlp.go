// Package mlp declares the study of networks whose first layer starts as
// principal components.
package mlp

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Numerics is raised whenever a trial's result would change.
const Numerics = 1

// Study is the declaration.
var Study = &study.Study{
	Study: sweep.Study{
		Name: "mlp", Numerics: Numerics, Params: slices.Concat(params, optional(optionalParams)), Complete: complete,
		Baseline: baseline, Length: Epochs, Explainers: []string{SHAP, Saliency, Permutation},
		Metrics: []sweep.Metric{
			{Name: "test_accuracy", Goal: sweep.Max, Task: sweep.Classification},
			{Name: "test_rmse", Goal: sweep.Min, Task: sweep.Regression},
			{Name: "test_balanced_accuracy", Goal: sweep.Max, AtEnd: true, Task: sweep.Classification},
			{Name: "test_loss", Goal: sweep.Min},
			{Name: "train_accuracy", Goal: sweep.Max, Task: sweep.Classification},
			{Name: "train_loss", Goal: sweep.Min},
			{Name: "test_auc", Goal: sweep.Max, AtEnd: true, Task: sweep.Classification},
			{Name: "test_f1", Goal: sweep.Max, AtEnd: true, Task: sweep.Classification},
			{Name: "test_ece", Goal: sweep.Min, AtEnd: true, Task: sweep.Classification},
			{Name: "test_mae", Goal: sweep.Min, AtEnd: true, Task: sweep.Regression},
			{Name: "test_r2", Goal: sweep.Max, AtEnd: true, Task: sweep.Regression},
			{Name: "train_rmse", Goal: sweep.Min, Task: sweep.Regression},
		},
		Costs: []sweep.Metric{{Name: "r", Goal: sweep.Min}, {Name: sweep.SecondsMetric, Goal: sweep.Min}},
	},
	Columns: slices.Concat(
		table.Columns(table.Int, "r", "subset_rows", "unfrozen_at", "train_rows", "test_rows"),
		table.Columns(table.Float, "variance_retained", "train_loss", "train_accuracy", "test_loss", "test_accuracy",
			"test_balanced_accuracy", "test_majority_rate", "principal_angle_deg", "pca_seconds", "train_seconds", "eval_seconds"),
		table.Columns(table.Text, "device", "hardware", "pca_hardware", "note"),
		table.Columns(table.Float, "test_auc", "test_f1", "test_ece", "train_rmse", "test_rmse", "test_mae", "test_r2"),
		table.Columns(table.Int, "best_epoch"),
	),
	Epochs: slices.Concat(
		table.Columns(table.Bool, "frozen"),
		table.Columns(table.Float, "train_loss", "train_accuracy", "test_loss", "test_accuracy", "train_seconds", "train_rmse", "test_rmse"),
	),
	Summarised:  []string{"r", "variance_retained", "principal_angle_deg"},
	Preparation: preparation,
	Prepared:    prepared,
	TrainAlike:  trainsAlike,
	Together:    true,
	Estimate:    estimate,

	Explanation: explanationID,
	Refit:       refit,
}
