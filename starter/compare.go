package starter

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/pairing"
)

type compareOptions struct {
	tableOutput
	choice  choice
	metrics []string
}

func (a *app) compareCommand() *cobra.Command {
	var o compareOptions
	cmd := &cobra.Command{
		Use:   "compare NAME NAME...",
		Short: "Compare the winners of sweeps on the splits that they share",
		Long: `Compare sets each sweep's winner against that of the first, on every data set and
problem that they share. Two trials make a pair if they have the same data and
were scored on the same rows, whether they are of a built-in method or of your
own program. The test suits the way in which the rows were split.

NAME@RUN names an earlier run. It works from the store alone.`,
		Example: "  pcsweep compare networks forest\n  pcsweep compare networks forest --metric test_accuracy,accuracy --format latex",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name two sweeps or more; within one, see `pcsweep results NAME --table comparisons`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.compare(cmd.Context(), o, args)
			if _, unpaired := errors.AsType[pairing.Error](err); unpaired {
				return usageError{err}
			}
			return err
		},
	}
	o.bind(cmd)
	o.choice.bind(cmd)
	cmd.Flags().StringSliceVar(&o.metrics, "metric", nil, "the metric's `name`, or its name in each sweep (default: the sweeps' own, on test rows)")
	return cmd
}

func (a *app) compare(ctx context.Context, o compareOptions, names []string) error {
	asked := o.format != ""
	if err := o.resolve(a.out); err != nil {
		return err
	}
	sides, err := a.openSides(ctx, o.choice, names)
	for _, side := range sides {
		defer side.Tables.Close()
	}
	if err != nil {
		return err
	}
	if err := pairing.ChooseMetrics(ctx, sides, o.metrics); err != nil {
		return err
	}
	result, err := pairing.Compare(ctx, sides)
	if err != nil {
		return err
	}
	file, err := result.Table()
	if err != nil {
		return err
	}
	o.laidOut = o.isForPaper() || o.format == "table" && !asked // in a pipe too
	if o.laidOut && o.columns == nil {
		o.columns = result.Brief()
	}
	if err := a.writeTable(o.tableOutput, file, &sweep.Spec{}, nil); err != nil {
		return err
	}
	for _, line := range append(result.Legend(), result.Notes...) {
		a.console.Printf("%s", line)
	}
	return nil
}

// openSides also returns, with an error, the sides whose tables are to be closed.
func (a *app) openSides(ctx context.Context, c choice, names []string) (sides []*pairing.Side, err error) {
	var sweeps []stored
	for _, name := range names {
		s, err := a.findRunAt(ctx, name)
		if err != nil {
			return nil, err
		}
		if s.RefitOf != "" {
			return nil, usagef("%s is a refit, which has no test rows; compare the sweep that it came from", name)
		}
		sweeps = append(sweeps, s)
	}
	filter, err := c.filter(sweeps...)
	if err != nil {
		return nil, err
	}
	for i, s := range sweeps {
		side := &pairing.Side{Name: names[i]}
		if side.Tables, err = a.openTables(ctx, s, view.Summaries.Name, view.Trials.Name); err != nil {
			return sides, err
		}
		sides = append(sides, side)
		if side.Winners, err = findWinners(ctx, side.Tables, filter); err != nil {
			return sides, err
		}
	}
	return sides, nil
}

// findRunAt takes NAME or NAME@RUN. A name may itself have an @.
func (a *app) findRunAt(ctx context.Context, name string) (stored, error) {
	s, err := a.findRun(ctx, name, "")
	if at := strings.LastIndexByte(name, '@'); at > 0 && errors.Is(err, repo.ErrUnknown) {
		return a.findRun(ctx, name[:at], name[at+1:])
	}
	return s, err
}
