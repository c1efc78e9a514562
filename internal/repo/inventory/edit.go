package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// edit is a change to one partition.
type edit struct {
	segment.Partition
	// replaced has the segments that go, each with its records that stay.
	replaced map[segment.Name][]segment.Entry
	// added has entries that the index may lack.
	added []segment.Entry
	// unused is set if no run that stays has this study on this data.
	unused bool
}

// apply copies the records that stay, points the index at the copies, and only then deletes
// the old segments. So a sweep that is running, or a kill at any point, loses none of them.
func (e *edit) apply(ctx context.Context) error {
	names := slices.Collect(maps.Keys(e.replaced))
	moved, err := parallel.Map(names, func(name segment.Name) ([]segment.Entry, error) { return e.Repack(ctx, e.replaced[name]) })
	if err != nil {
		return err
	}
	added := slices.Concat(e.added, slices.Concat(moved...))
	err = e.Edit(ctx, func(entries []segment.Entry) ([]segment.Entry, error) {
		// A segment is stored before its entries. So this listing, which comes after
		// they were read, has that of every entry which is not stale.
		present, err := e.Segments(ctx)
		return slices.DeleteFunc(append(entries, added...), func(entry segment.Entry) bool {
			if entry.Segment == repo.Format1 {
				return e.unused
			}
			_, goes := e.replaced[entry.Segment]
			return goes || !present[entry.Segment]
		}), err
	})
	if err != nil {
		return err
	}
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = e.Key(name)
	}
	return artifacts.DeleteAll(ctx, e.Store, keys)
}
