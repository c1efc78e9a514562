// Package memory says how much memory this process may use.
package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limit is the smaller of the machine's memory and the limit of the process's
// cgroup, or a huge number if neither is known.
func limit() int64 {
	least := uint64(math.MaxInt64 / 2)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := source(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int64(least)
}

// Budget is the part of the limit that data and trials may take. The rest is for
// the runtime, caches, and errors in the estimates.
func Budget() int64 { return limit() / 4 * 3 }
