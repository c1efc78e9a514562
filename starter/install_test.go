package starter_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestInstallCopiesTheProgram(t *testing.T) {
	enterEmptyFolder(t)
	run(t, "install absent").exits(1).says("absent")
	for range 2 { // an init container runs again when its pod restarts
		run(t, "install .").exits(0)
	}
	program := Must(os.Executable())(t)
	entries := Must(os.ReadDir("."))(t)
	if len(entries) != 1 || TextOf(t, filepath.Base(program)) != TextOf(t, program) {
		t.Fatalf("the folder has %v, and should have just a copy of %s", entries, program)
	}
	if mode := Must(entries[0].Info())(t).Mode(); runtime.GOOS != "windows" && mode != 0o755 {
		t.Errorf("the copy has the mode %v", mode)
	}
}
