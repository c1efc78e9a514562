package runner

import (
	"context"
	"errors"
	"time"
)

// Training that is told to stop may take this long to finish its epoch. Epochs
// that are longer each get a checkpoint, and are left at once.
const grace = 8 * time.Second

// pace calls advance until the training is over, and after each call mark,
// which is told whether checkpoints are due. If the context ends first, they
// are, and its error is returned.
func pace(ctx context.Context, every time.Duration, over func() bool, advance func(context.Context) error, mark func(due bool) error) error {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	for savedAt, next := time.Now(), graceful; !over(); {
		began := time.Now()
		if err := advance(next); err != nil {
			return err
		}
		took := time.Since(began)
		stopping := ctx.Err()
		next = graceful
		if took > grace {
			next = ctx
		}
		due := stopping != nil || took > grace || time.Since(savedAt)+took > every
		if err := mark(due); err != nil || stopping != nil && !over() {
			return errors.Join(stopping, err)
		}
		if due {
			savedAt = time.Now()
		}
	}
	return nil
}
