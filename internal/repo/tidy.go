package repo

import (
	"context"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Tidy removes the checkpoints and strikes of the trials that a run has computed. Those
// are left by a search's rungs, and by an attempt that died at the wrong moment or ran
// on after it was given up. The study's parameter for a trial's length names the lineages.
func (l *Repo) Tidy(ctx context.Context, run *Run, length string) error {
	var checkpointed, struck map[string]bool
	err := parallel.All(
		func() (err error) {
			if !run.Spec.KeepCheckpoints {
				checkpointed, err = l.folderSet(ctx, artifacts.CheckpointsFolder())
			}
			return err
		},
		func() (err error) {
			struck, err = l.folderSet(ctx, artifacts.StrikesFolder())
			return err
		},
	)
	if err != nil || len(checkpointed)+len(struck) == 0 {
		return err
	}
	infos, err := l.Infos(ctx, run)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	folders := map[string]bool{}
	for _, info := range infos {
		if info == nil {
			continue
		}
		p, err := l.Part(ctx, run, info)
		if err != nil {
			return err
		}
		for rung, t := range p.Trials() {
			outcome := p.Outcome(t.ID)
			if outcome == nil || outcome.Status == trial.Failed {
				continue
			}
			// A reused trial's checkpoint may serve another sweep's search, unless a killed run has left it.
			if outcome.Reused && !p.Provisional(rung) && !run.AfterCrash {
				continue
			}
			if outcome.Segment == string(Format1) { // that release did not mark the checkpoints that a sweep has kept
				continue
			}
			if struck[t.ID] {
				folders[artifacts.StrikesFolder(t.ID)] = true
			}
			if lineage := run.Spec.Lineage(t, length); checkpointed[lineage] {
				folders[artifacts.CheckpointsFolder(lineage)] = true
				done[artifacts.CheckpointsItem(t.ID)] = true
			}
		}
	}
	return l.deleteLeftovers(ctx, slices.Collect(maps.Keys(folders)), done)
}

// deleteLeftovers deletes the strikes in some folders, and the checkpoints there that belong to some items.
func (l *Repo) deleteLeftovers(ctx context.Context, folders []string, items map[string]bool) error {
	keys, err := parallel.Map(folders, func(folder string) (keys []string, err error) {
		names, err := l.Store.List(ctx, folder)
		for _, name := range names {
			key := folder + "/" + name
			if item := artifacts.PlaceOf(key).Item; item == folder || items[item] && !isKept(key) {
				keys = append(keys, key)
			}
		}
		return keys, err
	})
	if err != nil {
		return err
	}
	return artifacts.DeleteAll(ctx, l.Store, slices.Concat(keys...))
}

func (l *Repo) folderSet(ctx context.Context, parent string) (map[string]bool, error) {
	folders, err := l.folders(ctx, parent)
	set := make(map[string]bool, len(folders))
	for _, folder := range folders {
		set[folder] = true
	}
	return set, err
}
