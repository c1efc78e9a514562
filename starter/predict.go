package starter

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// newRows holds the flags of a command that reads rows for a model, and writes a table about them.
type newRows struct {
	tableOutput
	data       dataFlags
	dataFormat string
}

func (o *newRows) bind(cmd *cobra.Command) {
	// The output's --format comes first, and so hides that of the data flags.
	o.tableOutput.bind(cmd)
	cmd.Flags().StringVar(&o.dataFormat, "data-format", "", "the data's `format`, if it is not to be detected")
	o.data = newDataFlags(cmd)
}

// prepare checks the flags against the data's path.
func (o *newRows) prepare(stdout io.Writer, path string) error {
	if !slices.Contains(tableFormats, o.format) && slices.Contains(format.Names(), o.format) {
		return usagef("--format is the output's, one of %s; for the data's, use --data-format", strings.Join(tableFormats, ", "))
	}
	if sameFile(path, o.output) {
		return usagef("-o %s would overwrite the data; name another file", o.output)
	}
	if o.dataFormat != "" {
		_ = o.data.set.Set("format", o.dataFormat) // any text will do
	}
	err := o.resolve(stdout)
	// A terminal too gets every row and class.
	o.width = 0
	o.laidOut = o.isForPaper()
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// readNewRows reads a file in the features of a model's training data.
func (a *app) readNewRows(ctx context.Context, l *repo.Repo, o newRows, t trained, path string) (*dataset.Unlabelled, error) {
	s, err := o.data.sweepOf(path, "")
	if err != nil {
		return nil, err
	}
	rows, err := a.loader(s).LoadLike(ctx, s.spec.Datasets[0], t.place.Info)
	a.console.Clear()
	if err != nil {
		return nil, a.withOtherNames(ctx, l, t.place, err)
	}
	a.console.Note(rows.Notes...)
	return rows, nil
}

type predictOptions struct {
	naming naming
	newRows
}

func (a *app) predictCommand() *cobra.Command {
	var o predictOptions
	cmd := &cobra.Command{
		Use:   "predict NAME|TRIAL DATA",
		Short: "Score a data file with a sweep's refit or a trial's model",
		Long: `Predict writes each row's likeliest class and the probability of every class, or
a regression's estimate. NAME is a sweep that has been refitted, and TRIAL an id
or a unique prefix of one. Columns are matched by name, or else by position, and
any label is ignored. It works from the store alone.`,
		Example: "  pcsweep predict quickstart new.csv\n  pcsweep predict 3fa9 new.xlsx --sheet June -o scored.parquet",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give a trial's id and a data file, or a refitted sweep's name for the id; `pcsweep results NAME --table trials` lists ids")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.predict(cmd.Context(), o, args[0], args[1]) },
	}
	o.naming.bind(cmd)
	o.bind(cmd)
	return cmd
}

func (a *app) predict(ctx context.Context, o predictOptions, name, path string) error {
	if err := o.prepare(a.out, path); err != nil {
		return err
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	t, err := a.findModel(ctx, l, name, o.naming)
	if err != nil {
		return err
	}
	a.introduce(t)
	rows, err := a.readNewRows(ctx, l, o.newRows, t, path)
	if err != nil {
		return err
	}
	file, err := a.score(ctx, t, rows)
	if err != nil {
		return err
	}
	return a.writeTable(o.tableOutput, file, &sweep.Spec{}, nil)
}

// score returns a table with a row for each of the data's.
func (a *app) score(ctx context.Context, t trained, data *dataset.Unlabelled) (*io.SectionReader, error) {
	columns := append(table.Columns(table.Int, "row"), t.answerColumns()...)
	if data.HasTestPart() {
		columns = append(columns, table.Column{Name: "test", Type: table.Bool})
	}
	var done, overflowed int
	file, err := render.InMemory(columns, func(add func(table.Row)) error {
		const blockCells = 1 << 22
		for block := range slices.Chunk(data.Rows, max(1, blockCells/max(t.Features(), t.Classes()))) {
			answers, err := t.answers(block)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			for _, answer := range answers {
				row, test := data.Source(done)
				add(slices.Concat(table.Row{int64(row)}, answer, table.Row{test})[:len(columns)])
				if answer[0] == nil {
					overflowed++
				}
				done++
			}
		}
		return nil
	})
	if overflowed > 0 {
		a.console.Note("left " + phrase.Count(overflowed, "row") + " unscored, whose values are so far from the training data's that they overflow")
	}
	return file, err
}

const estimateColumn = "estimate"

func (t trained) answerColumns() []table.Column {
	if t.Regression {
		return table.Columns(table.Float, estimateColumn)
	}
	columns := []table.Column{{Name: "predicted", Type: table.Int}, {Name: "predicted_name", Type: table.Text}}
	for _, name := range t.place.Info.ClassNames {
		columns = append(columns, table.Column{Name: "probability_" + name, Type: table.Float})
	}
	return columns
}

// answers fills answerColumns for each raw row, with nulls where the network overflows.
func (t trained) answers(rows [][]float64) ([]table.Row, error) {
	if t.Regression {
		return t.estimates(rows)
	}
	probabilities, predicted, err := t.Score(rows)
	classes := t.place.Info.ClassNames
	answers := make([]table.Row, len(predicted))
	for i, class := range predicted {
		answers[i] = table.Row{int64(class), classes[class]}
		if math.IsNaN(float64(probabilities[i*len(classes)])) {
			answers[i] = table.Row{nil, nil}
		}
		for _, p := range probabilities[i*len(classes):][:len(classes)] {
			answers[i] = append(answers[i], float64(p))
		}
	}
	return answers, err
}

func (t trained) estimates(rows [][]float64) ([]table.Row, error) {
	estimates, err := t.Estimate(rows)
	answers := make([]table.Row, len(estimates))
	for i, estimate := range estimates {
		answers[i] = table.Row{estimate}
		if math.IsNaN(estimate) || math.IsInf(estimate, 0) {
			answers[i] = table.Row{nil}
		}
	}
	return answers, err
}
