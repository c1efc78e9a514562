package repo

import (
	"reflect"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Released stores hold these field names, so they must never change.
func TestAResultKeepsItsStoredFields(t *testing.T) {
	for name, test := range map[string]struct {
		result *trial.Result
		stored artifacts.Bundle
	}{
		"a network": {
			&trial.Result{
				Status: trial.OK, Run: "1", Note: "capped",
				Values:      map[string]any{"r": int64(3), "test_loss": 0.5, "device": "cpu", "noise_gain": []float64{1, 2}},
				Epochs:      map[string][]float64{"test_loss": {0.7, 0.5}},
				Predictions: &trial.Predictions{Rows: []int32{7}, Labels: []int32{1}, Predicted: []int32{0}, Probabilities: []float32{0.6, 0.4}},
			},
			artifacts.Bundle{
				"status": "ok", "run": "1", "note": "capped",
				"r": int64(3), "test_loss": 0.5, "device": "cpu", "noise_gain": []float64{1, 2},
				"epochs.test_loss": []float64{0.7, 0.5},
				"predictions.row":  []int32{7}, "predictions.label": []int32{1}, "predictions.predicted": []int32{0},
				"predictions.probabilities": []float32{0.6, 0.4},
			},
		},
		"a regression": {
			&trial.Result{
				Status: trial.OK, Run: "1", Values: map[string]any{},
				Predictions: &trial.Predictions{Rows: []int32{7}, Targets: []float64{2.5}, Estimates: []float64{2.25}},
			},
			artifacts.Bundle{
				"status": "ok", "run": "1",
				"predictions.row": []int32{7}, "predictions.target": []float64{2.5}, "predictions.estimate": []float64{2.25},
			},
		},
		"a program whose metric is named like a prediction": {
			&trial.Result{
				Status: trial.Stopped, Run: "1", StoppedAt: 2,
				Values:       map[string]any{"predictions.row": 2.0},
				Epochs:       map[string][]float64{"predictions.row": {1, 2}},
				EpochNumbers: []float64{0, 1},
			},
			artifacts.Bundle{
				"status": "stopped", "run": "1", "stopped_at": int64(2),
				"predictions.row": 2.0, "epochs.predictions.row": []float64{1, 2}, "epochs.epoch": []float64{0, 1},
			},
		},
		"a failure": {
			&trial.Result{Status: trial.Failed, Run: "1", Error: "exit status 3", Values: map[string]any{}},
			artifacts.Bundle{"status": "failed", "run": "1", "error": "exit status 3"},
		},
	} {
		if got := encodeResult(test.result); !reflect.DeepEqual(got, test.stored) {
			t.Errorf("%s is stored as %v", name, got)
		}
		if got := decodeResult(test.stored); !reflect.DeepEqual(got, test.result) {
			t.Errorf("%s is read as %+v", name, got)
		}
	}
	if got := decodeResult(nil); got != nil {
		t.Errorf("no bundle is read as %+v", got)
	}
}
