package explanations

import (
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
)

// outputsOf names what a network's outputs stand for: the classes, or a regression's one label.
func outputsOf(info *dataset.Info) []string {
	if info.Data.Regression {
		return []string{info.Label}
	}
	return info.ClassNames
}

// ownOutput returns the output that matters for an explained row: its class, or a regression's only one.
func ownOutput(info *dataset.Info, answer *repo.Answer, row int) int {
	if info.Data.Regression {
		return 0
	}
	return int(answer.Labels[row])
}

// words has an explainer's name in prose, and what its importances and local values measure.
type words struct{ name, importance, local string }

var classificationWords = map[string]words{
	mlp.SHAP:        {"SHAP", "mean |SHAP value| (logits)", "SHAP value (logits)"},
	mlp.Saliency:    {"saliency", "mean |gradient| (logits per standard deviation)", "gradient (logits per standard deviation)"},
	mlp.Permutation: {"permutation", "drop in test accuracy when shuffled", ""},
}

var regressionWords = map[string]words{
	mlp.SHAP:        {"SHAP", "mean |SHAP value| (the label's units)", "SHAP value (the label's units)"},
	mlp.Saliency:    {"saliency", "mean |gradient| (the label's units per standard deviation)", "gradient (the label's units per standard deviation)"},
	mlp.Permutation: {"permutation", "rise in test error when shuffled", ""},
}

func wordsFor(info *dataset.Info, explainer string) words {
	if info.Data.Regression {
		return regressionWords[explainer]
	}
	return classificationWords[explainer]
}
