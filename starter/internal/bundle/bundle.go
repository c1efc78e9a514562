// Package bundle gathers what a colleague needs to open or to repeat a run, and packs it in one archive.
// All of it comes from the store, so it is what the run used, whatever has become of the files since.
package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/starter/internal/refit"
)

// The names of a bundle's parts.
const (
	sweepFile    = "sweep.yaml"
	originalFile = "original.yaml"
	reportFile   = "report.html"
	versionsFile = "versions.json"
	readmeFile   = "README.md"
	tablesFolder = "tables"
	dataFolder   = "data"
	codeFolder   = "code"
	storeFolder  = "store"
)

// bundle is one that is being gathered in a folder.
type bundle struct {
	repo    *repo.Repo
	run     *repo.Run
	study   registry.Entry
	infos   []*dataset.Info
	dir     string
	secrets secrets
	// dataFiles has the keys of each data set that is written as files, as YAML.
	dataFiles map[string]string
	// notes tell the sender and the reader of what the bundle lacks.
	notes []string
}

// Gather writes the bundle of a run that has ended into an empty folder, and returns notes on what it lacks.
func Gather(ctx context.Context, l *repo.Repo, run *repo.Run, study registry.Entry, dir string) (notes []string, err error) {
	b := &bundle{repo: l, run: run, study: study, dir: dir, secrets: findSecrets(run.Spec), dataFiles: map[string]string{}}
	if b.infos, err = l.Infos(ctx, run); err != nil {
		return nil, err
	}
	steps := []func(context.Context) error{b.addData, b.addCode, b.addSweepFile, b.addResults, b.addStore, b.addVersions, b.addReadme}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return b.notes, nil
}

func (b *bundle) notef(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

func (b *bundle) path(name string) string { return filepath.Join(b.dir, filepath.FromSlash(name)) }

// create makes a file, and any folders above it.
func (b *bundle) create(name string, write func(*os.File) error) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the run names a file %q outside its folder", name)
	}
	if err := os.MkdirAll(filepath.Dir(b.path(name)), 0o777); err != nil {
		return err
	}
	f, err := os.Create(b.path(name))
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// createText makes a file of text, in which no secret stays.
func (b *bundle) createText(name string, write func(io.Writer) error) error {
	return b.create(name, func(f *os.File) error { return b.secrets.filter(f, write) })
}

func (b *bundle) writeText(name, text string) error {
	return b.createText(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// addResults writes the report, and as CSV each table that is not too long for that.
func (b *bundle) addResults(ctx context.Context) error {
	tables, err := view.Open(ctx, b.study.Source(b.repo, b.run), b.study.Tables.Names()...)
	if err != nil {
		return err
	}
	defer tables.Close()
	for _, t := range b.study.Tables.Tables {
		if t.Long || t.Explains && tables.Explained == 0 {
			continue
		}
		file, err := tables.File(t.Name)
		if err != nil {
			return err
		}
		if err := b.createText(tablesFolder+"/"+t.Name+".csv", func(w io.Writer) error { return render.Table(w, file, "csv") }); err != nil {
			return err
		}
	}
	r, err := report.Load(ctx, tables, b.study.Report)
	if err != nil {
		return err
	}
	return b.createText(reportFile, r.WriteHTML)
}

// addStore copies the run and its refits, with their results and models.
func (b *bundle) addStore(ctx context.Context) error {
	if b.secrets.found() {
		// Trial ids cover the secrets, so a store without them would not open.
		b.notef("The sweep holds what look like secrets: %s. They are left out, and so is the store, whose records have them. "+
			"A secret that is set in the shell, and not in the sweep file, avoids this.", b.secrets.describe())
		return nil
	}
	refits, err := refit.Runs(ctx, b.repo, b.run)
	if err != nil {
		return err
	}
	runs := []*repo.Run{b.run}
	for _, run := range refits {
		if run.RefitOf == b.run.ID {
			runs = append(runs, run)
		}
	}
	store, err := artifacts.Open(b.path(storeFolder))
	if err != nil {
		return err
	}
	if err := inventory.Copy(ctx, b.repo, store, runs...); err != nil {
		return err
	}
	for _, run := range runs {
		if err := anonymise(ctx, &repo.Repo{Store: store}, *run); err != nil {
			return err
		}
	}
	return nil
}

// anonymise takes the sender's server and folders out of a run's copy.
func anonymise(ctx context.Context, l *repo.Repo, run repo.Run) error {
	run.Server = ""
	run.Base = ""
	if err := l.Submit(ctx, &run, nil); err != nil {
		return err
	}
	ended, err := l.Ended(ctx, &run)
	if ended == nil || err != nil {
		return err
	}
	ended.Report = ""
	return artifacts.WriteJSON(ctx, l.Store, run.Keys().Outcome(), ended, artifacts.Replace)
}

// versions is the content of versionsFile.
type versions struct {
	Sweep       string `json:"sweep"`
	Run         string `json:"run"`
	Pcsweep     string `json:"pcsweep"`
	BundledBy   string `json:"bundled_by"`
	StoreFormat int    `json:"store_format"`
	Study       string `json:"study"`
	Numerics    int    `json:"numerics"`
	Device      string `json:"device"`
	// Data has the hash of each data set's table.
	Data map[string]string `json:"data"`
	// These are of a program: its git commit, and the libraries that it imports.
	Commit  string   `json:"commit,omitempty"`
	Imports []string `json:"imports,omitempty"`
}

func (b *bundle) addVersions(context.Context) error {
	spec := b.run.Spec
	v := versions{
		Sweep: b.run.Name, Run: b.run.ID, Pcsweep: b.run.Version, BundledBy: protocol.Version(), StoreFormat: b.run.Format,
		Study: spec.Study, Numerics: spec.Numerics, Device: spec.Device, Data: map[string]string{},
	}
	for _, info := range b.infos {
		if info != nil && !spec.HasNoData() {
			v.Data[info.Name] = info.Data.Hash
		}
	}
	if spec.Command != nil {
		v.Commit = spec.Command.Commit
		v.Imports = spec.Command.Imports
	}
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return b.writeText(versionsFile, string(text)+"\n")
}
