package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// history is a trial's training so far. Every epoch has a random stream of its
// own, so the number of epochs is the position in the streams.
type history struct {
	checkpoints *repo.Checkpoints
	// lists holds a value per epoch under each column of the epochs table.
	lists                 map[string][]float64
	epochs, frozen, total int
	training, scoring     time.Duration
	device, hardware      string
	diverged, stopped     bool
	inputs                *inputs
	early                 earlyStopping
	// scheduleEpochs is the length of the learning rate's schedule, or 0.
	scheduleEpochs int
}

// beginHistory goes on from a checkpoint if there is one, and returns its state or nil.
func (t *attempt) beginHistory(ctx context.Context, checkpoints *repo.Checkpoints, device, hardware string) (*history, *mlp.State, error) {
	c := &history{
		checkpoints: checkpoints, lists: map[string][]float64{}, total: t.Params.Int(declared.Epochs),
		training: t.inputs.mappingTime, device: device, hardware: hardware, inputs: t.inputs,
		early:          earlyStopping{patience: t.settings.Int(declared.Patience), waitsForThaw: t.method.Freezes()},
		scheduleEpochs: t.options().ScheduleEpochs,
	}
	saved, err := checkpoints.Load(ctx, c.total)
	if err != nil || saved == nil {
		return c, nil, err
	}
	// A trial of another length may have had other learning rates from its second epoch on.
	if int(artifacts.Field[int64](saved, "schedule_epochs")) != c.scheduleEpochs {
		return c, nil, nil
	}
	return c, c.restore(saved), nil
}

func (c *history) over() bool {
	return c.diverged || c.stopped || c.epochs >= c.total || c.early.reached(c.epochs, c.frozen)
}

func (c *history) record(e mlp.Epoch) {
	add := func(name string, x float64) { c.lists[name] = append(c.lists[name], x) }
	addScores := func(prefix string, score mlp.Score) {
		for _, s := range epochScores(score, c.inputs.target) {
			add(prefix+s.name, s.value)
		}
	}
	c.epochs++
	c.training += e.TrainTime
	c.scoring += e.ScoreTime
	c.diverged = !e.Finite()
	add("train_seconds", c.training.Seconds())
	addScores("train_", e.Train)
	for i, score := range e.HeldOut {
		addScores(c.inputs.heldOut[i].prefix, score)
	}
	if e.Frozen {
		c.frozen++
	}
}

// mark tells of the epoch reached, after saving a checkpoint if one is due. It
// saves even if the worker is stopping.
func (c *history) mark(ctx context.Context, due bool, state func() (mlp.State, error)) (err error) {
	if referee := c.checkpoints.Referee; referee != nil && !c.over() {
		referee.Report(&trial.Result{Epochs: c.lists})
		c.stopped = referee.Stopped()
	}
	due = due && !c.over() || c.checkpoints.Keep && c.over() && !c.diverged && !c.stopped
	if due {
		save := c.checkpoints.Save
		if c.over() {
			save = c.checkpoints.SaveLast
		}
		var s mlp.State
		if s, err = state(); err == nil {
			err = save(context.WithoutCancel(ctx), c.epochs, c.checkpoint(s))
		}
	}
	if c.checkpoints.Reached != nil {
		c.checkpoints.Reached(c.epochs, due && err == nil)
	}
	return err
}

func (c *history) checkpoint(s mlp.State) artifacts.Bundle {
	steps := make([]int32, len(s.Steps))
	for i, n := range s.Steps {
		steps[i] = int32(n)
	}
	b := artifacts.Bundle{
		"epochs": int64(c.epochs), "frozen_epochs": int64(c.frozen), "steps": steps, "best_loss": s.BestLoss, "stale": int64(s.Stale),
		"train_nanoseconds": int64(c.training), "eval_nanoseconds": int64(c.scoring), "hardware": c.hardware,
	}
	if c.scheduleEpochs > 0 {
		b["schedule_epochs"] = int64(c.scheduleEpochs)
	}
	c.early.save(b)
	model.PutNetwork(b, "", s.Network)
	model.PutNetwork(b, "first.", s.First)
	model.PutNetwork(b, "second.", s.Second)
	for name, list := range c.lists {
		b[epochsPrefix+name] = list
	}
	return b
}

func (c *history) restore(b artifacts.Bundle) *mlp.State {
	number := func(name string) int { return int(artifacts.Field[int64](b, name)) }
	c.epochs, c.frozen = number("epochs"), number("frozen_epochs")
	c.training = time.Duration(artifacts.Field[int64](b, "train_nanoseconds"))
	c.scoring = time.Duration(artifacts.Field[int64](b, "eval_nanoseconds"))
	c.early.restore(b)
	// Timings from two kinds of hardware must not pass for those of either.
	if before := artifacts.Field[string](b, "hardware"); strings.Contains(before, c.hardware) {
		c.hardware = before
	} else {
		c.hardware = before + " + " + c.hardware
	}
	for name := range b {
		if column, ok := strings.CutPrefix(name, epochsPrefix); ok {
			c.lists[column] = slices.Clip(artifacts.Field[[]float64](b, name)) // another trial may go on in the same memory
		}
	}
	s := &mlp.State{
		Network: model.GetNetwork(b, ""), First: model.GetNetwork(b, "first."), Second: model.GetNetwork(b, "second."),
		Epochs: c.epochs, Frozen: c.frozen == c.epochs, BestLoss: artifacts.Field[float64](b, "best_loss"), Stale: number("stale"),
	}
	for _, n := range artifacts.Field[[]int32](b, "steps") {
		s.Steps = append(s.Steps, int(n))
	}
	return s
}
