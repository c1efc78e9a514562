package repo

import (
	"context"
	"maps"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Follower is a Part that keeps up with a run, at a cost that depends on what is new and not on what there is.
type Follower struct {
	*Part
	// seen has the segments whose trials the part has.
	seen map[segment.Name]bool
	// caughtUp is set once the index has been asked for the trials that other runs have computed.
	caughtUp bool
}

// Follow returns a data set's part of a run as it is now.
func (l *Repo) Follow(ctx context.Context, run *Run, info *dataset.Info) (*Follower, error) {
	ended, err := l.Ended(ctx, run)
	if err != nil {
		return nil, err
	}
	f := &Follower{seen: map[segment.Name]bool{}}
	if ended != nil || run.HasFormat1() {
		f.caughtUp = true
		f.Part, err = l.Part(ctx, run, info)
		return f, err
	}
	f.Part, err = l.PartBefore(ctx, run, info, Turn{})
	if err == nil {
		_, err = f.takeNews(ctx)
	}
	return f, err
}

// Update takes in what has happened since, and reports whether anything has.
func (f *Follower) Update(ctx context.Context) (changed bool, err error) {
	changed, err = f.takeNews(ctx)
	if changed || err != nil || f.caughtUp {
		return changed, err
	}
	// A run that stands still may have been killed. Asking for every unfinished trial takes long, so it is done only now.
	err = f.catchUp(ctx, catching{decide: f.damaged})
	changed = f.added.Len() > 0
	f.added = trial.Log{}
	f.caughtUp = err == nil
	return changed, err
}

// takeNews reads the journal's new chunks, and the run's new segments, which the journal may not name for another minute.
func (f *Follower) takeNews(ctx context.Context) (changed bool, err error) {
	var latest *journal
	var segments map[segment.Name]bool
	err = parallel.All(
		func() (err error) {
			latest, err = f.repo.journal(ctx, f.run, f.run.NumberOf(f.Info))
			return err
		},
		func() (err error) {
			segments, err = f.repo.unlisted(f.run, f.Data.Hash).partition.Segments(ctx)
			return err
		},
	)
	if err != nil {
		return false, err
	}
	grown := len(latest.attempts) > len(f.journal.attempts)
	if err := f.applyChunks(ctx, latest); err != nil {
		return false, err
	}

	var fresh []string
	for name := range segments {
		if !f.seen[name] && name.Run() == f.run.ID {
			fresh = append(fresh, string(name))
		}
	}
	f.records = nil // their listing is out of date
	if err := f.AddSegments(ctx, fresh); err != nil {
		return true, err
	}
	f.added = trial.Log{} // a follower commits nothing
	maps.Copy(f.seen, segments)
	return grown || fresh != nil, nil
}

func (f *Follower) applyChunks(ctx context.Context, latest *journal) error {
	var numbers []int
	for number := len(f.journal.attempts); number < len(latest.attempts); number++ {
		numbers = append(numbers, number)
	}
	chunks, err := parallel.Map(numbers, func(number int) (*chunk, error) { return latest.read(ctx, number) })
	if err != nil {
		return err
	}
	for _, c := range chunks {
		if c == nil {
			f.damaged = true
			continue
		}
		for e := range c.events.All() {
			f.apply(e)
		}
	}
	f.journal = latest
	return nil
}

// apply counts on the journal taking in a segment whole.
func (f *Follower) apply(e trial.Event) {
	f.Apply(e)
	if e.Finished != nil {
		f.seen[segment.Name(e.Finished.Segment)] = true
	}
}
