package scheduler

import (
	"cmp"
	"math"
	"slices"
)

// Trials whose paths start alike form a tree. A pack walks through it, and each trial goes on from the last
// state that it shares with the one before. A pack that starts within a tree computes that much again.

// growTrees puts each group's trials in the order of such a walk, and prices what each adds to the one before.
func (w *work) growTrees() {
	for _, g := range w.groups {
		g.sortByPath()
		var trained *priced
		for i := range g.trials {
			p := &g.trials[i]
			if p.follows {
				continue
			}
			if trained != nil && trained.Seed == p.Seed {
				shared := trained.cost.Path.Shared(p.cost.Path)
				p.sharedEpochs = shared.Epochs()
				for leg := range shared {
					p.sharedSeconds += float64(shared[leg].Epochs) * p.cost.EpochSeconds[leg]
				}
				w.seconds -= p.sharedSeconds
			}
			trained = p
		}
	}
}

// sortByPath leaves each tree where its first trial was.
func (g *group) sortByPath() {
	type root struct {
		seed int64
		name string
	}
	places := map[root]int{}
	for i := range g.trials {
		p := &g.trials[i]
		p.tree = i
		if p.cost.Path == nil {
			continue
		}
		key := root{p.Seed, p.cost.Path[0].Name}
		if _, seen := places[key]; !seen {
			places[key] = i
		}
		p.tree = places[key]
	}
	slices.SortStableFunc(g.trials, func(a, b priced) int { return cmp.Or(a.tree-b.tree, a.cost.Path.Compare(b.cost.Path)) })
}

// walk cuts the trees of some work into packs.
type walk struct {
	// quota is one slot's share of all the work, and done how much of that is in packs.
	quota, done float64
	// slot is the one whose share has the last trial.
	slot int
}

// newWalk takes a pool of unknown size to be large, since an idle slot costs more time than an epoch that is computed twice.
func (w *work) newWalk(target float64) *walk {
	slots := cmp.Or(w.leastPacks, w.slots, wantedPacks)
	return &walk{quota: max(w.seconds/float64(slots), target)}
}

// goesOn reports whether a trial joins the pack of the one before it, to go on from there. It does not if it falls to another
// slot, which cuts the trees as seldom as keeps all slots busy, or if the pack is long beside what a new one would waste.
func (k *walk) goesOn(p priced, packs []Pack, target float64) bool {
	const mostWaste = 0.05
	own := p.cost.Seconds - p.sharedSeconds
	slot := int(math.Floor((k.done + own/2) / k.quota))
	sameSlot := slot == k.slot
	k.slot = slot
	k.done += own
	if p.sharedEpochs == 0 {
		return false
	}
	last := &packs[len(packs)-1]
	fits := last.Seconds+own <= target
	return len(last.Items) < mostTrials && (fits || sameSlot && last.Seconds <= p.sharedSeconds/mostWaste)
}

// addBranch appends a trial that goes on from a state of the last one that trains.
func (p *Pack) addBranch(trial priced, inputs string) {
	p.Items[p.lastTrained].Followed = true
	trial.Bytes += float64(len(trial.cost.Path)) * trial.cost.StateBytes
	p.add(trial, inputs)
	p.Seconds -= trial.sharedSeconds
	p.SharedEpochs += trial.sharedEpochs
}
