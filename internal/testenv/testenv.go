// Package testenv finds what tests need from outside: reference values, the
// real data, and real servers. Importing it also seeds the property tests.
package testenv

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "pgregory.net/rapid" // registers the flag that init sets
)

// RAPID_SEED or -rapid.seed explores other cases.
func init() {
	if os.Getenv("RAPID_SEED") == "" {
		_ = flag.Set("rapid.seed", "1")
	}
}

// Path returns the location of a file of the repository.
func Path(parts ...string) string { return filepath.Join(append([]string{root}, parts...)...) }

// root is found from the working directory, so that a test binary built elsewhere finds it too.
var root = func() string {
	dir, _ := os.Getwd()
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Reference decodes a JSON file of expected values.
func Reference(t testing.TB, name string, into any) {
	t.Helper()
	if err := json.Unmarshal(Must(os.ReadFile(Path("testdata", "reference", name)))(t), into); err != nil {
		t.Fatal(err)
	}
}

// Must ends the test on an error: Must(f())(t) is f's value.
func Must[T any](value T, err error) func(Fataler) T {
	return func(t Fataler) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check ends the test on an error.
func Check(t Fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fataler is what plain tests and property tests have in common.
type Fataler interface {
	Helper()
	Fatal(args ...any)
}

// Slow skips a test under -short, which leaves out whatever takes more than a moment.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// DataDir returns the folder of the catalogue's files, or skips the test.
func DataDir(t testing.TB) string {
	t.Helper()
	Slow(t)
	dir := os.Getenv("PCSWEEP_DATA_DIR")
	if dir == "" {
		t.Skip("needs the real data: set PCSWEEP_DATA_DIR to a folder with the catalogue's files")
	}
	return dir
}

// Program returns the path of a program, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	Slow(t)
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("needs the program %q on PATH", name)
	}
	return path
}

// PythonFrom is Python, unless a variable names the interpreter.
func PythonFrom(t testing.TB, variable, module string) string {
	t.Helper()
	Slow(t)
	if python := os.Getenv(variable); python != "" {
		return python
	}
	return Python(t, module)
}

// Python returns an interpreter that can import the module, or skips the test.
func Python(t testing.TB, module string) string {
	t.Helper()
	python := Program(t, "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import "+module).Run() != nil {
		t.Skipf("needs a python3 on PATH that has %s", module)
	}
	return python
}
