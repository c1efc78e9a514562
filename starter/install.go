package starter

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

func installCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install FOLDER",
		Short: "Copy this program into a folder",
		Long: `Install copies this program into a folder. pcsweep's image has no cp, so this is
how an init container brings a worker into an image of your own.`,
		Example: "  pcsweep install /pcsweep",
		Args:    oneArgument("give one folder to copy the program into"),
		RunE:    func(_ *cobra.Command, args []string) error { return install(args[0]) },
	}
}

// install renames the copy into place, since the file there may be running, or be this one.
func install(folder string) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(path)
	if err != nil {
		return err
	}
	defer program.Close()
	copied, err := os.CreateTemp(folder, ".pcsweep-")
	if err != nil {
		return fmt.Errorf("cannot write into %s: %s", folder, phrase.CannotWrite(err))
	}
	defer os.Remove(copied.Name())
	_, err = io.Copy(copied, program)
	if err := errors.Join(err, copied.Chmod(0o755), copied.Close()); err != nil {
		return err
	}
	return os.Rename(copied.Name(), filepath.Join(folder, filepath.Base(path)))
}
