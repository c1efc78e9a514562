package starter

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

type reportOptions struct{ output, figures, run string }

func (a *app) reportCommand() *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report NAME",
		Short: "Write a sweep's findings as one HTML file",
		Long: `Report writes one HTML file that works offline, and prints its path. It reads
the store alone. For a run that is unfinished, it covers the trials that are finished.`,
		Example: "  pcsweep report quickstart -o report.html --figures figures",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.report(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`, or - for standard output (default: NAME-report.html)")
	cmd.Flags().StringVar(&o.figures, "figures", "", "also write each figure as SVG and PDF into this `folder`")
	return cmd
}

func (a *app) report(ctx context.Context, o reportOptions, name string) error {
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	tables, err := a.openTables(ctx, s, s.study.Report.Tables()...)
	if err != nil {
		return err
	}
	defer tables.Close()
	r, err := report.Load(ctx, tables, s.study.Report)
	if err != nil {
		return err
	}
	if o.figures != "" {
		count, err := r.WriteFigures(o.figures)
		if err != nil {
			return usagef("--figures: %w", err)
		}
		a.console.Printf("Wrote %s to %s, as SVG and PDF.", phrase.Count(count, "figure"), o.figures)
	}
	path := cmp.Or(o.output, s.Name+"-report.html")
	if err := a.writeOutput(path, r.WriteHTML); err != nil || path == "-" {
		return err
	}
	_, err = fmt.Fprintln(a.out, path)
	return err
}
