package starter

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/starter/internal/attribution"
)

// How many features are printed: in a list of their own, and on one line.
const (
	featuresListed = 10
	featuresOnLine = 4
)

// explained is one model's answers on some rows, with what led to them.
type explained struct {
	trained
	explainer string
	rows      []attribution.Row
	// sources has each row's place in its file.
	sources []int
}

// explainRows explains one model in this process, and stores nothing. Without a path, the rows are a sample of its training rows.
func (a *app) explainRows(ctx context.Context, o *explainOptions, set *pflag.FlagSet, name, path string) error {
	request, n, err := rowsRequest(set)
	if err != nil {
		return err
	}
	if err := o.prepare(a.out, path); err != nil {
		return err
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	e := explained{explainer: request.Explainers[0]}
	if e.trained, err = a.findModel(ctx, l, name, n); err != nil {
		return err
	}
	a.introduce(e.trained)
	raw, err := a.rowsToExplain(ctx, l, o, &e, path, request.Rows)
	if err != nil {
		return err
	}
	explainer, err := attribution.NewExplainer(ctx, l, e.place.Trial, e.Model, sweep.Job{Explainer: e.explainer, Budget: request.Budget})
	if err != nil {
		return err
	}
	e.rows, err = attribution.Explain(ctx, explainer, e.Model, raw, func(done int) {
		if done < len(raw) {
			a.console.Progress("explaining", float64(done)/float64(len(raw)), fmt.Sprintf("%d of %d rows", done, len(raw)))
		}
	})
	a.console.Clear()
	switch {
	case err != nil:
		return err
	case o.json:
		return a.printJSON(map[string]any{"trial": e.place.ID, "explainer": e.explainer, "rows": len(e.rows), "features": e.leading(e.Features())})
	case set.Changed("format") || set.Changed("output") || set.Changed("columns"):
		file, err := e.table()
		if err != nil {
			return err
		}
		return a.writeTable(o.tableOutput, file, &sweep.Spec{}, nil)
	}
	return a.printRows(e, request.Local)
}

// rowsRequest reads the flags that have a meaning for one model, and refuses the others.
func rowsRequest(set *pflag.FlagSet) (request *sweep.Explain, n naming, err error) {
	for _, name := range []string{"method", "seed", "param", "run"} {
		if set.Changed(name) {
			return nil, n, usagef("--%s chooses among a run's trials, and here there is one model; name another by its trial's id, or refit another", name)
		}
	}
	datasets, _ := set.GetStringSlice("dataset") // the flag is declared
	if len(datasets) > 1 {
		return nil, n, usagef("--dataset: name one, since each has a model of its own")
	}
	if len(datasets) == 1 {
		n.dataset = datasets[0]
	}
	flags := slices.DeleteFunc(explainFlags(set), func(f sweep.Flag) bool { return f.Key == explainKeys["dataset"] })
	if request, err = new(sweep.Spec).ExplainWith(mlp.Study.Study, flags); err != nil {
		return nil, n, err
	}
	if len(request.Explainers) > 1 || request.Explainers[0] == mlp.Permutation {
		return nil, n, usagef("--explainer: single rows take one of %s and %s; %s needs labelled test rows", mlp.SHAP, mlp.Saliency, mlp.Permutation)
	}
	return request, n, nil
}

func (a *app) rowsToExplain(ctx context.Context, l *repo.Repo, o *explainOptions, e *explained, path string, most int) ([][]float64, error) {
	if path == "" {
		raw, places, err := attribution.TrainingRows(ctx, l, e.place.Trial, "explained rows", most)
		for _, place := range places {
			e.sources = append(e.sources, e.place.Info.SourceRow(place))
		}
		a.console.Printf("A refit has no test rows, so these are %d of its training rows.", len(raw))
		return raw, err
	}
	data, err := a.readNewRows(ctx, l, o.newRows, e.trained, path)
	if err != nil {
		return nil, err
	}
	if len(data.Rows) > most {
		a.console.Printf("These are the first %d of %d rows; --rows %[2]d explains them all.", most, len(data.Rows))
	}
	raw := data.Rows[:min(most, len(data.Rows))]
	for i := range raw {
		source, _ := data.Source(i)
		e.sources = append(e.sources, source)
	}
	return raw, nil
}

func (e explained) leading(most int) []attribution.Feature {
	return attribution.Leading(e.place.Info.FeatureNames, attribution.Importance(e.rows), most)
}

// answer returns the column of the model's answers, and a row's cell in it.
func (e explained) answer(row attribution.Row) (table.Column, any) {
	if e.Regression {
		return table.Column{Name: estimateColumn, Type: table.Float}, row.Estimate
	}
	return table.Column{Name: "predicted_name", Type: table.Text}, e.place.Info.ClassNames[row.Class]
}

// table has a row for each explained row and feature.
func (e explained) table() (*io.SectionReader, error) {
	answers, _ := e.answer(e.rows[0])
	columns := []table.Column{{Name: "row", Type: table.Int}, answers, {Name: "feature", Type: table.Text}, {Name: "value", Type: table.Float}}
	return render.InMemory(columns, func(add func(table.Row)) error {
		for i, row := range e.rows {
			_, answer := e.answer(row)
			for j, name := range e.place.Info.FeatureNames {
				add(table.Row{int64(e.sources[i]), answer, name, row.Values[j]})
			}
		}
		return nil
	})
}

// printRows lists the leading features over all the rows, and then those of the first few.
func (a *app) printRows(e explained, local int) error {
	out := render.NewAligned(a.out)
	out.Row("feature", "importance")
	for _, f := range e.leading(featuresListed) {
		out.Row(f.Name, fmt.Sprintf("%#.3g", f.Value))
	}
	for i, row := range e.rows[:min(local, len(e.rows))] {
		column, answer := e.answer(row)
		if i == 0 {
			out.Row()
			out.Row("row", column.Name, "leading features")
		}
		out.Row(e.sources[i], answer, attribution.List(attribution.Leading(e.place.Info.FeatureNames, row.Values, featuresOnLine), "%+#.3g"))
	}
	if err := out.Flush(); err != nil {
		return err
	}
	a.console.Printf("Explained %s with %s. -o FILE.csv writes every value.", phrase.Count(len(e.rows), "row"), e.explainer)
	return nil
}

// printLeadingFeatures shows what the explanations of a run's trials have found.
func (a *app) printLeadingFeatures(ctx context.Context, s stored, request *sweep.Explain) error {
	tables, err := a.openTables(ctx, s, attribution.Table)
	if err != nil {
		return err
	}
	defer tables.Close()
	summaries, err := attribution.Summarise(ctx, tables, request)
	if summaries == nil || err != nil {
		return err
	}
	out := render.NewAligned(a.out)
	out.Row("dataset", sweep.MethodParam, "explainer", "leading features")
	for _, summary := range summaries {
		out.Row(summary.Dataset, summary.Method, summary.Explainer, attribution.List(summary.Leading(featuresOnLine), "%#.3g"))
	}
	return out.Flush()
}
