package workflows

import (
	"fmt"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// noteIdleSlots tells, once, if a search in rounds leaves most of its pool idle. No pack may be running.
func (t *tracker) noteIdleSlots(now time.Time) {
	const leastSeconds, leastIdleSeconds, poorShare = 5, 15, 0.6
	all := sum(t.datasets)
	seconds := now.Sub(t.began).Seconds()
	offered := float64(all.Slots) * seconds
	if t.toldOfIdle || t.paused || t.phase == protocol.Explaining || all.Spent == 0 {
		return
	}
	if seconds < leastSeconds || offered-all.Spent < leastIdleSeconds || all.Spent > poorShare*offered {
		return
	}
	t.toldOfIdle = true
	t.notes = protocol.AddNotes(t.notes, fmt.Sprintf("the %d slots have been busy %.0f%% of the time and idle for the rest, since each round "+
		"of this search waits for its slowest trial; `mode: async` under `search` keeps them busy", all.Slots, 100*all.Spent/offered))
}
