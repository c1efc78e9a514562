package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

type reportOptions struct{ output, figures, figureWidth, run string }

func (a *app) reportCommand() *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report NAME",
		Short: "Write a sweep's findings as one HTML file",
		Long: `Report writes one HTML file that works offline, and prints its path. It reads
the store alone. For a run that is unfinished, it covers the trials that are finished.`,
		Example: "  pcsweep report quickstart -o report.html --figures figures\n  pcsweep report quickstart --figures figures --figure-width column",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.report(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`, or - for standard output (default: NAME-report.html)")
	cmd.Flags().StringVar(&o.figures, "figures", "", "also write each figure as SVG and PDF into this `folder`")
	cmd.Flags().StringVar(&o.figureWidth, "figure-width", "", "draw those for print at this `width`: column (85 mm), page (175 mm), or such as 3.3in, 90mm or 240pt")
	return cmd
}

// width is in points, and 0 for that of the report's own figures.
func (o reportOptions) width() (float64, error) {
	if o.figureWidth == "" {
		return 0, nil
	}
	if o.figures == "" {
		return 0, usagef("--figure-width goes with --figures, which names the folder to write them into")
	}
	width, err := chart.ParseWidth(o.figureWidth)
	if err != nil {
		return 0, usagef("--figure-width: %w", err)
	}
	return width, nil
}

func (a *app) report(ctx context.Context, o reportOptions, name string) error {
	width, err := o.width()
	if err != nil {
		return err
	}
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
		count, wider, err := r.WriteFigures(o.figures, width)
		if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
			return usagef("--figures: cannot write into %s: %s", o.figures, phrase.CannotWrite(err))
		}
		if err != nil {
			return usagef("--figures: %w", err)
		}
		a.console.Printf("Wrote %s to %s, as SVG and PDF.", phrase.Count(count, "figure"), o.figures)
		if wider != nil {
			a.console.Printf("These have too many labels for that width, and are wider: %s.", phrase.Some(wider))
		}
	}
	path := cmp.Or(o.output, s.Name+"-report.html")
	if err := a.writeOutput(path, r.WriteHTML); err != nil || path == "-" {
		return err
	}
	if strings.EqualFold(filepath.Ext(path), ".pdf") {
		a.console.Printf("%s holds HTML despite its name; call it .html, and print it from a browser to get a PDF.", path)
	}
	_, err = fmt.Fprintln(a.out, path)
	return err
}
