// Package mlp declares the study of networks whose first layer starts as
// principal components.
package mlp

import (
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Numerics is raised whenever a trial's result would change.
const Numerics = 1

// Study is the declaration.
var Study = &study.Study{
	Study: sweep.Study{
		Name: "mlp", Numerics: Numerics, Params: params, Baseline: baseline, Length: Epochs, Explainers: []string{SHAP, Saliency, Permutation},
		Metrics: []sweep.Metric{
			{Name: "test_accuracy", Goal: sweep.Max},
			{Name: "test_balanced_accuracy", Goal: sweep.Max, AtEnd: true},
			{Name: "test_loss", Goal: sweep.Min},
			{Name: "train_accuracy", Goal: sweep.Max},
			{Name: "train_loss", Goal: sweep.Min},
		},
		Costs: []sweep.Metric{{Name: "r", Goal: sweep.Min}, {Name: sweep.SecondsMetric, Goal: sweep.Min}},
	},
	Columns: slices.Concat(
		table.Columns(table.Int, "r", "subset_rows", "unfrozen_at", "train_rows", "test_rows"),
		table.Columns(table.Float, "variance_retained", "train_loss", "train_accuracy", "test_loss", "test_accuracy",
			"test_balanced_accuracy", "test_majority_rate", "principal_angle_deg", "pca_seconds", "train_seconds", "eval_seconds"),
		table.Columns(table.Text, "device", "hardware", "pca_hardware", "note"),
	),
	Epochs: slices.Concat(
		table.Columns(table.Bool, "frozen"),
		table.Columns(table.Float, "train_loss", "train_accuracy", "test_loss", "test_accuracy", "train_seconds"),
	),
	Summarised:  []string{"r", "variance_retained", "principal_angle_deg"},
	Preparation: preparation,
	Prepared:    prepared,
	Together:    true,
	Estimate:    estimate,

	Explanation: explanationID,
}

// Basis identifies a trial's standardised rows.
func Basis(t sweep.Trial) string {
	return sweep.Digest("mlp basis", strconv.Itoa(Numerics), t.Data, t.Split.Shares(), strconv.FormatInt(t.Split.SeedFor(t.Seed), 10), t.Params[Noise])
}

// subsetDraw tells apart the subsets of trials that have one basis and different seeds.
func subsetDraw(t sweep.Trial) string {
	if t.Split.SeedFor(t.Seed) == t.Seed {
		return ""
	}
	return " drawn by " + strconv.FormatInt(t.Seed, 10)
}

// AllRows stands for all the training rows, where a subset's size is asked for.
const AllRows = 0

// Decomposition identifies the PCA of a trial's training rows, or of a subset of them.
func Decomposition(t sweep.Trial, subsetRows int) string {
	rows := strconv.Itoa(subsetRows)
	if subsetRows != AllRows {
		rows += subsetDraw(t)
	}
	return sweep.Digest("decomposition", Basis(t), rows)
}

func prepared(t sweep.Trial, result *trial.Result) (ids []string) {
	if t.Params[RankFrom] != "subset" {
		ids = append(ids, Decomposition(t, AllRows))
	}
	if rows, has := result.Number("subset_rows"); has {
		ids = append(ids, Decomposition(t, int(rows)))
	}
	return ids
}

// A subset may have to grow with r, so its need also covers what sets r.
func preparation(t sweep.Trial) (group, need string) {
	if c := t.Params; TraitsOf(c[Method]).OnSubset {
		need = c[Subset] + " " + c[RankFrom] + " " + c[Variance] + " " + c[Components] + subsetDraw(t)
	}
	return Basis(t), need
}
