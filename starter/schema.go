package starter

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/study/registry"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of sweep files",
		Long: `Schema prints a JSON Schema with which an editor can complete and check a sweep
file. For the YAML language server, start the file with the line

  # yaml-language-server: $schema=sweep.schema.json`,
		Example: "  pcsweep schema > sweep.schema.json",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			encoder := json.NewEncoder(a.out)
			encoder.SetIndent("", "  ")
			return encoder.Encode(registry.Vocabulary().Schema())
		},
	}
}

// parametersTopic is `pcsweep help parameters`.
func parametersTopic() *cobra.Command {
	var text strings.Builder
	text.WriteString("Under `params`, each takes a value, a list, or a range such as {from: 0.1, to: 0.5, step: 0.1}.\n")
	for _, study := range registry.Vocabulary().Studies {
		fmt.Fprintf(&text, "\nstudy: %s\n", study.Name)
		if study.Params == nil {
			text.WriteString("  Any that the sweep file names.\n")
		}
		for _, p := range study.Params {
			fmt.Fprintf(&text, "  %-15s %s.\n  %15s %s\n", p.Name, p.Help, "", p.Usage())
		}
	}
	return &cobra.Command{Use: "parameters", Short: "Each study's parameters, with their values and defaults", Long: text.String()}
}
