package sweep

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Rand returns a seed's random stream for one purpose, such as ("order", epoch). No stream
// depends on how much of another was used, so methods share what they should,
// and any epoch or row can be drawn again on its own.
func Rand(seed int64, purpose string, index int) *rand.Rand {
	key := binary.LittleEndian.AppendUint64(make([]byte, 0, 32), uint64(seed))
	key = binary.LittleEndian.AppendUint64(key, uint64(index))
	sum := sha256.Sum256(append(key, purpose...))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:8]), binary.LittleEndian.Uint64(sum[8:16])))
}
