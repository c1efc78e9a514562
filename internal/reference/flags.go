package reference

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const flagsIntroduction = "Every command and flag. [Commands](../commands.md) says which command does which job, and `pcsweep COMMAND --help` explains one at more length."

var (
	flagHeader = []string{"Flag", "Type", "Default", "Meaning"}

	// A default that is worked out at run time is given at the end of the flag's help, in one of two forms.
	statedDefault = regexp.MustCompile(` (?:\(default:? (.*)\)|\[(\$.*)\])$`)
	zeroValues    = []string{"", "0", "0s", "false", "[]"}

	flagTypes = map[string]string{
		"bool":        "switch",
		"string":      "text",
		"stringSlice": "list",
		"stringArray": "text, repeatable",
		"int":         "integer",
		"uint16":      "integer",
		"float64":     "real",
	}
)

func flagsPage(root *cobra.Command) string {
	commands := commandsUnder(root)
	var contents [][]string
	for _, cmd := range commands {
		contents = append(contents, []string{link(code(commandName(cmd)), anchor(commandName(cmd))), cmd.Short})
	}

	p := newPage("Commands and flags")
	p.add(flagsIntroduction)
	p.add("A switch takes no value. A list is written with commas, or by repeating the flag. A duration is written as `90s` or `1h30m`, and a size as `8GiB`.")
	p.addTable([]string{"Command", "Does"}, contents)
	p.add("## Flags of every command")
	p.addTable(flagHeader, flagRows(root.PersistentFlags()))
	p.add("Every command also takes `-h` or `--help`, and `pcsweep` alone takes `-v` or `--version`.")
	for _, cmd := range commands {
		p.add("## " + code(commandName(cmd)))
		p.add(cmd.Short + ".")
		p.add("```text\n" + cmd.UseLine() + "\n```")
		if rows := flagRows(cmd.LocalFlags()); rows != nil {
			p.addTable(flagHeader, rows)
		}
	}
	return p.String()
}

func commandsUnder(parent *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Hidden && !cmd.IsAdditionalHelpTopicCommand() {
			commands = append(commands, cmd)
			commands = append(commands, commandsUnder(cmd)...)
		}
	}
	return commands
}

func commandName(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
}

func flagRows(flags *pflag.FlagSet) (rows [][]string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			rows = append(rows, flagRow(f))
		}
	})
	return rows
}

func flagRow(f *pflag.Flag) []string {
	valueName, meaning := pflag.UnquoteUsage(f)
	name := code(strings.TrimSpace("--" + f.Name + " " + valueName))
	if f.Shorthand != "" {
		name = code("-"+f.Shorthand) + ", " + name
	}

	byDefault := ""
	stated := statedDefault.FindStringSubmatch(meaning)
	switch {
	case stated != nil:
		byDefault = cmp.Or(stated[1], stated[2])
		meaning = strings.TrimSuffix(meaning, stated[0])
	case f.Annotations[cobra.BashCompOneRequiredFlag] != nil:
		byDefault = "required"
	case !slices.Contains(zeroValues, f.DefValue):
		byDefault = f.DefValue
	}
	return []string{name, cmp.Or(flagTypes[f.Value.Type()], f.Value.Type()), byDefault, meaning}
}
