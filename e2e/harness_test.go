// Package e2e tests the whole program, as separate processes.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/starter"
)

const asProgram = "PCSWEEP_TEST_AS_PROGRAM"

// The test binary doubles as pcsweep, which spares linking the server twice.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(starter.Main())
	}
	os.Exit(m.Run())
}

// user works in a folder of their own, with none of the tester's settings.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, env ...string) *user {
	Slow(t)
	// The odd name checks that no path ends up unescaped in a URI.
	u := &user{t: t, dir: filepath.Join(t.TempDir(), "a b#%20"), env: env}
	Check(t, os.Mkdir(u.dir, 0o700))
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) write(name, content string) string {
	Check(u.t, os.WriteFile(u.path(name), []byte(content), 0o600))
	return name
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), Must(os.Executable())(u.t), args...)
	cmd.Dir = u.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PCSWEEP_") || strings.HasPrefix(v, "TEMPORAL_") })
	cmd.Env = slices.Concat(cmd.Env, []string{asProgram + "=1", "XDG_CACHE_HOME=" + u.path("cache"), "GORACE=halt_on_error=1 atexit_sleep_ms=0"}, u.env)
	return cmd
}

// output can be read while a process writes it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is a running pcsweep.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	out, err output
	exited   chan struct{}
}

func (u *user) start(args ...string) *process {
	return u.launch(u.command(args...))
}

func (u *user) launch(cmd *exec.Cmd) *process {
	p := &process{t: u.t, cmd: cmd, exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.out, &p.err
	Check(u.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	u.t.Cleanup(func() {
		if <-p.exited; strings.Contains(p.err.String(), "DATA RACE") {
			u.t.Errorf("%v:\n%s", cmd.Args, &p.err)
		}
	})
	return p
}

// says waits for some text on standard error.
func (p *process) says(text string) *process {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%v to say %q", p.cmd.Args[1:], text), func() error {
		gone := p.gone()
		if strings.Contains(p.err.String(), text) {
			return nil
		} else if gone {
			p.t.Fatalf("%v ended without saying %q:\n%s", p.cmd.Args[1:], text, &p.err)
		}
		return errors.New(p.err.String())
	})
	return p
}

func (p *process) gone() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) signal(s os.Signal) *process {
	Check(p.t, p.cmd.Process.Signal(s))
	return p
}

func (p *process) exits(code int) *process {
	p.t.Helper()
	if <-p.exited; p.cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v: %v, want exit code %d\n%s\n%s", p.cmd.Args[1:], p.cmd.ProcessState, code, &p.out, &p.err)
	}
	return p
}

func (u *user) ok(args ...string) *process {
	u.t.Helper()
	return u.start(args...).exits(0)
}

func decode[T any](p *process) (value T) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.out.String()), &value); err != nil {
		p.t.Fatalf("%v: %v in:\n%s", p.cmd.Args[1:], err, &p.out)
	}
	return value
}

// state is what run, plan and status print with --json.
type state struct {
	Name, Run, Status, Report, Error string
	Trials, Explained                protocol.Counts
	Notes                            []string
}

// held is what store prints with --json.
type held struct {
	Total, Unneeded inventory.Size
	Sweeps          []inventory.Sweep
}

func (u *user) json(args ...string) state {
	u.t.Helper()
	return decode[state](u.ok(append(args, "--json")...))
}

// runs runs a sweep, and checks how many trials it computed and reused.
func (u *user) runs(computed, reused int, args ...string) state {
	u.t.Helper()
	s := u.json(append([]string{"run"}, args...)...)
	if s.Status != "completed" || s.Trials.Computed != computed || s.Trials.Reused != reused || s.Trials.Total != computed+reused {
		u.t.Fatalf("run %v gave %+v, want %d computed and %d reused", args, s, computed, reused)
	}
	return s
}

type row = map[string]any

func (u *user) table(name, table string, more ...string) []row {
	u.t.Helper()
	return decode[[]row](u.ok(append([]string{"results", name, "--table", table, "--format", "json"}, more...)...))
}

// bits returns all that the results of the sweep "s" hold apart from timings.
func (u *user) bits() (all []row) {
	u.t.Helper()
	for _, table := range []string{"trials", "epochs", "predictions"} {
		for _, r := range u.table("s", table) {
			maps.DeleteFunc(r, func(column string, _ any) bool { return isTiming(column) || column == "reused" })
			all = append(all, r)
		}
	}
	return all
}

func isTiming(column string) bool {
	return strings.HasSuffix(column, "_seconds") || slices.Contains([]string{"started_at", "finished_at", "worker"}, column)
}

// objects returns the files under a folder of the home's store.
func (u *user) objects(folder string) (paths []string) {
	_ = filepath.WalkDir(u.path(".pcsweep/store/"+folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (u *user) store() artifacts.Store { return Must(artifacts.Open(u.path(".pcsweep/store")))(u.t) }

// records returns the copies of one kind of record in the home's store.
func (u *user) records(kind segment.Kind) []repotest.Record {
	return repotest.Records(u.t, u.store(), kind)
}

// damageRecord returns the path of the record's segment.
func (u *user) damageRecord(r repotest.Record) string {
	r.Damage(u.t, u.path(".pcsweep/store"))
	return u.path(".pcsweep/store/" + r.Object)
}

func (u *user) awaitTwo(kind segment.Kind) {
	u.t.Helper()
	u.awaitAtLeast(2, string(kind), func() int { return len(u.records(kind)) })
}

func (u *user) awaitTwoCheckpoints() {
	u.t.Helper()
	u.awaitAtLeast(2, "checkpoints", func() int { return len(u.objects("checkpoints")) })
}

func (u *user) awaitAtLeast(n int, what string, count func() int) {
	u.t.Helper()
	Eventually(u.t, what, func() error {
		if have := count(); have < n {
			return fmt.Errorf("%d of %d", have, n)
		}
		return nil
	})
}

func damage(t *testing.T, path string) {
	content := Must(os.ReadFile(path))(t)
	content[len(content)/2] ^= 1
	Check(t, os.WriteFile(path, content, 0o600))
}

// toy starts a sweep file on a small generated data set.
const toy = "datasets: [{name: toy, generate: ssin, rows: 200, features: 6}]\n"

func flowers(rows int) string {
	text := "length,width,species\n"
	for i := range rows {
		text += fmt.Sprintf("%d.%d,%d.5,%s\n", 2*(i%3), i%7, i%5, []string{"=rose", "iris", "<b>lily"}[i%3])
	}
	return text
}

func fetch(t *testing.T, url string) (string, error) {
	response, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))(t))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return string(body), err
}
