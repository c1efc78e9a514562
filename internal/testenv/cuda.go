package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// CUDAHome returns a file of NVIDIA's toolkit, as conda-forge lays it out, or skips the test.
func CUDAHome(t testing.TB, parts ...string) string {
	t.Helper()
	Slow(t)
	home := os.Getenv("PCSWEEP_CUDA_HOME")
	if home == "" || runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip("needs parts of the CUDA toolkit on linux/amd64: source .ci/tools, which sets PCSWEEP_CUDA_HOME")
	}
	return filepath.Join(append([]string{home}, parts...)...)
}

// RealGPU reports whether PCSWEEP_TEST_GPU asks for the machine's own driver.
func RealGPU() bool { return os.Getenv("PCSWEEP_TEST_GPU") != "" }

// StandInFolder returns a folder whose libcuda.so.1 runs the kernels on the
// processor, or skips the test. It is built once for each state of its source.
func StandInFolder(t testing.TB) string {
	t.Helper()
	if RealGPU() {
		t.Skip("needs the stand-in, and PCSWEEP_TEST_GPU asks for the real driver")
	}
	headers := CUDAHome(t, "targets", "x86_64-linux", "include")
	compiler := Program(t, "g++")
	glob := func(pattern string) []string {
		return Must(filepath.Glob(Path("pcacore", "internal", "cuda", pattern)))(t)
	}
	arguments := append([]string{
		"-std=c++20", "-O2", "-mavx2", "-mfma", "-ffp-contract=off", "-fno-math-errno", "-fcf-protection=none", "-shared", "-fPIC", "-fno-semantic-interposition",
		"-Wl,-Bsymbolic,-soname,libcuda.so.1", "-Wall", "-Wno-unknown-pragmas", "-Werror", "-Wmissing-declarations", "-isystem", headers,
	}, glob("testdata/standin/*.cpp")...)
	digest := sha256.New()
	_, _ = fmt.Fprint(digest, arguments)
	for _, file := range append(glob("testdata/standin/*"), glob("source/*")...) {
		digest.Write(Must(os.ReadFile(file))(t))
	}
	folder := filepath.Join(Must(os.UserCacheDir())(t), "pcsweep-tools", fmt.Sprintf("standin-%.6x", digest.Sum(nil)))
	library := filepath.Join(folder, "libcuda.so.1")
	if _, err := os.Stat(library); err != nil {
		Check(t, os.MkdirAll(folder, 0o755))
		partial := fmt.Sprint(library, ".", os.Getpid()) // another package's tests may be building it too
		if out, err := exec.CommandContext(t.Context(), compiler, append(arguments, "-o", partial)...).CombinedOutput(); err != nil {
			t.Fatalf("building the stand-in: %v\n%s", err, out)
		}
		Check(t, os.Rename(partial, library))
	}
	return folder
}
