package activities

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Temporal gives an attempt up after ten seconds without a heartbeat, so that a dead worker is soon noticed.
// But after an absence of its own it gives up every attempt, although their packs are still running.
// Such a pack is an orphan. Its worker tells the cluster so, and goes on; whoever gets the next attempt
// leaves that open; and the orphan heartbeats and completes the activity by its id.

const (
	// Cancellation arrives with a heartbeat's answer.
	heartbeatInterval = time.Second
	heartbeatTimeout  = 4 * time.Second
	// An orphan makes sure this often that nobody else has started its pack.
	orphanInterval = 5 * time.Second
)

var errSuperseded = errors.New("the activity has ended, or has gone to another worker")

// attempt keeps one attempt at an activity alive.
type attempt struct {
	info activity.Info
	ref  protocol.Run
	pool string
	// member is nil outside a worker, where the SDK sends the heartbeats.
	member *cluster.Member
	// running has the keys of the packs that this process runs.
	running *sync.Map
	// previous is the last heartbeat of the attempts before.
	previous protocol.Heartbeat
	// checkedAt is zero unless this is an orphan. Only the heartbeats' goroutine writes it.
	checkedAt time.Time

	mu   sync.Mutex
	beat protocol.Heartbeat
}

func newAttempt(ctx context.Context, a *Activities, run protocol.Run) *attempt {
	t := &attempt{info: activity.GetInfo(ctx), ref: run, running: &a.running, pool: protocol.ControlPool}
	if activity.HasHeartbeatDetails(ctx) {
		_ = activity.GetHeartbeatDetails(ctx, &t.previous) // another release's may not fit
	}
	t.beat = protocol.Heartbeat{Returned: t.previous.Returned, FailedOn: t.previous.FailedOn}
	if a.config.Host == nil {
		return t
	}
	t.member = a.config.Host.Member()
	t.beat.Worker = t.member.Name
	for _, pool := range t.member.Self().Pools {
		if protocol.TaskQueue(pool) == t.info.TaskQueue {
			t.pool = pool
		}
	}
	return t
}

func (t *attempt) key() string { return t.info.WorkflowExecution.RunID + " " + t.info.ActivityID }

func (t *attempt) isPack() bool {
	return strings.HasSuffix(t.info.ActivityType.Name, protocol.PackSuffix)
}

// afterDeath reports whether an earlier attempt has ended without a word, as when its worker dies.
func (t *attempt) afterDeath() bool { return int(t.info.Attempt)-1 > t.previous.Returned }

func (t *attempt) update(change func(*protocol.Heartbeat)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.beat)
}

func (t *attempt) details() protocol.Heartbeat {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.beat
}

// runsElsewhere reports whether an earlier attempt at this pack is still running, or may be.
func (t *attempt) runsElsewhere(ctx context.Context) bool {
	if t.member == nil || !t.isPack() || !t.afterDeath() {
		return false
	}
	if _, here := t.running.Load(t.key()); here {
		return true
	}
	others, _ := t.member.Others(ctx) // without them, only this worker's orphans are known
	if slices.ContainsFunc(others, func(w protocol.Worker) bool { return w.Alive() && slices.Contains(w.Orphans, t.key()) }) {
		return true
	}
	// Its worker may be about to speak up. If not, this attempt times out like the last.
	return t.member.Regrouping() && !t.previous.Ended && t.previous.Worker != "" && t.previous.Worker != t.member.Name
}

// keepAlive sends heartbeats until stop is called, and returns a context that ends once the work is no longer wanted.
// It bypasses the SDK, which cancels an activity as soon as one heartbeat finds Temporal away.
func (t *attempt) keepAlive(ctx context.Context) (work context.Context, stop func()) {
	work, cancel := context.WithCancelCause(ctx)
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))
	t.running.Store(t.key(), t)
	var loop sync.WaitGroup
	loop.Go(func() {
		for {
			select {
			case <-time.After(heartbeatInterval):
			case <-beating.Done():
				return
			}
			if err := t.heartbeat(beating); err != nil {
				t.running.CompareAndDelete(t.key(), t)
				cancel(err)
				return
			}
		}
	})
	return work, sync.OnceFunc(func() {
		stopBeating()
		loop.Wait()
		t.running.CompareAndDelete(t.key(), t)
		cancel(nil)
	})
}

// heartbeat returns an error only if the work should stop.
func (t *attempt) heartbeat(ctx context.Context) error {
	if t.member == nil {
		activity.RecordHeartbeat(ctx, t.details())
		return nil
	}
	request, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	var err error
	if !t.isOrphan() {
		err = t.member.Client.RecordActivityHeartbeat(request, t.info.TaskToken, t.details())
		if cluster.IsNotFound(err) && !t.isPack() {
			return errSuperseded
		}
	}
	if t.isOrphan() || cluster.IsNotFound(err) {
		err = t.heartbeatAsOrphan(request)
	}
	if temporal.IsCanceledError(err) || errors.Is(err, errSuperseded) || errors.Is(err, activity.ErrActivityPaused) || errors.Is(err, activity.ErrActivityReset) {
		return err
	}
	if err != nil && ctx.Err() == nil {
		t.member.NoteAbsence()
	}
	return nil
}

func (t *attempt) isOrphan() bool { return !t.checkedAt.IsZero() }

func (t *attempt) heartbeatAsOrphan(ctx context.Context) error {
	if time.Since(t.checkedAt) > orphanInterval {
		if err := t.checkStillWanted(ctx); err != nil {
			return err
		}
		if !t.isOrphan() {
			t.member.Update(func(w *protocol.Worker) { w.Orphans = append(w.Orphans, t.key()) })
		}
		t.checkedAt = time.Now()
	}
	execution := t.info.WorkflowExecution
	err := t.member.Client.RecordActivityHeartbeatByID(ctx, t.info.Namespace, execution.ID, execution.RunID, t.info.ActivityID, t.details())
	if cluster.IsNotFound(err) { // the next attempt is still in the queue
		return nil
	}
	return err
}

// checkStillWanted returns errSuperseded unless the activity is open, and no other worker has begun it.
func (t *attempt) checkStillWanted(ctx context.Context) error {
	execution := t.info.WorkflowExecution
	described, err := t.member.Client.DescribeWorkflowExecution(ctx, execution.ID, execution.RunID)
	if err != nil && !cluster.IsNotFound(err) {
		return err
	}
	if described.GetWorkflowExecutionInfo().GetStatus() != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return errSuperseded
	}
	for _, pending := range described.GetPendingActivities() {
		if pending.GetActivityId() != t.info.ActivityID || pending.GetState() == enumspb.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED {
			continue
		}
		var last protocol.Heartbeat
		_ = converter.GetDefaultDataConverter().FromPayloads(pending.GetHeartbeatDetails(), &last) // there may be none yet
		if last.Worker == "" || last.Worker == t.member.Name || last.Ended {
			return nil
		}
	}
	return errSuperseded
}

// end does what the SDK cannot: it completes an orphan, and leaves a failed attempt's history to the next.
// If either fails, the activity is retried, and finds its results stored.
func (t *attempt) end(ctx context.Context, out any, failure error) {
	if t.member == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeatTimeout)
	defer cancel()
	switch {
	case t.isOrphan():
		execution := t.info.WorkflowExecution
		if failure == nil {
			_ = t.member.Client.CompleteActivityByID(ctx, t.info.Namespace, execution.ID, execution.RunID, t.info.ActivityID, out, nil)
		}
		t.member.Update(func(w *protocol.Worker) {
			w.Orphans = slices.DeleteFunc(w.Orphans, func(key string) bool { return key == t.key() })
		})
	case failure != nil:
		last := t.details()
		last.Waiting = ""
		last.Ended = true
		last.Returned++
		_ = t.member.Client.RecordActivityHeartbeat(ctx, t.info.TaskToken, last)
	}
}
