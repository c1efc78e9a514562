package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

const epochsPrefix = "epochs."

// conclude returns what a training that is over has given. There is no model if it diverged or was stopped.
func (t *attempt) conclude(c *history, initial mlp.Layer, final mlp.Network) (*training, error) {
	result := t.describe()
	t.recordEpochs(result, c)
	if c.diverged || !final.Finite() {
		result.Status = trial.Diverged
		result.Error = fmt.Sprintf("a loss or weight was not finite after epoch %d", c.epochs)
		return &training{result: result}, nil
	}

	result.Status = trial.OK
	recordEpoch(result, c, c.epochs)
	if c.stopped {
		return &training{result: result.StopAt(c.epochs)}, nil
	}
	if c.early.best != nil {
		final = c.early.best
		recordEpoch(result, c, c.early.bestEpoch)
		result.Values["best_epoch"] = int64(c.early.bestEpoch)
	}
	t.recordConditioning(result, initial, final)
	if t.inputs.target != nil {
		final = t.inputs.target.rescale(final)
	}
	for _, set := range t.inputs.heldOut {
		if err := recordScores(result, final, set, t.inputs.target); err != nil {
			return nil, study.Fail(err)
		}
	}
	return &training{result: result, model: t.model(final).Bundle()}, nil
}

// describe returns what is known of a trial however its training went.
func (t *attempt) describe() *trial.Result {
	s := t.start
	values := map[string]any{"train_rows": int64(t.inputs.trainRows), "pca_seconds": 0.0}
	for _, set := range t.inputs.heldOut {
		values[set.prefix+"rows"] = int64(len(set.rows))
	}
	if !t.method.Linear {
		values["r"] = int64(s.r)
	}
	if s.fitted != nil {
		values["pca_seconds"] = s.fitted.seconds
		values["pca_hardware"] = s.fitted.hardware
	} else if t.method.UsesPCA() {
		values["pca_seconds"] = s.own().seconds
		values["pca_hardware"] = s.own().hardware
	}
	if s.subset != nil {
		values["subset_rows"] = int64(s.subset.rows)
	}
	if s.full != nil {
		values["decomposition"] = s.full.id
	}
	return &trial.Result{Values: values, Note: strings.Join(slices.Concat(t.inputs.notes, s.notes), "; ")}
}

func (t *attempt) recordEpochs(result *trial.Result, c *history) {
	result.Epochs = c.lists
	result.Values["frozen_epochs"] = int64(c.frozen)
	result.Values["device"] = c.device
	result.Values["hardware"] = c.hardware
	result.Values["train_seconds"] = c.training.Seconds()
	result.Values["eval_seconds"] = c.scoring.Seconds()
	if t.method.Freezes() && c.frozen < c.epochs {
		result.Values["unfrozen_at"] = int64(c.frozen)
	}
}

// recordEpoch lets an epoch's scores stand for the trial. The time stays that of all epochs.
func recordEpoch(result *trial.Result, c *history, epoch int) {
	for name, list := range c.lists {
		if name != "train_seconds" {
			result.Values[name] = list[epoch-1]
		}
	}
}
