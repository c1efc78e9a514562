package starter

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// addCompletions teaches the shell each command's arguments, by what its usage line calls them.
func (a *app) addCompletions(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	words := flagWords()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		_, argument, _ := strings.Cut(cmd.Use, " ")
		switch {
		case cmd.Name() == "help":
			cmd.Example = "  pcsweep help run\n  pcsweep help parameters"
		case cmd.Name() == "completion":
			cmd.Example = "  source <(pcsweep completion bash)"
		case cmd.HasParent() && cmd.Parent().Name() == "completion":
			cmd.Example = "  pcsweep completion " + cmd.Name()
		case cmd.ValidArgs != nil:
		case argument == "":
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		case strings.HasPrefix(strings.TrimPrefix(argument, "["), "NAME") && cmd.Parent() == root:
			cmd.ValidArgsFunction = a.sweepArguments(argument)
		case argument == "NAME":
			cmd.ValidArgsFunction = a.storedNames((*repo.Repo).Schedules)
		}
		for name, choices := range words {
			if name == "format" && cmd.Flags().Lookup("columns") != nil {
				choices = tableFormats
			} else if name == "format" && cmd.Name() == "export" {
				choices = []string{"onnx", "arrow"}
			}
			_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // it fails for a flag that the command lacks
		}
		for _, inner := range cmd.Commands() {
			visit(inner)
		}
	}
	visit(root)
}

// flagWords returns the values of the flags that have few.
func flagWords() map[string][]string {
	v := registry.Vocabulary()
	words := map[string][]string{
		"device": {sweep.CPU, sweep.CUDA}, "missing": {sweep.FillMissing, sweep.DropMissing, sweep.RefuseMissing},
		"format": v.Formats, "data-format": v.Formats, "delimiter": v.Delimiters, "decimal": v.Decimals,
		"figure-width": {"column", "page"},
	}
	for _, study := range v.Studies {
		entry, _ := registry.Find(study.Name) // which has just been listed
		words["study"] = append(words["study"], study.Name)
		words["table"] = append(words["table"], entry.Tables.Names()...)
		words["explainer"] = append(words["explainer"], study.Explainers...)
	}
	words["table"] = slices.Compact(slices.Sorted(slices.Values(words["table"])))
	return words
}

// sweepArguments completes a sweep's name, and after it whatever the usage line has: more names, or a file.
func (a *app) sweepArguments(usage string) cobra.CompletionFunc {
	sweeps := a.storedNames((*repo.Repo).Sweeps)
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case strings.HasSuffix(usage, "NAME..."):
			return sweeps(cmd, nil, typed)
		case len(args) == 1 && strings.Contains(usage, "DATA"):
			return nil, cobra.ShellCompDirectiveDefault
		}
		return sweeps(cmd, args, typed)
	}
}

// storedNames completes a first argument from the store, and stays silent if that does not answer.
func (a *app) storedNames(list func(l *repo.Repo, ctx context.Context, project string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		if len(args) == 0 && a.resolve() == nil {
			if l, err := a.openRepo(); err == nil {
				names, _ = list(l, ctx, a.project)
			}
		}
		return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
	}
}
