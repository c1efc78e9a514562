package starter

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/table"
)

type predictOptions struct {
	naming
	data                       dataFlags
	format, dataFormat, output string
}

func (a *app) predictCommand() *cobra.Command {
	var o predictOptions
	cmd := &cobra.Command{
		Use:   "predict TRIAL DATA",
		Short: "Score a data file with a trial's model",
		Long: `Predict writes each row's likeliest class and the probability of every class.
TRIAL is an id or a unique prefix of one. Columns are matched by name, or else
by position, and any label is ignored. It works from the store alone.`,
		Example: "  pcsweep predict 3fa9 new.csv\n  pcsweep predict 3fa9 new.xlsx --sheet June -o scored.parquet",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give a trial's id and a data file; `pcsweep results NAME --table trials` lists ids")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.predict(cmd.Context(), o, args[0], args[1]) },
	}
	o.bind(cmd)
	// This --format comes first, and so hides that of the data flags.
	cmd.Flags().StringVar(&o.format, "format", "", "the output's `format`: "+strings.Join(render.Formats, ", ")+" (default: by its extension, or table)")
	cmd.Flags().StringVar(&o.dataFormat, "data-format", "", "the data's `format`, if it is not to be detected")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`")
	o.data = newDataFlags(cmd)
	return cmd
}

func (a *app) predict(ctx context.Context, o predictOptions, prefix, path string) (err error) {
	if !slices.Contains(render.Formats, o.format) && slices.Contains(format.Names(), o.format) {
		return usagef("--format is the output's, one of %s; for the data's, use --data-format", strings.Join(render.Formats, ", "))
	}
	if o.format, err = a.tableFormat(o.format, o.output); err != nil {
		return err
	}
	if sameFile(path, o.output) {
		return usagef("-o %s would overwrite the data; name another file", o.output)
	}
	if o.dataFormat != "" {
		_ = o.data.set.Set("format", o.dataFormat) // any text will do
	}
	s, err := o.data.sweepOf(path, "")
	if err != nil {
		return err
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	t, err := a.findModel(ctx, l, prefix, o.naming)
	if err != nil {
		return err
	}
	a.introduce(t)
	rows, err := a.loader(s).LoadLike(ctx, s.spec.Datasets[0], t.place.Info)
	if a.console.Clear(); err != nil {
		return a.withOtherNames(ctx, l, t.place, err)
	}
	for _, note := range rows.Notes {
		a.console.Note(note)
	}
	var file bytes.Buffer
	if err := a.score(ctx, &file, t, rows); err != nil {
		return err
	}
	return a.writeOutput(o.output, func(w io.Writer) error {
		return render.Table(w, io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), o.format)
	})
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// score writes a table with a row for each of the data's.
func (a *app) score(ctx context.Context, w io.Writer, t trained, data *dataset.Unlabelled) error {
	classes := t.place.Info.ClassNames
	columns := append(table.Columns(table.Int, "row", "predicted"), table.Column{Name: "predicted_name", Type: table.Text})
	for _, name := range classes {
		columns = append(columns, table.Column{Name: "probability_" + name, Type: table.Float})
	}
	if data.HasTestPart() {
		columns = append(columns, table.Column{Name: "test", Type: table.Bool})
	}
	out, done, overflowed := artifacts.NewTableWriter(w, columns), 0, 0
	var cells table.Row
	const blockCells = 1 << 22
	for block := range slices.Chunk(data.Rows, max(1, blockCells/max(t.Features(), len(classes)))) {
		probabilities, predicted, err := t.Score(block)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for i, class := range predicted {
			row, test := data.Source(done + i)
			cells = append(cells[:0], int64(row), int64(class), classes[class])
			for _, p := range probabilities[i*len(classes):][:len(classes)] {
				cells = append(cells, float64(p))
			}
			if math.IsNaN(float64(probabilities[i*len(classes)])) {
				cells[1], cells[2], overflowed = nil, nil, overflowed+1
			}
			out.Append(append(cells, test)[:len(columns)])
		}
		done += len(block)
	}
	if overflowed > 0 {
		a.console.Note("left " + phrase.Count(overflowed, "row") + " unscored, whose values are so far from the training data's that they overflow")
	}
	return out.Close()
}
