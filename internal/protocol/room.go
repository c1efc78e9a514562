package protocol

// Wanted returns how many packs an async search keeps in flight on some slots. Beyond those that run, it queues
// the ones that will start before its next Steer has answered. A longer queue would be chosen with less knowledge.
func Wanted(slots int, steerSeconds, packSeconds float64) int {
	// A pack may end just as a Steer has begun, it needs about as long again to fetch and upload, and packs end in bursts.
	const margin, likely = 6, 0.9
	ahead := int(margin*float64(slots)*steerSeconds/packSeconds + likely)
	return slots + min(ahead, 2*slots)
}

// Smooth returns a running mean after one more value.
func Smooth(mean, latest float64) float64 {
	const weight = 0.2
	if mean == 0 {
		return latest
	}
	return weight*latest + (1-weight)*mean
}
