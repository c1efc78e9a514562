//go:build !linux

package python

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/process"
)

// Fork returns ErrRunCold: Windows has no fork, and macOS's own libraries do not survive one.
func Fork(context.Context, Trial) (*process.Group, error) {
	return nil, Cold("warm starts need Linux")
}
