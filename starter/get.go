package starter

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func (a *app) getCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:   "get TRIAL",
		Short: "Fetch the files that a trial's program left",
		Long: `Get copies a trial's ` + "`outputs`" + ` from the store into a folder, and prints their paths.
It replaces files of the same names. TRIAL is an id or its beginning.`,
		Example: "  pcsweep get 3fa9\n  pcsweep get 3fa9 -o winner",
		Args:    oneTrial,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.get(cmd.Context(), args[0], folder) },
	}
	cmd.Flags().StringVarP(&folder, "output", "o", "", "write into this `folder` (default: one named like the trial)")
	return cmd
}

func (a *app) get(ctx context.Context, prefix, folder string) error {
	l, place, err := a.findTrial(ctx, prefix)
	if err != nil {
		return err
	}
	result, err := l.Result(ctx, place)
	if err != nil {
		return err
	}
	if result == nil || len(result.Outputs) == 0 {
		return whyNoOutputs(place, result)
	}
	folder = cmp.Or(folder, place.ID)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return usagef("cannot write into %s: %s", folder, phrase.CannotWrite(err))
	}
	root, err := os.OpenRoot(folder) // no stored path leads out of it
	if err != nil {
		return usagef("cannot write into %s: %s", folder, phrase.CannotWrite(err))
	}
	defer root.Close()
	for _, output := range result.Outputs {
		err := fetchOutput(ctx, l, place.ID, output, root)
		if errors.Is(err, artifacts.ErrNotFound) || errors.Is(err, artifacts.ErrDamaged) {
			return fmt.Errorf("%s: %w; run the sweep %q with --recompute to make it again", output.Path, err, place.Run.Name)
		} else if err != nil {
			return fmt.Errorf("%s: %w", output.Path, err)
		}
		fmt.Fprintln(a.out, render.Printable(filepath.Join(folder, output.Path)))
	}
	return nil
}

// fetchOutput replaces a file only once the new one is whole and sound.
func fetchOutput(ctx context.Context, l *repo.Repo, id string, output trial.Output, root *os.Root) error {
	if err := root.MkdirAll(filepath.Dir(output.Path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if output.Executable {
		mode = 0o777
	}
	partial := filepath.Join(filepath.Dir(output.Path), rand.Text()+".part")
	f, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(partial) }()
	if err := errors.Join(l.Output(ctx, id, output, f), f.Close()); err != nil {
		return err
	}
	return root.Rename(partial, output.Path)
}

func whyNoOutputs(p repo.Place, result *trial.Result) error {
	switch c := p.Run.Spec.Command; {
	case c == nil:
		return usagef("trial %s is of the study %s, which runs no program; for a model, see `pcsweep export`", p.ID, p.Run.Spec.Study)
	case c.Outputs == nil:
		return usagef("the sweep %q keeps no files; name them in it, as in `outputs: [model.pt]`, or see `pcsweep rerun %s`", p.Run.Name, p.ID)
	case result == nil:
		return usagef("trial %s is not finished; see `pcsweep status %s`", p.ID, phrase.ShellWord(p.Run.Name))
	case result.Is(trial.Failed):
		return usagef("trial %s failed, and so kept no files; see `pcsweep logs %[1]s`", p.ID)
	}
	return usagef("the program of trial %s left nothing at %s", p.ID, phrase.Some(p.Run.Spec.Command.Outputs))
}
