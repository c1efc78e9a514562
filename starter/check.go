package starter

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
)

type checkOptions struct{ repair, json bool }

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify every object of the store, and rebuild its index",
		Long: `Check reads the whole store, verifies every checksum, and makes sure that each run
still has its results. It rebuilds the index from the segments, and is safe beside
running sweeps.

Exit codes: 0 the store is whole, 1 something is damaged or lost, 2 bad usage.`,
		Example: "  pcsweep store check\n  pcsweep store check --repair",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.check(cmd.Context(), o) },
	}
	cmd.Flags().BoolVar(&o.repair, "repair", false, "delete what is damaged and can be computed or uploaded again")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) check(ctx context.Context, o checkOptions) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	found, err := inventory.Check(ctx, l.Store, o.repair)
	if err != nil {
		return err
	}
	if o.json {
		err = a.printJSON(found)
	} else {
		err = a.printFindings(found)
	}
	if len(found.Problems) > 0 {
		err = errors.Join(err, fmt.Errorf("the store %s has %s", l.Store, phrase.Count(len(found.Problems), "problem")))
	}
	return err
}

func (a *app) printFindings(found *inventory.Findings) error {
	var text string
	for _, line := range found.Repaired {
		text += "repaired: " + render.Printable(line) + "\n"
	}
	for _, line := range found.Problems {
		text += "problem: " + render.Printable(line) + "\n"
	}
	_, err := fmt.Fprintf(a.out, "%sChecked %s, with %s in segments, and rebuilt the index.\n",
		text, describeSize(found.Checked), phrase.Count(found.Records, "record"))
	return err
}
