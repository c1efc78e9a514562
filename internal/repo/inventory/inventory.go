// Package inventory finds what a store holds and who needs it, removes what nobody
// else does, and checks that the rest is whole.
package inventory

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// Size counts objects. A record adds its bytes, and its segment is the object.
type Size struct {
	Objects int   `json:"objects"`
	Bytes   int64 `json:"bytes"`
}

func (s *Size) add(other Size) {
	s.Objects += other.Objects
	s.Bytes += other.Bytes
}

// Sweep is a sweep's share of the store.
type Sweep struct {
	Project   string `json:"project"`
	Name      string `json:"name"`
	Runs      int    `json:"runs"`
	Scheduled bool   `json:"scheduled"`
	// Needs is all that its runs and its schedule need, and Own the part that no other sweep does.
	Needs Size `json:"needs"`
	Own   Size `json:"own"`

	holders []string // the ids of its runs, and "" for its schedule
}

// Inventory is a store at one moment.
type Inventory struct {
	Total Size `json:"total"`
	// Folders divides the total by the keys' first part.
	Folders  map[string]Size `json:"folders"`
	Sweeps   []*Sweep        `json:"sweeps"`
	Unneeded Size            `json:"unneeded"`
	// Unread holds a fault for each run or schedule whose needs are not known.
	Unread []Fault `json:"-"`

	repo       *repo.Repo
	items      map[string]*item      // by artifacts.Place's Item
	partitions map[string]*partition // by id
	runs       map[string]holder     // by id
}

// Fault says why the needs of a run, or of a sweep's schedule, are not known.
type Fault struct {
	error
	holder
}

// holder is a run or, without one, a schedule.
type holder struct {
	sweep *Sweep
	run   string
}

// usage is some bytes, and who needs them.
type usage struct {
	Size
	// first and last are among those that need it, and several is set if they are not all one.
	first, last holder
	several     bool
	shared      bool // among sweeps
}

func (u *usage) needed() bool { return u.first.sweep != nil }

// neededBy must be called for one sweep's holders after another's.
func (u *usage) neededBy(h holder) {
	if u.last == h {
		return
	}
	if u.needed() {
		u.several = true
		u.shared = u.shared || h.sweep != u.first.sweep
	} else {
		u.first = h
	}
	if u.last.sweep != h.sweep {
		h.sweep.Needs.add(u.Size)
	}
	u.last = h
}

// item is the objects that are needed together, such as the blocks of a table.
type item struct {
	usage
	keys     []string
	modified time.Time
}

// Take lists a store, and follows every project's runs and schedules to what they need.
func Take(ctx context.Context, l *repo.Repo) (*Inventory, error) {
	v, err := list(ctx, l)
	if err != nil {
		return nil, err
	}
	if err := v.listRecords(ctx); err != nil {
		return nil, err
	}
	for _, s := range v.Sweeps {
		for _, run := range s.holders {
			if err := v.follow(ctx, holder{s, run}); err != nil {
				return nil, err
			}
		}
	}
	if err := v.adopt(ctx); err != nil {
		return nil, err
	}
	for _, i := range v.items {
		v.count(&i.usage)
	}
	for s := range v.segments() {
		for _, r := range s.records {
			v.count(&r.usage)
		}
	}
	return v, nil
}

func (v *Inventory) count(u *usage) {
	if !u.needed() {
		v.Unneeded.add(u.Size)
	} else if !u.shared {
		u.first.sweep.Own.add(u.Size)
	}
}

// list finds a store's items and sweeps.
func list(ctx context.Context, l *repo.Repo) (*Inventory, error) {
	store, walks := l.Store.(artifacts.Walker)
	if !walks {
		return nil, fmt.Errorf("the store %s cannot list all its objects", l.Store)
	}
	v := &Inventory{
		Folders: map[string]Size{}, Sweeps: []*Sweep{},
		repo: l, items: map[string]*item{}, partitions: map[string]*partition{}, runs: map[string]holder{},
	}
	sweeps := map[string]*Sweep{}
	err := store.Walk(ctx, func(o artifacts.Object) error {
		place := artifacts.PlaceOf(o.Key)
		if isNew := v.add(o, place); !isNew || place.Sweep == "" {
			return nil
		}
		name := path.Join(place.Project, place.Sweep)
		if sweeps[name] == nil {
			sweeps[name] = &Sweep{Project: place.Project, Name: place.Sweep}
			v.Sweeps = append(v.Sweeps, sweeps[name])
		}
		sweeps[name].holders = append(sweeps[name].holders, place.Run)
		return nil
	})
	slices.SortFunc(v.Sweeps, func(a, b *Sweep) int {
		return strings.Compare(path.Join(a.Project, a.Name), path.Join(b.Project, b.Name))
	})
	return v, err
}

// add counts an object, and reports whether it is the first of an item.
func (v *Inventory) add(o artifacts.Object, place artifacts.Place) (isNew bool) {
	size := Size{1, o.Size}
	folder := v.Folders[place.Folder]
	folder.add(size)
	v.Folders[place.Folder] = folder
	v.Total.add(size)
	if place.Item == "" {
		return false
	}
	if v.items[place.Item] == nil {
		v.items[place.Item] = &item{}
		isNew = true
	}
	i := v.items[place.Item]
	i.add(size)
	i.keys = append(i.keys, o.Key)
	if o.Modified.After(i.modified) {
		i.modified = o.Modified
	}
	return isNew
}
