package cuda

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestPTXAssemblesWithoutSpills(t *testing.T) {
	ptxas := CUDAHome(t, "bin", "ptxas")
	for _, card := range []string{"sm_75", "sm_80", "sm_90"} {
		out, err := exec.CommandContext(t.Context(), ptxas, "-v", "-arch", card, "-o", filepath.Join(t.TempDir(), "cubin"), "train.ptx").CombinedOutput()
		if err != nil || strings.Count(string(out), " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads") != len(kernelNames) {
			t.Errorf("%s: %v\n%s", card, err, out)
		}
	}
}

// Each of these would let a trial's bits depend on timing, or differ from the processor's.
func TestPTXIsExact(t *testing.T) {
	for _, instruction := range []string{"\tatom.", "\tred.", "ld.global.nc", ".approx", ".ftz", "div.full", "\tmad.rn.f", "\tmul.f32", "\tadd.f32", "\tmul.f64", "\tadd.f64"} {
		if strings.Contains(ptx, instruction) {
			t.Errorf("the PTX has %s", strings.TrimSpace(instruction))
		}
	}
	if !strings.Contains(ptx, "fma.rn.f32") {
		t.Error("the PTX has no fused product")
	}
}

func TestSymbolsAreNVIDIAs(t *testing.T) {
	d := Must(load(CUDAHome(t, "targets", "x86_64-linux", "lib", "stubs", "libcuda.so")))(t)
	const stubLibrary = 34
	if code := d.Init(0); code != stubLibrary {
		t.Errorf("the stub answers %d", code)
	}
}
