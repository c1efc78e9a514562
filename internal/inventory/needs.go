package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// follower marks what one holder needs.
type follower struct {
	*Inventory
	holder
}

// need marks the item that has, or would have, an object with the key.
func (f follower) need(key string) { f.items[artifacts.PlaceOf(key).Item].neededBy(f.holder) }

func (v *Inventory) follow(ctx context.Context, h holder) (err error) {
	if f := (follower{v, h}); h.run == "" {
		h.sweep.Scheduled, err = true, f.schedule(ctx)
	} else {
		h.sweep.Runs, v.runs[h.run], err = h.sweep.Runs+1, h, f.submission(ctx)
	}
	if errors.Is(err, artifacts.ErrDamaged) {
		v.Unread, err = append(v.Unread, Fault{err, h}), nil
	}
	return err
}

func (f follower) schedule(ctx context.Context) error {
	f.need(artifacts.ScheduleKey(f.sweep.Project, f.sweep.Name))
	s, err := f.ledger.Schedule(ctx, f.sweep.Project, f.sweep.Name)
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

// unlessGone passes over what has yet to be written, or was removed meanwhile.
func unlessGone(err error) error {
	if errors.Is(err, artifacts.ErrNotFound) {
		return nil
	}
	return err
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
	run, err := f.ledger.Run(ctx, f.sweep.Project, f.sweep.Name, f.run)
	if err != nil {
		return f.unlessPending(ctx, err)
	}
	entry, err := registry.Find(run.Spec.Study)
	if err != nil {
		return fmt.Errorf("the sweep %q: %w", run.Name, err)
	}
	f.files(run.Spec)
	for i := range run.Spec.Datasets {
		// Ledger.Info would take damage for absence.
		info := &dataset.Info{}
		if err = artifacts.ReadJSON(ctx, f.ledger.Store, run.Keys().Dataset(i), info); err == nil {
			err = unlessGone(f.dataset(ctx, run, entry.Study, info))
		} else {
			err = f.unlessPending(ctx, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unlessPending is unlessGone, except that a run which finished all its trials has lost what it lacks.
func (f follower) unlessPending(ctx context.Context, cause error) error {
	if !errors.Is(cause, artifacts.ErrNotFound) {
		return cause
	}
	ended, err := f.ledger.Ended(ctx, &ledger.Run{Run: protocol.Run{Project: f.sweep.Project, Name: f.sweep.Name, ID: f.run}})
	if ended != nil && ended.Trials.Total > 0 && ended.Trials.Finished() == ended.Trials.Total {
		return fmt.Errorf("%w: run %s is incomplete: %w", artifacts.ErrDamaged, f.run, cause)
	}
	return err
}

func (f follower) dataset(ctx context.Context, run *ledger.Run, s *study.Study, info *dataset.Info) error {
	f.need(artifacts.DataKey(info.Data.Hash))
	results, err := f.ledger.Results(ctx, run, false)
	if err != nil {
		return err
	}
	requests, err := f.ledger.Requests(ctx, run, s)
	if err != nil {
		return err
	}
	trials, err := results.Trials(ctx, info.Data)
	if err != nil {
		return err
	}
	ended, err := f.ledger.Ended(ctx, run)
	if err != nil {
		return err
	}
	prepared := map[[2]string]bool{}
	for t := range trials {
		f.trial(run.Spec, t.ID, ended != nil && ended.Status == protocol.Completed)
		for _, id := range requests.IDs(info.Name, t) {
			f.need(artifacts.ExplanationKey(id))
		}
		if s.Prepared == nil {
			continue
		}
		// One result tells what all the trials with its need have shared.
		group, need := s.Preparation(t)
		if key := [2]string{group, need}; !prepared[key] {
			var result ledger.Result
			if f.items[artifacts.TrialKey(t.ID)] != nil {
				if result, err = results.Of(ctx, t.ID); err != nil {
					return err
				}
			}
			for _, id := range s.Prepared(t, result) {
				f.need(artifacts.PreparationKey(id))
			}
			prepared[key] = result != nil
		}
	}
	return ctx.Err()
}

// trial looks items up by name, since there may be millions.
func (f follower) trial(spec *sweep.Spec, id string, completed bool) {
	for item, needed := range map[string]bool{
		artifacts.TrialKey(id): true, artifacts.LogKey(id): true, artifacts.StrikesFolder(id): true,
		artifacts.ModelKey(id): spec.KeepModels, artifacts.CheckpointsItem(id): spec.KeepCheckpoints || !completed,
	} {
		if needed {
			f.items[item].neededBy(f.holder)
		}
	}
}

// adopt gives a preparation that no result leads to, as when its trials never
// finished, to the run that computed it.
func (v *Inventory) adopt(ctx context.Context) error {
	for name, i := range v.items {
		if i.first.sweep != nil || artifacts.PlaceOf(name).Folder != artifacts.PreparationsFolder {
			continue
		}
		run, err := v.ledger.Author(ctx, name)
		if err != nil {
			return err
		} else if h, known := v.runs[run]; known {
			i.neededBy(h)
		}
	}
	return nil
}
