package scheduler

// A GPU is filled by many trials at once, so its packs are far larger. They
// are still many in a long sweep, for other GPUs and for the progress shown.
const (
	gpuSeconds    = 600 // of one core
	gpuLeast      = 16  // trials, however long they take
	gpuMostTrials = 1000
	// gpuBytes bounds what a pack holds on the host, beyond its largest inputs and trial.
	gpuBytes = 2 << 30
)

// gpuPacks packs the trials to be trained all at once. A worker splits a pack
// further if its device has too little memory.
func (w *work) gpuPacks() (packs []Pack) {
	var held map[string]bool // the last pack's inputs
	var total float64        // and all its bytes
	for _, g := range w.groups {
		for _, p := range g.trials {
			inputs := g.key + " " + p.cost.Inputs
			more := func() float64 {
				if held[inputs] {
					return p.cost.Bytes
				}
				return p.cost.Bytes + p.cost.SharedBytes
			}
			if len(packs) == 0 || !p.follows && !packs[len(packs)-1].hasRoomOnGPU(p.cost.Seconds, more()) {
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

func (p *Pack) hasRoomOnGPU(seconds, bytes float64) bool {
	return len(p.Items) < gpuMostTrials && p.Others+bytes <= gpuBytes && (len(p.Items) < gpuLeast || p.Seconds+seconds <= gpuSeconds)
}
