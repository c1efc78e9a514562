package repo

import (
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// Prepared returns the preparation with an id, after computing and saving it if the run
// has none that it may use. Two packs may both do so, and then get the same numbers.
func (w *Workspace) Prepared(ctx context.Context, id string, compute func() (artifacts.Bundle, error)) (artifacts.Bundle, error) {
	key := segment.Preparation.Key(id)
	copies, err := w.copies(ctx, []segment.Key{key})
	if err != nil {
		return nil, err
	}
	if b := w.onDisk(ctx, copies[0]); b != nil {
		return b, nil
	}
	stored, err := w.load(ctx, copies)
	if err != nil {
		return nil, err
	} else if stored[0].bundle != nil {
		return stored[0].bundle, nil
	}
	b, err := compute()
	if err != nil {
		return nil, err
	}
	b[runField] = w.Run.ID
	return b, w.save(ctx, map[segment.Key]artifacts.Bundle{key: b})
}

// onDisk returns the first of some copies by way of the cache on disk, or nil if anything is amiss.
func (w *Workspace) onDisk(ctx context.Context, copies []segment.Entry) artifacts.Bundle {
	if w.Disk == nil || len(copies) == 0 || copies[0].Segment == Format1 {
		return nil
	}
	first := copies[0]
	content, err := artifacts.GetRange(ctx, diskStore{w.Store, w.Disk}, w.objectOf(first), first.Offset, first.Length)
	if err != nil {
		return nil
	}
	b, err := artifacts.DecodeRecord(string(first.Key), content)
	if err != nil {
		w.Disk.Drop(w.objectOf(first))
	}
	return b
}

// PrefetchPreparations downloads the segments that have some preparations. With them
// come the others of their group, whose ids follow only from these.
func (w *Workspace) PrefetchPreparations(ctx context.Context, ids []string) error {
	if w.Disk == nil {
		return nil
	}
	keys := make([]segment.Key, len(ids))
	for i, id := range ids {
		keys[i] = segment.Preparation.Key(id)
	}
	copies, err := w.copies(ctx, keys)
	if err != nil {
		return err
	}
	return parallel.Each(len(copies), func(i int) error {
		if len(copies[i]) == 0 || copies[i][0].Segment == Format1 {
			return nil
		}
		return w.prefetch(ctx, w.objectOf(copies[i][0]))
	})
}
