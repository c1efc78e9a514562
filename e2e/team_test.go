//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/protocol"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// team is a user of a separate Temporal server, whose workers share the user's store.
type team struct {
	*user
	server *TemporalServer
}

// newTeam has a directory as its store, unless a variable names another.
func newTeam(t *testing.T, env ...string) team {
	Program(t, "sh")
	server := Temporal(t)
	return team{newUser(t, slices.Concat([]string{"TEMPORAL_ADDRESS=" + server.Address, "PCSWEEP_STORE=" + t.TempDir()}, env)...), server}
}

// with returns a user in another folder, who has some more variables.
func (tm team) with(env ...string) *user { return newUser(tm.t, slices.Concat(tm.env, env)...) }

func (u *user) worker(name string, args ...string) *process {
	u.t.Helper()
	p := u.start(append([]string{"worker", "--name", name}, args...)...)
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Logf("worker %s:\n%.3000s", name, &p.err)
		}
	})
	return p.says("worker ready")
}

// awaitWorker waits until `workers` shows a worker in a state, and with a cause that has some text.
func (u *user) awaitWorker(name, state, cause string) {
	u.t.Helper()
	type listed struct {
		protocol.Worker
		State string
	}
	Eventually(u.t, fmt.Sprintf("%s to be %s for %q", name, state, cause), func() error {
		p := u.ok("workers", "--json")
		for _, w := range decode[[]listed](p) {
			if w.State == "stopped" && w.Busy > 0 {
				u.t.Fatalf("%s has stopped, and has %d busy slots", w.Name, w.Busy)
			}
			if w.Name == name && w.State == state && strings.Contains(fmt.Sprint(w.Trouble, w.Refusals), cause) {
				return nil
			}
		}
		return errors.New(p.out.String())
	})
}

// awaitNote waits until `status` has a note with some text.
func (u *user) awaitNote(sweep, want string) {
	u.t.Helper()
	Eventually(u.t, "status to say "+want, func() error {
		if s := u.json("status", sweep); !strings.Contains(strings.Join(s.Notes, "\n"), want) {
			return fmt.Errorf("%+v", s)
		}
		return nil
	})
}

// diary is a file in which programs note their starts and ends. They wait for as long as its hold exists.
type diary struct {
	t    *testing.T
	path string
}

func newDiary(t *testing.T) diary {
	d := diary{t, filepath.Join(t.TempDir(), "diary")}
	Check(t, os.WriteFile(d.path, nil, 0o600))
	return d
}

// sweep writes NAME.yaml, whose trials each take some seconds, and note "+NAME" and "-NAME".
func (d diary) sweep(u *user, name string, trials int, seconds float64, more string) string {
	u.write("note.sh", `echo "+$2" >>"$1"
while [ -e "$1.hold" ]; do sleep 0.1; done; sleep "$3"
echo "-$2" >>"$1"; echo "{\"score\": $OMP_NUM_THREADS}" >>"$PCSWEEP_METRICS"`)
	command := fmt.Sprintf("command: [sh, note.sh, %q, %s, '%v']\nseeds: %d\n", d.path, name, seconds, trials)
	return u.write(name+".yaml", commandStudy+command+more)
}

func (d diary) hold() { Check(d.t, os.WriteFile(d.path+".hold", nil, 0o600)) }

func (d diary) release() { Check(d.t, os.Remove(d.path+".hold")) }

func (d diary) entries() []string { return strings.Fields(TextOf(d.t, d.path)) }

// starts returns the sweeps' names, in the order in which their trials have started.
func (d diary) starts() (names []string) {
	for _, entry := range d.entries() {
		if name, started := strings.CutPrefix(entry, "+"); started {
			names = append(names, name)
		}
	}
	return names
}

func (d diary) awaitStarts(count int) {
	d.t.Helper()
	Eventually(d.t, fmt.Sprint(count, " starts"), func() error {
		if starts := d.starts(); len(starts) < count {
			return fmt.Errorf("%q", starts)
		}
		return nil
	})
}

func countOf(names []string, name string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other != name }))
}
