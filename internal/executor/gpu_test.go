package executor

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

func TestGPUsAreNeverLentTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		devices := rapid.IntRange(1, 4).Draw(t, "devices")
		pool := newGPUPool(make([]*gpu.Device, devices))
		lent := make([]float64, devices)
		var giveBacks []func()
		for _, amount := range rapid.SliceOf(rapid.SampledFrom([]float64{0, 0.25, 1.0 / 3, 0.5, 1, 2})).Draw(t, "requests") {
			if amount == 0 && len(giveBacks) > 0 {
				giveBacks[0]()
				giveBacks = giveBacks[1:]
			}
			if amount == 0 {
				continue
			}
			ordinals := pool.take(amount)
			for _, ordinal := range ordinals {
				lent[ordinal] += min(amount, 1)
				if lent[ordinal] > 1.001 {
					t.Fatalf("the devices are lent to %v", lent)
				}
			}
			giveBacks = append(giveBacks, func() {
				pool.release(ordinals, amount)
				for _, ordinal := range ordinals {
					lent[ordinal] -= min(amount, 1)
				}
			})
		}
	})
}

// The window of a sweep rests on Holds, and the pool must then have room for as many.
func TestAsManySharesFitAsAreCounted(t *testing.T) {
	for _, amount := range []float64{0.01, 0.1, 0.3, 1.0 / 3, 0.5, 0.7, 1, 2, 3, 4} {
		pool, fitted := newGPUPool(make([]*gpu.Device, 3)), 0
		for pool.take(amount) != nil {
			fitted++
		}
		if counted := (protocol.Resources{CPUs: 1000, GPUs: 3}).Holds(protocol.Resources{GPUs: amount}); counted != fitted {
			t.Errorf("%d shares of %v fit, and %d are counted", fitted, amount, counted)
		}
	}
}

func TestAnIdleGPUGoesBeforeOneThatIsBeingLeft(t *testing.T) {
	pool := newGPUPool([]*gpu.Device{{}, {}})
	pool.lend(pool.take(1), 1).NearlyOver()
	if next := pool.take(1); next[0] != 1 {
		t.Errorf("got the device %d", next[0])
	}
}
