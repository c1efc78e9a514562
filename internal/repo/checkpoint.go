package repo

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Checkpoints are the saved states of one trial. Trials that differ only in
// length form a lineage, and each can go on from any other's state.
type Checkpoints struct {
	// Every is about the most work that a kill may lose.
	Every time.Duration
	// Keep asks for a last checkpoint at the trial's end, from which a longer one can go on.
	Keep bool
	// Reached, if set, is told of each position, and of whether it was saved.
	Reached func(position int, saved bool)
	// Origin, if set, is the state that the trial starts from, while it has none of its own.
	Origin artifacts.Bundle
	// StateOnly is set if the trial is run for its last checkpoint, and its result is of no use.
	StateOnly bool
	// Referee, if set, may stop the trial before its end.
	Referee Referee
	// Followed is set if the runner should hold on to states of the trial, for the next ones to go on from.
	Followed bool
	// Inherited is set by the runner, to the epochs that the trial has so taken over.
	Inherited int

	workspace      *Workspace
	lineage, trial string
	// known is set if fetched is what the next Load returns.
	known   bool
	fetched artifacts.Bundle

	mu  sync.Mutex
	own []string // the keys that this trial wrote, in any attempt
}

// Referee applies a stopping rule to a running trial. A runner that is told to stop
// returns its result so far with the status Stopped, unless it has come to its end.
type Referee interface {
	// Report is told the trial's curves whenever they have grown. It does not wait.
	Report(curves *trial.Result)
	// Stopped may become true some time after a Report.
	Stopped() bool
}

// Checkpoints returns a trial's checkpoints.
func (w *Workspace) Checkpoints(lineage, trial string, every time.Duration) *Checkpoints {
	return &Checkpoints{Every: every, workspace: w, lineage: lineage, trial: trial}
}

// AssumeNone spares the next Load its request, where the lineage is known to have no checkpoint.
func (c *Checkpoints) AssumeNone() { c.known = true }

// Prefetch does the work of the next Load, and returns the bytes that it now holds.
func (c *Checkpoints) Prefetch(ctx context.Context, last int) (bytes int, err error) {
	c.fetched, err = c.load(ctx, 0, last)
	c.known = err == nil
	return c.fetched.Bytes(), err
}

// Load returns the furthest sound state that is not past a position, or else Origin.
func (c *Checkpoints) Load(ctx context.Context, last int) (artifacts.Bundle, error) {
	state, err := c.load(ctx, 0, last)
	if state == nil {
		state = c.Origin
	}
	return state, err
}

// lastField marks the state of a trial that has finished.
const lastField = "last:flag"

// LoadLast returns the state that SaveLast stored at a position, or nil.
func (c *Checkpoints) LoadLast(ctx context.Context, position int) (artifacts.Bundle, error) {
	state, err := c.load(ctx, position, position)
	if !artifacts.Field[bool](state, lastField) {
		return nil, err
	}
	return state, err
}

func (c *Checkpoints) load(ctx context.Context, first, last int) (artifacts.Bundle, error) {
	if c.known {
		state := c.fetched
		c.known = false
		c.fetched = nil
		return state, nil
	}
	w := c.workspace
	_ = w.background.wait() // a shorter trial's state may be on its way; Wait reports a failure
	names, err := w.Store.List(ctx, artifacts.CheckpointsFolder(c.lineage))
	if err != nil {
		return nil, err
	}
	var usable []string
	for _, name := range slices.Backward(names) {
		position, trial := parseCheckpoint(name)
		key := artifacts.CheckpointsFolder(c.lineage, name)
		if trial == c.trial && !isKept(key) {
			c.addOwn(key)
		}
		if trial != "" && first <= position && position <= last {
			usable = append(usable, key)
		}
	}
	for _, key := range usable {
		state, err := artifacts.ReadBundle(ctx, w.Store, key)
		found, err := w.Found(err)
		if found {
			_, trial := parseCheckpoint(path.Base(key))
			found, err = w.resumes(ctx, trial, state)
		}
		if err != nil {
			return nil, err
		} else if found {
			return state, nil
		}
	}
	return nil, nil
}

func parseCheckpoint(name string) (position int, trial string) {
	number, rest, _ := strings.Cut(name, "-")
	position, _ = strconv.Atoi(number)
	trial, _, _ = strings.Cut(rest, ".")
	return position, trial
}

func (c *Checkpoints) addOwn(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.own, key) {
		c.own = append(c.own, key)
	}
}

// Save starts to store a state, which replaces this trial's earlier ones. It returns
// the error of the previous Save, if that has failed.
func (c *Checkpoints) Save(ctx context.Context, position int, state artifacts.Bundle) error {
	return c.save(ctx, artifacts.CheckpointKey(c.lineage, position, c.trial), state)
}

// keptMark is in the key of a checkpoint that a sweep has asked to keep. Only a removal deletes those.
const keptMark = ".kept"

func isKept(key string) bool { return strings.Contains(key, keptMark) }

// SaveLast is Save for the state of a trial that has finished.
func (c *Checkpoints) SaveLast(ctx context.Context, position int, state artifacts.Bundle) error {
	state[lastField] = true
	if !c.workspace.Run.Spec.KeepCheckpoints {
		return c.Save(ctx, position, state)
	}
	return c.save(ctx, artifacts.CheckpointKey(c.lineage, position, c.trial+keptMark), state)
}

func (c *Checkpoints) save(ctx context.Context, key string, state artifacts.Bundle) error {
	w := c.workspace
	state[runField] = w.Run.ID
	content, err := artifacts.EncodeBundle(key, state) // now, since training goes on in the state's memory
	if err != nil {
		return err
	}
	return w.background.start(ctx, "checkpoints "+c.trial, len(content), func(ctx context.Context) error {
		c.addOwn(key)
		if err := w.put(ctx, key, content); err != nil {
			return err
		}
		return c.deleteAllBut(ctx, key)
	})
}

// Drop removes the checkpoints that this trial wrote, once its result or failure is in the store.
func (c *Checkpoints) Drop() {
	c.workspace.CleanUp(func(ctx context.Context) error { return c.deleteAllBut(ctx, "") })
}

func (c *Checkpoints) deleteAllBut(ctx context.Context, kept string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	stale := slices.DeleteFunc(slices.Clone(c.own), func(key string) bool { return key == kept })
	if err := artifacts.DeleteAll(ctx, c.workspace.Store, stale); err != nil {
		return err
	}
	c.own = slices.DeleteFunc(c.own, func(key string) bool { return key != kept })
	return nil
}
