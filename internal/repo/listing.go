package repo

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
)

// Name names a sweep or a schedule among those of all projects.
type Name struct{ Project, Name string }

// AllSweeps returns the sweeps of every project. Unlike Sweeps, it includes a folder that has no run.
func (l *Repo) AllSweeps(ctx context.Context) ([]Name, error) {
	return l.inEveryProject(ctx, artifacts.SweepsFolder(""), func(project string) ([]string, error) {
		return l.folders(ctx, artifacts.SweepsFolder(project))
	})
}

// projectOf returns the first project that has a sweep of the name, or "". It only serves a hint, and so reports no error.
func (l *Repo) projectOf(ctx context.Context, name string) string {
	sweeps, _ := l.AllSweeps(ctx)
	for _, s := range sweeps {
		if s.Name == name {
			return s.Project
		}
	}
	return ""
}

// AllSchedules returns the schedules of every project.
func (l *Repo) AllSchedules(ctx context.Context) ([]Name, error) {
	return l.inEveryProject(ctx, artifacts.SchedulesFolder(""), func(project string) ([]string, error) {
		return l.Schedules(ctx, project)
	})
}

func (l *Repo) inEveryProject(ctx context.Context, top string, list func(project string) ([]string, error)) ([]Name, error) {
	projects, err := l.folders(ctx, top)
	if err != nil {
		return nil, err
	}
	found, err := parallel.Map(projects, func(project string) (all []Name, err error) {
		names, err := list(project)
		for _, name := range names {
			all = append(all, Name{project, name})
		}
		return all, err
	})
	return slices.Concat(found...), err
}
