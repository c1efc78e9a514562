package planner

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// A pack should take far longer than the few milliseconds that an activity
// costs, and yet leave enough packs to keep many slots busy to the end.
const (
	wantedPacks               = 64
	leastSeconds, mostSeconds = 0.1, 2
	mostTrials                = 500
)

// packSeconds is what a pack should take of some work.
func packSeconds(total float64) float64 {
	return min(max(total/wantedPacks, leastSeconds), mostSeconds)
}

type priced struct {
	trial sweep.Trial
	cost  *study.Cost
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
}

func newWork(s *study.Study, dataset string) *work {
	return &work{study: s, dataset: dataset, byKey: map[string]*group{}}
}

func (w *work) add(t sweep.Trial, cost *study.Cost) {
	key, need := t.ID, ""
	if w.study.Preparation != nil {
		key, need = w.study.Preparation(t)
	}
	g := w.byKey[key]
	if g == nil {
		g = &group{key: key, met: map[string]bool{}}
		w.byKey[key], w.groups = g, append(w.groups, g)
	}
	if !g.met[need] {
		g.met[need], g.needs = true, append(g.needs, priced{t, cost})
	}
	g.trials, w.seconds = append(g.trials, priced{t, cost}), w.seconds+cost.Seconds
}

// packs keeps a group's preparations in one pack, so that no two workers
// compute what its needs have in common.
func (w *work) packs() (prepare, train []Pack) {
	if w.study.Unprepared || w.study.Preparation == nil {
		return nil, w.wholeGroups()
	}
	target := packSeconds(w.seconds)
	for _, g := range w.groups {
		prepare = w.open(prepare, g.shared(), target)
		last := &prepare[len(prepare)-1]
		last.Seconds += g.shared()
		for _, p := range g.needs {
			last.Items, last.Seconds = append(last.Items, Item{Trial: p.trial}), last.Seconds+p.cost.NeedSeconds
			// Data that could not be trained on is refused before it is prepared.
			last.DataBytes = max(last.DataBytes, p.cost.PrepareBytes, p.cost.SharedBytes)
		}
		for _, p := range g.trials {
			train = w.open(train, p.cost.Seconds, target)
			train[len(train)-1].add(p, g.key+" "+p.cost.Inputs)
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
	target := packSeconds(total)
	for _, g := range w.groups {
		for part := range slices.Chunk(g.trials, mostTrials) {
			train = w.open(train, g.shared()+part[0].cost.Seconds, target)
			last := &train[len(train)-1]
			last.Seconds += g.shared()
			for _, p := range part {
				last.add(p, p.trial.Data+" "+p.cost.Inputs)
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

func (p *Pack) add(item priced, inputs string) {
	if len(p.Items) == 0 {
		p.DataKey = inputs
	} else if p.DataKey != inputs {
		p.DataKey = ""
	}
	p.Items, p.Seconds = append(p.Items, Item{Trial: item.trial, Bytes: item.cost.Bytes}), p.Seconds+item.cost.Seconds
	p.DataBytes = max(p.DataBytes, item.cost.SharedBytes)
}
