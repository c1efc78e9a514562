package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// A trial that is told to stop may take this long to finish its epoch. Epochs
// that are longer each get a checkpoint, and are left at once.
const grace = 8 * time.Second

// course is a trial's training so far. Every epoch has a random stream of its
// own, so the number of epochs is the position in the streams.
type course struct {
	trainer *mlp.Trainer
	// lists holds a value per epoch under each column of the epochs table.
	lists             map[string][]float64
	epochs, frozen    int
	training, scoring time.Duration
	hardware          string
	diverged          bool
}

func (c *course) record(e mlp.Epoch) {
	add := func(name string, x float64) { c.lists[name] = append(c.lists[name], x) }
	c.epochs, c.training, c.scoring, c.diverged = c.epochs+1, c.training+e.TrainTime, c.scoring+e.ScoreTime, !e.Finite()
	add("train_seconds", c.training.Seconds())
	add("train_loss", e.Train.Loss)
	add("train_accuracy", e.Train.Accuracy)
	for i, score := range e.HeldOut {
		add(heldOutNames[i]+"loss", score.Loss)
		add(heldOutNames[i]+"accuracy", score.Accuracy)
	}
	if e.Frozen {
		c.frozen++
	}
}

// follow trains to the end, from a checkpoint if there is one. If the context
// ends first, it saves a checkpoint and returns the context's error.
func (t *trial) follow(ctx context.Context, trainer *mlp.Trainer, checkpoints *ledger.Checkpoints) (*course, error) {
	c := &course{trainer: trainer, lists: map[string][]float64{}, training: t.inputs.whiteningTime, hardware: hardware}
	total := t.Params.Int(declared.Epochs)
	saved, err := checkpoints.Load(ctx, total)
	if err == nil && saved != nil {
		err = c.restore(saved)
	}
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	for savedAt, epochCtx := time.Now(), graceful; err == nil && !c.diverged && c.epochs < total; {
		began := time.Now()
		var e mlp.Epoch
		if e, err = trainer.Epoch(epochCtx, t.random.order(c.epochs+1, len(t.inputs.train.Labels))); err != nil {
			break
		}
		c.record(e)
		took, stopping := time.Since(began), ctx.Err()
		if epochCtx = graceful; took > grace {
			epochCtx = ctx
		}
		due := !c.diverged && c.epochs < total && (stopping != nil || took > grace || time.Since(savedAt)+took > checkpoints.Every)
		if due {
			err = errors.Join(stopping, checkpoints.Save(context.WithoutCancel(ctx), c.epochs, c.checkpoint()))
			savedAt = time.Now()
		}
		if checkpoints.Reached != nil {
			checkpoints.Reached(c.epochs, due && err == nil)
		}
	}
	return c, err
}

func (c *course) checkpoint() artifacts.Bundle {
	s := c.trainer.State()
	steps := make([]int32, len(s.Steps))
	for i, n := range s.Steps {
		steps[i] = int32(n)
	}
	b := artifacts.Bundle{
		"epochs": int64(c.epochs), "frozen_epochs": int64(c.frozen), "steps": steps, "best_loss": s.BestLoss, "stale": int64(s.Stale),
		"train_nanoseconds": int64(c.training), "eval_nanoseconds": int64(c.scoring), "hardware": c.hardware,
	}
	putNetwork(b, "", s.Network)
	putNetwork(b, "first.", s.First)
	putNetwork(b, "second.", s.Second)
	for name, list := range c.lists {
		b[epochsPrefix+name] = list
	}
	return b
}

func (c *course) restore(b artifacts.Bundle) error {
	number := func(name string) int { return int(artifacts.Field[int64](b, name)) }
	c.epochs, c.frozen = number("epochs"), number("frozen_epochs")
	c.training, c.scoring = time.Duration(artifacts.Field[int64](b, "train_nanoseconds")), time.Duration(artifacts.Field[int64](b, "eval_nanoseconds"))
	// Timings from two kinds of hardware must not pass for those of either.
	if c.hardware = artifacts.Field[string](b, "hardware"); !strings.Contains(c.hardware, hardware) {
		c.hardware += " + " + hardware
	}
	for name := range b {
		if column, ok := strings.CutPrefix(name, epochsPrefix); ok {
			c.lists[column] = artifacts.Field[[]float64](b, name)
		}
	}
	s := mlp.State{
		Network: getNetwork(b, ""), First: getNetwork(b, "first."), Second: getNetwork(b, "second."),
		Epochs: c.epochs, Frozen: c.frozen == c.epochs, BestLoss: artifacts.Field[float64](b, "best_loss"), Stale: number("stale"),
	}
	for _, n := range artifacts.Field[[]int32](b, "steps") {
		s.Steps = append(s.Steps, int(n))
	}
	if err := c.trainer.Restore(s); err != nil {
		return &study.Failure{Cause: err}
	}
	return nil
}
