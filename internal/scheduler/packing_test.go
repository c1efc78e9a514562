package scheduler

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	_ "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestGPUPacksHoldEachTrialOnceWithinTheirLimits(t *testing.T) {
	bySeed := &study.Study{Preparation: func(t sweep.Trial) (string, string) { return strconv.FormatInt(t.Seed, 10), "" }}
	rapid.Check(t, func(t *rapid.T) {
		cost := study.Cost{
			Seconds: rapid.SampledFrom([]float64{0.02, 2, 700}).Draw(t, "seconds"), Bytes: rapid.SampledFrom([]float64{1e5, 1e8}).Draw(t, "bytes"),
			SharedBytes: rapid.SampledFrom([]float64{1e5, 3e8, 5e9}).Draw(t, "shared"),
		}
		w, count, seeds := newWork(bySeed, "d"), rapid.IntRange(1, 2500).Draw(t, "trials"), rapid.IntRange(1, 30).Draw(t, "seeds")
		for i := range count {
			w.add(Item{Trial: sweep.Trial{ID: strconv.Itoa(i), Seed: int64(i % seeds)}}, &cost)
		}
		seen, packs := map[string]bool{}, w.gpuPacks()
		for _, p := range packs {
			inputs := map[int64]bool{}
			for _, item := range p.Items {
				seen[item.ID], inputs[item.Seed], count = true, true, count-1
			}
			held := float64(len(inputs))*cost.SharedBytes + float64(len(p.Items))*cost.Bytes
			if p.Bytes() != held || held > gpuBytes+cost.SharedBytes+cost.Bytes || len(p.Items) > gpuMostTrials {
				t.Fatalf("a pack of %d trials holds %g bytes, and claims %g", len(p.Items), held, p.Bytes())
			}
		}
		if tiny := cost.Seconds < 1 && cost.Bytes+cost.SharedBytes < 1e6; count != 0 || tiny && len(packs) != (len(seen)+gpuMostTrials-1)/gpuMostTrials {
			t.Fatalf("%d packs, and %d trials are left over", len(packs), count)
		}
	})
}

func TestEveryGPUOfAPoolGetsAPack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cost := study.Cost{Seconds: rapid.SampledFrom([]float64{0.02, 0.1, 700}).Draw(t, "seconds")}
		each := rapid.IntRange(1, gpuLeast).Draw(t, "trials for each GPU")
		w := newWork(&study.Study{}, "d")
		w.slots = rapid.IntRange(1, 16).Draw(t, "GPUs")
		for i := range each * w.slots {
			w.add(Item{Trial: sweep.Trial{ID: strconv.Itoa(i)}}, &cost)
		}
		packs := w.gpuPacks()
		if len(packs) != w.slots || len(packs[0].Items) != each {
			t.Fatalf("%d packs, the first of %d trials", len(packs), len(packs[0].Items))
		}
	})
}
