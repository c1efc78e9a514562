package workflows

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// suspect reports whether all the data set's trials may be doomed, as by a typo in their program.
func (d *dataset) suspect() bool { return d.Scouting && d.Progress.Failures.AllAlike() }

// held reports whether the scouts are all under way, and the other packs wait to hear from them.
func (d *dataset) held() bool {
	if d.Plan.Async {
		return d.suspect() && d.Progress.Failures.Count >= protocol.Scouts
	}
	return d.suspect() && len(d.Recalled) == 0 && d.Next-d.Plan.Prepare.Count >= protocol.Scouts
}

// hopeless reports whether enough trials have failed alike to give up, once none is running.
func (d *dataset) hopeless() bool {
	counts := d.Progress.Trials
	allStarted := len(d.Recalled) == 0 && d.Next == d.packCount()
	return d.suspect() && (d.held() || allStarted) && d.Progress.Failures.Count >= protocol.Scouts && counts.Finished() < counts.Total
}

// limitHold ends the hold if scouts outlive the failed ones by far. They are then likely to succeed, and slots are idle meanwhile.
func (d *dataset) limitHold(ctx workflow.Context) {
	if d.holding {
		return
	}
	d.holding = true
	const least, factor = 30, 3
	seconds := max(least, factor*d.packSeconds())
	failed := d.Progress.Failures.Count
	d.selector.AddFuture(workflow.NewTimer(ctx, time.Duration(seconds)*time.Second), func(workflow.Future) {
		d.holding = false
		if d.Progress.Failures.Count == failed && !d.Paused {
			d.Scouting = false
			d.stale = true
		}
	})
}

// overLimit reports whether a run has failed as often as its sweep allows, with trials yet to come.
func overLimit(p protocol.Progress, limit int) bool {
	return limit > 0 && p.Failures.Count >= limit && p.Trials.Finished() < p.Trials.Total
}

// train runs a child for each of some data sets. One whose first trials all fail alike gives up, and
// the run stops if they all do. Otherwise the cause is not the sweep's, and they go on.
func (s *sweep) train(ctx workflow.Context, datasets []int) error {
	s.gaveUp = nil
	if err := s.runChildren(ctx, slices.Clone(datasets)); err != nil || s.gaveUp == nil {
		return err
	}
	failures := sum(s.datasets).Failures
	if !failures.Others {
		return s.stop(fmt.Sprintf("its first %d trials all failed", failures.Count), "set `max_failures` to go on regardless")
	}
	s.scouting = false
	return s.train(ctx, s.gaveUp)
}

func (s *sweep) checkFailures() error {
	all := sum(s.datasets)
	all.Trials.Total = s.total - all.Spared
	if s.phase == protocol.Explaining || !overLimit(all, s.MaxFailures) {
		return nil
	}
	return s.stop(phrase.Count(all.Failures.Count, "trial")+" failed", fmt.Sprintf("`max_failures` is %d", s.MaxFailures))
}

// stop returns the error of a run that ends for its failed trials. It has their cause, which no note then repeats.
func (s *sweep) stop(why, rule string) error {
	failures := sum(s.datasets).Failures
	if len(failures.Groups) == 1 {
		s.notes = slices.DeleteFunc(s.notes, protocol.IsFailureNote)
	}
	first := failures.Groups[0]
	message := fmt.Sprintf("the sweep has stopped, since %s; %s. Trial %.12s: %s", why, rule, first.Trials[0], first.Cause)
	return temporal.NewNonRetryableApplicationError(message, protocol.Failing, nil)
}

// trialsFailed returns the error of a run that came to its end with failed trials, so that Temporal too shows it as failed.
func (s *sweep) trialsFailed(outcome protocol.Outcome) error {
	lines := []string{fmt.Sprintf("%d of %s failed.", outcome.Trials.Failed, phrase.Count(outcome.Trials.Total, "trial"))}
	failures := sum(s.datasets).Failures
	for _, line := range failures.Lines() {
		lines = append(lines, protocol.UnfoldLog(line))
	}
	return temporal.NewNonRetryableApplicationError(strings.Join(lines, "\n"), protocol.TrialsFailed, nil, outcome)
}
