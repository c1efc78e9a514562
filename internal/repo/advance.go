package repo

import (
	"context"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Plan takes the part as far as the stored results allow, and returns the work that it
// needs next. It writes nothing.
func (p *Part) Plan(ctx context.Context, s *study.Study) (*scheduler.Plan, error) {
	notes, err := p.inherit(ctx)
	if err != nil {
		return nil, err
	}
	learned, err := p.learn(ctx)
	if err != nil {
		return nil, err
	}
	p.Offer(1, 1) // an async search learns of its slots from the first Steer
	var checkpointed map[string]bool
	err = parallel.All(
		func() error { return p.catchUp(ctx, catching{decide: true, models: true}) },
		func() (err error) {
			checkpointed, err = p.repo.folderSet(ctx, artifacts.CheckpointsFolder())
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	p.HasCheckpoint = func(t sweep.Trial) bool { return len(checkpointed) > 0 && checkpointed[p.Spec.Lineage(t, s.Length)] }
	plan := p.State.Plan(s, p.Info.Name, p.Shape())
	plan.Notes = slices.Concat(notes, learned, p.stoppingNotes(), p.Repeats.Notes(p.Info.Name))
	return plan, nil
}

// Shape returns the size of the part's data once it is split.
func (p *Part) Shape() study.Shape {
	if p.Data.Kind != sweep.Tabular {
		return study.Shape{Kind: p.Data.Kind}
	}
	rest := float64(p.Info.Rows - p.Info.TestRows)
	if p.Info.TestRows == 0 {
		rest *= 1 - p.Spec.Split.Test
	}
	train := max(2, int(math.Floor(rest*(1-p.Spec.Split.Validation))))
	if p.Spec.Split.All {
		train = p.Info.Rows
	}
	return study.Shape{Train: train, HeldOut: p.Info.Rows - train, Features: len(p.Info.FeatureNames), Classes: len(p.Info.ClassNames)}
}

// highestRank is a number that the rank of no trial's training rows passes.
func (p *Part) highestRank() int {
	if p.Data.Kind != sweep.Tabular {
		return math.MaxInt
	}
	shape := p.Shape()
	if p.Info.Groups > 0 { // whose splits have any size
		return min(shape.Features, p.Info.Rows)
	}
	return min(shape.Features, shape.Train)
}

// AddSegments adds the outcomes in some segments that the part's own packs have written.
// What cannot be read is left for Plan to find.
func (p *Part) AddSegments(ctx context.Context, names []string) error {
	records := p.repo.unlisted(p.run, p.Data.Hash)
	contents, err := parallel.Map(names, func(name string) ([]segment.Entry, error) {
		entries, err := records.partition.Contents(ctx, segment.Name(name))
		_, err = p.repo.Found(err)
		return entries, err
	})
	if err != nil {
		return err
	}
	var copies [][]segment.Entry
	for _, e := range slices.Concat(contents...) {
		if e.Key.Kind() == segment.Failure || e.Key.Kind() == segment.Result && p.Outcome(e.Key.ID()) == nil {
			copies = append(copies, []segment.Entry{e})
		}
	}
	return records.loadInWindows(ctx, copies, func(_ int, record loaded) error {
		if record.bundle == nil {
			return nil
		}
		id := record.Key.ID()
		if record.Key.Kind() == segment.Failure {
			id = artifacts.Field[string](record.bundle, trialField)
		}
		p.add(trial.Event{Finished: p.run.outcomeOf(id, record)})
		return nil
	})
}

// Verify reads every result that the journal names, and with models every model that the
// run keeps. A trial that has lost either is unfinished again.
func (p *Part) Verify(ctx context.Context, models bool) error {
	var outcomes []*trial.Outcome
	if p.HasOutcomes() {
		for _, t := range p.Trials() {
			if outcome := p.Outcome(t.ID); outcome != nil && outcome.Status != trial.Failed {
				outcomes = append(outcomes, outcome)
			}
		}
	}
	err := p.EachResult(ctx, outcomes, func(id string, result *trial.Result) {
		if result == nil {
			p.add(trial.Event{Lost: id})
		}
	})
	if err != nil {
		return err
	}
	if !models || !p.Spec.KeepModels {
		return nil
	}
	return p.verifyModels(ctx)
}

func (p *Part) verifyModels(ctx context.Context) error {
	if err := p.catchUp(ctx, catching{decide: true}); err != nil { // a run of store format 1 has no journal yet
		return err
	}
	var keys []segment.Key
	for _, t := range p.Trials() {
		if outcome := p.Outcome(t.ID); outcome != nil && outcome.Status == trial.OK {
			keys = append(keys, segment.Model.Key(t.ID))
		}
	}
	records, err := p.Records(ctx)
	if err != nil {
		return err
	}
	copies, err := records.copies(ctx, keys)
	if err != nil {
		return err
	}
	var spoilt []segment.Entry
	err = records.loadInWindows(ctx, copies, func(i int, model loaded) error {
		spoilt = append(spoilt, model.spoilt...)
		if model.bundle == nil {
			p.add(trial.Event{Lost: keys[i].ID()})
		}
		return nil
	})
	if err != nil || spoilt == nil {
		return err
	}
	p.records = nil // their listing lacks the withdrawal
	return records.partition.Withdraw(ctx, spoilt...)
}
