package starter

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

func (a *app) importCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Translate a W&B sweep file or a Katib experiment",
		Long: `Import prints a sweep file that does what a W&B sweep file or a Katib experiment
does, and lists on standard error what it could not carry over.`,
		Example: "  pcsweep import wandb.yaml -o sweep.yaml",
		Args:    oneArgument("give one W&B sweep file or Katib experiment"),
		RunE:    func(_ *cobra.Command, args []string) error { return a.importSweep(args[0], output) },
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file`")
	return cmd
}

func (a *app) importSweep(path, output string) error {
	content, err := readSource(path)
	if err != nil {
		return err
	}
	text, left, err := sweep.Import(path, content)
	if err != nil {
		return err
	}
	for _, line := range left {
		a.console.Printf("Not carried over: %s", line)
	}
	return a.writeOutput(output, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
