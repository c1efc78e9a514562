package activities

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

func unusable(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf(format, args...), protocol.Unusable, nil)
}

// classify stops the retries where none could help. An object that is missing
// or damaged here is one that nothing in the run can make again.
func classify(ctx context.Context, err error) error {
	if errors.Is(err, gpu.ErrLost) { // another worker takes it, and `status` tells why
		return err
	}
	if err != nil && ctx.Err() != nil && !temporal.IsCanceledError(context.Cause(ctx)) {
		return temporal.NewApplicationErrorWithOptions("the worker handed this back", protocol.HandedBack,
			temporal.ApplicationErrorOptions{NextRetryDelay: heartbeatInterval, Category: temporal.ApplicationErrorCategoryBenign})
	}
	if _, bad := errors.AsType[*dataset.Error](err); bad {
		return temporal.NewNonRetryableApplicationError(err.Error(), protocol.BadData, nil)
	}
	if errors.Is(err, artifacts.ErrUnusable) || errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound) ||
		errors.Is(err, syscall.ENOSPC) {
		return unusable("%v", err)
	}
	return err
}

func logPanic(ctx context.Context, failure *study.Failure) {
	if failure.Stack != nil {
		activity.GetLogger(ctx).Error("panic", "cause", failure.Cause, "stack", string(failure.Stack))
	}
}
