package starter

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/starter/internal/bundle"
)

type bundleOptions struct{ output, run string }

func (a *app) bundleCommand() *cobra.Command {
	var o bundleOptions
	cmd := &cobra.Command{
		Use:   "bundle NAME",
		Short: "Pack what a colleague needs to open or repeat a sweep",
		Long: `Bundle writes one archive, and prints its path. It has the sweep file, the report,
the tables, the versions, your data and code as the run had them, and the run's
part of the store. Its README says how to open the run, and how to repeat it.

Logs are left out, and so is what looks like a credential. It works from the
store alone.`,
		Example: "  pcsweep bundle quickstart\n  pcsweep bundle quickstart -o supplement.tar.gz",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.bundle(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`, which ends in .zip or .tar.gz (default: NAME.zip)")
	return cmd
}

func (a *app) bundle(ctx context.Context, o bundleOptions, name string) error {
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	path := cmp.Or(o.output, s.Name+".zip")
	pack, err := bundle.PackerFor(path)
	if err != nil {
		return usagef("-o: %w", err)
	}
	if err := checkBundled(ctx, s); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "pcsweep-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	notes, err := bundle.Gather(ctx, s.repo, s.Run, s.study, filepath.Join(folder, s.Name))
	if err != nil {
		return err
	}
	if err := a.writeOutput(path, func(w io.Writer) error { return pack(w, os.DirFS(folder)) }); err != nil {
		return err
	}
	for _, note := range notes {
		a.console.Printf("%s", note)
	}
	_, err = fmt.Fprintln(a.out, path)
	return err
}

func checkBundled(ctx context.Context, s stored) error {
	if s.RefitOf != "" {
		return usagef("%s is a refit; bundle the sweep that it came from, which takes it along", s.Name)
	}
	ended, err := s.repo.Ended(ctx, s.Run)
	if err == nil && !ended.Complete() {
		return usagef("run %s of %s is unfinished; wait for it or run the sweep again, or choose among `pcsweep list %s` with --run",
			s.ID, s.Name, phrase.ShellWord(s.Name))
	}
	return err
}
