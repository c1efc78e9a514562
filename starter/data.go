package starter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
)

// groupCommand holds subcommands, and refuses any other word.
func groupCommand(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: example, Args: noArguments, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func (a *app) dataCommand() *cobra.Command {
	return groupCommand("data", "Inspect a data file, or fetch a catalogue entry", "  pcsweep data inspect wine.csv", a.inspectCommand(), a.fetchCommand())
}

func (a *app) inspectCommand() *cobra.Command {
	var json bool
	var study string
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show how a file or catalogue entry is read",
		Long: `Inspect reads a file as a sweep would, and shows its rows, features, label and
classes, and all that was skipped, dropped, encoded or filled.`,
		Example: "  pcsweep data inspect wine.csv --label quality\n  pcsweep data inspect parkinson --group id",
		Args:    oneArgument("give one data file or catalogue entry"),
	}
	flags := newDataFlags(cmd)
	cmd.Flags().StringVar(&study, "study", "", "read it as this `study` would (default mlp)")
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.inspect(cmd.Context(), flags, args[0], study, json)
	}
	return cmd
}

func (a *app) inspect(ctx context.Context, flags dataFlags, path, study string, json bool) error {
	s, err := flags.sweepOf(path, study)
	if err != nil {
		return err
	}
	s.inspecting = true
	_, info, err := a.load(ctx, s, 0)
	if err != nil {
		return err
	}
	if json {
		return a.printJSON(struct {
			*dataset.Info
			Features int `json:"features"`
			Classes  int `json:"classes"`
		}{info, len(info.FeatureNames), len(info.ClassNames)})
	}
	out := render.NewAligned(a.out)
	out.Row("format", info.Format)
	out.Row("rows", info.Rows)
	if info.TestRows > 0 {
		out.Row("test rows", info.TestRows)
	}
	if info.Groups > 0 {
		out.Row("groups", info.Groups)
	}
	out.Row("features", fmt.Sprintf("%d (%s)", len(info.FeatureNames), dataset.QuoteSome(info.FeatureNames)))
	out.Row("label", info.Label)
	if info.Data.Regression {
		out.Row("task", info.Data.Task())
	}
	out.Row("classes", len(info.ClassNames))
	const mostClasses = 50
	for class, name := range info.ClassNames[:min(len(info.ClassNames), mostClasses)] {
		out.Row("", fmt.Sprintf("%s: %d", name, info.ClassCounts[class]))
	}
	if len(info.ClassNames) > mostClasses {
		out.Row("", "… --json has them all")
	}
	out.Row("missing cells", info.MissingCells)
	out.Row("hash", info.Data.Hash)
	for _, note := range info.Notes {
		out.Row("note", note)
	}
	return out.Flush()
}

// isCatalogued reports whether a word on the command line names a catalogue entry and no file.
func isCatalogued(word string) bool {
	_, err := os.Stat(word)
	return errors.Is(err, os.ErrNotExist) && slices.Contains(dataset.Catalogue(), word)
}

func (a *app) fetchCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "fetch NAME",
		Short:     "Download a catalogue entry, and print its files' paths",
		Long:      "Fetch checks or downloads the files of one of " + strings.Join(dataset.Catalogue(), ", ") + ".",
		Example:   "  pcsweep data fetch mnist",
		Args:      oneArgument("name one of " + strings.Join(dataset.Catalogue(), ", ")),
		ValidArgs: dataset.Catalogue(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(dataset.Catalogue(), args[0]) {
				return usagef("unknown data set %q %s", args[0], phrase.Hint(args[0], dataset.Catalogue()))
			}
			paths, err := a.loader(&source{}).Fetch(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			a.console.Printf("%s", dataset.Credit(args[0]))
			_, err = fmt.Fprintln(a.out, strings.Join(paths, "\n"))
			return err
		},
	}
}
