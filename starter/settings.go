package starter

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/home"
)

// settings come from a flag, else the environment, else a default.
type settings struct {
	homeDir, project, store, temporal, dataDir string
}

func (s *settings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.homeDir, "home", "", "`folder` for local state [$PCSWEEP_HOME, or .pcsweep]")
	flags.StringVar(&s.project, "project", "", "`scope` of sweep names [$PCSWEEP_PROJECT, or default]")
	flags.StringVar(&s.store, "store", "", "`folder` or s3://bucket/prefix for results [$PCSWEEP_STORE, or inside the home]")
	flags.StringVar(&s.temporal, "temporal", "", "`host:port` of a Temporal cluster [$TEMPORAL_ADDRESS, or embedded]")
	flags.StringVar(&s.dataDir, "data-dir", "", "`folder` with the catalogue's files [$PCSWEEP_DATA_DIR, or download them]")
}

func (s *settings) resolve() (err error) {
	s.project = cmp.Or(s.project, os.Getenv("PCSWEEP_PROJECT"), "default")
	s.store = cmp.Or(s.store, os.Getenv("PCSWEEP_STORE"))
	s.temporal = cmp.Or(s.temporal, os.Getenv("TEMPORAL_ADDRESS"))
	s.dataDir = cmp.Or(s.dataDir, os.Getenv("PCSWEEP_DATA_DIR"))
	if err := sweep.CheckName(s.project); err != nil {
		return fmt.Errorf("--project: %w", err)
	}
	s.homeDir, err = filepath.Abs(cmp.Or(s.homeDir, os.Getenv("PCSWEEP_HOME"), ".pcsweep"))
	return err
}

func (s *settings) home() home.Home { return home.Home(s.homeDir) }

func (s *settings) onCluster() bool { return s.temporal != "" }

// cacheDir takes downloads of the catalogue.
func (s *settings) cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return s.home().Path("cache")
	}
	return filepath.Join(dir, "pcsweep")
}

// A command keeps this much of journals and indexes, which it may read several times.
const readerCacheBytes = 64 << 20

// openRepo opens the store that was named, else the one that `up` serves in
// this home, else the home's own.
func (a *app) openRepo() (*repo.Repo, error) {
	location := a.store
	if location == "" && a.onCluster() {
		return nil, usagef("a cluster needs a store that its workers share; give --store or PCSWEEP_STORE")
	} else if location == "" {
		location = a.home().Path("store")
		if server := a.home().Running(); server != nil && server.Boot == "" {
			location = server.Store
		}
	}
	store, err := artifacts.Open(location)
	if err != nil {
		return nil, usageError{err}
	}
	return &repo.Repo{Store: store, Cache: cache.New(readerCacheBytes), Note: func(note string) { a.console.Note(note) }}, nil
}

// stored is a run that was found in the store.
type stored struct {
	*repo.Run
	repo  *repo.Repo
	study registry.Entry
}

// findRun returns a sweep's latest run whose id starts with the prefix.
func (a *app) findRun(ctx context.Context, name, prefix string) (stored, error) {
	l, err := a.openRepo()
	if err != nil {
		return stored{}, err
	}
	return a.findRunIn(ctx, l, name, prefix)
}

func (a *app) findRunIn(ctx context.Context, l *repo.Repo, name, prefix string) (s stored, err error) {
	s.repo = l
	if s.Run, err = s.repo.Find(ctx, a.project, name, prefix); err != nil {
		return s, err
	}
	s.study, err = registry.Find(s.Spec.Study)
	return s, err
}
