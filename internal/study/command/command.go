// Package command declares the study that runs the user's own program.
package command

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Study is the declaration. Its parameters are the sweep file's, and its metrics the program's.
var Study = &study.Study{
	Study: sweep.Study{Name: "command", Numerics: 1, Length: sweep.LengthParam, NoModels: true, Form: sweep.UserProgram},
	Columns: slices.Concat(
		table.Columns(table.Int, "train_rows", "validation_rows", "test_rows"),
		table.Columns(table.Float, "train_seconds"), table.Columns(table.Text, "device", "hardware"),
	),
	// Nothing is known of the program. A minute gives each trial a pack of its own, and the workflow joins those that prove short.
	Estimate: func(sweep.Config, study.Shape) study.Cost { return study.Cost{Seconds: 60} },
}
