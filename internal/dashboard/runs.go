package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

const latest = "latest"

// SweepRef is the part of a request that names a sweep. Only exported structs can be embedded in a request.
type SweepRef struct {
	Name    string `path:"name"`
	Project string `query:"project" doc:"By default, the one that the dashboard was started in"`
}

// RunRef names a run.
type RunRef struct {
	SweepRef
	Run string `path:"run" doc:"A run's id, its beginning, or latest"`
}

func (r RunRef) ref() RunRef { return r }

func refTo(project, name, run string) RunRef {
	return RunRef{SweepRef{Name: name, Project: project}, run}
}

func (s *Server) findRun(ctx context.Context, ref RunRef) (*repo.Run, error) {
	project := cmp.Or(ref.Project, s.Project)
	if err := sweep.CheckName(project); err != nil {
		return nil, fmt.Errorf("%w project: %w", repo.ErrUnknown, err)
	}
	if !artifacts.IsRunID(ref.Run) {
		prefix := ref.Run
		if prefix == latest {
			prefix = ""
		}
		return s.Repo.Find(ctx, project, ref.Name, prefix)
	}
	const removalNoticed = 30 * time.Second
	return s.runs.get(fmt.Sprintf("%q %q %q", project, ref.Name, ref.Run), func() (*repo.Run, time.Duration, error) {
		run, err := s.Repo.Find(ctx, project, ref.Name, ref.Run)
		return run, removalNoticed, err
	})
}

// openRun is a run with its tables in memory. Whoever uses it holds its lock.
type openRun struct {
	sync.Mutex
	*view.Monitor
	run        *repo.Run
	study      registry.Entry
	freshUntil time.Time

	// report is the latest that was made. Its key has the version and the selection.
	report    *report.Report
	reportKey string
}

// monitors holds the runs that were looked at last. Its zero value is empty.
type monitors struct {
	mu   sync.Mutex
	runs []*openRun // the latest first
}

// These bound the memory. The run that was asked for last is held whatever its size.
const (
	mostOpenRuns   = 32
	mostOpenTrials = 250_000
)

func (m *monitors) open(l *repo.Repo, run *repo.Run) (*openRun, error) {
	study, err := registry.Find(run.Spec.Study)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	o := &openRun{Monitor: view.NewMonitor(study.Source(l, run)), run: run, study: study}
	if i := slices.IndexFunc(m.runs, func(other *openRun) bool { return other.run.Keys() == run.Keys() }); i >= 0 {
		o = m.runs[i]
		m.runs = slices.Delete(m.runs, i, i+1)
		m.runs = slices.Insert(m.runs, 0, o)
		return o, nil
	}
	m.runs = slices.Insert(m.runs, 0, o)
	trials := 0
	for i, held := range m.runs {
		trials += held.run.Spec.Trials()
		if i > 0 && (i == mostOpenRuns || trials > mostOpenTrials) {
			m.runs = slices.Delete(m.runs, i, len(m.runs))
			break
		}
	}
	return o, nil
}

// withRun lends a run to use, after bringing it up to date.
func (s *Server) withRun(ctx context.Context, ref RunRef, use func(*openRun) error) error {
	run, err := s.findRun(ctx, ref)
	if err != nil {
		return err
	}
	o, err := s.monitors.open(s.Repo, run)
	if err != nil {
		return err
	}
	o.Lock()
	defer o.Unlock()
	if began := time.Now(); began.After(o.freshUntil) {
		if err := o.Refresh(ctx); err != nil {
			return err
		}
		// A large run is refreshed less often, since this process may be training it too.
		o.freshUntil = time.Now().Add(max(freshFor, 2*time.Since(began)))
	}
	return use(o)
}

// inRun makes a handler of a function that needs the request's run.
func inRun[In interface{ ref() RunRef }, Out any](s *Server, handle func(context.Context, *openRun, *In) (Out, error)) func(context.Context, *In) (Out, error) {
	return func(ctx context.Context, in *In) (out Out, err error) {
		err = s.withRun(ctx, (*in).ref(), func(o *openRun) error {
			out, err = handle(ctx, o, in)
			return err
		})
		return out, err
	}
}
