package repo

import (
	"context"
	"maps"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// Follower is a Part that keeps up with a run, at a cost that depends on what is new and not on what there is.
type Follower struct {
	*Part
	// seen has the segments whose trials the part has, or will get from the journal.
	seen map[segment.Name]bool
}

// Follow returns a data set's part of a run as it is now.
func (l *Repo) Follow(ctx context.Context, run *Run, info *dataset.Info) (*Follower, error) {
	seen, err := l.unlisted(run, info.Data.Hash).partition.Segments(ctx)
	if err != nil {
		return nil, err
	}
	part, err := l.Part(ctx, run, info)
	return &Follower{part, seen}, err
}

// Update takes in the journal's new chunks, and the run's new segments, which the journal
// may not name for another minute. It reports whether there were any.
func (f *Follower) Update(ctx context.Context) (changed bool, err error) {
	var latest *journal
	var segments map[segment.Name]bool
	err = parallel.All(
		func() (err error) {
			latest, err = f.repo.journal(ctx, f.run, f.run.numberOf(f.Info))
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
		return true, err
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
	f.added = nil // a follower commits nothing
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
			continue
		}
		for _, e := range c.events {
			f.Apply(e)
		}
	}
	f.journal = latest
	return nil
}
