package activities

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/command/runner"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// runCommands runs the user's program for each of a pack's trials, on a GPU of its own if the sweep asks for one.
func (j *job) runCommands(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	if !j.config.LocalFiles && !j.config.AllowCommands {
		return protocol.Progress{}, unusable("the sweep runs a command, and a worker of the pool %s was started without --allow-commands; "+
			"add that flag to all of the pool's workers, or name another `pool`", j.run.Spec.Pool)
	}
	host := runner.Host{Own: j.config.LocalFiles, Pass: j.config.PassEnv}
	run := func() (protocol.Progress, error) {
		return j.eachTrial(ctx, in, func(t *task) error {
			t.runner.(*runner.Runner).Host = host
			return t.train(ctx)
		})
	}
	if j.run.Spec.Device != sweep.CUDA {
		return run()
	}
	return j.withGPU(ctx, func(device *gpu.Device) (protocol.Progress, error) {
		all, _ := j.config.GPUs() // which have just given this one
		host.GPU = &runner.GPU{Ordinal: slices.Index(all, device), Name: device.Name()}
		return run()
	})
}
