package scheduler

import (
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// evolve is population-based training (Jaderberg et al., 2017). After each generation, a member in the
// worst 1/factor takes the checkpoints of one in the best, with perturbed parameters. The others go on.
// A member waits for the rest of its generation only while it could still be among the worst.
func (s *State) evolve(room int) *trial.Event {
	var advances []trial.Advance
	for rung := 0; rung < s.lastRung() && advances == nil; rung++ {
		g := s.newGeneration(rung)
		for i, number := range g.members {
			if s.candidates[number].rung() > rung || len(advances)*len(s.Spec.Seeds) >= room {
				continue
			}
			if advance, goesOn := g.next(i); goesOn {
				advances = append(advances, advance)
			}
		}
	}
	if advances == nil {
		return nil
	}
	return &trial.Event{Advanced: advances}
}

// generation is the members that have finished a rung.
type generation struct {
	*State
	rung    int
	members []int
	losses  []float64
	// best has those that may be copied, and a loss above worst is replaced.
	best  []int
	worst float64
	// partial is set while more members are to come.
	partial bool
	// taken has the first trial of each member that has gone on.
	taken map[string]bool
}

func (s *State) newGeneration(rung int) *generation {
	g := &generation{State: s, rung: rung, taken: map[string]bool{}}
	g.members, g.losses = s.standings(s.numbers(), rung)
	if g.members == nil {
		return g
	}
	sorted := slices.Sorted(slices.Values(g.losses))
	population := len(sorted)
	g.partial = population < len(s.candidates) && s.busy()
	if g.partial {
		population = len(s.candidates)
	}
	share := max(1, population/s.Spec.Search.Stopping.Factor)
	if g.partial && share >= len(sorted) {
		g.members = nil
		return g
	}
	g.worst = sorted[max(len(sorted)-1-share, 0)]
	for i, number := range g.members {
		c := s.candidates[number]
		if g.losses[i] <= sorted[share-1] && !math.IsInf(g.losses[i], 1) && g.hasState(c) {
			g.best = append(g.best, number)
		}
		if c.rung() > rung {
			g.taken[c.trials[rung+1][0].ID] = true
		}
	}
	return g
}

// hasState reports whether a member has checkpoints. The built-in studies always do.
func (g *generation) hasState(c *candidate) bool {
	return g.Spec.Command == nil || g.resumable(c, g.rung)
}

// next decides for the i-th member. One without a score waits until there is another to copy.
func (g *generation) next(i int) (advance trial.Advance, goesOn bool) {
	number := g.members[i]
	c := g.candidates[number]
	lost := math.IsInf(g.losses[i], 1)
	if lost || g.losses[i] > g.worst {
		if g.partial {
			return advance, false
		}
		if advance, found := g.exploit(number); found {
			return advance, true
		}
	}
	// A network that has always had these parameters is the one that training straight through gives.
	continued := c.granted()[0].Earlier != nil || g.resumable(c, g.rung)
	return trial.Advance{Candidate: number, Rung: g.rung + 1, From: number, Continued: continued}, scored(g.outcomesOf(c.granted()))
}

// exploit finds one of the best to copy, and parameters that no other member has taken from it.
func (g *generation) exploit(number int) (advance trial.Advance, found bool) {
	const tries = 16
	space := g.Spec.On(g.Data.Variant).Space()
	var dimensions []int
	for _, name := range g.Spec.Search.Stopping.Perturb {
		if i := space.Dimension(name); i >= 0 {
			dimensions = append(dimensions, i)
		}
	}
	r := search.Stream(g.Spec.Search.Seed, g.rung*len(g.candidates)+number)
	for try := 0; try < tries && g.best != nil; try++ {
		from := g.best[r.IntN(len(g.best))]
		parent := g.candidates[from].trials[g.rung][0]
		params := g.perturbed(space, parent.Params, func(p search.Point) search.Point { return space.Perturb(p, dimensions, r) })
		if params == nil {
			continue
		}
		id := g.Spec.Continued(parent, g.Spec.Shortened(params, g.rungs[g.rung+1])).ID
		if !g.taken[id] {
			g.taken[id] = true
			return trial.Advance{Candidate: number, Rung: g.rung + 1, From: from, Params: params, Continued: true}, true
		}
	}
	return advance, false
}

// perturbed returns a parent's parameters at full length, with the values that perturb changes, or nil.
func (g *generation) perturbed(space sweep.Space, parent sweep.Config, perturb func(search.Point) search.Point) sweep.Config {
	params := g.Spec.Shortened(parent, g.rungs[g.lastRung()])
	point := space.Locate(params)
	if point == nil { // it came from `include`
		return nil
	}
	point = perturb(point)
	if point == nil || maps.Equal(space.Config(point), params) {
		return nil
	}
	return space.Config(point)
}

// LacksCheckpoints reports whether a program has ended well, and has never left a checkpoint.
func (s *State) LacksCheckpoints() bool {
	for outcome := range s.outcomes.All() {
		if outcome.Resumable {
			return false
		}
	}
	return s.Spec.Command != nil && s.hasScore()
}
