package starter

import (
	"errors"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/worker"
)

// capacity holds the flags of every command that can train.
type capacity struct {
	slots             uint16
	memory, cacheSize byteSize
	checkpointEvery   time.Duration
}

func (c *capacity) bind(cmd *cobra.Command) {
	cmd.Flags().Uint16Var(&c.slots, "slots", 0, "`number` of trials that this process trains at once (default: one per core)")
	cmd.Flags().Var(&c.memory, "memory", "budget for data and trials, such as 8GiB (default: 3/4 of the machine's or the cgroup's memory)")
	cmd.Flags().Var(&c.cacheSize, "cache-size", "disk space for data and files that are downloaded from a store on S3 (default 10GiB)")
	cmd.Flags().DurationVar(&c.checkpointEvery, "checkpoint-every", 0, "`time` between a long trial's checkpoints (default 20s)")
}

func (a *app) workerOptions(store artifacts.Store, c capacity) worker.Options {
	return worker.Options{
		Store: store, DataDir: a.dataDir, CacheDir: a.cacheDir(), CacheSize: int64(c.cacheSize),
		Slots: int(c.slots), Memory: int64(c.memory), CheckpointEvery: c.checkpointEvery,
	}
}

// byteSize is a flag such as 512MiB.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*b))
}

func (b *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < 1<<20 || bytes > 1<<60 {
		return errors.New("give a size from 1MiB up, such as 8GiB")
	}
	*b = byteSize(bytes)
	return nil
}
