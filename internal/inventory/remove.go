package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/artifacts"
)

// Removal is a set of objects that can go.
type Removal struct {
	Size
	// Trials counts the results among them.
	Trials int `json:"trials"`

	store artifacts.Store
	// The runs go last, and their manifests last of all, so that a removal which is
	// cut short can be asked for again.
	stages [3][]string
}

// Without returns what can go with a sweep or, given its id, with one of its runs.
func (v *Inventory) Without(s *Sweep, run string) (*Removal, error) {
	return v.removal(
		func(h holder) bool { return h.sweep == s && (run == "" || h.run == run) },
		func(i *item) bool {
			return i.first.sweep == s && (run == "" && !i.shared || i.first.run == run && !i.several)
		})
}

// Prunable returns what nobody needs, and was last written before a time.
func (v *Inventory) Prunable(before time.Time) (*Removal, error) {
	return v.removal(func(holder) bool { return false }, func(i *item) bool { return i.first.sweep == nil && i.modified.Before(before) })
}

func (v *Inventory) removal(leaving func(holder) bool, goes func(*item) bool) (*Removal, error) {
	// While the needs of one that stays are unknown, only damaged runs' own folders can go.
	staying := slices.IndexFunc(v.Unread, func(f Fault) bool { return !leaving(f.holder) })
	if staying >= 0 && !slices.ContainsFunc(v.Unread, func(f Fault) bool { return leaving(f.holder) }) {
		f := v.Unread[staying]
		return nil, fmt.Errorf("%w, so what the sweep %q of the project %q needs is not known; remove that run or schedule first", f.error, f.sweep.Name, f.sweep.Project)
	}
	r := &Removal{store: v.ledger.Store}
	for _, i := range v.items {
		place := artifacts.PlaceOf(i.keys[0])
		if !goes(i) || staying >= 0 && place.Run == "" {
			continue
		}
		r.add(i.Size)
		for _, key := range i.keys {
			stage := 0
			switch {
			case place.Run != "" && key == artifacts.RunKeys(place.Item).Manifest():
				stage = 2
			case place.Run != "":
				stage = 1
			case place.Folder == artifacts.TrialsFolder:
				r.Trials++
			}
			r.stages[stage] = append(r.stages[stage], key)
		}
	}
	return r, nil
}

// Apply deletes the objects.
func (r *Removal) Apply(ctx context.Context) error {
	const writers = 16
	for _, keys := range r.stages {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(writers)
		for _, key := range keys {
			if groupCtx.Err() == nil {
				group.Go(func() error { return r.store.Delete(groupCtx, key) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		} else if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
