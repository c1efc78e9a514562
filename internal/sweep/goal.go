package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The usual metrics, by a part of their names that is found anywhere, and by words that stand alone.
// So val_wer is a word error rate, and power is not.
var (
	lowerPart   = regexp.MustCompile(`loss|err|perplexity|entropy|divergence|distance|latency|regret`)
	higherPart  = regexp.MustCompile(`accuracy|precision|recall|reward|throughput|likelihood|correlation|bleu|rouge`)
	lowerWords  = strings.Fields(`mse rmse mae msle rmsle mape smape wape mase nll wer cer ter eer fid kid fvd lpips ppl bpc bpd bpb ece brier crps kl epe cost time seconds`)
	higherWords = strings.Fields(`acc auc auroc auprc roc ap map f iou miou dice ndcg mrr psnr ssim mcc kappa r em meteor chrf pearson spearman return elbo`)
	letters     = regexp.MustCompile(`[a-z]+`)
	wordStart   = regexp.MustCompile(`([a-z])([A-Z])`)
	negated     = regexp.MustCompile(`(^|[^a-z])neg(ative)?[^a-z]`)
)

// goalOf returns the direction that a metric's name implies, or "".
func goalOf(metric string) Goal {
	name := strings.ToLower(metric)
	words := letters.FindAllString(name+" "+strings.ToLower(wordStart.ReplaceAllString(metric, "$1 $2")), -1)
	hasAny := func(known []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(known, word) })
	}
	lower := lowerPart.MatchString(name) || hasAny(lowerWords)
	higher := higherPart.MatchString(name) || hasAny(higherWords)
	switch {
	case negated.MatchString(name) && lower != higher: // as in scikit-learn's neg_mean_squared_error
		return map[bool]Goal{true: Max, false: Min}[lower]
	case lower && (!higher || strings.Contains(name, "loss") || strings.Contains(name, "error")):
		return Min
	case higher && !lower:
		return Max
	}
	return ""
}

func (s *Spec) guessGoal() {
	s.Goal = goalOf(s.Metric)
	if s.Goal != "" {
		s.Notes = append(s.Notes, fmt.Sprintf("took `goal: %s` from the name %s; set `goal` if that is wrong", s.Goal, s.Metric))
		return
	}
	s.GoalGuessed = true
	s.Goal = Max
	if lowerPart.MatchString(strings.ToLower(s.Metric)) {
		s.Goal = Min
	}
	s.Notes = append(s.Notes, s.GoalWarning())
}

// GoalWarning is for a sweep whose goal was guessed.
func (s *Spec) GoalWarning() string {
	better := map[Goal]string{Max: "higher", Min: "lower"}[s.Goal]
	return fmt.Sprintf("WARNING: that a %s %s is better is only a guess; add `goal: max` or `goal: min` to the sweep file", better, s.Metric)
}
