package view

import (
	"context"
	"errors"
	"maps"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// ThinTickBefore frees the tables and the report of a schedule's previous tick, if that computed nothing and a
// later one has stored the very same tables. So a schedule that finds nothing new stores next to nothing.
// The earlier tick keeps its summary, and its journal, from which readers make the rest again.
func ThinTickBefore(ctx context.Context, l *repo.Repo, tick *repo.Run) error {
	before, err := l.Before(ctx, tick.Run, func(other *repo.Run) bool { return other.Schedule == tick.Schedule })
	if before == nil || before.HasFormat1() || err != nil {
		return err
	}
	ended, err := l.Ended(ctx, before)
	if ended == nil || ended.Trials.Reused < ended.Trials.Total || err != nil {
		return err
	}
	earlier, err := readManifest(ctx, l, before)
	if earlier == nil || err != nil {
		return err
	}
	later, err := readManifest(ctx, l, tick)
	if later == nil || err != nil {
		return err
	}
	// An attempt that failed may have thinned the manifest already.
	thinned := map[string]string{Summaries.Name: later.SHA256[Summaries.Name]}
	if !maps.Equal(earlier.SHA256, later.SHA256) && !maps.Equal(earlier.SHA256, thinned) {
		return nil
	}

	// Nothing may name a file that is gone, wherever this is interrupted.
	keys := before.Keys()
	ended.Report = ""
	if err := artifacts.WriteJSON(ctx, l.Store, keys.Outcome(), ended, artifacts.Replace); err != nil {
		return err
	}
	earlier.SHA256 = thinned
	if err := artifacts.WriteJSON(ctx, l.Store, keys.Checksums(), earlier, artifacts.Replace); err != nil {
		return err
	}
	freed := []string{keys.Report()}
	if _, err := l.Run(ctx, before.Project, before.Name, before.ID); errors.Is(err, artifacts.ErrNotFound) { // it was removed meanwhile
		freed = append(freed, keys.Outcome(), keys.Checksums())
	}
	for name := range later.SHA256 {
		if name != Summaries.Name {
			freed = append(freed, keys.Table(name))
		}
	}
	return artifacts.DeleteAll(ctx, l.Store, freed)
}
