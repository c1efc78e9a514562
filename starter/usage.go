package starter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// noArguments accepts nothing but flags and subcommands.
func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.HasSubCommands():
		return unknownCommand(cmd, args[0])
	}
	return fmt.Errorf("`%s` takes no arguments; leave out %q", cmd.CommandPath(), args[0])
}

// oneArgument accepts one argument, and otherwise says what to give.
func oneArgument(advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(advice)
		}
		return nil
	}
}

// rootError replaces cobra's error for an unknown command, which offers "store" for "stop".
func rootError(root *cobra.Command, args []string, err error) error {
	_ = root.ParseFlags(args) // only the first word that is no flag matters
	if root.Flags().NArg() == 0 {
		return err
	}
	return unknownCommand(root, root.Flags().Arg(0))
}

func unknownCommand(parent *cobra.Command, word string) error {
	var names, nested []string
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		names = append(names, cmd.Name())
		for _, inner := range cmd.Commands() {
			if inner.Name() == word {
				nested = append(nested, cmd.Name()+" "+word)
			}
		}
	}
	if nested != nil && phrase.Suggest(word, names) == "" {
		names = nested
	}
	return fmt.Errorf("unknown command %q for `%s` %s", word, parent.CommandPath(), phrase.Hint(word, names))
}

// requireFlags says what each missing flag is for, which cobra's own check does not.
func requireFlags(cmd *cobra.Command) error {
	var missing []error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && !flag.Changed {
			_, usage := pflag.UnquoteUsage(flag)
			missing = append(missing, fmt.Errorf("--%s is missing; it says %s", flag.Name, usage))
		}
	})
	return errors.Join(missing...)
}

// flagError rewords pflag's errors, which give no way out.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlag(cmd, unknown)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return invalidFlagValue(invalid)
	}
	if empty, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		_, usage := pflag.UnquoteUsage(empty.GetFlag())
		return fmt.Errorf("%w; its help says: %s", err, usage)
	}
	return err
}

func unknownFlag(cmd *cobra.Command, unknown *pflag.NotExistError) error {
	flags := cmd.Flags()
	name := unknown.GetSpecifiedName()
	typed := "--" + name
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, _, _ = strings.Cut(letters, "=")
		typed = "-" + name
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	suggestion := phrase.Suggest(name, names)
	switch {
	case flags.Lookup(name) != nil:
		return fmt.Errorf("unknown flag: %s; write it with two dashes, as --%s", typed, name)
	case flags.Lookup("columns") != nil && slices.Contains(tableFormats, name):
		return fmt.Errorf("unknown flag: %s; write --format %s", typed, name)
	case flags.Lookup("set") != nil && (name == "test" || name == "validation"): // which --test-path is not
		return fmt.Errorf("unknown flag: %s; for a share of the rows, write --set split.%s=0.2", typed, name)
	case suggestion != "":
		return fmt.Errorf("unknown flag: %s %s", typed, suggestion)
	case flags.Lookup("set") != nil:
		return fmt.Errorf("unknown flag: %s; if it is a key or a parameter of the sweep, write --set KEY=VALUE or --set params.NAME=VALUE", typed)
	}
	return fmt.Errorf("unknown flag: %s", typed)
}

// flagValues says what each type of flag takes. Types of our own say so in their errors.
var flagValues = map[string]string{
	"bool":     "give true or false, or no value",
	"duration": "give a time with its unit, such as 90s, 20m or 1h30m",
	"uint16":   "give a whole number from 0 to 65535",
}

func invalidFlagValue(invalid *pflag.InvalidValueError) error {
	flag := invalid.GetFlag()
	advice, known := flagValues[flag.Value.Type()]
	if !known {
		advice = invalid.Unwrap().Error()
	}
	return fmt.Errorf("--%s cannot be %q; %s", flag.Name, invalid.GetValue(), advice)
}
