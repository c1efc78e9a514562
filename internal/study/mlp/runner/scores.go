package runner

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// recordScores scores a held-out set row by row, with a network whose outputs are in the
// target's units. Only the test rows' predictions are kept.
func recordScores(result *trial.Result, n mlp.Network, set heldOut, target *targetScale) (err error) {
	p := &trial.Predictions{Rows: make([]int32, len(set.rows))}
	for i, row := range set.rows {
		p.Rows[i] = int32(row)
	}
	var scores map[string]float64
	if target != nil {
		p.Targets = set.targets
		if p.Estimates, err = model.Estimates(n, target.mean, set.X); err != nil {
			return err
		}
		scores = regressionScores(p)
	} else {
		p.Labels = set.Labels
		if p.Probabilities, p.Predicted, err = n.Predict(set.X); err != nil {
			return err
		}
		scores = classificationScores(p, n[len(n)-1].Out)
	}
	for name, score := range scores {
		result.Values[set.prefix+name] = score
	}
	if set.prefix == testPrefix {
		result.Predictions = p
	}
	return nil
}

func classificationScores(p *trial.Predictions, classes int) map[string]float64 {
	rows := make([]float64, classes)
	right := make([]float64, classes)
	for i, label := range p.Labels {
		rows[label]++
		if p.Predicted[i] == label {
			right[label]++
		}
	}
	var recall, present float64
	for class := range classes {
		if rows[class] > 0 {
			recall += right[class] / rows[class]
			present++
		}
	}
	return map[string]float64{
		"balanced_accuracy": recall / present,
		"majority_rate":     slices.Max(rows) / float64(len(p.Labels)),
		"auc":               stats.AUC(p.Labels, p.Probabilities, classes),
		"f1":                stats.F1(p.Labels, p.Probabilities, classes),
		"ece":               stats.CalibrationError(p.Labels, p.Probabilities, classes),
	}
}

// regressionScores rounds each product, so that no compiler fuses it. R² is NaN if all the targets are equal.
func regressionScores(p *trial.Predictions) map[string]float64 {
	rows := float64(len(p.Targets))
	var sum float64
	for _, target := range p.Targets {
		sum += target
	}
	var misses, squares, spread float64
	for i, target := range p.Targets {
		miss := p.Estimates[i] - target
		deviation := target - sum/rows
		misses += math.Abs(miss)
		squares += float64(miss * miss)
		spread += float64(deviation * deviation)
	}
	scores := map[string]float64{"mae": misses / rows, "r2": 1 - squares/spread}
	if slices.Min(p.Targets) == slices.Max(p.Targets) {
		scores["r2"] = math.NaN()
	}
	return scores
}

// epochScores returns the columns that a score gives at every epoch.
func epochScores(s mlp.Score, target *targetScale) [2]namedScore {
	if target == nil {
		return [2]namedScore{{"loss", s.Loss}, {"accuracy", s.Accuracy}}
	}
	loss := target.loss(s.Loss)
	return [2]namedScore{{"loss", loss}, {"rmse", math.Sqrt(loss)}}
}

type namedScore struct {
	name  string
	value float64
}
