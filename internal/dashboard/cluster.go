package dashboard

import (
	"context"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// Cluster is what the dashboard asks of Temporal. The commands answer, so that a page and a terminal agree.
// It must be safe for concurrent use, and quick while Temporal is away.
type Cluster interface {
	// Reach returns nil if Temporal answers, and otherwise an error that says what to do.
	Reach(ctx context.Context) error
	// Observe is `pcsweep status`. Without Temporal it tells what the store knows.
	Observe(ctx context.Context, run *repo.Run) (Observation, error)
	// Act steers a sweep's latest run, and says what it has done.
	Act(ctx context.Context, run *repo.Run, action Action) (string, error)
	// CancelTrial is `pcsweep cancel --trial`.
	CancelTrial(ctx context.Context, run *repo.Run, id string) (string, error)
	// Workers returns none while Temporal is away.
	Workers(ctx context.Context) ([]Worker, error)
	// Schedule returns the state of a schedule, such as "active", and its next times.
	Schedule(ctx context.Context, name repo.Name) (state string, next []time.Time, err error)
}

// Refusal is the error of an action that the state of the run, or of Temporal, does not allow.
type Refusal struct{ Cause error }

func (r Refusal) Error() string { return r.Cause.Error() }

// Action is something that is done to a run.
type Action string

// The actions. Retry submits the sweep again, which computes only what has no result.
const (
	Pause  Action = "pause"
	Resume Action = "resume"
	Cancel Action = "cancel"
	Retry  Action = "retry"
)

// Observation is how a run stands now.
type Observation struct {
	Status      protocol.Status   `json:"status" enum:"running,paused,completed,failed,cancelled,interrupted,skipped"`
	Phase       string            `json:"phase,omitempty"`
	Trials      protocol.Counts   `json:"trials"`
	SecondsLeft *float64          `json:"seconds_left,omitempty"`
	Finished    *time.Time        `json:"finished,omitempty"`
	Error       string            `json:"error,omitempty"`
	Leaders     []protocol.Leader `json:"leaders"`
	Notes       []string          `json:"notes"`
	Running     []RunningTrial    `json:"running"`
	Unserved    []string          `json:"unserved_pools" doc:"The run's pools that have no worker"`
	TemporalUI  string            `json:"temporal_ui,omitempty" doc:"The address of the run's workflow"`
}

func (o Observation) over() bool { return o.Status != protocol.Running && o.Status != protocol.Paused }

// RunningTrial is a trial as its worker last told of it.
type RunningTrial struct {
	Trial  string   `json:"trial"`
	Worker string   `json:"worker"`
	Epoch  int      `json:"epoch,omitempty"`
	Score  *float64 `json:"score,omitempty"`
}

// Worker is a line of `pcsweep workers`.
type Worker struct {
	Name    string   `json:"name"`
	State   string   `json:"state" enum:"ready,aside,lost,stopped"`
	Pools   []string `json:"pools"`
	Busy    int      `json:"busy_slots"`
	Slots   int      `json:"slots"`
	Memory  int64    `json:"memory_bytes"`
	GPUs    float64  `json:"gpus"`
	Version string   `json:"version"`
	Causes  []string `json:"causes" doc:"Why it takes no work, or none of some sweep"`
}
