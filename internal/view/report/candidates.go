package report

import (
	"encoding/binary"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// candidate is a configuration as a search saw it, with its scores at each rung.
type candidate struct {
	sweep.Candidate
	// number counts from 1, in the order tried.
	number int
	// configID is "" until the tables have the configuration.
	configID   string
	infeasible bool
}

// at returns a point that stands for the candidate.
func (c candidate) at(x, y float64) chart.Point {
	point := chart.At(x, y)
	point.Config = c.configID
	return point
}

// firstLoss is at the first rung, or sweep.Lost.
func (c candidate) firstLoss() float64 {
	if len(c.Losses) == 0 {
		return sweep.Lost
	}
	return c.Losses[0]
}

// beats reports whether the candidate is a new best, after a loss.
func (c candidate) beats(loss float64) bool { return !c.infeasible && c.firstLoss() < loss }

// addDrawnValues gives each distribution, whose values are only its ends, those that the search drew.
func addDrawnValues(axes []sweep.Axis, trace *sweep.Trace) {
	for i, axis := range axes {
		if axis.Distribution == "" {
			continue
		}
		values := slices.Clone(axis.Values)
		for _, c := range trace.Candidates {
			if value, applies := c.Params[axis.Name]; applies {
				values = append(values, value)
			}
		}
		axes[i].Values = sweep.SortedNumbers(values)
	}
}

// matchCandidates gives the search's candidates their configurations' ids, and
// keeps only those that are selected. It goes by the values of their parameters,
// since an id may also cover a schedule or a length that the trace does not have.
func matchCandidates(s *Section) (candidates []candidate) {
	if s.trace == nil {
		return nil
	}
	varying := slices.DeleteFunc(slices.Clone(s.Axes), func(a *Axis) bool { return !a.varies() })
	keyOf := func(level func(*Axis) int) string {
		var key []byte
		for _, axis := range varying {
			key = binary.AppendVarint(key, int64(level(axis)))
		}
		return string(key)
	}

	// Under pbt two members may end on the same values. They are matched in their order.
	configs := map[string]Configs{}
	for _, c := range s.Configs {
		key := keyOf(func(a *Axis) int { return a.Level(c) })
		configs[key] = append(configs[key], c)
	}
	for i, traced := range s.trace.Candidates {
		c := candidate{Candidate: traced, number: i + 1}
		key := keyOf(func(a *Axis) int { return a.levelIn(traced.Params) })
		if matches := configs[key]; len(matches) > 0 {
			c.configID = matches[0].ID
			c.infeasible = matches[0].infeasible
			configs[key] = matches[1:]
		}
		if c.configID != "" || !s.selected {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// thinCandidates keeps an even spread of about so many, and each that beat all before it.
func thinCandidates(candidates []candidate, most int) (kept []candidate) {
	step := stride(len(candidates), most)
	least := sweep.Lost
	for i, c := range candidates {
		if i%step == 0 || c.beats(least) {
			kept = append(kept, c)
		}
		if c.beats(least) {
			least = c.firstLoss()
		}
	}
	return kept
}
