package activities

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// runPrograms runs the user's program for each of a pack's trials, on a GPU of its own if the sweep asks for one.
func (j *job) runPrograms(ctx context.Context, in protocol.PackRef, runner registry.ProgramRunner) (protocol.Progress, error) {
	if !j.config.LocalFiles && !j.config.AllowCommands {
		return protocol.Progress{}, unusable("the sweep runs a command, and a worker of the pool %s was started without --allow-commands; "+
			"add that flag to all of the pool's workers, or name another `pool`", j.run.Spec.Pool)
	}
	host := study.Host{Own: j.config.LocalFiles, Pass: j.config.PassEnv}
	if j.run.Spec.Device != sweep.CUDA {
		runner.UseHost(host)
		return j.trainEach(ctx, in)
	}
	return j.withGPU(ctx, func(device *gpu.Device) (protocol.Progress, error) {
		all, _ := j.config.GPUs() // which have just given this one
		host.GPU = &study.GPU{Ordinal: slices.Index(all, device), Name: device.Name()}
		runner.UseHost(host)
		return j.trainEach(ctx, in)
	})
}
