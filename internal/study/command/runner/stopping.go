package runner

import (
	"errors"
	"maps"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

var errStopped = errors.New("the search has stopped it")

// isStopped tells the trial's referee, if it has one, what is new. One that has reported its last epoch may finish.
func (t *attempt) isStopped() bool {
	referee := t.checkpoints.Referee
	if referee == nil {
		return false
	}
	if signs := t.reportSigns(); signs != t.refereed {
		t.refereed = signs
		t.curves = t.soFar()
		referee.Report(t.curves)
	}
	length := t.Params.Int(sweep.LengthParam)
	return referee.Stopped() && (length <= 0 || t.curves.LastEpoch(t.spec.Metric) < length)
}

// endStopped makes the result of what the referee saw. Whatever the program wrote as it was ended may be cut short.
func (t *attempt) endStopped() {
	epoch := max(t.curves.LastEpoch(t.spec.Metric), 1)
	t.log.notef("the search has stopped this trial at epoch %d", epoch)
	maps.Copy(t.result.Values, t.curves.Values)
	t.result.Status = trial.Stopped
	t.result.StoppedAt = epoch
	t.result.Epochs = t.curves.Epochs
	t.result.EpochNumbers = t.curves.EpochNumbers
	t.result.Texts = map[string]string{}
	maps.Copy(t.result.Texts, t.curves.Texts)
}
