// Package command declares the study that runs the user's own program.
package command

import (
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Study is the declaration. Its parameters are the sweep file's, and its metrics the program's.
var Study = &study.Study{
	Study: sweep.Study{Name: "command", Numerics: 1, Length: sweep.LengthParam, NoModels: true, Form: sweep.UserProgram},
	Columns: []table.Column{
		table.Int.Column("train_rows", "The number of training rows in the data that the program was given"),
		table.Int.Column("validation_rows", "The number of validation rows in that data"),
		table.Int.Column("test_rows", "The number of test rows in that data"),
		table.Float.Column("train_seconds", "How long the program ran"),
		table.Text.Column("device", "Where the trial ran: `cpu` or `cuda`"),
		table.Text.Column("hardware", "The processor or GPU that it ran on"),
	},
	Texts: []table.Column{
		table.Text.Column("git_commit", "The git commit of `root`, which ends in `-dirty` after an edit"),
		table.Text.Column("interpreter", "The Python interpreter that ran the trial"),
		table.Text.Column("libraries", "The versions of the libraries that your Python files import"),
	},
	// Nothing is known of the program. A minute gives each trial a pack of its own, and the workflow joins those that prove short.
	Estimate: func(sweep.Config, study.Shape) study.Cost { return study.Cost{Seconds: 60} },
}
