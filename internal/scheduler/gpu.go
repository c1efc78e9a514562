package scheduler

import "cmp"

// A GPU is filled by many trials at once, so its packs are far larger. They
// are still many in a long sweep, for other GPUs and for the progress shown.
const (
	gpuSeconds    = 600 // of one core
	gpuLeast      = 16  // trials, however long they take
	gpuMostTrials = 1000
	// gpuBytes bounds what a pack holds on the host, beyond its largest inputs and trial.
	gpuBytes = 2 << 30
)

// gpuPacks packs the trials to be trained all at once, with a pack for each of the pool's
// GPUs if there are trials enough. A worker splits a pack further if its device has too little memory.
func (w *work) gpuPacks() (packs []Pack) {
	var held map[string]bool // the last pack's inputs
	var total float64        // and all its bytes
	const slack = 1 - 1e-9   // or rounding would give a pack one trial too many
	share := slack * w.seconds / float64(cmp.Or(w.leastPacks, w.slots, 1))
	for _, g := range w.groups {
		for _, p := range g.trials {
			inputs := g.key + " " + p.cost.Inputs
			more := func() float64 {
				if held[inputs] {
					return p.cost.Bytes
				}
				return p.cost.Bytes + p.cost.SharedBytes
			}
			if len(packs) == 0 || !p.follows && !packs[len(packs)-1].hasRoomOnGPU(p.cost.Seconds, more(), share) {
				packs = append(packs, Pack{Dataset: w.dataset})
				held = map[string]bool{}
				total = 0
			}
			last := &packs[len(packs)-1]
			total += more()
			held[inputs] = true
			last.add(p, inputs)
			last.Others += total - last.Bytes()
		}
	}
	return packs
}

// hasRoomOnGPU reports whether a trial fits beside those of a pack that should have a share of the seconds.
func (p *Pack) hasRoomOnGPU(seconds, bytes, share float64) bool {
	if len(p.Items) >= gpuMostTrials || p.Others+bytes > gpuBytes || p.Seconds > share {
		return false
	}
	return len(p.Items) < gpuLeast || p.Seconds+seconds <= gpuSeconds
}
