// Package simulation runs a search on a simulated pool with a simulated clock, as the
// workflow would. Tests and benchmarks use it where real slots would be too few or too slow.
package simulation

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Pool describes the workers.
type Pool struct {
	// Slots returns their number at a time, which is at least 1.
	Slots func(now float64) int
	// Train returns a trial's outcome and its seconds.
	Train func(scheduler.Item, scheduler.Rivals) (*trial.Outcome, float64)
	// Delay returns the seconds that a round of decisions takes. It must call decide once.
	Delay func(decide func()) float64
}

// Run is a search under way.
type Run struct {
	*scheduler.State
	Pool
	Journal []trial.Event
	Now     float64
	// Trained counts the trials that have started.
	Trained int
	// BusyShare is the share of the slots' time that was used until the last trial started.
	BusyShare float64

	queue   []job
	running []job
	ended   []*trial.Outcome
	// decided has the jobs of the decisions under way, which are known at decidedAt.
	decided   []job
	decidedAt float64
	stale     bool

	used, offered       float64
	steerSeconds, spent float64
	finished            int
	countedUntil        float64
}

type job struct {
	scheduler.Item
	rivals  scheduler.Rivals
	outcome *trial.Outcome
	seconds float64
	endsAt  float64
}

// Start goes on from a journal, which may be empty. Trials that it leaves unfinished are started again.
func Start(state *scheduler.State, pool Pool, journal []trial.Event) *Run {
	r := &Run{State: state, Pool: pool, decidedAt: math.Inf(1), stale: true}
	r.add(journal...)
	r.queue = r.plan()
	return r
}

func (r *Run) add(events ...trial.Event) {
	for _, e := range events {
		r.Apply(e)
	}
	r.Journal = append(r.Journal, events...)
}

var unpriced = &study.Study{Estimate: func(sweep.Config, study.Shape) study.Cost { return study.Cost{Seconds: 60} }}

func (r *Run) plan() (jobs []job) {
	for _, pack := range r.Plan(unpriced, "", study.Shape{}).Train {
		for _, item := range pack.Items {
			jobs = append(jobs, job{Item: item, rivals: pack.Rivals})
		}
	}
	return jobs
}

// Step moves the clock to the next event. It returns false once nothing is left to happen.
func (r *Run) Step() bool {
	r.fill()
	if r.stale && math.IsInf(r.decidedAt, 1) && (r.Spec.Search.Async || len(r.queue)+len(r.running) == 0) {
		r.steer()
	}
	next := r.decidedAt
	if len(r.running) > 0 {
		next = min(next, r.running[0].endsAt)
	}
	if math.IsInf(next, 1) {
		return false
	}
	r.used += float64(len(r.running)) * (next - r.Now)
	r.offered += float64(max(r.Slots(r.Now), len(r.running))) * (next - r.Now)
	r.Now = next
	if next == r.decidedAt {
		r.queue = append(r.queue, r.decided...)
		r.decidedAt = math.Inf(1)
		return true
	}
	r.ended = append(r.ended, r.running[0].outcome)
	r.spent += r.running[0].seconds
	r.finished++
	r.running = r.running[1:]
	r.stale = true
	return true
}

// Finish steps to the end.
func (r *Run) Finish() *Run {
	for r.Step() {
	}
	return r
}

func (r *Run) fill() {
	for len(r.queue) > 0 && len(r.running) < r.Slots(r.Now) {
		j := r.queue[0]
		r.queue = r.queue[1:]
		j.outcome, j.seconds = r.Train(j.Item, j.rivals)
		j.endsAt = r.Now + j.seconds
		at, _ := slices.BinarySearchFunc(r.running, j, func(a, b job) int { return cmp.Compare(a.endsAt, b.endsAt) })
		r.running = slices.Insert(r.running, at, j)
		r.Trained++
		r.BusyShare = r.used / r.offered
	}
}

func (r *Run) steer() {
	packSeconds := 2.0
	if r.finished > 0 {
		packSeconds = r.spent / float64(r.finished)
	}
	room := protocol.Wanted(r.Slots(r.Now), r.steerSeconds, packSeconds) - len(r.queue) - len(r.running)
	seconds := r.Delay(func() {
		for _, outcome := range r.ended {
			r.add(trial.Event{Finished: outcome})
		}
		if r.Spec.Search.Time > 0 && r.Now > r.countedUntil {
			r.add(trial.Event{Elapsed: r.Elapsed() + r.Now - r.countedUntil})
			r.countedUntil = r.Now
		}
		r.TakeAsStarted()
		r.Offer(room, 1)
		for decision, made := r.Decide(); made; decision, made = r.Decide() {
			r.add(decision)
		}
		r.decided = r.plan()
	})
	r.ended = nil
	r.stale = false
	r.steerSeconds = protocol.Smooth(r.steerSeconds, seconds)
	r.decidedAt = r.Now + seconds
}
