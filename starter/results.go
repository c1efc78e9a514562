package starter

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

type resultsOptions struct {
	tableOutput
	table, run string
}

func (a *app) resultsCommand() *cobra.Command {
	var o resultsOptions
	cmd := &cobra.Command{
		Use:   "results NAME",
		Short: "Print or export a result table",
		Long: `Results reads a table from the store alone. For a run that is unfinished, it
covers the trials that are finished, and the tables trials and epochs also show
what running trials have reported so far. While a grid of more than 10,000
trials is running, summary and comparisons may be a minute or two behind.

LaTeX and Markdown give each mean with its 95% interval, and the best of each
data set and problem in bold. A terminal gets the columns that fit it; a pipe, a
file and --format table get them all.`,
		Example: "  pcsweep results quickstart\n  pcsweep results quickstart --table trials -o trials.parquet\n  pcsweep results quickstart --format latex --columns dataset,method,test_accuracy",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.results(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().StringVar(&o.table, "table", "summary", "the table's `name`, such as trials, epochs or predictions")
	o.bind(cmd)
	return cmd
}

func (a *app) results(ctx context.Context, o resultsOptions, name string) error {
	if err := o.resolve(a.out); err != nil {
		return err
	}
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	asked, known := s.study.Tables.Find(o.table)
	if !known {
		return usagef("unknown table %q %s", o.table, phrase.Hint(o.table, s.study.Tables.Names()))
	}
	tables, err := a.openResults(ctx, s, asked)
	if err != nil {
		return err
	}
	defer tables.Close()
	if asked.Explains && tables.Explained == 0 {
		a.console.Printf("No trial of this run has been explained; see `pcsweep explain %s`.", phrase.ShellWord(s.Name))
	}
	file, err := tables.File(o.table)
	if err != nil {
		return err
	}
	if err := a.writeTable(o.tableOutput, file, s.Spec, s.study.Metrics); err != nil {
		return err
	}
	return a.explainIfEmpty(ctx, tables, asked)
}

// explainIfEmpty says what a sweep needs for a table to have rows, if it has none.
func (a *app) explainIfEmpty(ctx context.Context, tables *view.Tables, t view.Table) error {
	if t.WhenEmpty == "" {
		return nil
	}
	rows := 0
	err := tables.Scan(ctx, t.Name, nil, func(table.Record) { rows++ })
	if rows == 0 && err == nil {
		a.console.Printf("The table %s is empty: %s.", t.Name, t.WhenEmpty)
	}
	return err
}

// openResults is openTables for a user who watches a run. It shows running trials, and does not keep anyone waiting for the last minute of a large run.
func (a *app) openResults(ctx context.Context, s stored, t view.Table) (tables *view.Tables, err error) {
	if a.nothingRuns(s) {
		return a.openTables(ctx, s, t.Name)
	}
	source := s.study.Source(s.repo, s.Run)
	if t.Live {
		source.Live, err = liveResults(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	tables, err = view.OpenInterim(ctx, source, t.Name)
	if err == nil {
		a.sayIfUnfinished(s, tables)
	}
	return tables, err
}

// openTables also tells the user if the tables do not cover the whole sweep.
func (a *app) openTables(ctx context.Context, s stored, names ...string) (*view.Tables, error) {
	tables, err := view.Open(ctx, s.study.Source(s.repo, s.Run), names...)
	if err == nil {
		a.sayIfUnfinished(s, tables)
	}
	return tables, err
}

func (a *app) sayIfUnfinished(s stored, tables *view.Tables) {
	if len(tables.Incomplete) > 0 {
		a.console.Printf("Run %s is unfinished: this covers %d of %d trials. `pcsweep list %s` shows the other runs.",
			s.ID, tables.Trials.Finished(), tables.Trials.Total, phrase.ShellWord(s.Name))
	}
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
