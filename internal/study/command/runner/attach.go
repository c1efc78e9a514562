package runner

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Attach runs a trial in a folder that stays, on this process's own standard streams, and stores nothing.
func (r *Runner) Attach(ctx context.Context, of sweep.Trial, folder string) (*trial.Result, error) {
	t := r.newAttempt(of, folders(folder))
	if err := t.layOut(ctx); err != nil {
		return nil, err
	}
	if of.Earlier != nil {
		if err := t.attachParent(ctx); err != nil {
			return nil, err
		}
	}
	t.began = time.Now()
	err := t.matching(os.Stdout, func(output io.Writer) error {
		cmd := t.command(context.WithoutCancel(ctx)) // Ctrl-C reaches the program itself, which may be in a debugger
		cmd.Stdin = os.Stdin
		cmd.Stdout = output
		cmd.Stderr = output
		if r.spec.Command.Metrics.Stdout == nil {
			cmd.Stderr = os.Stderr
		}
		return ended(cmd.Run())
	})
	if err != nil {
		return nil, err
	}
	return t.result, t.readResult()
}

// attachParent runs the trial that this one goes on from, in a folder below this one's, and takes its checkpoint.
func (t *attempt) attachParent(ctx context.Context) error {
	parent := folders(t.at("parent"))
	if err := os.Mkdir(string(parent), 0o700); err != nil {
		return err
	}
	if _, err := t.Attach(ctx, t.spec.Parent(t.Trial), string(parent)); err != nil {
		return err
	}
	if err := os.Remove(t.checkpoint()); err != nil {
		return err
	}
	return os.Rename(parent.checkpoint(), t.checkpoint())
}
