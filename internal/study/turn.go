package study

import "context"

// Turn is a pack's time on a GPU. Turns overlap at their ends, so that the device
// trains one pack while the host loads the next and scores the one before.
type Turn interface {
	// Await returns once the pack before this one has left the device.
	Await(ctx context.Context) error
	// NearlyOver lets the next pack begin to load. It may be called more than once.
	NearlyOver()
	// Over says that the pack has left the device for good.
	Over()
}
