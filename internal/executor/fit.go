package executor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Refusal is the error of a worker that cannot serve a run, however often it is asked. Another worker may.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }

func (r *Refusal) Unwrap() error { return r.Cause }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return &Refusal{fmt.Errorf(format, args...)} }

// ErrYielded is the error of a pack that has given up waiting here, since another worker has room for it.
var ErrYielded = errors.New("another worker has room for this")

// Total returns all that the worker has. Counting its GPUs opens them.
func (e *Executor) Total(withGPUs bool) protocol.Resources {
	total := protocol.Resources{CPUs: e.config.Slots, Memory: e.config.Memory}
	if withGPUs {
		if pool, err := e.gpus(); err == nil {
			total.GPUs = float64(len(pool.devices))
		}
	}
	return total
}

// Free returns what a pack could have at once. It is nothing while others are waiting.
func (e *Executor) Free(withGPUs bool) protocol.Resources {
	if e.waiting.Load() > 0 {
		return protocol.Resources{}
	}
	free := protocol.Resources{CPUs: e.config.Slots - int(e.busy.Load()), Memory: e.memory.Free()}
	if withGPUs {
		if pool, err := e.gpus(); err == nil {
			free.GPUs = pool.available()
		}
	}
	return free
}

// checkFit refuses a pack that could never start here.
func (x *execution) checkFit() error {
	config := x.executor.config
	if x.Run.Spec.Command != nil && config.Programs == nil {
		return Refuse("the sweep runs a command, and the worker was started without --allow-commands; add that flag, or name another `pool`")
	}
	if x.need.CPUs > config.Slots {
		return Refuse("a trial asks for %d cpus, and the worker has %s; see --slots and `resources`", x.need.CPUs, phrase.Count(config.Slots, "slot"))
	}
	budget := phrase.Bytes(float64(config.Memory))
	if x.need.Memory > config.Memory {
		return Refuse("a trial asks for %s of memory, and the worker's budget is %s; see --memory and `resources`", phrase.Bytes(float64(x.need.Memory)), budget)
	}
	if x.Pack.DataBytes > float64(config.Memory) {
		return &Refusal{format.Errorf("the data set %q needs about %s of memory on a worker, whose budget is %s; give it more with --memory, or use less data",
			x.Pack.Dataset, phrase.Bytes(x.Pack.DataBytes), budget)}
	}
	if x.need.GPUs == 0 {
		return nil
	}
	pool, err := x.executor.gpus()
	if err != nil {
		return Refuse("the sweep asks for the device cuda, and the worker has no GPU: %w", err)
	}
	if x.need.GPUs > float64(len(pool.devices)) {
		return Refuse("a trial asks for %v gpus, and the worker has %d; see `resources`", x.need.GPUs, len(pool.devices))
	}
	return nil
}

// Unfit says why some of a job's trials would be failed rows on this worker, and the least memory that
// a worker needs to do better. The cause is nil if they all fit.
func (e *Executor) Unfit(job *Job) (memory int64, cause error) {
	smallest := math.Inf(1)
	for _, item := range job.Pack.Items {
		if item.Bytes > float64(e.config.Memory) {
			smallest = min(smallest, item.Bytes)
		}
	}
	if !math.IsInf(smallest, 1) {
		return int64(min(smallest, 1<<62)), fmt.Errorf("a trial needs about %s of memory, and the worker's budget is %s; see --memory",
			phrase.Bytes(smallest), phrase.Bytes(float64(e.config.Memory)))
	}
	return 0, nil
}

// weight is how many of the worker's slots a pack rules out: by its cores, its memory or its GPUs, whichever are scarcest.
func (x *execution) weight() int {
	total := x.executor.Total(x.need.GPUs > 0)
	return total.CPUs / max(1, total.Holds(x.need))
}

// waitFor calls acquire. Should that take a while, it says what the pack waits for, and yields the pack to a worker that has room.
func (x *execution) waitFor(ctx context.Context, what string, acquire func(context.Context) error) error {
	const patience = 3 * time.Second
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for {
			select {
			case <-time.After(patience):
			case <-ctx.Done():
				return
			}
			x.Observer.Waiting("waits for " + what)
			need := x.need
			need.Memory = max(need.Memory, int64(min(x.Pack.Bytes(), 1<<62)))
			if x.Observer.RoomElsewhere(need) {
				cancel(ErrYielded)
			}
		}
	}()
	x.executor.waiting.Add(1)
	err := acquire(ctx)
	x.executor.waiting.Add(-1)
	if err != nil && errors.Is(context.Cause(ctx), ErrYielded) {
		err = ErrYielded
	}
	cancel(nil)
	<-watched
	x.Observer.Waiting("")
	return err
}
