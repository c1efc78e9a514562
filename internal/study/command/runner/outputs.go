package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command/metrics"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const (
	mostOutputs   = 10_000
	uploadsAtOnce = 4
)

// findOutputs lists the files to keep. The attempt's folder then stays until StoreOutputs.
func (t *attempt) findOutputs() {
	var paths []string
	for _, pattern := range t.spec.Command.Outputs {
		found := metrics.Find(t.work(), pattern, func(string) bool { return true })
		found = slices.DeleteFunc(found, t.isAsShipped)
		if len(found) == 0 {
			t.result.Note = fmt.Sprintf("the program left nothing at %s, which `outputs` names", pattern)
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) > mostOutputs {
		paths = paths[:mostOutputs]
		t.result.Note = fmt.Sprintf("only the first %d outputs are kept; have the program pack them in an archive", mostOutputs)
	}
	for _, path := range paths {
		relative, _ := filepath.Rel(t.work(), path) // it lies there
		t.result.Outputs = append(t.result.Outputs, trial.Output{Path: filepath.ToSlash(relative)})
		t.unstored[t.ID] = t.folders
	}
}

// isAsShipped reports whether the program has left a file alone, such as the model of a run by hand.
func (t *attempt) isAsShipped(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().Equal(t.shipped[path])
}

// StoreOutputs uploads a result's outputs, and removes the trial's folder.
func (r *Runner) StoreOutputs(ctx context.Context, of sweep.Trial, result *trial.Result) error {
	dir := r.unstored[of.ID]
	delete(r.unstored, of.ID)
	defer os.RemoveAll(string(dir))
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(uploadsAtOnce)
	for i := range result.Outputs {
		uploads.Go(func() error { return r.storeOutput(ctx, of.ID, dir, &result.Outputs[i]) })
	}
	return uploads.Wait()
}

func (r *Runner) storeOutput(ctx context.Context, id string, dir folders, output *trial.Output) error {
	f, err := os.Open(filepath.Join(dir.work(), output.Path))
	if errors.Is(err, fs.ErrPermission) {
		return study.Fail(fmt.Errorf("its output %s may not be read", output.Path))
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	output.Bytes = info.Size()
	output.Executable = info.Mode()&0o111 != 0
	output.SHA256, err = r.repo.SaveOutput(ctx, id, io.NewSectionReader(f, 0, info.Size()))
	return err
}
