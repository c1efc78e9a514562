package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/scheduler/simulation"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const (
	slots          = 256
	configurations = 4 * slots
	repeats        = 20
	// storeSeconds is what a round of decisions waits for S3. The sampler's real time is added to it.
	storeSeconds = 0.2
)

func measureSlots() error {
	fmt.Println("| Search | Mean trial | Slots busy |\n|---|---|---|")
	for _, algorithm := range []string{"auto", "tpe"} {
		for _, mean := range []float64{1, 60} {
			var shares []float64
			for seed := range repeats {
				share, err := busyShare(algorithm, mean, seed)
				if err != nil {
					return err
				}
				shares = append(shares, 100*share)
			}
			slices.Sort(shares)
			fmt.Printf("| %s | %g s | %.1f%% (%.1f to %.1f) |\n", algorithm, mean, shares[repeats/2], shares[0], shares[repeats-1])
		}
	}
	return nil
}

func busyShare(algorithm string, meanSeconds float64, seed int) (float64, error) {
	const file = "search: {algorithm: %s, mode: async, configurations: %d, seed: %d}\nparams: {x: {min: 0.0, max: 1.0}, y: {min: 0.0, max: 1.0}}"
	spec, err := parse(file, algorithm, configurations, seed)
	if err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	pool := simulation.Pool{
		Slots: func(float64) int { return slots },
		Train: func(item scheduler.Item, _ scheduler.Rivals) (*trial.Outcome, float64) {
			loss := math.Hypot(item.Params.Float("x")-0.3, item.Params.Float("y")-0.6)
			return &trial.Outcome{Trial: item.ID, Status: trial.OK, Score: &loss}, meanSeconds * math.Exp(random.NormFloat64()-0.5)
		},
		Delay: func(decide func()) float64 {
			began := time.Now()
			decide()
			return storeSeconds + time.Since(began).Seconds()
		},
	}
	run := simulation.Start(scheduler.New(spec, sweep.Data{}), pool, nil)
	return run.Finish().BusyShare, nil
}
