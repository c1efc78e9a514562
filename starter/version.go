package starter

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/starter/internal/embedded"
)

// build is what `version --json` prints.
type build struct {
	Version  string         `json:"version"`
	Go       string         `json:"go"`
	Platform string         `json:"platform"`
	Server   bool           `json:"embedded_server"`
	Format   int            `json:"format"`
	Numerics map[string]int `json:"numerics"`
}

func (a *app) versionCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, and those of the stored format and the numerics",
		Long: `Version says which build this is. Builds with the same numerics version reuse
each other's trials, and a build reads stores up to its format version.`,
		Example: "  pcsweep version",
		Args:    noArguments,
		RunE:    func(*cobra.Command, []string) error { return a.version(json) },
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) version(json bool) error {
	b := build{protocol.Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, embedded.Present, artifacts.StoreFormat, map[string]int{}}
	var numerics []string
	for _, study := range registry.Vocabulary().Studies {
		b.Numerics[study.Name] = study.Numerics
		numerics = append(numerics, fmt.Sprint(study.Name, " ", study.Numerics))
	}
	if json {
		return a.printJSON(b)
	}
	out := render.NewAligned(a.out)
	out.Row("pcsweep", b.Version)
	out.Row("built with", b.Go+" for "+b.Platform)
	out.Row("embedded server", b.Server)
	out.Row("store format", b.Format)
	out.Row("numerics", strings.Join(numerics, ", "))
	return out.Flush()
}
