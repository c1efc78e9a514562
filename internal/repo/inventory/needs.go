package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// follower marks what one holder needs.
type follower struct {
	*Inventory
	holder
}

// need marks the item that has, or would have, an object with the key.
func (f follower) need(key string) { f.needItem(artifacts.PlaceOf(key).Item) }

// needItem reports whether the store has the item.
func (f follower) needItem(name string) bool {
	i := f.items[name]
	if i != nil {
		i.neededBy(f.holder)
	}
	return i != nil
}

func (v *Inventory) follow(ctx context.Context, h holder) (err error) {
	f := follower{v, h}
	if h.run == "" {
		h.sweep.Scheduled = true
		err = f.schedule(ctx)
	} else {
		h.sweep.Runs++
		v.runs[h.run] = h
		f.ownSegments()
		err = f.submission(ctx)
	}
	if errors.Is(err, artifacts.ErrDamaged) {
		v.Unread = append(v.Unread, Fault{err, h})
		return nil
	}
	return err
}

// ownSegments marks all that the run has computed, whether or not its journal names it yet.
func (f follower) ownSegments() {
	for s := range f.segments() {
		if s.name.Run() != f.run {
			continue
		}
		s.neededBy(f.holder)
		f.needItem(s.partition.indexItem())
		for _, r := range s.records {
			r.neededBy(f.holder)
		}
	}
}

func (f follower) schedule(ctx context.Context) error {
	f.need(artifacts.ScheduleKey(f.sweep.Project, f.sweep.Name))
	s, err := f.repo.Schedule(ctx, f.sweep.Project, f.sweep.Name)
	if err != nil {
		return unlessGone(err)
	}
	for _, info := range s.Snapshots {
		if info != nil {
			f.need(artifacts.DataKey(info.Data.Hash))
		}
	}
	f.files(s.Template.Spec)
	return nil
}

func (f follower) files(spec *sweep.Spec) {
	if spec.Command == nil {
		return
	}
	for _, file := range spec.Command.Files {
		f.need(artifacts.FileKey(file.SHA256))
	}
	for _, file := range spec.Command.Named {
		f.need(artifacts.FileKey(file.SHA256))
	}
}

func (f follower) submission(ctx context.Context) error {
	f.need(artifacts.Run(f.sweep.Project, f.sweep.Name, f.run).Manifest())
	ended, err := f.repo.Ended(ctx, &repo.Run{Run: protocol.Run{Project: f.sweep.Project, Name: f.sweep.Name, ID: f.run}})
	if err != nil {
		return err
	}
	run, err := f.repo.Run(ctx, f.sweep.Project, f.sweep.Name, f.run)
	if err != nil {
		return f.unlessPending(ended, err)
	}
	entry, err := registry.Find(run.Spec.Study)
	if err != nil {
		return fmt.Errorf("the sweep %q: %w", run.Name, err)
	}
	f.files(run.Spec)
	for i := range run.Spec.Datasets {
		// Repo.Info would take damage for absence.
		info := &dataset.Info{}
		err := artifacts.ReadJSON(ctx, f.repo.Store, run.Keys().Dataset(i), info)
		if err == nil {
			d := &datasetFollower{follower: f, run: run, ended: ended, study: entry.Study}
			err = unlessGone(d.follow(ctx, info))
		}
		if err := f.unlessPending(ended, err); err != nil {
			return err
		}
	}
	return nil
}

// unlessPending is unlessGone, except that a run which finished all its trials has lost what it lacks.
func (f follower) unlessPending(ended *repo.Ended, cause error) error {
	if errors.Is(cause, artifacts.ErrNotFound) && ended.Complete() {
		return fmt.Errorf("%w: run %s is incomplete: %w", artifacts.ErrDamaged, f.run, cause)
	}
	return unlessGone(cause)
}

// adopt gives a preparation of store format 1 that no result leads to, as when its
// trials never finished, to the run that computed it.
func (v *Inventory) adopt(ctx context.Context) error {
	for name, i := range v.items {
		if i.needed() || artifacts.PlaceOf(name).Folder != artifacts.PreparationsFolder {
			continue
		}
		run, err := v.repo.Author(ctx, name)
		if err != nil {
			return err
		}
		if h, known := v.runs[run]; known {
			i.neededBy(h)
		}
	}
	return nil
}
