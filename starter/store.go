package starter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
)

func (a *app) storeCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:   "store",
		Short: "Show what the store holds, and what each sweep needs of it",
		Long: `Store lists the sweeps of every project, with the size of all that each needs
and of what it alone does, which is what removing it would free.`,
		Example: "  pcsweep store\n  pcsweep store --store s3://sweeps --json",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.showStore(cmd.Context(), json) },
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON object")
	cmd.AddCommand(a.pruneCommand(), a.checkCommand())
	return cmd
}

func size(s inventory.Size) string { return phrase.Bytes(float64(s.Bytes)) }

func describeSize(s inventory.Size) string {
	if s.Objects == 0 && s.Bytes > 0 {
		return size(s) + " in shared segments"
	}
	return size(s) + " in " + phrase.Count(s.Objects, "object")
}

func (a *app) showStore(ctx context.Context, json bool) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	held, err := inventory.Take(ctx, l)
	if err != nil {
		return err
	}
	for _, fault := range held.Unread {
		a.console.Printf("%v; what it needs is left out", fault)
	}
	if json {
		return a.printJSON(struct {
			Store string `json:"store"`
			*inventory.Inventory
		}{l.Store.String(), held})
	}
	if _, err := fmt.Fprintf(a.out, "%s holds %s.\n", render.Printable(l.Store.String()), describeSize(held.Total)); err != nil || held.Total.Objects == 0 {
		return err
	}
	out := render.NewAligned(a.out)
	out.Row()
	out.Row("folder", "objects", "size")
	for _, folder := range slices.Sorted(maps.Keys(held.Folders)) {
		out.Row(folder, held.Folders[folder].Objects, size(held.Folders[folder]))
	}
	if len(held.Sweeps) > 0 {
		out.Row()
		out.Row("project", "sweep", "runs", "needs", "needs alone")
	}
	for _, s := range held.Sweeps {
		runs := fmt.Sprint(s.Runs)
		if s.Scheduled {
			runs += ", scheduled"
		}
		out.Row(s.Project, s.Name, runs, size(s.Needs), size(s.Own))
	}
	err = out.Flush()
	if held.Unneeded.Bytes > 0 {
		a.console.Printf("\nNo sweep needs %s; see `pcsweep store prune --help`.", describeSize(held.Unneeded))
	}
	return err
}

func (a *app) pruneCommand() *cobra.Command {
	var o deletion
	var age time.Duration
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete the objects that no sweep needs",
		Long: `Prune deletes what no run or schedule of any project needs, such as the data of a
sweep that was interrupted before it began. It spares recent objects, since a
sweep uploads its data before it is stored itself.`,
		Example: "  pcsweep store prune --dry-run",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.delete(cmd.Context(), o, "what no sweep needs", func(held *inventory.Inventory) (*inventory.Removal, error) {
				return held.Prunable(time.Now().Add(-age))
			})
		},
	}
	o.bind(cmd)
	cmd.Flags().DurationVar(&age, "older-than", 24*time.Hour, "spare the objects written within this `time`")
	return cmd
}
