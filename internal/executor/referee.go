package executor

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A trial that reaches a rung sooner than this is judged by its pack's rivals alone, which are still fresh.
const staleAfter = 100 * time.Millisecond

// referee applies the sweep's live stopping rule to one running trial. It implements repo.Referee.
type referee struct {
	*task
	ctx   context.Context //nolint:containedctx // it bounds the requests in the background
	began time.Time
	// judged counts the rungs that the trial has been judged at, and posted those that are on the board.
	judged, posted int
	consulted      bool
	consulting     sync.Mutex
	stopped        atomic.Bool
}

// watch gives a trial its referee, if it is to have one.
func (t *task) watch(ctx context.Context) {
	if t.Watched {
		t.checkpoints.Referee = &referee{task: t, ctx: ctx, began: time.Now()}
	}
}

func (r *referee) Stopped() bool { return r.stopped.Load() }

func (r *referee) Report(curves *trial.Result) {
	spec := r.Run.Spec
	last := curves.LastEpoch(spec.Metric)
	if last < spec.Search.Stopping.Rule().Rung(r.judged) {
		return
	}
	losses := spec.Losses(scheduler.Reports(spec, curves))
	if len(losses) <= r.judged {
		return
	}
	r.judged = len(losses)
	if r.Pack.Rivals.Enough(len(losses)-1) || time.Since(r.began) < staleAfter {
		r.judge(r.Pack.Rivals, losses)
	} else {
		r.consulted = true
		go r.consult(losses)
	}
}

func (r *referee) judge(rivals scheduler.Rivals, losses []float64) {
	if rivals.Stops(r.Run.Spec, r.ID, losses) {
		r.stopped.Store(true)
	}
}

// consult judges by the trials that run beside this one too. Training goes on meanwhile,
// and if the store is away, the pack's rivals must do.
func (r *referee) consult(losses []float64) {
	r.consulting.Lock()
	defer r.consulting.Unlock()
	dataset := r.datasetNumber()
	for r.posted < len(losses) && r.Repo.PostReport(r.ctx, r.Run, dataset, r.ID, r.posted, losses[r.posted]) == nil {
		r.posted++
	}
	board, _ := r.Repo.Board(r.ctx, r.Run, dataset)
	r.judge(r.Pack.Rivals.With(board), losses)
}

func (t *task) datasetNumber() int { return slices.Index(t.Run.Spec.DatasetNames(), t.Pack.Dataset) }

// leaveBoard takes back the reports of a trial that has turned out unable to win.
func (t *task) leaveBoard(ctx context.Context, outcome *trial.Outcome) {
	if r, watched := t.checkpoints.Referee.(*referee); watched && r.consulted && scheduler.CannotWin(t.Run.Spec, outcome) {
		_ = t.Repo.WithdrawReports(ctx, t.Run, t.datasetNumber(), t.ID) // at worst it stops a trial that is then revived
	}
}
