package mlp

import (
	"fmt"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// The explainers. Indirect is never asked for: SHAP gives it as well for pca-nn.
const (
	SHAP        = "shap"
	Saliency    = "saliency"
	Permutation = "permutation"
	Indirect    = "shap-indirect"
)

// explanationNumerics is raised whenever an explanation would change.
const explanationNumerics = 1

// explanationID covers only the part of the budget that the explainer uses.
func explanationID(t sweep.Trial, job sweep.Job) string {
	switch job.Explainer {
	case Saliency:
		job.Budget = sweep.Budget{Rows: job.Rows}
	case Permutation:
		job.Budget = sweep.Budget{}
	}
	return sweep.Digest("explanation", fmt.Sprint(explanationNumerics), t.ID, job.Explainer, fmt.Sprint(job.Rows, job.Background, job.Coalitions))
}
