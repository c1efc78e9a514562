package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
)

// A pack should take far longer than the few milliseconds that an activity
// costs, and yet leave enough packs to keep many slots busy to the end.
const (
	wantedPacks  = 64
	leastSeconds = 0.1
	mostSeconds  = 2
	mostTrials   = 500
)

// packSeconds is what a pack should take of some work.
func (w *work) packSeconds(total float64) float64 {
	seconds := min(max(total/wantedPacks, leastSeconds), mostSeconds)
	if w.leastPacks > 0 {
		return min(seconds, total/float64(w.leastPacks))
	}
	return seconds
}

// longestFirst moves the packs with a long trial to the front, or one of them would be left to run alone at the end.
// Those within a factor of two keep their order, in which neighbours share their inputs.
func longestFirst(packs []Pack) {
	class := func(p Pack) float64 { return math.Ceil(math.Log2(max(p.Seconds/mostSeconds, 1))) }
	slices.SortStableFunc(packs, func(a, b Pack) int { return cmp.Compare(class(b), class(a)) })
}

type priced struct {
	Item
	cost *study.Cost
	// follows is set if the trial scores the training of the one before it.
	follows bool
	// tree is equal for the trials whose paths may start alike. The others tell of the start that it has in common with the one before it.
	tree          int
	sharedEpochs  int
	sharedSeconds float64
}

// group holds trials that share their inputs.
type group struct {
	key    string
	trials []priced
	// needs has the first trial with each need.
	needs []priced
	met   map[string]bool
}

// work gathers unfinished trials by group, in order of appearance.
type work struct {
	study   *study.Study
	dataset string
	groups  []*group
	byKey   map[string]*group
	seconds float64
	// leastPacks, if set, is the number of free slots that the work is for.
	leastPacks int
	// slots is the PoolSize of State.
	slots int
}

func newWork(s *study.Study, dataset string) *work {
	return &work{study: s, dataset: dataset, byKey: map[string]*group{}}
}

func (w *work) add(item Item, cost *study.Cost) {
	item.Bytes = cost.Bytes
	if cost.Path != nil && (item.Watched || item.Earlier != nil) { // it trains in a way of its own
		alone := *cost
		alone.Path = nil
		cost = &alone
	}
	key := item.ID
	need := ""
	if w.study.Preparation != nil {
		key, need = w.study.Preparation(item.Trial)
	}
	g := w.byKey[key]
	if g == nil {
		g = &group{key: key, met: map[string]bool{}}
		w.byKey[key] = g
		w.groups = append(w.groups, g)
	}
	if !g.met[need] {
		g.met[need] = true
		g.needs = append(g.needs, priced{Item: item, cost: cost})
	}
	next := priced{Item: item, cost: cost}
	if n := len(g.trials); n > 0 && w.study.TrainAlike != nil && w.study.TrainAlike(g.trials[n-1].Trial, item.Trial) {
		scoring := *cost
		scoring.Seconds = 0
		next = priced{Item: item, cost: &scoring, follows: true}
	}
	g.trials = append(g.trials, next)
	w.seconds += next.cost.Seconds
}

// packs keeps a group's preparations in one pack, so that no two workers
// compute what its needs have in common.
func (w *work) packs() (prepare, train []Pack) {
	if w.study.Unprepared || w.study.Preparation == nil {
		return nil, w.wholeGroups()
	}
	target := w.packSeconds(w.seconds)
	walk := w.newWalk(target)
	for _, g := range w.groups {
		prepare = w.open(prepare, g.shared(), target)
		last := &prepare[len(prepare)-1]
		last.Seconds += g.shared()
		for _, p := range g.needs {
			last.Items = append(last.Items, Item{Trial: p.Trial})
			last.Seconds += p.cost.NeedSeconds
			// Data that could not be trained on is refused before it is prepared.
			last.DataBytes = max(last.DataBytes, p.cost.PrepareBytes, p.cost.SharedBytes)
		}
		for _, p := range g.trials {
			inputs := g.key + " " + p.cost.Inputs
			if !p.follows && walk.goesOn(p, train, target) {
				train[len(train)-1].addBranch(p, inputs)
				continue
			}
			if !p.follows {
				train = w.open(train, p.cost.Seconds, target)
			}
			train[len(train)-1].add(p, inputs)
		}
	}
	return prepare, train
}

// wholeGroups packs the trials of a study that prepares nothing ahead.
func (w *work) wholeGroups() (train []Pack) {
	total := w.seconds
	for _, g := range w.groups {
		total += g.shared()
	}
	target := w.packSeconds(total)
	for _, g := range w.groups {
		for part := range slices.Chunk(g.trials, mostTrials) {
			train = w.open(train, g.shared()+part[0].cost.Seconds, target)
			last := &train[len(train)-1]
			last.Seconds += g.shared()
			for _, p := range part {
				last.add(p, p.Data+" "+p.cost.Inputs)
			}
		}
	}
	return train
}

// shared is the time that the group's trials spend once between them.
func (g *group) shared() float64 { return g.needs[0].cost.GroupSeconds }

// open makes sure that the last pack has room for some more seconds.
func (w *work) open(packs []Pack, seconds, target float64) []Pack {
	if n := len(packs); n == 0 || packs[n-1].Seconds+seconds > target || len(packs[n-1].Items) >= mostTrials {
		return append(packs, Pack{Dataset: w.dataset})
	}
	return packs
}
