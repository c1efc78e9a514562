package starter

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/console"
)

type resultsOptions struct{ table, format, output, run string }

func (a *app) resultsCommand() *cobra.Command {
	var o resultsOptions
	cmd := &cobra.Command{
		Use:   "results NAME",
		Short: "Print or export a result table",
		Long: `Results reads a table from the store alone. For a run that is unfinished, it
covers the trials that are finished, and the tables trials and epochs also show
what running trials have reported so far.`,
		Example: "  pcsweep results quickstart\n  pcsweep results quickstart --table trials -o trials.parquet",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.results(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().StringVar(&o.table, "table", "summary", "the table's `name`, such as trials, epochs or predictions")
	cmd.Flags().StringVar(&o.format, "format", "", "`format`: "+strings.Join(render.Formats, ", ")+" (default: by the output's extension, or table)")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`")
	return cmd
}

func (a *app) results(ctx context.Context, o resultsOptions, name string) error {
	format, err := a.tableFormat(o.format, o.output)
	if err != nil {
		return err
	}
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	table, known := s.study.Tables.Find(o.table)
	if !known {
		return usagef("unknown table %q %s", o.table, phrase.Hint(o.table, s.study.Tables.Names()))
	}
	tables, err := a.openTables(ctx, s, o.table)
	if err != nil {
		return err
	}
	defer tables.Close()
	if table.Explains && tables.Explained == 0 {
		a.console.Printf("No trial of this run has been explained; see `pcsweep explain %s`.", phrase.ShellWord(s.Name))
	}
	file, err := tables.File(o.table)
	if err != nil {
		return err
	}
	return a.writeOutput(o.output, func(w io.Writer) error { return render.Table(w, file, format) })
}

// tableFormat returns the format that was named, or else that of the output's extension.
func (a *app) tableFormat(format, output string) (string, error) {
	if extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), ".")); slices.Contains(render.Formats, extension) {
		format = cmp.Or(format, extension)
	}
	switch format = cmp.Or(format, "table"); {
	case !slices.Contains(render.Formats, format):
		return "", usagef("unknown format %q %s", format, phrase.Hint(format, render.Formats))
	case render.IsBinary(format) && output == "" && console.IsTerminal(a.out):
		return "", usagef("%s is a binary format; name a file with -o", format)
	}
	return format, nil
}

// openTables also tells the user if the tables do not cover the whole sweep.
func (a *app) openTables(ctx context.Context, s stored, names ...string) (*view.Tables, error) {
	source := s.study.Source(s.repo, s.Run)
	if table, _ := s.study.Tables.Find(names[0]); table.Live && len(names) == 1 && !a.nothingRuns(s) {
		var err error
		if source.Live, err = liveResults(ctx, s); err != nil {
			return nil, err
		}
	}
	tables, err := view.Open(ctx, source, names...)
	if err == nil && len(tables.Incomplete) > 0 {
		a.console.Printf("Run %s is unfinished: this covers %d of %d trials. `pcsweep list %s` shows the other runs.",
			s.ID, tables.Trials.Finished(), tables.Trials.Total, phrase.ShellWord(s.Name))
	}
	return tables, err
}

// nothingRuns reports whether the run belongs to this home's server, and that is gone. A kill leaves results so far behind.
func (a *app) nothingRuns(s stored) bool {
	return !a.onCluster() && s.Server == a.serverName() && a.home().Running() == nil
}

// liveResults returns the results so far of the trials that are running.
func liveResults(ctx context.Context, s stored) (map[string]*trial.Result, error) {
	if ended, err := s.repo.Ended(ctx, s.Run); ended != nil || err != nil {
		return nil, err
	}
	return s.repo.Live(ctx, s.Run)
}

// writeOutput writes to standard output or a file. A regular file is replaced
// only once the new content is whole.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.out)
	}
	target := path + "." + rand.Text()[:8] + ".part"
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		target = path
	}
	f, err := os.Create(target)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return usagef("cannot write %s: %w", path, failure.Err)
	}
	if err = errors.Join(write(f), f.Close()); target == path {
		return err
	}
	defer os.Remove(target)
	if err != nil {
		return err
	}
	return os.Rename(target, path)
}
