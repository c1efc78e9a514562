package repo

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Steer adds the outcomes in some segments to an async search, whose other trials are under way. It lets
// the search decide on some more, and returns those alone. It writes nothing.
func (p *Part) Steer(ctx context.Context, s *study.Study, segments []string, room int) (*scheduler.Plan, error) {
	err := parallel.All(
		func() error { return p.AddSegments(ctx, segments) },
		func() error {
			_, err := p.Records(ctx)
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	p.TakeAsStarted()
	p.Offer(room, p.TrialsPerPack(s, p.Shape(), room))
	// Unlike catchUp, this asks the store once for many decisions, since slots are waiting.
	// A trial that turns out to be stored leaves room for another.
	for found := true; found; {
		for decision, made := p.Decide(); made; decision, made = p.Decide() {
			p.add(decision)
		}
		known := p.added.Len()
		if err := p.addStored(ctx, true); err != nil {
			return nil, err
		}
		found = p.added.Len() > known
	}
	p.HasCheckpoint = func(sweep.Trial) bool { return p.Spec.Stopping().Staged() || p.Spec.KeepCheckpoints } // a listing would take too long
	plan := p.State.Plan(s, p.Info.Name, p.Shape())
	plan.Notes = p.stoppingNotes()
	plan.Prepare = nil // the pack that first needs a preparation makes it, and so no slot waits for another's
	return plan, nil
}

// Tick counts some seconds against the search's time limit, if it has one.
func (p *Part) Tick(seconds float64) {
	if p.Spec.Search != nil && p.Spec.Search.Time > 0 && seconds > 0 && p.HasDecisions() {
		p.add(trial.Event{Elapsed: p.Elapsed() + seconds})
	}
}

// stoppingNotes tell of a program that the stopping rule cannot work with.
func (p *Part) stoppingNotes() []string {
	switch stop := p.Spec.Stopping(); {
	case stop.Is(sweep.PBT) && p.LacksCheckpoints():
		return []string{"WARNING: the program leaves nothing in $PCSWEEP_CHECKPOINT, so pbt has nothing to copy, and each generation starts from nothing"}
	case stop.Live() && p.Spec.Axis(stop.Length).Values == nil && p.EndsAtFirstRung():
		return []string{fmt.Sprintf("WARNING: the program reports no score after epoch %d, so %s saves nothing; it needs a score by epoch", stop.MinEpochs, stop.Algorithm)}
	}
	return nil
}
