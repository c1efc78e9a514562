package ledger

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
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

	ledger         *Ledger
	run            *Run
	lineage, trial string
	own            []string // the keys that this trial wrote, in any attempt
}

// Checkpoints returns a trial's checkpoints.
func (l *Ledger) Checkpoints(r *Run, lineage, trial string, every time.Duration) *Checkpoints {
	return &Checkpoints{Every: every, ledger: l, run: r, lineage: lineage, trial: trial}
}

// Load returns the furthest sound state that is not past a position, or nil.
func (c *Checkpoints) Load(ctx context.Context, last int) (state artifacts.Bundle, err error) {
	names, err := c.ledger.Store.List(ctx, artifacts.CheckpointsFolder(c.lineage))
	for _, name := range slices.Backward(names) {
		position, trial := parseCheckpoint(name)
		key := artifacts.CheckpointKey(c.lineage, position, trial)
		if trial == c.trial {
			c.own = append(c.own, key)
		}
		if state != nil || trial == "" || position > last {
			continue
		}
		b, err := artifacts.ReadBundle(ctx, c.ledger.Store, key)
		if found, err := c.ledger.Found(err); err != nil {
			return nil, err
		} else if found && c.run.accepts(b) {
			state = b
		}
	}
	return state, err
}

func parseCheckpoint(name string) (position int, trial string) {
	number, rest, _ := strings.Cut(name, "-")
	position, _ = strconv.Atoi(number)
	trial, _, _ = strings.Cut(rest, ".")
	return position, trial
}

// Save stores a state, and then removes this trial's earlier ones.
func (c *Checkpoints) Save(ctx context.Context, position int, state artifacts.Bundle) error {
	key := artifacts.CheckpointKey(c.lineage, position, c.trial)
	state[runField] = c.run.ID
	if err := artifacts.WriteBundle(ctx, c.ledger.Store, key, state, artifacts.Replace); err != nil {
		return err
	}
	c.own = slices.DeleteFunc(c.own, func(other string) bool { return other == key })
	err := c.Drop(ctx)
	c.own = append(c.own, key)
	return err
}

// Drop removes the checkpoints that this trial wrote.
func (c *Checkpoints) Drop(ctx context.Context) (err error) {
	for _, key := range c.own {
		err = errors.Join(err, c.ledger.Store.Delete(ctx, key))
	}
	c.own = nil
	return err
}

// Tidy removes the checkpoints and strikes of the trials that a run has
// computed. Those are left by a search's rungs, and by an attempt that died at the
// wrong moment or ran on after it was given up.
func (l *Ledger) Tidy(ctx context.Context, r *Run) error {
	leftovers := map[string][]string{}
	rungs, err := l.rungTrials(ctx, r)
	var lineages []string
	if err == nil && !r.Spec.KeepCheckpoints {
		lineages, err = l.folders(ctx, artifacts.CheckpointsFolder())
	}
	for _, lineage := range lineages {
		names, listErr := l.Store.List(ctx, artifacts.CheckpointsFolder(lineage))
		for _, name := range names {
			position, trial := parseCheckpoint(name)
			leftovers[trial] = append(leftovers[trial], artifacts.CheckpointKey(lineage, position, trial))
		}
		err = errors.Join(err, listErr)
	}
	struck, listErr := l.folders(ctx, artifacts.StrikesFolder())
	for _, trial := range struck {
		leftovers[trial] = append([]string{}, leftovers[trial]...)
	}
	err = errors.Join(err, listErr)
	for trial, keys := range leftovers {
		if len(trial) < 2 || err != nil {
			continue
		}
		var s Stored
		if s, err = l.lookupResult(ctx, r, trial); s.Result != nil && (!r.Reused(s.Result) || rungs[trial]) {
			err = errors.Join((&Checkpoints{ledger: l, own: keys}).Drop(ctx), l.ClearStrikes(ctx, trial))
		}
	}
	return err
}
