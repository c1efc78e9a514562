package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// Removal is a set of objects and records that can go.
type Removal struct {
	Size
	// Trials counts the results among them.
	Trials int `json:"trials"`

	store artifacts.Store
	edits []*edit
	// The runs go last, and their manifests last of all, so that a removal which is
	// cut short can be asked for again.
	shared, ofRuns, manifests []string
}

// Without returns what can go with a sweep or, given its id, with one of its runs.
func (v *Inventory) Without(s *Sweep, run string) (*Removal, error) {
	leaving := func(h holder) bool { return h.sweep == s && (run == "" || h.run == run) }
	return v.removal(leaving, func(u *usage, _ time.Time) bool {
		if run == "" {
			return u.first.sweep == s && !u.shared
		}
		return leaving(u.first) && !u.several
	})
}

// Prunable returns what nobody needs, and was last written before a time.
func (v *Inventory) Prunable(before time.Time) (*Removal, error) {
	nobody := func(holder) bool { return false }
	return v.removal(nobody, func(u *usage, modified time.Time) bool { return !u.needed() && modified.Before(before) })
}

// rule says whether something that was last written at a time can go.
type rule func(u *usage, modified time.Time) bool

func (v *Inventory) removal(leaving func(holder) bool, goes rule) (*Removal, error) {
	// While the needs of one that stays are unknown, only damaged runs' own folders can go.
	staying := slices.IndexFunc(v.Unread, func(f Fault) bool { return !leaving(f.holder) })
	if staying >= 0 && !slices.ContainsFunc(v.Unread, func(f Fault) bool { return leaving(f.holder) }) {
		f := v.Unread[staying]
		return nil, fmt.Errorf("%w, so what the sweep %q of the project %q needs is not known; remove that run or schedule first", f.error, f.sweep.Name, f.sweep.Project)
	}
	r := &Removal{store: v.repo.Store}
	for _, i := range v.items {
		place := artifacts.PlaceOf(i.keys[0])
		inPartition := place.Folder == artifacts.SegmentsFolder || place.Folder == artifacts.IndexFolder
		if !inPartition && goes(&i.usage, i.modified) && (staying < 0 || place.Run != "") {
			r.addItem(i, place)
		}
	}
	if staying < 0 {
		for _, p := range v.partitions {
			r.addPartition(p, v.items[p.indexItem()], goes)
		}
	}
	return r, nil
}

func (r *Removal) addItem(i *item, place artifacts.Place) {
	r.add(i.Size)
	if place.Folder == artifacts.TrialsFolder {
		r.Trials++
	}
	for _, key := range i.keys {
		switch {
		case place.Run == "":
			r.shared = append(r.shared, key)
		case key == artifacts.RunKeys(place.Item).Manifest():
			r.manifests = append(r.manifests, key)
		default:
			r.ofRuns = append(r.ofRuns, key)
		}
	}
}

func (r *Removal) addPartition(p *partition, index *item, goes rule) {
	e := &edit{Partition: p.Partition, replaced: map[segment.Name][]segment.Entry{}}
	if index != nil && goes(&index.usage, index.modified) {
		r.add(index.Size)
		e.unused = true
	}
	for _, s := range p.segments {
		whole := goes(&s.usage, s.modified)
		if whole {
			r.add(s.Size)
		}
		var kept []segment.Entry
		for _, record := range s.records {
			if !whole && !goes(&record.usage, s.modified) {
				kept = append(kept, record.Entry)
				continue
			}
			r.add(record.Size)
			if record.Key.Kind() == segment.Result {
				r.Trials++
			}
		}
		if whole || len(kept) < len(s.records) {
			e.replaced[s.name] = kept
		}
	}
	if e.unused || len(e.replaced) > 0 {
		r.edits = append(r.edits, e)
	}
}

// Empty reports whether there is nothing to delete.
func (r *Removal) Empty() bool { return r.Size == Size{} }

// Apply deletes it all.
func (r *Removal) Apply(ctx context.Context) error {
	for _, e := range r.edits {
		if err := e.apply(ctx); err != nil {
			return err
		}
	}
	for _, keys := range [][]string{r.shared, r.ofRuns, r.manifests} {
		if err := artifacts.DeleteAll(ctx, r.store, keys); err != nil {
			return err
		}
	}
	return nil
}
