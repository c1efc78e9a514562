package starter

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/view"
)

// observation is what can be learnt of a run now.
type observation struct {
	runState
	Created     time.Time           `json:"created"`
	Finished    *time.Time          `json:"finished,omitempty"`
	Phase       string              `json:"phase,omitempty"`
	SecondsLeft *float64            `json:"seconds_left,omitempty"`
	UI          string              `json:"ui,omitempty"`
	Metric      string              `json:"metric,omitempty"`
	Leaders     []protocol.Leader   `json:"leaders,omitempty"`
	Running     []runningTrial      `json:"running,omitempty"`
	Workers     map[string][]string `json:"workers,omitempty"`
	Notes       []string            `json:"notes,omitempty"`
}

func (o *observation) over() bool { return o.Status != protocol.Running && o.Status != protocol.Paused }

// observer asks the store first, and Temporal only about runs that have not ended.
type observer struct {
	*app
	connection *connection
	// away, if set, is why Temporal is not to be asked.
	away error
}

func (o *observer) close() {
	if o.connection != nil {
		o.connection.close()
		o.connection = nil
	}
}

func (o *observer) observe(ctx context.Context, s stored) (observation, error) {
	ended, err := s.repo.Ended(ctx, s.Run)
	if err != nil {
		return unended(s), err
	}
	return o.observeGiven(ctx, s, ended)
}

// unended is what is known of a run before anything says how it stands.
func unended(s stored) observation {
	return observation{runState: stateOf(s.Run.Run, protocol.Outcome{Status: protocol.Running}), Created: s.Created}
}

// observeGiven is observe for a caller that has read the run's end, which is nil if there was none.
func (o *observer) observeGiven(ctx context.Context, s stored, ended *repo.Ended) (seen observation, err error) {
	seen = unended(s)
	if ended == nil {
		if err := o.askTemporal(ctx, s, &seen); err != nil {
			o.close()
			seen.Notes = append(seen.Notes, err.Error())
		}
		if seen.over() { // it may have ended just now
			ended, err = s.repo.Ended(ctx, s.Run)
		}
	}
	switch {
	case err != nil:
	case ended != nil:
		return observeEnded(ctx, s, ended)
	case seen.Trials.Total > 0:
	case seen.over(): // it was killed or terminated, so its journal lacks its last trials
		var leaders view.LeadersSoFar
		seen.Trials, err = s.repo.Recount(ctx, s.Run, leaders.Add)
		seen.Metric = s.Spec.Metric
		seen.Leaders = leaders
	default:
		seen.Trials, err = s.repo.Count(ctx, s.Run)
	}
	return seen, err
}

func observeEnded(ctx context.Context, s stored, ended *repo.Ended) (seen observation, err error) {
	seen = observation{
		runState: stateOf(s.Run.Run, ended.Outcome), Created: s.Created, Finished: &ended.Finished,
		Metric: s.Spec.Metric, Leaders: ended.Leaders, Notes: s.Spec.ShownNotes(ended.Notes),
	}
	// Several commands may record an early end at once, while the workflow still adds trials.
	// The tables follow the journal then. The first release kept none.
	if !ended.Complete() && s.Format > 1 {
		seen.Trials, err = s.repo.Recount(ctx, s.Run, func(*repo.Part) {})
	}
	return seen, err
}

func (o *observer) askTemporal(ctx context.Context, s stored, seen *observation) error {
	e, err := o.latest(ctx, s.Name)
	if err != nil {
		return err
	}
	c := o.connection
	switch known := e != nil && e.memo.Run == s.ID; {
	case known && e.running():
		c.watch(ctx, e, s.Spec.Pool, seen)
	case known && !c.isOrphan(e.memo):
		end := c.await(ctx, e.GetExecution())
		if end.next != "" { // it was reset just now
			return nil
		}
		seen.runState = stateOf(s.Run.Run, end.outcome)
		if end.err != nil {
			status, cause := explain(end.err)
			seen.Status, seen.Error = status, cause.Error()
		}
	case s.Server != o.serverName():
		seen.Notes = append(seen.Notes, "Only the store was asked, since the run was submitted to another Temporal server.")
	case c == nil || time.Since(s.Created) > dialTimeout || known: // a new run is stored just before it starts
		seen.Status = protocol.Interrupted
		seen.Notes = append(seen.Notes, "Nothing is running it; run the same command to go on.")
	}
	return nil
}

// watch fills in what a running workflow says of itself.
func (c *connection) watch(ctx context.Context, e *execution, pool string, seen *observation) {
	now, err := c.snapshot(ctx, e.GetExecution())
	if err == nil {
		seen.Status = now.Status
		seen.Phase = now.Phase
		seen.Trials = now.Trials
		seen.SecondsLeft = now.SecondsLeft
		pool = now.Pool
	}
	standing := c.standing(ctx, e.GetExecution().GetWorkflowId(), pool)
	seen.Metric = now.Metric
	seen.Leaders = now.Leaders
	seen.Running = standing.running
	seen.Workers = standing.workers
	seen.UI = c.link(e.GetExecution())
	seen.Notes = slices.Concat(seen.Notes, standing.notes, now.Notes)
}

// observeNamed turns to Temporal alone if the store is away while the sweep is running.
func (o *observer) observeNamed(ctx context.Context, name, prefix string) (seen observation, err error) {
	s, err := o.findRun(ctx, name, prefix)
	if err == nil {
		seen, err = o.observe(ctx, s)
	}
	if err == nil || isUsersToMend(err) || prefix != "" {
		return seen, err
	}
	if e, _ := o.latest(ctx, name); e.running() {
		seen = observation{Created: e.GetStartTime().AsTime(), Notes: []string{"The store does not answer: " + err.Error()}}
		seen.Name = name
		seen.Run = e.memo.Run
		seen.Status = protocol.Running
		o.connection.watch(ctx, e, protocol.CPUPool, &seen)
		return seen, nil
	}
	return seen, err
}

// latest returns nil if there is no server to ask, or it knows of no such sweep.
func (o *observer) latest(ctx context.Context, name string) (_ *execution, err error) {
	if o.away != nil {
		return nil, o.away
	}
	if o.connection == nil || o.connection.local != nil && o.home().Running() == nil {
		o.close()
		if o.connection, err = o.connect(ctx, slog.DiscardHandler); o.connection == nil || err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return o.connection.latest(ctx, o.project, name)
}
