package repo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Run is one submission of a sweep. It never changes.
type Run struct {
	protocol.Run
	Created time.Time `json:"created"`
	Version string    `json:"version"`
	// Server names the Temporal server that the run was submitted to.
	Server string `json:"server"`
	// Source is the sweep file's text, or else the command that stood for one.
	Source    string      `json:"source"`
	Spec      *sweep.Spec `json:"spec"`
	Recompute bool        `json:"recompute,omitempty"`
	// Fresh is set if a search is not to take over the decisions of an earlier run.
	Fresh bool `json:"fresh,omitempty"`
	// AfterCrash is set if the run before was killed, perhaps by one of these trials.
	AfterCrash bool `json:"after_crash,omitempty"`
	// RefitOf is the id of the run whose winners this one trains on all rows.
	RefitOf string `json:"refit_of,omitempty"`
	// Schedule identifies the scheduled sweep that this is a tick of, and Base is
	// the folder from which `up` reads its local data.
	Schedule string `json:"schedule,omitempty"`
	Base     string `json:"base,omitempty"`
}

// RunID returns an id that sorts by time. The token keeps apart runs of one moment.
func RunID(now time.Time, token string) string {
	return now.UTC().Format("20060102T150405.000Z") + "-" + token
}

// NewRunID returns an id for a run that starts now.
func NewRunID(now time.Time) string { return RunID(now, strings.ToLower(rand.Text()[:4])) }

// Keys returns the run's place in the store.
func (r *Run) Keys() artifacts.RunKeys { return artifacts.Run(r.Project, r.Name, r.ID) }

// runField holds the id of the run that computed a bundle.
const runField = "run"

func (r *Run) computed(b artifacts.Bundle) bool { return artifacts.Field[string](b, runField) == r.ID }

func (r *Run) accepts(b artifacts.Bundle) bool {
	borrowed := artifacts.Field[bool](b, BorrowedField)
	return (!r.Recompute || r.computed(b)) && (!borrowed || r.Spec.KeepCheckpoints) && r.hasRequired(b)
}

// hasRequired is false for a good result from before its study recorded a column that the run needs.
func (r *Run) hasRequired(b artifacts.Bundle) bool {
	if artifacts.Field[string](b, statusField) != string(trial.OK) || r.computed(b) {
		return true
	}
	return !slices.ContainsFunc(r.Spec.Requires, func(column string) bool { return b[column] == nil })
}

// Submit stores a run, after the data sets that are already read. The others are nil.
func (l *Repo) Submit(ctx context.Context, r *Run, datasets []*dataset.Info) error {
	err := parallel.Each(len(datasets), func(i int) error {
		if datasets[i] == nil {
			return nil
		}
		return l.SaveInfo(ctx, r, i, datasets[i])
	})
	if err != nil {
		return err
	}
	return artifacts.WriteJSON(ctx, l.Store, r.Keys().Manifest(), r, artifacts.Replace)
}

// Run returns a stored run.
func (l *Repo) Run(ctx context.Context, project, name, id string) (*Run, error) {
	r := &Run{}
	key := artifacts.Run(project, name, id).Manifest()
	if err := artifacts.ReadJSON(ctx, l.Store, key, r); err != nil {
		return r, err
	}
	if r.Format > artifacts.StoreFormat {
		return r, fmt.Errorf("%w: %s has store format %d, and this pcsweep reads up to %d; upgrade it",
			artifacts.ErrUnusable, artifacts.Locate(l.Store, key), r.Format, artifacts.StoreFormat)
	}
	return r, nil
}

// ErrUnknown is returned for a sweep or run that the store does not have.
var ErrUnknown = errors.New("unknown")

// Find returns a sweep's latest run whose id has the prefix, which may be empty.
func (l *Repo) Find(ctx context.Context, project, name, prefix string) (*Run, error) {
	var ids []string
	if sweep.CheckName(name) == nil {
		if artifacts.IsRunID(prefix) { // which spares listing a schedule's many runs
			if r, err := l.Run(ctx, project, name, prefix); !errors.Is(err, artifacts.ErrNotFound) {
				return r, err
			}
		}
		var err error
		if ids, err = l.RunIDs(ctx, project, name); err != nil {
			return nil, err
		}
	}
	for _, id := range slices.Backward(ids) {
		if !strings.HasPrefix(id, prefix) {
			continue
		}
		// A folder without a manifest is a submission in progress.
		if r, err := l.Run(ctx, project, name, id); !errors.Is(err, artifacts.ErrNotFound) {
			return r, err
		}
	}
	if len(ids) > 0 && prefix != "" {
		return nil, fmt.Errorf("%w run %q of %s %s", ErrUnknown, prefix, name, phrase.Hint("", ids))
	}
	names, err := l.Sweeps(ctx, project)
	if err != nil {
		return nil, err
	}
	if other := l.projectOf(ctx, name); other != "" && other != project {
		return nil, fmt.Errorf("%w sweep %q in project %q; the project %q has one, so add --project %s", ErrUnknown, name, project, other, other)
	}
	return nil, fmt.Errorf("%w sweep %q in project %q of the store %s %s", ErrUnknown, name, project, l.Store, phrase.Hint(name, names))
}

// Sweeps returns the names of a project's sweeps.
func (l *Repo) Sweeps(ctx context.Context, project string) (names []string, err error) {
	folders, err := l.folders(ctx, artifacts.SweepsFolder(project))
	for i := 0; i < len(folders) && err == nil; i++ {
		var submitted bool // the user's own files may outlast a sweep's removal
		if submitted, err = l.hasManifest(ctx, project, folders[i]); submitted {
			names = append(names, folders[i])
		}
	}
	return names, err
}

func (l *Repo) hasManifest(ctx context.Context, project, name string) (bool, error) {
	ids, err := l.RunIDs(ctx, project, name)
	for _, id := range ids {
		keys := artifacts.Run(project, name, id)
		if held, err := l.Store.List(ctx, string(keys)); err != nil || slices.Contains(held, path.Base(keys.Manifest())) {
			return err == nil, err
		}
	}
	return false, err
}

// RunIDs returns the ids of a sweep's runs, oldest first.
func (l *Repo) RunIDs(ctx context.Context, project, name string) ([]string, error) {
	folders, err := l.folders(ctx, artifacts.SweepsFolder(project, name))
	return slices.DeleteFunc(folders, func(folder string) bool { return !artifacts.IsRunID(folder) }), err
}

// SaveInfo records how a run's i-th data set was read.
func (l *Repo) SaveInfo(ctx context.Context, r *Run, i int, info *dataset.Info) error {
	return artifacts.WriteJSON(ctx, l.Store, r.Keys().Dataset(i), info, artifacts.Replace)
}

// Info returns how a run's i-th data set was read, or nil if it has not been.
func (l *Repo) Info(ctx context.Context, r *Run, i int) (*dataset.Info, error) {
	key := r.Keys().Dataset(i)
	info, err := cache.Get(l.Cache, key, func() (*dataset.Info, int, error) {
		info := &dataset.Info{}
		err := artifacts.ReadJSON(ctx, l.Store, key, info)
		return info, 64 * len(info.FeatureNames), err
	})
	_, err = l.Found(err)
	return info, err
}

// Infos returns Info of each of a run's data sets.
func (l *Repo) Infos(ctx context.Context, r *Run) ([]*dataset.Info, error) {
	infos := make([]*dataset.Info, len(r.Spec.Datasets))
	return infos, parallel.Each(len(infos), func(i int) (err error) {
		infos[i], err = l.Info(ctx, r, i)
		return err
	})
}
