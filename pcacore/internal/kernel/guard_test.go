//go:build unix

package kernel

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

// arena hands out slices that touch a page which cannot be read or written, so
// that a kernel that strays by one byte crashes the test.
type arena struct {
	memory []byte
	used   int
	after  bool
}

const (
	slots    = 8
	slotSize = 1 << 16 // a whole number of pages on every system
)

func newArena(t *testing.T) *arena {
	memory := testenv.Must(unix.Mmap(-1, 0, (2*slots+1)*slotSize, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE))(t)
	t.Cleanup(func() { testenv.Check(t, unix.Munmap(memory)) })
	a := &arena{memory: memory}
	for i := range slots {
		testenv.Check(t, unix.Mprotect(a.slot(i), unix.PROT_READ|unix.PROT_WRITE))
	}
	return a
}

func (a *arena) slot(i int) []byte { return a.memory[(2*i+1)*slotSize:][:slotSize] }

// reset frees the slices, and says on which side the next ones are guarded.
func (a *arena) reset(after bool) { a.used, a.after = 0, after }

func guarded[T float32 | float64](a *arena, values []T) []T {
	all := unsafe.Slice((*T)(unsafe.Pointer(&a.slot(a.used)[0])), slotSize/unsafe.Sizeof(T(0)))
	if a.used++; a.after {
		all = all[len(all)-len(values):]
	}
	return all[:copy(all, values)]
}
