// Package runner runs the trials of the command study, each as a process in a folder of its own.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/process"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/python"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command/metrics"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const (
	// grace is how long a program has after SIGTERM. The rest of a worker's drain is for the upload.
	grace = 5 * time.Second
	// A checkpoint folder is looked at this often, and is awaited for so long to be still.
	lookEvery, patience = 50 * time.Millisecond, time.Second
	logEvery            = 3 * time.Second
)

// longSilence is shortened in tests.
var longSilence = 10 * time.Minute

// Runner runs trials one at a time.
type Runner struct {
	host study.Host
	repo *repo.Workspace
	spec *sweep.Spec
	// unstored has the folders whose outputs are yet to be stored, by trial.
	unstored map[string]folders
}

// New returns a runner for the trials of a pack.
func New(w *repo.Workspace) *Runner {
	return &Runner{repo: w, spec: w.Run.Spec, unstored: map[string]folders{}}
}

// UseHost says what the programs get from the worker.
func (r *Runner) UseHost(host study.Host) { r.host = host }

// attempt is one run of the program for a trial.
type attempt struct {
	*Runner
	sweep.Trial
	folders
	checkpoints *repo.Checkpoints
	data        string // the table's path, if there is one
	result      *trial.Result
	log         boundedLog
	// name tells this attempt's log from another's.
	name string
	// cold is set if the program must be started in the usual way.
	cold bool
	live live
	// refereed is the reportSigns that the referee has seen, and curves what it was told then.
	refereed string
	curves   *trial.Result
	// shipped has the time that each shipped file was given, by its path.
	shipped map[string]time.Time

	// earlier and before are the lines and the time of the attempts that it goes on from.
	earlier []metrics.Line
	before  time.Duration
	began   time.Time
	// The checkpoint folder as it was at the start, at the last look and at the last save.
	restored, seen, stored listing
	// settled is the size of the metrics file when the folder last changed.
	settled int
	// signs sums up all that the program has written, and has been the same since signsAt.
	signs   string
	signsAt time.Time
}

func (t *attempt) spent() time.Duration { return t.before + time.Since(t.began) }

// Prepare does nothing, since trials share nothing.
func (r *Runner) Prepare(context.Context, sweep.Trial) error { return nil }

// Run runs the program once. It gives no model. Beside an error, it may give the curves so far.
func (r *Runner) Run(ctx context.Context, of sweep.Trial, checkpoints *repo.Checkpoints) (*trial.Result, artifacts.Bundle, error) {
	result, err := r.try(ctx, of, checkpoints, r.spec.Command.Cold)
	if errors.Is(err, python.ErrRunCold) {
		result, err = r.try(ctx, of, checkpoints, true)
	}
	return result, nil, err
}

func (r *Runner) try(ctx context.Context, of sweep.Trial, checkpoints *repo.Checkpoints, cold bool) (*trial.Result, error) {
	dir, err := newFolders()
	if err != nil {
		return nil, err
	}
	defer func() {
		if r.unstored[of.ID] != dir {
			_ = os.RemoveAll(string(dir))
		}
	}()
	t := r.newAttempt(of, dir)
	t.checkpoints = checkpoints
	t.cold = cold
	if err := t.layOut(ctx); err != nil {
		return nil, err
	}
	if err := t.restore(ctx); err != nil {
		return nil, err
	}
	fault := t.execute(ctx)
	t.dropLive(ctx)
	if errors.Is(fault, python.ErrRunCold) {
		t.note(fault.Error())
		return nil, fault
	}
	if err := t.conclude(ctx, fault); err != nil {
		return t.soFar(), err
	}
	t.recordSetUp(ctx)
	if !checkpoints.StateOnly && !t.result.Is(trial.Stopped) {
		t.findOutputs()
	}
	return t.result, nil
}

func (r *Runner) newAttempt(of sweep.Trial, dir folders) *attempt {
	values := map[string]any{"device": r.spec.Device, "hardware": clock.Processor}
	if r.host.GPUs != nil {
		values["hardware"] = r.host.GPUs[0].Name
	}
	return &attempt{Runner: r, Trial: of, folders: dir, name: rand.Text(), shipped: map[string]time.Time{}, result: &trial.Result{Values: values}}
}

func (r *Runner) note(text string) {
	if r.host.Note != nil {
		r.host.Note(text)
	}
}

// hostFault is an error of the worker's, and no failure of the trial.
type hostFault struct{ error }

func (h hostFault) Unwrap() error { return h.error }

// checkDisk returns a hostFault if the trial's disk is full or gone, which would explain any failure.
func (t *attempt) checkDisk() error {
	if err := os.WriteFile(t.at("room"), make([]byte, 1<<20), 0o600); err != nil {
		return hostFault{err}
	}
	return nil
}

// attend saves checkpoints and the log until the program ends or must be stopped.
// A store that is away meanwhile does not stop it: the next save tries again.
func (t *attempt) attend(ctx context.Context, group *process.Group) error {
	var timeout <-chan time.Time
	if limit := t.spec.Command.Timeout; limit > 0 {
		timeout = time.After(limit)
	}
	savedAt := time.Now()
	publishAt := time.Now().Add(min(time.Second, t.checkpoints.Every))
	for pause := lookEvery; ; {
		select {
		case <-group.Done:
			return ended(group.Err)
		case <-timeout:
			return fmt.Errorf("the program ran past its timeout of %v; raise `timeout` if it needs longer", t.spec.Command.Timeout)
		case <-ctx.Done():
			for began := time.Now(); t.look() && time.Since(began) < patience; { // so as not to cut a checkpoint short
				time.Sleep(lookEvery)
			}
			return ctx.Err()
		case <-time.After(pause):
		}
		began := time.Now()
		if t.isStopped() {
			return errStopped
		}
		changing := t.look()
		overdue := time.Since(savedAt) - t.checkpoints.Every
		pause = max(lookEvery, 20*time.Since(began)) // a folder of many files, or a long curve, is looked at less often
		if overdue > patience || overdue > 0 && !changing {
			saved, err := t.save(ctx, false)
			if saved || err != nil {
				savedAt = time.Now()
			}
			if saved && t.checkpoints.Reached != nil {
				t.checkpoints.Reached(t.live.epoch, true)
			}
		}
		if now := time.Now(); now.After(publishAt) {
			t.publish(ctx)
			t.noteSilence()
			publishAt = time.Now().Add(max(min(logEvery, t.checkpoints.Every), 20*time.Since(now))) // long curves are read less often
		}
	}
}

// ended turns what Wait returned into the program's fault, or nil.
func ended(err error) error {
	if err == nil || errors.Is(err, python.ErrRunCold) {
		return err
	}
	return fmt.Errorf("the program ended with %w", err)
}

// noteSilence tells of a program that has long written no output, no metric and no checkpoint.
func (t *attempt) noteSilence() {
	_, logged := t.log.content()
	signs := fmt.Sprint(logged, t.reportSigns(), t.seen)
	if signs != t.signs {
		t.signs = signs
		t.signsAt = time.Now()
	}
	note := ""
	if silent := time.Since(t.signsAt); silent > longSilence {
		note = fmt.Sprintf("has written nothing since %s UTC; `timeout` would end a program that hangs", t.signsAt.UTC().Format(time.DateTime))
	}
	if t.host.Waiting != nil {
		t.host.Waiting(note)
	}
}

// conclude stores what the attempt leaves, even if the worker is stopping, and fills in the result.
func (t *attempt) conclude(ctx context.Context, fault error) error {
	// A program that is told to stop may exit with any code, and is not finished for that.
	stopped := ctx.Err()
	t.look()
	if errors.Is(fault, errStopped) && stopped == nil {
		t.endStopped()
		fault = nil
	} else if fault == nil && stopped == nil {
		fault = t.readResult()
		t.result.Resumable = t.seen != listing{} && t.seen.bytes <= mostCheckpointBytes
	}
	if fault != nil && stopped == nil {
		fault = cmp.Or(t.checkDisk(), fault)
	}
	_, ofHost := errors.AsType[hostFault](fault)
	// If these last saves fail, the pack does. What they return is about earlier ones, which they replace.
	switch {
	case stopped != nil:
		_, _ = t.save(ctx, false)
	case fault != nil && !ofHost && t.seen == t.restored: // the checkpoint may be what it fails on, run after run
		t.checkpoints.Drop()
	case fault == nil && t.checkpoints.Keep && t.result.Is(trial.OK):
		_, _ = t.save(ctx, true)
	}
	_ = t.saveLog(ctx, stopped == nil && !ofHost)
	if stopped != nil || fault == nil {
		return stopped
	}
	if ofHost {
		return fault
	}
	if ending := t.log.ending(); ending != "" {
		if missingFile.MatchString(ending) {
			fault = fmt.Errorf("%w; a trial's folder has only the files that are shipped, so one of yours may be missing from `inputs`", fault)
		}
		fault = fmt.Errorf("%w%s%s", fault, protocol.LogEnds, ending)
	}
	return study.Fail(fault)
}

var missingFile = regexp.MustCompile(`FileNotFoundError|No module named|Error locating target|MissingConfigException|Cannot find primary config`)
