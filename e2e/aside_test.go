//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func asVariables(settings map[string]string) (env []string) {
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	return env
}

// expiring stands before an S3 server, and while its flag is set answers as AWS does to keys that have expired.
func expiring(t *testing.T, endpoint string) (front string, expired *atomic.Bool) {
	expired = new(atomic.Bool)
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(endpoint))(t))
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !expired.Load() {
			proxy.ServeHTTP(out, r)
			return
		}
		out.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(out, "<Error><Code>ExpiredToken</Code><Message>The provided token has expired.</Message></Error>")
	}))
	t.Cleanup(server.Close)
	return server.URL, expired
}

func TestAWorkerWhoseKeysExpireStepsAsideAndReturns(t *testing.T) {
	t.Parallel()
	s3 := StartMinIO(t)
	tm := newTeam(t, append(asVariables(s3), "PCSWEEP_STORE=s3://"+Bucket)...)
	front, expired := expiring(t, s3["AWS_ENDPOINT_URL"])
	probes := FreeAddress(t)
	unlucky := tm.with("AWS_ENDPOINT_URL="+front).worker("unlucky", "--listen", probes)
	expired.Store(true)

	run := tm.start("run", tm.write("s.yaml", toy+"seeds: 2\nparams: {epochs: 2}"))
	run.says("Worker unlucky has stepped aside").says("token has expired")
	tm.awaitWorker("unlucky", "aside", "token has expired")
	if body, err := fetch(t, "http://"+probes+"/readyz"); err == nil || !strings.Contains(body, "token has expired") {
		t.Errorf("/readyz answered %q and %v", body, err)
	}
	other := tm.with().worker("other")
	run.exits(0).says("12 computed")
	other.signal(syscall.SIGTERM).exits(0)
	tm.awaitWorker("other", "stopped", "")

	expired.Store(false)
	unlucky.says("worker is well again")
	Must(fetch(t, "http://"+probes+"/readyz"))(t)
	tm.runs(6, 12, tm.write("s.yaml", toy+"seeds: 3\nparams: {epochs: 2}"))
}

func TestAnUnfitWorkerLeavesTheSweepToOthers(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("control", "--pool", "control")
	d := newDiary(t)
	const networks = "datasets: [{generate: ssin, rows: 20000, features: 40}]\nseeds: 2\nparams: {method: pca-nn, epochs: %d}"
	programs := func(name string) string { return d.sweep(tm.user, name, 4, 0, "") }
	for _, unfit := range []struct {
		name, cause, sweep string
		env, args          []string
	}{
		{name: "small", cause: "--memory", sweep: tm.write("small.yaml", fmt.Sprintf(networks, 1)), args: []string{"--memory", "2MiB"}},
		{name: "elsewhere", cause: "another store", sweep: tm.write("elsewhere.yaml", fmt.Sprintf(networks, 2)), env: []string{"PCSWEEP_STORE=" + t.TempDir()}},
		{name: "strict", cause: "--allow-commands", sweep: programs("strict")},
		{name: "bare", cause: "executable file not found", sweep: programs("bare"), env: []string{"PATH=/absent"}, args: []string{"--allow-commands"}},
	} {
		// The fit worker is expected back, so the unfit one has the sweep to itself, and must not fail it.
		tm.with().worker("fit", "--pool", "cpu", "--allow-commands").signal(syscall.SIGTERM).exits(0)
		worker := tm.with(unfit.env...).worker(unfit.name, append(unfit.args, "--pool", "cpu")...)
		run := tm.start("run", unfit.sweep).says("Worker " + unfit.name + " cannot serve this sweep").says(unfit.cause)
		tm.awaitWorker(unfit.name, "ready", unfit.cause)
		fit := tm.with().worker("fit", "--pool", "cpu", "--allow-commands")
		run.exits(0).says("0 failed")
		worker.signal(syscall.SIGTERM).exits(0)
		fit.signal(syscall.SIGTERM).exits(0)
	}
}

func TestASweepFailsWhenNoWorkerCanServeIt(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("small", "--memory", "2MiB")
	tm.write("s.yaml", "datasets: [{generate: ssin, rows: 20000, features: 40}]\nseeds: 1")
	tm.start("run", "s.yaml").exits(2).says("worker small: ").says("--memory")
}

func TestAWorkerWithoutItsTemporaryFolderStepsAside(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("control", "--pool", "control")
	folder := filepath.Join(t.TempDir(), "absent")
	worker := tm.with("TMPDIR="+folder).worker("homeless", "--pool", "cpu", "--allow-commands")
	d := newDiary(t)
	run := tm.start("run", d.sweep(tm.user, "s", 3, 0, "")).says("Worker homeless has stepped aside").says("TMPDIR")
	if report := tm.start("doctor").exits(1).out.String(); !strings.Contains(report, "no worker is ready") || !strings.Contains(report, "TMPDIR") {
		t.Errorf("doctor printed\n%s", report)
	}
	Check(t, os.Mkdir(folder, 0o700))
	worker.says("worker is well again")
	run.exits(0).says("3 computed")
}

func TestAFullDiskFailsNoTrial(t *testing.T) {
	t.Parallel()
	unshare := []string{Program(t, "unshare"), "--user", "--map-root-user", "--mount"}
	if exec.CommandContext(t.Context(), unshare[0], append(unshare[1:], "true")...).Run() != nil {
		t.Skip("needs user namespaces, to give a worker a small disk of its own")
	}
	tm := newTeam(t)
	tm.with().worker("control", "--pool", "control")
	folder := t.TempDir()
	u := tm.with("TMPDIR=" + folder)
	cmd := u.command("worker", "--name", "cramped", "--pool", "cpu", "--allow-commands")
	cmd.Path = unshare[0]
	cmd.Args = append(append(unshare, "sh", "-c", `mount -t tmpfs -o size=8m tmpfs "$TMPDIR" && exec "$@"`, "sh"), cmd.Args...)
	worker := u.launch(cmd).says("worker ready")

	d := newDiary(t)
	d.hold()
	run := tm.start("run", d.sweep(tm.user, "s", 2, 0, ""))
	d.awaitStarts(1)
	filler := fmt.Sprintf("/proc/%d/root%s/filler", cmd.Process.Pid, folder)
	if err := os.WriteFile(filler, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
	d.release()
	tm.awaitWorker("cramped", "aside", "no space left")
	Check(t, os.Remove(filler))
	worker.says("worker is well again")
	run.exits(0).says("2 computed")
}

func TestAWorkerWaitsForTemporalAndExitsWhenIdle(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("control", "--pool", "control")
	d := newDiary(t)
	tm.ok("run", d.sweep(tm.user, "s", 1, 12, ""), "--detach")
	tm.awaitNote("s", "No worker serves the pool cpu")
	tm.server.Kill()

	probes := FreeAddress(t)
	worker := tm.with().start("worker", "--pool", "cpu", "--allow-commands", "--exit-when-idle", "10s", "--listen", probes).says("worker waits")
	Must(fetch(t, "http://"+probes+"/healthz"))(t)
	if body, err := fetch(t, "http://"+probes+"/readyz"); err == nil || !strings.Contains(body, "cannot reach Temporal") {
		t.Errorf("/readyz answered %q and %v", body, err)
	}
	tm.server.Start()
	worker.exits(0).says("since it is idle")
	if entries := fmt.Sprint(d.entries()); entries != "[+s -s]" {
		t.Errorf("a trial that is longer than the idle time gave %s", entries)
	}
}
