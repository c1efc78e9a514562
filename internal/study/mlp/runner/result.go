package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

const epochsPrefix = "epochs."

// conclude returns the result of a course that is over and, unless it diverged or was stopped, its model.
func (t *attempt) conclude(c *course, initial mlp.Layer, final mlp.Network) (*trial.Result, artifacts.Bundle, error) {
	result := t.describe()
	t.recordEpochs(result, c)
	if c.diverged || !final.Finite() {
		result.Status = trial.Diverged
		result.Error = fmt.Sprintf("a loss or weight was not finite after epoch %d", c.epochs)
		return result, nil, nil
	}

	result.Status = trial.OK
	recordLastEpoch(result, c)
	if c.stopped {
		return result.StopAt(c.epochs), nil, nil
	}
	for set := range t.inputs.heldOut {
		if err := t.recordPredictions(result, final, set); err != nil {
			return nil, nil, study.Fail(err)
		}
	}
	t.recordConditioning(result, initial, final)
	return result, t.model(final), nil
}

// describe returns what is known of a trial however its training went.
func (t *attempt) describe() *trial.Result {
	s := t.start
	result := &trial.Result{Values: map[string]any{"r": int64(s.r), "train_rows": int64(len(t.inputs.train.Labels)), "pca_seconds": 0.0}}
	for i, set := range t.inputs.heldOut {
		result.Values[heldOutNames[i]+"rows"] = int64(len(set.Labels))
	}
	if t.method.UsesPCA() {
		result.Values["pca_seconds"], result.Values["pca_hardware"] = s.own().seconds, s.own().hardware
	}
	if s.subset != nil {
		result.Values["subset_rows"] = int64(s.subset.rows)
	}
	if s.full != nil {
		result.Values["decomposition"] = s.full.id
	}
	result.Note = strings.Join(s.notes, "; ")
	return result
}

func (t *attempt) recordEpochs(result *trial.Result, c *course) {
	result.Epochs = c.lists
	result.Values["frozen_epochs"], result.Values["device"], result.Values["hardware"] = int64(c.frozen), c.device, c.hardware
	result.Values["train_seconds"], result.Values["eval_seconds"] = c.training.Seconds(), c.scoring.Seconds()
	if !t.method.Random && c.frozen < c.epochs {
		result.Values["unfrozen_at"] = int64(c.frozen)
	}
}

func recordLastEpoch(result *trial.Result, c *course) {
	for name, list := range c.lists {
		result.Values[name] = list[c.epochs-1]
	}
}

// recordPredictions scores one held-out set row by row. Only test rows are kept.
func (t *attempt) recordPredictions(result *trial.Result, n mlp.Network, set int) error {
	samples, classes := t.inputs.heldOut[set], t.inputs.classes
	probabilities, predicted, err := n.Predict(samples.X)
	if err != nil {
		return err
	}
	rows, right := make([]float64, classes), make([]float64, classes)
	for i, label := range samples.Labels {
		if rows[label]++; predicted[i] == label {
			right[label]++
		}
	}
	var recall, present float64
	for class := range classes {
		if rows[class] > 0 {
			recall, present = recall+right[class]/rows[class], present+1
		}
	}
	result.Values[heldOutNames[set]+"balanced_accuracy"] = recall / present
	result.Values[heldOutNames[set]+"majority_rate"] = slices.Max(rows) / float64(len(samples.Labels))

	if set == 0 {
		places := make([]int32, len(t.inputs.testRows))
		for i, row := range t.inputs.testRows {
			places[i] = int32(row)
		}
		result.Predictions = &trial.Predictions{Rows: places, Labels: samples.Labels, Predicted: predicted, Probabilities: probabilities}
	}
	return nil
}
