package repo

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// The fields of a stored result. Any other field is one of its Values.
const (
	statusField    = "status"
	errorField     = "error"
	noteField      = "note"
	stoppedAtField = "stopped_at"

	epochsPrefix      = "epochs."
	epochNumbersField = "epochs.epoch"

	// No metric's name has a colon.
	textsPrefix  = "text:"
	outputsField = "outputs:json"

	resumableField = "resumable:flag"
	startedField   = "started:milliseconds"
	finishedField  = "finished:milliseconds"
	workerField    = "worker:name"

	rowsField          = "predictions.row"
	labelsField        = "predictions.label"
	predictedField     = "predictions.predicted"
	probabilitiesField = "predictions.probabilities"
	targetsField       = "predictions.target"
	estimatesField     = "predictions.estimate"
)

// BorrowedField marks a program's result or checkpoint that builds on one which a shorter trial had kept.
// Only a sweep with keep_checkpoints uses those.
const BorrowedField = "borrowed:flag"

// IsResultField reports whether a stored result has a field of its own with the name, so that no value can have it.
func IsResultField(name string) bool {
	return slices.Contains([]string{statusField, errorField, noteField, runField, stoppedAtField}, name)
}

// encodeResult returns a result as it is stored. The bundle shares the result's lists.
func encodeResult(r *trial.Result) artifacts.Bundle {
	const fixedFields = 10
	b := make(artifacts.Bundle, len(r.Values)+len(r.Epochs)+fixedFields)
	maps.Copy(b, r.Values)
	b[statusField] = string(r.Status)
	b[runField] = r.Run
	if r.Error != "" {
		b[errorField] = r.Error
	}
	if r.Note != "" {
		b[noteField] = r.Note
	}
	if r.StoppedAt > 0 {
		b[stoppedAtField] = int64(r.StoppedAt)
	}
	if r.Resumable {
		b[resumableField] = true
	}
	if r.Borrowed {
		b[BorrowedField] = true
	}
	if !r.Started.IsZero() {
		b[startedField] = r.Started.UnixMilli()
		b[workerField] = r.Worker
	}
	if !r.Finished.IsZero() {
		b[finishedField] = r.Finished.UnixMilli()
	}
	for name, list := range r.Epochs {
		b[epochsPrefix+name] = list
	}
	if r.EpochNumbers != nil {
		b[epochNumbersField] = r.EpochNumbers
	}
	for name, text := range r.Texts {
		b[textsPrefix+name] = text
	}
	if r.Outputs != nil {
		b[outputsField], _ = json.Marshal(r.Outputs) // they hold only text and whole numbers
	}
	if r.Predictions != nil {
		encodePredictions(b, r.Predictions)
	}
	return b
}

func encodePredictions(b artifacts.Bundle, p *trial.Predictions) {
	b[rowsField] = p.Rows
	if p.Targets != nil {
		b[targetsField] = p.Targets
		b[estimatesField] = p.Estimates
		return
	}
	b[labelsField] = p.Labels
	b[predictedField] = p.Predicted
	b[probabilitiesField] = p.Probabilities
}

// decodeResult returns the result in a bundle, or nil for a nil bundle. The result shares the bundle's lists.
func decodeResult(b artifacts.Bundle) *trial.Result {
	if b == nil {
		return nil
	}
	r := &trial.Result{Values: make(map[string]any, len(b)), Predictions: decodePredictions(b)}
	for name, value := range b {
		switch name {
		case statusField:
			status, _ := value.(string)
			r.Status = trial.Status(status)
		case errorField:
			r.Error, _ = value.(string)
		case noteField:
			r.Note, _ = value.(string)
		case runField:
			r.Run, _ = value.(string)
		case stoppedAtField:
			length, _ := value.(int64)
			r.StoppedAt = int(length)
		case resumableField:
			r.Resumable = true
		case BorrowedField:
			r.Borrowed = true
		case startedField:
			r.Started = time.UnixMilli(artifacts.Field[int64](b, name))
		case finishedField:
			r.Finished = time.UnixMilli(artifacts.Field[int64](b, name))
		case workerField:
			r.Worker, _ = value.(string)
		case epochNumbersField:
			r.EpochNumbers, _ = value.([]float64)
		case outputsField:
			_ = json.Unmarshal(artifacts.Field[[]byte](b, name), &r.Outputs) // the bundle's checksum vouches for it
		case rowsField, labelsField, predictedField, probabilitiesField, targetsField, estimatesField:
			if r.Predictions == nil { // a program may give a metric one of these names
				r.Values[name] = value
			}
		default:
			decodeValue(r, name, value)
		}
	}
	return r
}

func decodeValue(r *trial.Result, name string, value any) {
	if column, isText := strings.CutPrefix(name, textsPrefix); isText {
		if r.Texts == nil {
			r.Texts = map[string]string{}
		}
		r.Texts[column], _ = value.(string)
		return
	}
	metric, perEpoch := strings.CutPrefix(name, epochsPrefix)
	if !perEpoch {
		r.Values[name] = value
		return
	}
	if r.Epochs == nil {
		r.Epochs = map[string][]float64{}
	}
	r.Epochs[metric], _ = value.([]float64)
}

func decodePredictions(b artifacts.Bundle) *trial.Predictions {
	rows, isList := b[rowsField].([]int32)
	if !isList {
		return nil
	}
	return &trial.Predictions{
		Rows:          rows,
		Labels:        artifacts.Field[[]int32](b, labelsField),
		Predicted:     artifacts.Field[[]int32](b, predictedField),
		Probabilities: artifacts.Field[[]float32](b, probabilitiesField),
		Targets:       artifacts.Field[[]float64](b, targetsField),
		Estimates:     artifacts.Field[[]float64](b, estimatesField),
	}
}
