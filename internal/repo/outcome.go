package repo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// trialField names the trial in the record of a failed or stopped one, whose key does not.
const trialField = "trial"

// failureKey is that of a trial which failed or was stopped. It covers the run, since neither is a result that another run could use.
func (r *Run) failureKey(id string) segment.Key { return failureKey(r.ID, id) }

func failureKey(run, id string) segment.Key { return segment.Failure.Key(sweep.Digest(run, id)) }

// KeyOf returns the key of the record that an outcome names. That of a stopped trial is
// from the run that stopped it, which a later run of the same search takes over.
func KeyOf(o *trial.Outcome) segment.Key {
	if o.Status == trial.Stopped {
		return failureKey(segment.Name(o.Segment).Run(), o.Trial)
	}
	return segment.Result.Key(o.Trial)
}

// Reused reports whether another run computed the result.
func (r *Run) Reused(result *trial.Result) bool { return result.Run != r.ID }

// Reduce returns a stored result as this run sees it, which may differ from the run that computed it.
func (r *Run) Reduce(stored *trial.Result) *trial.Result {
	if stored == nil || r.Spec.Reduce == "" {
		return stored
	}
	result := *stored
	result.Judge(r.Spec.Metric)
	if r.Spec.Reduce == sweep.BestEpoch {
		result.Values = maps.Clone(result.Values)
		result.TakeBest(r.Spec.Metric, r.Spec.Loss)
	}
	return &result
}

// OutcomeOf returns what the run's journal keeps of a result.
func (r *Run) OutcomeOf(id string, result *trial.Result) *trial.Outcome {
	result = r.Reduce(result)
	outcome := &trial.Outcome{Trial: id, Status: result.Status, Reused: r.Reused(result)}
	if result.Is(trial.Failed) {
		outcome.Error = result.Error
	}
	if result.Is(trial.OK) {
		outcome.Score = result.Finite(r.Spec.Metric)
	}
	if !result.Is(trial.OK) && !result.Is(trial.Stopped) {
		return outcome
	}
	outcome.Resumable = result.Resumable && r.Spec.Stopping().Staged()
	for _, metric := range r.Spec.FurtherMetrics() {
		if value := result.Finite(metric); value != nil {
			if outcome.Further == nil {
				outcome.Further = map[string]float64{}
			}
			outcome.Further[metric] = *value
		}
	}
	if r.Spec.Stopping().Live() {
		outcome.Reports = scheduler.Reports(r.Spec, result)
		outcome.Epochs = result.LastEpoch(r.Spec.Metric)
	}
	return outcome
}

func (r *Run) outcomeOf(id string, record loaded) *trial.Outcome {
	outcome := r.OutcomeOf(id, decodeResult(record.bundle))
	if outcome.Status != trial.Failed {
		outcome.Copy = trial.Copy{Segment: string(record.Segment), Offset: record.Offset, Length: record.Length}
	}
	return outcome.Clone()
}

// entryOf returns the copy of a result that an outcome names.
func entryOf(o *trial.Outcome) segment.Entry {
	return segment.Entry{Key: KeyOf(o), Segment: segment.Name(o.Segment), Span: archive.Span{Offset: o.Offset, Length: o.Length}}
}

// mostLookups is the most trials that the index is asked for at once, which bounds the memory for its answers.
const mostLookups = 1 << 15

// Outcomes returns how each of some trials has ended for the run, or nil for one that is
// yet to be computed. With models, so is one whose model the run wants and nobody has kept.
func (r *Records) Outcomes(ctx context.Context, ids []string, models bool) ([]*trial.Outcome, error) {
	if r.listing.index.Empty() && !r.listing.format1.mayHave(segment.Result.Key("")) && len(r.listing.format1.failures) == 0 {
		return make([]*trial.Outcome, len(ids)), nil
	}
	var all []*trial.Outcome
	for some := range slices.Chunk(ids, mostLookups) {
		outcomes, err := r.outcomes(ctx, some, models && r.Run.Spec.KeepModels)
		if err != nil {
			return nil, err
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

// NewOutcomes is Outcomes for trials that a plan has found missing. It does not ask
// again for their objects of store format 1, which would take a request each.
func (r *Records) NewOutcomes(ctx context.Context, ids []string) ([]*trial.Outcome, error) {
	inSegments := *r
	inSegments.listing = &listing{index: r.listing.index}
	return inSegments.Outcomes(ctx, ids, true)
}

func (r *Records) outcomes(ctx context.Context, ids []string, models bool) ([]*trial.Outcome, error) {
	const keysPerTrial = 3
	keys := make([]segment.Key, 0, keysPerTrial*len(ids))
	for _, id := range ids {
		keys = append(keys, segment.Result.Key(id), r.Run.failureKey(id), segment.Model.Key(id))
	}
	copies, err := r.copies(ctx, keys)
	if err != nil {
		return nil, err
	}
	results := make([][]segment.Entry, len(ids))
	failures := make([][]segment.Entry, len(ids))
	modelCopies := make([][]segment.Entry, len(ids))
	for i := range ids {
		results[i] = copies[keysPerTrial*i]
		failures[i] = copies[keysPerTrial*i+1]
		modelCopies[i] = copies[keysPerTrial*i+2]
	}

	outcomes := make([]*trial.Outcome, len(ids))
	authors := make([]string, len(ids))
	keep := func(i int, record loaded) error {
		if record.bundle != nil {
			authors[i] = strings.Clone(artifacts.Field[string](record.bundle, runField))
			outcomes[i] = r.Run.outcomeOf(ids[i], record)
		}
		return nil
	}
	if err := r.loadInWindows(ctx, results, keep); err != nil {
		return nil, err
	}
	if err := r.dropContinued(ctx, outcomes, authors); err != nil {
		return nil, err
	}
	if models {
		if err := r.requireModels(ctx, outcomes, modelCopies); err != nil {
			return nil, err
		}
	}
	// A failure stands in its run, unless that very run has also computed the trial.
	for i, outcome := range outcomes {
		if outcome != nil && !outcome.Reused {
			failures[i] = nil
		}
	}
	return outcomes, r.loadInWindows(ctx, failures, keep)
}

// requireModels clears the outcomes of the trials that are ok and have no copy of a model.
func (r *Records) requireModels(ctx context.Context, outcomes []*trial.Outcome, copies [][]segment.Entry) error {
	var places []int
	var unsure []segment.Key
	for i, outcome := range outcomes {
		switch {
		case outcome == nil || outcome.Status != trial.OK:
		case len(copies[i]) == 0:
			outcomes[i] = nil
		case len(copies[i]) == 1 && copies[i][0].Segment == Format1:
			places = append(places, i)
			unsure = append(unsure, copies[i][0].Key)
		}
	}
	there, err := r.haveFormat1(ctx, unsure)
	for j, place := range places {
		if !there[j] {
			outcomes[place] = nil
		}
	}
	return err
}
