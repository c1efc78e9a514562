package reference

import (
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// listedTypes reads a study's page as a reader would, and returns the type of each column of one table.
func listedTypes(t *testing.T, study, name string) map[string]string {
	page := TextOf(t, Path("docs", "reference", columnsFile(study)))
	_, section, _ := strings.Cut(page, "\n## "+code(name)+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	types := map[string]string{}
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		cells := strings.Split(strings.TrimPrefix(line, "| "), " | ")
		for column := range strings.SplitSeq(cells[0], ", ") {
			types[strings.Trim(column, "`")] = cells[1]
		}
	}
	return types
}

// checkTables builds and stores each table of a run, and looks its columns up in the reference.
func checkTables(t *testing.T, l *lab.Lab) {
	names := l.Study.Tables.Names()
	tables := Must(view.Build(t.Context(), l.Source(), names...))(t)
	defer tables.Close()
	for _, name := range names {
		types := listedTypes(t, l.Study.Name, name)
		for _, c := range Must(tables.Reader(name))(t).Columns {
			listed, found := types[c.Name]
			if !found {
				t.Errorf("the reference lacks %s.%s; run `%s`, and if it still does, widen widestSweep", name, c.Name, Regenerate)
			} else if listed != columnTypes[c.Type] && c.Name != anyParam {
				t.Errorf("%s.%s has the type %s, and the reference says %s", name, c.Name, c.Type, listed)
			}
		}
	}
}

func TestColumnsOfRealTablesAreInTheReference(t *testing.T) {
	const (
		classes   = "{name: classes, generate: ssin, rows: 60, features: 4}"
		validated = "seeds: 2\nsplit: {validation: 0.2}\n"
	)
	leaves := Path("examples", "tutorial", "leaves.csv")
	numbers := "{name: numbers, path: '" + leaves + "', label: 1, task: regression}"
	files := map[string]string{
		"mlp by default": lab.Toy + "seeds: 1\nparams: {epochs: 1}",
		"mlp on both tasks": validated + "datasets: [" + classes + ", " + numbers + "]\n" +
			"metric: [validation_loss, r]\nconstraints: [train_seconds < 9]\n" +
			"params: {method: [pcsinit, linear], epochs: 2, patience: 1, width: 3, train_rows: [20, 30], label_noise: [0, 0.1]}",
		"mlp tuned": validated + lab.Toy + "metric: validation_auc\ntune: [learning_rate]\n" +
			"params: {method: [pcsinit, pca-nn], epochs: 1, learning_rate: [0.1, 0.01]}",
		"pcr on generated data": "study: pcr\nseeds: 2\ndatasets: [isotropic, latent]\nparams: {train_rows: 30, gamma: [1, 2], snr: [1, 2]}",
		"pcr on a file":         "study: pcr\n" + validated + "datasets: [" + numbers + "]\ntune: [variance]\nparams: {method: [pcr, kpcr], variance: [0.5, 0.9]}",
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) { checkTables(t, lab.New(t, file).TrainAll()) })
	}

	t.Run("command", func(t *testing.T) {
		const file = "study: command\ncommand: [train, '{args}']\nparams: {PARAM: [1, 2]}\nreduce: best\n" +
			"metric: [METRIC, train_seconds]\ngoal: [max, min]\nconstraints: [METRIC > 0]"
		checkTables(t, lab.New(t, file).SaveAll(func(sweep.Trial) *trial.Result {
			return &trial.Result{
				Status: trial.OK,
				Values: map[string]any{anyMetric: 1.0},
				Epochs: map[string][]float64{anyMetric: {1}},
				Texts:  map[string]string{anyText: "a", "git_commit": "b", "interpreter": "c", "libraries": "d"},
			}
		}))
	})
}

func TestEveryTableAndColumnIsExplained(t *testing.T) {
	manual := TextOf(t, Path("docs", "results.md"))
	for _, declared := range registry.Vocabulary().Studies {
		study := Must(registry.Find(declared.Name))(t)
		for _, result := range study.Tables.Tables {
			if !strings.Contains(manual, "| ["+code(result.Name)+"]") {
				t.Errorf("docs/results.md does not say what a row of %s is", result.Name)
			}
			for _, c := range allColumns(study, result) {
				if c.Help == "" {
					t.Errorf("%s: the column %s.%s has no help; declare it with table.Type.Column", study.Name, result.Name, c.Name)
				}
			}
		}
		for _, c := range slices.Concat(study.Columns, study.Epochs) {
			_, hasTwin := sweep.ValidationTwin(c.Name)
			if hasTwin && !strings.Contains(c.Help, "test rows") {
				t.Errorf(`%s: the help of %s must say "test rows", to give that of its validation column`, study.Name, c.Name)
			}
		}
	}
}
