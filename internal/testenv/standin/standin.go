// Package standin loads the stand-in for NVIDIA's driver into a test's own
// process, and reaches its settings and counters.
package standin

import (
	"path/filepath"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

// Driver is the loaded stand-in. pcacore/internal/cuda/testdata/standin names its knobs.
type Driver struct {
	t   testing.TB
	set func(name string, value int64)
	get func(name string) int64
}

// Load makes libcuda.so.1 mean the stand-in, since the loader finds a loaded
// library by that name first. It skips the test if it cannot be built.
func Load(t testing.TB) *Driver {
	t.Helper()
	d := &Driver{t: t}
	testenv.Check(t, d.bind(filepath.Join(testenv.StandInFolder(t), "libcuda.so.1")))
	return d
}

// Set changes a knob until the test ends.
func (d *Driver) Set(name string, value int) {
	before := d.get(name)
	d.set(name, int64(value))
	d.t.Cleanup(func() { d.set(name, before) })
}

// Get reads a knob.
func (d *Driver) Get(name string) int { return int(d.get(name)) }
