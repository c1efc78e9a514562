package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/internal/dashboard"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/starter/internal/console"
)

// uiCluster answers a dashboard with the code of the commands.
type uiCluster struct {
	settings
	repo *repo.Repo

	mu         sync.Mutex
	connection *connection
	// trouble is why Temporal could not be reached at checkedAt. A check is under way while checking is open.
	trouble   error
	checkedAt time.Time
	checking  chan struct{}
	closed    bool
	// links has the addresses of ended runs in the Temporal UI, by their folders in the store.
	links sync.Map
}

var errNoServer = errors.New("no Temporal is running in this home, so sweeps can be read but not steered; start `pcsweep up`, or name a cluster with --temporal")

// appFor returns the program as a command in a project would have it, with its messages going to a writer.
func (u *uiCluster) appFor(project string, messages io.Writer) *app {
	a := &app{settings: u.settings, out: messages, console: console.New(messages)}
	a.project = project
	a.store = u.repo.Store.String()
	return a
}

// connected returns the connection as it was last checked. Checks run in the background,
// so that a Temporal which hangs holds up no page.
func (u *uiCluster) connected(ctx context.Context) (*connection, error) {
	const checkEvery, patience = time.Second, 500 * time.Millisecond
	u.mu.Lock()
	if u.checking == nil && !u.closed && time.Since(u.checkedAt) > checkEvery {
		u.checking = make(chan struct{})
		go u.check(context.WithoutCancel(ctx), u.connection)
	}
	// A cluster that was away just now is not waited for.
	checking := u.checking
	knownAway := u.trouble != nil && u.onCluster()
	u.mu.Unlock()
	if checking != nil && !knownAway {
		select {
		case <-checking:
		case <-time.After(patience):
		}
	}

	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.trouble != nil:
		return nil, u.trouble
	case u.connection == nil:
		return nil, errors.New("no answer from Temporal yet")
	}
	borrowed := *u.connection
	borrowed.closes = nil // a command closes what it is given
	return &borrowed, nil
}

func (u *uiCluster) check(ctx context.Context, c *connection) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if now := u.home().Running(); c != nil && c.local != nil && (now == nil || *now != *c.local) {
		c.close()
		c = nil
	}
	var err error
	if c == nil {
		c, err = u.appFor(u.project, io.Discard).connect(ctx, slog.DiscardHandler)
	}
	switch {
	case err != nil:
		c = nil
	case c == nil:
		err = errNoServer
	default:
		err = c.cluster().Check(ctx)
	}
	if err != nil && !errors.Is(err, errNoServer) {
		err = fmt.Errorf("sweeps can be read but not steered until Temporal answers: %w", err)
	}

	u.mu.Lock()
	defer u.mu.Unlock()
	u.connection = c
	u.trouble = err
	u.checkedAt = time.Now()
	close(u.checking)
	u.checking = nil
	if u.closed && c != nil {
		c.close()
	}
}

func (u *uiCluster) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	if u.connection != nil && u.checking == nil {
		u.connection.close()
	}
}

func (u *uiCluster) Reach(ctx context.Context) error {
	_, err := u.connected(ctx)
	return err
}

func (u *uiCluster) Observe(ctx context.Context, run *repo.Run) (dashboard.Observation, error) {
	study, err := registry.Find(run.Spec.Study)
	if err != nil {
		return dashboard.Observation{}, err
	}
	c, err := u.connected(ctx)
	o := observer{app: u.appFor(run.Project, io.Discard), connection: c}
	defer o.close()
	if !errors.Is(err, errNoServer) { // without a server, the observer knows that nothing runs
		o.away = err
	}
	seen, err := o.observe(ctx, stored{Run: run, repo: u.repo, study: study})
	shown := dashboard.Observation{
		Status: seen.Status, Phase: seen.Phase, Trials: seen.Trials, SecondsLeft: seen.SecondsLeft, Finished: seen.Finished,
		Error: seen.Error, Leaders: seen.Leaders, TemporalUI: seen.UI,
	}
	for _, note := range seen.Notes {
		shown.Notes = append(shown.Notes, protocol.UnfoldLog(note))
	}
	for _, t := range seen.Running {
		shown.Running = append(shown.Running, dashboard.RunningTrial(t))
	}
	for _, pool := range slices.Sorted(maps.Keys(seen.Workers)) {
		if len(seen.Workers[pool]) == 0 {
			shown.Unserved = append(shown.Unserved, pool)
		}
	}
	if c != nil && seen.over() {
		shown.TemporalUI = u.linkToEnded(ctx, c, run)
	}
	return shown, err
}

// linkToEnded returns "" unless the run is the latest that Temporal has of its sweep.
func (u *uiCluster) linkToEnded(ctx context.Context, c *connection, run *repo.Run) string {
	known, asked := u.links.Load(run.Keys())
	if !asked {
		e, err := c.latest(ctx, run.Project, run.Name)
		if err != nil {
			return ""
		}
		known = e
		u.links.Store(run.Keys(), e)
	}
	if e := known.(*execution); e != nil && e.memo.Run == run.ID {
		return c.link(e.GetExecution())
	}
	return ""
}

func (u *uiCluster) Workers(ctx context.Context) (listed []dashboard.Worker, err error) {
	c, _ := u.connected(ctx)
	if c == nil {
		return nil, nil
	}
	workers, err := c.cluster().Roster(ctx, protocol.ControlPool, protocol.CPUPool)
	for _, w := range workers {
		state := stateOfWorker(w)
		listed = append(listed, dashboard.Worker{
			Name: w.Name, State: state, Pools: w.Pools, Busy: w.Busy, Slots: w.Total.CPUs, Memory: w.Total.Memory, GPUs: w.Total.GPUs,
			Version: w.Version, Causes: causesOf(listedWorker{w, state}),
		})
	}
	return listed, err
}

func (u *uiCluster) Schedule(ctx context.Context, name repo.Name) (state string, next []time.Time, err error) {
	c, _ := u.connected(ctx)
	if c == nil {
		return "unknown without Temporal", nil, nil
	}
	state, described, err := c.describeSchedule(ctx, name.Project, name.Name)
	if described != nil {
		next = described.Info.NextActionTimes
	}
	return state, next, err
}

// command runs a command on a run's project, and returns what it says.
func (u *uiCluster) command(run *repo.Run, do func(*app) error) (string, error) {
	var said strings.Builder
	err := do(u.appFor(run.Project, &said))
	if isUsersToMend(err) {
		err = dashboard.Refusal{Cause: err}
	}
	return strings.TrimSpace(said.String()), err
}

func (u *uiCluster) CancelTrial(ctx context.Context, run *repo.Run, id string) (string, error) {
	return u.command(run, func(a *app) error { return a.cancelTrial(ctx, run.Name, id) })
}

func (u *uiCluster) Act(ctx context.Context, run *repo.Run, action dashboard.Action) (string, error) {
	const longest = time.Minute
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	c, err := u.connected(ctx)
	if err != nil { // or the command would start a server of its own
		return "", dashboard.Refusal{Cause: err}
	}
	return u.command(run, func(a *app) error {
		switch action {
		case dashboard.Pause:
			return a.signal(ctx, run.Name, protocol.PauseSignal, protocol.Paused)
		case dashboard.Resume:
			return a.signal(ctx, run.Name, protocol.ResumeSignal, protocol.Running)
		case dashboard.Cancel:
			return a.cancel(ctx, run.Name)
		}
		return a.resubmit(ctx, c, u.repo, run)
	})
}
