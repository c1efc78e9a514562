package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// progressSignal carries a report from a Dataset to its Sweep.
const progressSignal = "dataset-progress"

type report struct {
	Dataset  int               `json:"dataset"`
	Progress protocol.Progress `json:"progress"`
	// Resting is set between two rounds, when Progress has all the time that slots have spent.
	Resting bool             `json:"resting,omitempty"`
	Leader  *protocol.Leader `json:"leader,omitempty"`
}

// tracker adds up the data sets' progress, and shows it.
type tracker struct {
	in    protocol.SweepInput
	total int
	phase string
	// datasets holds the progress of each one's training, and explained that of its explanations.
	datasets, explained []protocol.Progress
	notes               []string
	outcome             *protocol.Outcome
	// leadersSoFar has each data set's, or nil. Once the tables are collected, they have the last word.
	leadersSoFar []*protocol.Leader
	collected    *protocol.Collected
	// Work has been timed from began to updated.
	began, updated time.Time
	// toggles counts pauses and resumptions, of which the last was at toggled.
	paused  bool
	toggles int
	toggled time.Time
	// toldOfIdle is set once noteIdleSlots has.
	toldOfIdle bool
}

func newTracker(in protocol.SweepInput) *tracker {
	n := len(in.Datasets)
	return &tracker{
		in: in, total: in.Trials * n,
		datasets: make([]protocol.Progress, n), explained: make([]protocol.Progress, n), leadersSoFar: make([]*protocol.Leader, n),
	}
}

func sum(parts []protocol.Progress) (all protocol.Progress) {
	for _, p := range parts {
		all.Add(p)
	}
	return all
}

func (t *tracker) enter(ctx workflow.Context, phase string) {
	t.phase, t.began = phase, workflow.Now(ctx)
	t.show(ctx)
}

func (t *tracker) setPaused(ctx workflow.Context, paused bool) {
	if paused == t.paused {
		return
	}
	idle := workflow.Now(ctx).Sub(t.toggled)
	if !paused && t.began.Before(t.toggled) {
		t.began, t.updated = t.began.Add(idle), t.updated.Add(idle)
	}
	t.paused, t.toggles, t.toggled = paused, t.toggles+1, workflow.Now(ctx)
	t.show(ctx)
}

func (t *tracker) update(ctx workflow.Context, dataset int, p protocol.Progress, leader *protocol.Leader) {
	t.notes = protocol.AddNotes(t.notes, p.Notes...)
	p.Notes = nil
	t.updated = workflow.Now(ctx)
	if t.phase == protocol.Explaining {
		t.explained[dataset] = p
	} else {
		t.datasets[dataset] = p
		t.leadersSoFar[dataset] = leader
	}
	t.show(ctx)
}

func (t *tracker) snapshot() protocol.Snapshot {
	s := protocol.Snapshot{Run: t.in.Run.ID, Status: protocol.Running, Phase: t.phase, Pool: t.in.Pool, Metric: t.in.Metric, Leaders: t.leaders(), Notes: t.notes}
	all := sum(t.datasets)
	s.Failures = all.Failures
	s.Failures.Others = false // only a data set's own workflow has a use for it
	explained := sum(t.explained)
	s.Explained = explained.Trials
	if t.outcome != nil {
		s.Status = t.outcome.Status
		s.Trials = t.outcome.Trials
		s.Leaders = t.outcome.Leaders
		return s
	}
	switch {
	case t.paused:
		s.Status = protocol.Paused
	case t.phase == protocol.Explaining:
		if explained.Done > 0 && t.updated.After(t.began) {
			s.SecondsLeft = t.secondsLeft(explained.Work+misjudged(t.explained), explained.Done)
		}
	case all.Trials.Computed > 0 && all.Done > 0 && t.updated.After(t.began):
		// Preparation alone is too short to go by. Data sets not yet planned are taken to be like those that are.
		work := all.Work * float64(t.total-all.Spared) / float64(all.Trials.Total)
		s.SecondsLeft = t.secondsLeft(work+misjudged(t.datasets), all.Done)
	}
	s.Trials = all.Trials
	s.Trials.Total = t.total - all.Spared
	return s
}

// secondsLeft takes the rest of the work to go at the pace of what is done.
func (t *tracker) secondsLeft(work, done float64) *float64 {
	return new(t.updated.Sub(t.began).Seconds() * max(0, work-done) / done)
}

// misjudged is the work to add because the estimates, which guess r, fit some data sets worse than others.
func misjudged(datasets []protocol.Progress) (work float64) {
	all := sum(datasets)
	for _, d := range datasets {
		if d.Trials.Computed > 0 && d.Spent > 0 && d.Done > 0 {
			work += max(0, d.Work-d.Done) * ((d.Spent/d.Done)/(all.Spent/all.Done) - 1)
		}
	}
	return work
}
