package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// CappedAxis returns the parameter of a plain grid that the data's rank caps, if it has several values on one data set (see On).
func (s *Spec) CappedAxis() (axis Axis, found bool) {
	i := slices.IndexFunc(s.Axes, func(a Axis) bool { return a.CappedAs != "" && s.Varies(a) })
	if i < 0 || s.Search != nil {
		return Axis{}, false
	}
	return s.Axes[i], true
}

// Repeats are the configurations of a grid that would give another one's results, since both have
// a capped parameter at the data's rank or above. The one with the lowest value stands for them all.
// A nil *Repeats has none.
type Repeats struct {
	spec *Spec
	name string
	rank int
	// lowest has the value that stands for the others, by the rest of the configuration.
	lowest map[string]int
	count  int
	values []string
}

// RepeatsAt takes a number that the rank of one data set (see On) cannot pass. It returns nil if nothing repeats.
func (s *Spec) RepeatsAt(rank int) *Repeats {
	axis, found := s.CappedAxis()
	if !found {
		return nil
	}
	values := SortedNumbers(slices.Concat(axis.Values, s.Unlisted(axis.Name)))
	if len(values) < 2 || parseFloat(values[len(values)-2]) < float64(rank) { // which spares walking the grid
		return nil
	}
	r := &Repeats{spec: s, name: axis.Name, rank: rank, lowest: map[string]int{}}
	for c := range s.Configs() {
		value := c.Int(r.name)
		if value < rank {
			continue
		}
		rest := r.rest(c)
		if lowest, seen := r.lowest[rest]; seen {
			r.count++
			r.values = append(r.values, strconv.Itoa(max(value, lowest)))
			value = min(value, lowest)
		}
		r.lowest[rest] = value
	}
	if r.count == 0 {
		return nil
	}
	r.values = SortedNumbers(r.values)
	return r
}

func (r *Repeats) rest(c Config) string {
	rest := maps.Clone(c)
	delete(rest, r.name)
	return r.spec.describe(rest)
}

// Has reports whether a configuration is one of them.
func (r *Repeats) Has(c Config) bool {
	return r != nil && c.Int(r.name) >= r.rank && c.Int(r.name) > r.lowest[r.rest(c)]
}

// Count is their number.
func (r *Repeats) Count() int {
	if r == nil {
		return 0
	}
	return r.count
}

// Notes tells the user of them, in one note or none.
func (r *Repeats) Notes(dataset string) []string {
	if r == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s: its rank is at most %d, so %s %s would repeat a lower value; that leaves out %s",
		dataset, r.rank, r.name, phrase.Some(r.values), phrase.Count(r.count, "configuration"))}
}
