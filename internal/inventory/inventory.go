// Package inventory finds what a store holds and who needs it, and removes
// what nobody else does.
package inventory

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
)

// Size counts objects.
type Size struct {
	Objects int   `json:"objects"`
	Bytes   int64 `json:"bytes"`
}

func (s *Size) add(other Size) { s.Objects, s.Bytes = s.Objects+other.Objects, s.Bytes+other.Bytes }

// Sweep is a sweep's share of the store.
type Sweep struct {
	Project   string `json:"project"`
	Name      string `json:"name"`
	Runs      int    `json:"runs"`
	Scheduled bool   `json:"scheduled"`
	// Needs is all that its runs and its schedule need, and Own the part that no other sweep does.
	Needs Size `json:"needs"`
	Own   Size `json:"own"`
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

	ledger *ledger.Ledger
	items  map[string]*item
	runs   map[string]holder // by id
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

// item is the objects that are needed together, such as the blocks of a table.
type item struct {
	Size
	keys     []string
	modified time.Time
	// first and last are among those that need it, and several is set if they are not all one.
	first, last holder
	several     bool
	shared      bool // among sweeps
}

func (i *item) neededBy(h holder) {
	switch {
	case i == nil || i.last == h:
		return
	case i.first.sweep == nil:
		i.first = h
	default:
		i.several, i.shared = true, i.shared || h.sweep != i.first.sweep
	}
	if i.last.sweep != h.sweep { // a sweep's holders come one after another
		h.sweep.Needs.add(i.Size)
	}
	i.last = h
}

// Take lists a store, and follows every project's runs and schedules to what they need.
func Take(ctx context.Context, l *ledger.Ledger) (*Inventory, error) {
	v := &Inventory{Folders: map[string]Size{}, Sweeps: []*Sweep{}, ledger: l, items: map[string]*item{}, runs: map[string]holder{}}
	holders := map[[2]string][]string{} // the ids of each sweep's runs, and "" for its schedule
	store, walks := l.Store.(artifacts.Walker)
	if !walks {
		return nil, fmt.Errorf("the store %s cannot list all its objects", l.Store)
	}
	err := store.Walk(ctx, func(o artifacts.Object) error {
		place := artifacts.PlaceOf(o.Key)
		size, folder := Size{1, o.Size}, v.Folders[place.Folder]
		folder.add(size)
		v.Total.add(size)
		if v.Folders[place.Folder] = folder; place.Item == "" {
			return nil
		}
		i := v.items[place.Item]
		if i == nil {
			i = &item{}
			v.items[place.Item] = i
			if sweep := [2]string{place.Project, place.Sweep}; place.Sweep != "" {
				holders[sweep] = append(holders[sweep], place.Run)
			}
		}
		if i.add(size); o.Modified.After(i.modified) {
			i.modified = o.Modified
		}
		i.keys = append(i.keys, o.Key)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for name := range holders {
		v.Sweeps = append(v.Sweeps, &Sweep{Project: name[0], Name: name[1]})
	}
	slices.SortFunc(v.Sweeps, func(a, b *Sweep) int {
		return strings.Compare(path.Join(a.Project, a.Name), path.Join(b.Project, b.Name))
	})
	for _, s := range v.Sweeps {
		for _, run := range holders[[2]string{s.Project, s.Name}] {
			if err := v.follow(ctx, holder{s, run}); err != nil {
				return nil, err
			}
		}
	}
	if err := v.adopt(ctx); err != nil {
		return nil, err
	}
	for _, i := range v.items {
		if i.first.sweep == nil {
			v.Unneeded.add(i.Size)
		} else if !i.shared {
			i.first.sweep.Own.add(i.Size)
		}
	}
	return v, nil
}
