package starter

import (
	"context"
	"log/slog"
	"time"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// observation is what can be learnt of a run now.
type observation struct {
	runState
	Created     time.Time  `json:"created"`
	Finished    *time.Time `json:"finished,omitempty"`
	Phase       string     `json:"phase,omitempty"`
	SecondsLeft *float64   `json:"seconds_left,omitempty"`
	UI          string     `json:"ui,omitempty"`
	Notes       []string   `json:"notes,omitempty"`
}

func (o *observation) over() bool { return o.Status != protocol.Running && o.Status != protocol.Paused }

// observer asks the store first, and Temporal only about runs that have not ended.
type observer struct {
	*app
	connection *connection
}

func (o *observer) close() {
	if o.connection != nil {
		o.connection.close()
		o.connection = nil
	}
}

func (o *observer) observe(ctx context.Context, s stored) (observation, error) {
	seen := observation{Created: s.Created}
	ended, err := s.ledger.Ended(ctx, s.Run)
	if err != nil {
		return seen, err
	} else if ended != nil {
		seen.runState, seen.Finished, seen.Notes = stateOf(s.Run.Run, ended.Outcome), &ended.Finished, ended.Notes
		return seen, nil
	}
	seen.runState = stateOf(s.Run.Run, protocol.Outcome{Status: protocol.Running})
	if err := o.askTemporal(ctx, s, &seen); err != nil {
		o.close()
		seen.Notes = append(seen.Notes, err.Error())
	}
	if seen.Trials.Total == 0 {
		seen.Trials, err = analysis.Count(ctx, s.ledger, s.Run, s.study.Study)
	}
	return seen, err
}

func (o *observer) askTemporal(ctx context.Context, s stored, seen *observation) (err error) {
	var e *execution
	if o.connection == nil || o.connection.local != nil && o.home().Running() == nil {
		o.close()
		if o.connection, err = o.connect(ctx, slog.DiscardHandler); err != nil {
			return err
		}
	}
	c := o.connection
	if c != nil {
		if e, err = c.latest(ctx, s.Project, s.Name); err != nil {
			return err
		}
	}
	switch known := e != nil && e.Run == s.ID; {
	case known && e.running() && !c.isOrphan(e.memo):
		if seen.UI = c.link(e.GetExecution()); c.local == nil {
			seen.Notes = c.unserved(ctx, s.Spec.Pool)
		}
		if now, err := c.snapshot(ctx, e.GetExecution()); err == nil {
			seen.Status, seen.Phase, seen.Trials, seen.SecondsLeft = now.Status, now.Phase, now.Trials, now.SecondsLeft
			seen.Notes = append(seen.Notes, now.Notes...)
		}
	case known && !e.running() && !c.isOrphan(e.memo):
		end := c.await(ctx, e.GetExecution())
		if seen.runState = stateOf(s.Run.Run, end.outcome); end.err != nil {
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
