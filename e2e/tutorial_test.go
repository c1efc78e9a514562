//go:build unix && !noserver

package e2e

import (
	"context"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func isTutorial(block Block) bool { return strings.HasPrefix(block.File, "tutorial") }

// follow runs a page's commands in one shell, in a copy of the files that it uses, and returns all that they print.
func follow(t *testing.T, page string, replacements ...string) string {
	u := newUser(t)
	Check(t, os.CopyFS(u.path("examples/tutorial"), os.DirFS(Path("examples", "tutorial"))))
	Check(t, os.Mkdir(u.path("bin"), 0o700))
	Check(t, os.Symlink(Must(os.Executable())(t), u.path("bin/pcsweep")))
	script := "set -e\ntrap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT\n"
	for _, block := range Blocks(t, "sh") {
		if block.File == page {
			script += strings.NewReplacer(replacements...).Replace(block.Text)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, Program(t, "bash"), "-c", script)
	shell.Dir = u.dir
	shell.Env = slices.DeleteFunc(u.command().Env, func(v string) bool { return strings.HasPrefix(v, "AWS_") })
	shell.Env = append(shell.Env, "PATH="+u.path("bin")+":"+os.Getenv("PATH"), "HOME="+u.dir)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	printed, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	return string(printed)
}

func TestTheFirstTutorialRuns(t *testing.T) {
	t.Parallel()
	if !strings.Contains(TextOf(t, Path("docs", "tutorial.md")), TextOf(t, Path("examples", "tutorial", "leaves.yaml"))) {
		t.Error("the page shows another sweep file than it runs")
	}
	printed := follow(t, "tutorial.md")
	for _, want := range []string{"60 computed, 0 reused", "60 computed, 60 reused", "training linear", "probability_hazel"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
}

// It runs alone, or another test might take a port before the servers do.
func TestTheClusterTutorialRuns(t *testing.T) {
	Program(t, "temporal")
	Program(t, "minio")
	freePort := func() string {
		_, port, err := net.SplitHostPort(FreeAddress(t))
		Check(t, err)
		return port
	}
	printed := follow(t, "tutorial-cluster.md", "7233", freePort(), "9000", freePort())
	for _, want := range []string{"status    completed", "progress  60/60 trials", "validation_accuracy_mean"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
}
