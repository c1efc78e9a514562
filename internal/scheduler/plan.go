package scheduler

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Plan is the work that a data set needs next.
type Plan struct {
	// Progress counts all the data set's trials, and those already finished.
	protocol.Progress
	Prepare, Train []Pack
	// Round is 0 if there is nothing left to train or to decide. Otherwise it rises as trials finish.
	Round int
	// Later estimates the seconds of a search's rounds after this one.
	Later float64

	// rest is nil unless a grid has more trials than one plan holds; see Batches.
	rest iter.Seq[*Plan]
}

// Seconds estimates the plan's time on one core.
func (p *Plan) Seconds() float64 {
	seconds := p.Later
	for _, pack := range slices.Concat(p.Prepare, p.Train) {
		seconds += pack.Seconds
	}
	return seconds
}

// Epochs counts those of the trials that are to be trained, and among them those that one takes over from another.
func (p *Plan) Epochs(length string) (all, shared int) {
	for _, pack := range p.Train {
		shared += pack.SharedEpochs
		for _, item := range pack.Items {
			all += item.Params.Int(length)
		}
	}
	return all, shared
}

// Bytes estimates the memory of the largest pack.
func (p *Plan) Bytes() (bytes float64) {
	for _, pack := range slices.Concat(p.Prepare, p.Train) {
		bytes = max(bytes, pack.Bytes())
	}
	return bytes
}

// Plan prices and packs the trials that are waiting. The data set has a name and a shape.
func (s *State) Plan(declared *study.Study, dataset string, shape study.Shape) *Plan {
	return s.planInBatches(declared, dataset, shape, batchSize)
}

func (s *State) planInBatches(declared *study.Study, dataset string, shape study.Shape, size int) *Plan {
	plan := &Plan{Progress: s.Progress()}
	var first []pending
	for first = range s.waitingInBatches(size) {
		break
	}
	if first == nil && (s.Spec.Search == nil || s.Over()) {
		return plan
	}
	plan.Round = 1 + s.outcomes.Len()
	price := func(c sweep.Config, rung int) *study.Cost { return s.price(declared, shape, c, rung) }
	s.pack(plan, s.workOf(first, newWork(declared, dataset), price))
	if !plan.Failures.Others {
		plan.Train = scoutsFirst(plan.Train)
	}
	if s.Spec.Search != nil && len(s.candidates) > 0 {
		plan.Later = s.later(price)
	}
	if s.Spec.Search != nil || len(first) == s.Total()-s.outcomes.Len() {
		return plan
	}
	plan.rest = func(yield func(*Plan) bool) {
		isFirst := true
		for batch := range s.waitingInBatches(size) {
			if isFirst {
				isFirst = false
				continue
			}
			next := &Plan{}
			s.pack(next, s.workOf(batch, newWork(declared, dataset), price))
			if !yield(next) {
				return
			}
		}
	}
	return plan
}

// workOf adds some trials to empty work. Neighbours with the same parameters share a price.
func (s *State) workOf(waiting []pending, w *work, price func(sweep.Config, int) *study.Cost) *work {
	var cost *study.Cost
	for i, t := range waiting {
		if i == 0 || !maps.Equal(t.Params, waiting[i-1].Params) {
			cost = price(t.Params, t.rung)
		}
		w.add(s.item(t), cost)
	}
	return w
}

// TrialsPerPack returns how many trials an async search should put into each of some packs. Trials that
// are quicker than an activity share one, as long as they are few beside those that it has learnt from.
func (s *State) TrialsPerPack(declared *study.Study, shape study.Shape, packs int) int {
	if s.Spec.Device == sweep.CUDA && declared.Together {
		return gpuLeast
	}
	if len(s.candidates) == 0 || packs <= 0 {
		return 1
	}
	const learntPerPending = 8
	latest := s.candidates[len(s.candidates)-1].granted()[0]
	fitting := leastSeconds / declared.Estimate(latest.Params, shape).Seconds
	return max(1, int(min(fitting, float64(s.outcomes.Len()/(learntPerPending*packs)))))
}

func (s *State) item(t pending) Item {
	provisional := s.Provisional(t.rung)
	watched := s.Spec.Stopping().Live() && t.Seed == s.Spec.Seeds[0] && !s.revived[t.ID]
	resumes := s.HasCheckpoint != nil && s.HasCheckpoint(t.Trial)
	return Item{Trial: t.Trial, Provisional: provisional, Keep: provisional || s.Spec.KeepCheckpoints, Watched: watched, Resumes: resumes}
}

func (s *State) pack(plan *Plan, w *work) {
	if s.Spec.Search != nil && s.Spec.Search.Async {
		w.leastPacks = s.packs
	}
	w.slots = s.PoolSize
	together := s.Spec.Device == sweep.CUDA && w.study.Together
	if !together {
		w.growTrees()
	}
	plan.Prepare, plan.Train = w.packs()
	if together {
		plan.Train = w.gpuPacks()
	} else if !s.Spec.KeepCheckpoints { // or a longer trial goes on from a shorter one
		longestFirst(plan.Train)
	}
	if s.Spec.Stopping().Live() {
		rivals := s.rivals()
		for i := range plan.Train {
			plan.Train[i].Rivals = rivals
		}
	}
}

// later estimates the seconds of a search's work beyond the trials that are waiting. It is taken to be like the latest candidates'.
func (s *State) later(price func(sweep.Config, int) *study.Cost) (seconds float64) {
	const sample = 16
	latest := s.candidates[max(0, len(s.candidates)-sample):]
	priceAt := func(rung int) (mean float64) {
		for _, c := range latest {
			mean += price(s.Spec.Shortened(c.params, s.rungs[rung]), rung).Seconds / float64(len(latest))
		}
		return mean
	}
	running := 0
	for id := range s.started {
		if s.outcomes.Get(id) == nil {
			running++
		}
	}
	seconds = float64(running) * priceAt(0)
	if s.concluded {
		return seconds
	}
	expected := float64(len(s.candidates))
	if !s.closed() {
		expected = float64(s.budget())
	}
	if limit := s.Spec.Search.Time; limit > 0 && s.elapsed > 0 { // at the pace so far
		expected = min(expected, float64(len(s.candidates))*max(1, limit.Seconds()/s.elapsed))
	}
	for rung := range s.rungs {
		reached := 0
		for _, c := range s.candidates {
			if c.rung() >= rung {
				reached++
			}
		}
		seconds += max(0, expected-float64(reached)) * float64(s.firstSeeds()) * priceAt(rung)
		if stop := s.Spec.Stopping(); stop.Is(sweep.Halving) {
			expected = math.Ceil(expected / float64(stop.Factor))
		}
	}
	return seconds
}

// price estimates a trial at a rung, where it goes on from the rung before.
func (s *State) price(declared *study.Study, shape study.Shape, c sweep.Config, rung int) *study.Cost {
	if rung == 0 {
		return new(declared.Estimate(c, shape))
	}
	cost := declared.Estimate(s.Spec.Shortened(c, s.rungs[rung]), shape)
	cost.Seconds *= 1 - float64(s.rungs[rung-1])/float64(s.rungs[rung])
	cost.Path = nil
	return &cost
}

// PackExplanations packs trials that each lack some explanations. price estimates one of those.
func PackExplanations(declared *study.Study, dataset string, items []Item, price func(sweep.Config, sweep.Job) study.Cost) []Pack {
	w := newWork(declared, dataset)
	for _, item := range items {
		var all study.Cost
		for _, job := range item.Jobs { // they run one after another
			cost := price(item.Params, job)
			cost.Seconds += all.Seconds
			cost.Bytes = max(cost.Bytes, all.Bytes)
			all = cost
		}
		w.add(item, &all)
	}
	_, packs := w.packs()
	return packs
}
