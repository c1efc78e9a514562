// Package runner runs the trials of the command study, each as a process in a folder of its own.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/process"
	"github.com/pcsweep/pcsweep/internal/processor"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

const (
	// grace is how long a program has after SIGTERM. The rest of a worker's drain is for the upload.
	grace = 5 * time.Second
	// A checkpoint folder is looked at this often, and is awaited for so long to be still.
	lookEvery, patience = 50 * time.Millisecond, time.Second
	logEvery            = 5 * time.Second
)

// Runner runs trials one at a time.
type Runner struct {
	host   study.Host
	ledger *ledger.Ledger
	spec   *sweep.Spec
	cache  *cache.Cache
}

// New returns a runner for the trials of a run.
func New(l *ledger.Ledger, run *ledger.Run, c *cache.Cache) *Runner {
	return &Runner{ledger: l, spec: run.Spec, cache: c}
}

// UseHost says what the programs get from the worker.
func (r *Runner) UseHost(host study.Host) { r.host = host }

// trial is one attempt at a trial.
type trial struct {
	*Runner
	sweep.Trial
	folders
	checkpoints *ledger.Checkpoints
	data        string // the table's path, if there is one
	result      ledger.Result
	log         boundedLog

	// earlier and before are the lines and the time of the attempts that it goes on from.
	earlier []line
	before  time.Duration
	began   time.Time
	// The checkpoint folder as it was at the start, at the last look and at the last save.
	restored, seen, stored listing
	// settled is the size of the metrics file when the folder last changed.
	settled int
}

func (t *trial) spent() time.Duration { return t.before + time.Since(t.began) }

// Prepare does nothing, since trials share nothing.
func (r *Runner) Prepare(context.Context, sweep.Trial) error { return nil }

// Run runs the program once. It gives no model.
func (r *Runner) Run(ctx context.Context, of sweep.Trial, checkpoints *ledger.Checkpoints) (ledger.Result, artifacts.Bundle, error) {
	dir, err := newFolders()
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(string(dir))
	t := &trial{Runner: r, Trial: of, folders: dir, checkpoints: checkpoints, result: ledger.Result{"device": r.spec.Device}}
	if t.result["hardware"] = processor.Name; r.host.GPU != nil {
		t.result["hardware"] = r.host.GPU.Name
	}
	if err := t.layOut(ctx); err != nil {
		return nil, nil, err
	}
	if err := t.restore(ctx); err != nil {
		return nil, nil, err
	}
	if err := t.conclude(ctx, t.execute(ctx)); err != nil {
		return nil, nil, err
	}
	return t.result, nil, nil
}

// execute returns how the program ended, once all its processes have.
func (t *trial) execute(ctx context.Context) error {
	args := t.spec.Command.Expand(t.Params, t.Seed, t.data)
	program := args[0]
	if shipped, is := t.spec.Command.Named[program]; is && !filepath.IsAbs(program) {
		program = filepath.Join(t.work(), shipped.Path)
	}
	var group *process.Group
	var err error
	// A file that was just written is busy while another slot's fork holds it open.
	for t.began = time.Now(); ; time.Sleep(lookEvery) {
		cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args[1:]...)
		cmd.Dir, cmd.Env = t.work(), environment(t.host, t.folders)
		if group, err = process.Start(cmd, &t.log, string(t.folders)); !errors.Is(err, syscall.ETXTBSY) || time.Since(t.began) > patience {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("cannot start %q: %w; it must be an executable file, on the worker's PATH or beside the sweep file", args[0], cmp.Or(errors.Unwrap(err), err))
	}
	defer group.Stop(grace)
	return t.attend(ctx, group)
}

// attend saves checkpoints and the log until the program ends or must be stopped.
// A store that is away meanwhile does not stop it: the next save tries again.
func (t *trial) attend(ctx context.Context, group *process.Group) error {
	var timeout <-chan time.Time
	if limit := t.spec.Command.Timeout; limit > 0 {
		timeout = time.After(limit)
	}
	savedAt, loggedAt, logged := time.Now(), time.Now(), int64(0)
	for pause := lookEvery; ; {
		select {
		case <-group.Done:
			if group.Err != nil {
				return fmt.Errorf("the program ended with %w", group.Err)
			}
			return nil
		case <-timeout:
			return fmt.Errorf("the program ran past its timeout of %v", t.spec.Command.Timeout)
		case <-ctx.Done():
			for began := time.Now(); t.look() && time.Since(began) < patience; { // so as not to cut a checkpoint short
				time.Sleep(lookEvery)
			}
			return ctx.Err()
		case <-time.After(pause):
		}
		began := time.Now()
		changing, overdue := t.look(), time.Since(savedAt)-t.checkpoints.Every
		pause = max(lookEvery, 20*time.Since(began)) // a folder of many files is looked at less often
		if overdue > patience || overdue > 0 && !changing {
			saved, err := t.save(ctx, false)
			if saved || err != nil {
				savedAt = time.Now()
			}
			if saved && t.checkpoints.Reached != nil {
				t.checkpoints.Reached(0, true)
			}
		}
		if time.Since(loggedAt) > min(logEvery, t.checkpoints.Every) {
			if output, written := t.log.content(); written > logged && t.ledger.SaveLog(ctx, t.ID, output) == nil {
				logged = written
			}
			loggedAt = time.Now()
		}
	}
}

// conclude stores what the attempt leaves, even if the worker is stopping, and fills in the result.
func (t *trial) conclude(ctx context.Context, fault error) (err error) {
	// A program that is told to stop may exit with any code, and is not finished for that.
	stopped, lasting := ctx.Err(), context.WithoutCancel(ctx)
	if t.look(); fault == nil && stopped == nil {
		fault = t.readResult()
	}
	switch {
	case stopped != nil:
		_, err = t.save(lasting, false)
	case fault != nil && t.seen == t.restored: // the checkpoint may be what it fails on, run after run
		err = t.checkpoints.Drop(lasting)
	case fault == nil && t.checkpoints.Keep && t.result.Status() == ledger.OK:
		_, err = t.save(lasting, true)
	}
	output, _ := t.log.content()
	if err = errors.Join(stopped, err, t.ledger.SaveLog(lasting, t.ID, output)); err != nil || fault == nil {
		return err
	}
	if ending := t.log.ending(); ending != "" {
		fault = fmt.Errorf("%w; its log ends: %s", fault, ending)
	}
	return study.Fail(fault)
}

func (t *trial) readResult() error {
	t.result["train_seconds"] = t.spent().Seconds()
	content, err := readMetrics(t.metrics())
	if err != nil {
		return err
	}
	lines, err := parseLines(content)
	if err != nil {
		return err
	}
	return record(t.result, t.spec, continued(t.earlier, lines))
}
