package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Slack is the garbage that may gather beside large matrices between two collections.
const Slack = 96 << 20

// Pace keeps the heap close to what is live, for the rest of the process, unless
// GOMEMLIMIT or GOGC says otherwise. Left alone, the collector lets the heap double,
// past any cgroup's limit, although matrices cost it nothing to scan.
func Pace() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit() / 10 * 9)
	}
	if os.Getenv("GOGC") == "" {
		retune(100)
	}
}

// retune runs again after each collection, which frees the object that it leaves.
func retune(current int) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	percent := growth(heap[0].Value.Uint64(), heap[1].Value.Uint64())
	if percent != current {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), retune, percent)
}

// growth is the percentage by which the heap may grow before the next collection.
// It is at least what must be scanned, so collecting costs no more than by default.
func growth(live, scanned uint64) int {
	return int(min(100, max(5, 100*max(Slack, scanned)/max(live, 1))))
}

// MakeRoom returns dead matrices to the system before a large one is allocated,
// so that the process never holds both.
func MakeRoom(bytes int) {
	if bytes > Slack {
		debug.FreeOSMemory()
	}
}
