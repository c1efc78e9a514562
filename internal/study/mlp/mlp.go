// Package mlp declares the study of networks whose first layer starts as
// principal components.
package mlp

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Numerics is raised whenever a trial's result would change.
const Numerics = 1

// Study is the declaration.
var Study = &study.Study{
	Study: sweep.Study{
		Name: "mlp", Numerics: Numerics, Params: slices.Concat(params, optional(optionalParams)), Complete: complete, CheckGPU: checkGPU,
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
	Columns:     trialColumns,
	Epochs:      epochColumns,
	Summarised:  []string{"r", "variance_retained", "principal_angle_deg"},
	Preparation: preparation,
	Prepared:    prepared,
	TrainAlike:  trainsAlike,
	Together:    true,
	Estimate:    estimate,

	Explanation: explanationID,
	Refit:       refit,
}
