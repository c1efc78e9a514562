package report_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

func TestFiguresComeByTopic(t *testing.T) {
	r := searched(t, ", stopping: {algorithm: halving, min_epochs: 3}").Report()
	var got []string
	for _, f := range r.Figures(r.Sections()[0]) {
		got = append(got, string(f.Topic)+":"+f.Name)
	}
	want := strings.Fields(`curves:metric-1-by-epoch
		parameters:metric-by-decay parameters:metric-by-lr parameters:metric-by-opt parameters:parameter-shares parameters:heat-map
		parallel:parallel-coordinates search:search-history search:search-rungs
		time:time-by-decay time:time-by-lr time:time-by-opt time:pareto-front`)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSearchFiguresShowOnlyTheSelection(t *testing.T) {
	l := searched(t, ", stopping: {algorithm: halving, min_epochs: 3}")
	configs := l.Report().Sections()[0].Configs
	want := []string{configs[2].ID, configs[60].ID} // the second was stopped
	slices.Sort(want)
	r := l.Select(want...)
	for _, name := range []string{"search-history", "search-rungs", "metric-by-lr"} {
		var got []string
		for _, mark := range figureNamed(t, r, name).Chart.Data().Marks {
			for _, point := range mark.Points {
				if mark.Label != "best so far" {
					got = append(got, point.Config)
				}
			}
		}
		slices.Sort(got)
		if got = slices.Compact(got); !slices.Equal(got, want) {
			t.Errorf("%s shows %q, want %q", name, got, want)
		}
	}
}

func TestAnySelectionCanBeDrawn(t *testing.T) {
	unfinished := lab.New(t, lab.Toy+"seeds: 2\nparams: {epochs: 2, method: [pcsinit, raw-mlp], variance: [0.5, 1], freeze: [0, 1], learning_rate: [0.01, 1e30]}")
	for _, tr := range unfinished.Trials[:17] {
		unfinished.Save(tr, unfinished.Train(tr))
	}
	problems := lab.New(t, "study: pcr\nseeds: 2\ndatasets: [isotropic]\nparams: {train_rows: 10, gamma: [0.5, 2], components: [1, 3], pretrain: [0, 2]}")
	for _, l := range []*lab.Lab{unfinished, problems.TrainAll(), searched(t, ", stopping: {algorithm: halving, min_epochs: 3}")} {
		var ids []string
		for _, c := range l.Report().Sections()[0].Configs {
			ids = append(ids, c.ID)
		}
		last := len(ids) - 1
		for _, selected := range [][]string{nil, {"unknown"}, ids[:1], ids[1:2], ids[last:], ids[1:], ids[last/2:], {ids[1], ids[last]}} {
			checkSelection(t, l.Select(selected...), selected)
		}
	}
}

func checkSelection(t *testing.T, r *report.Report, selected []string) {
	s := r.Sections()[0]
	if words := fmt.Sprint(r.Finding(s), r.Effects(s)); strings.Contains(words, "NaN") || strings.Contains(words, report.Missing) {
		t.Errorf("a number is missing in %s", words)
	}
	figures := r.Figures(s)
	for _, across := range s.Swept {
		for _, up := range s.Swept {
			figures = append(figures, report.HeatMapOf(s, across, up)...)
		}
	}
	for _, f := range figures {
		data := f.Chart.Data()
		Must(json.Marshal(data))(t) // which refuses NaN
		for _, mark := range data.Marks {
			for _, point := range mark.Points {
				if point.Config != "" && !slices.Contains(selected, point.Config) {
					t.Errorf("%s shows a configuration that is not selected", f.Name)
				}
			}
		}
	}
}

func TestAGridsHeatMapHoldsTheOthersAtTheBest(t *testing.T) {
	r := program(t, "seeds: 1\nparams: {a: [1, 2], b: [1, 2], c: [2, 1]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		p := tr.Params
		return scored(p.Float("a") + 100*p.Float("b") + 10*p.Float("c"))
	}).Report()
	s := r.Sections()[0]
	f := report.HeatMapOf(s, s.Axes.Named("a"), s.Axes.Named("b"))[0]
	var got []float64
	for _, cell := range f.Chart.Data().Marks[0].Points {
		got = append(got, *cell.Value)
	}
	if !slices.Equal(got, []float64{121, 122, 221, 222}) || !strings.Contains(f.Caption, "held at the best configuration that has both: a 2, b 2, c 2.") {
		t.Errorf("got %v: %s", got, f.Caption)
	}
	if title := figureNamed(t, r, "heat-map").Title; title != "Accuracy by c and b" {
		t.Errorf("the two most important parameters gave %q", title)
	}
}

func TestASearchsHeatMapHasEachBinsBest(t *testing.T) {
	s := searched(t, "").Report().Sections()[0]
	lr := s.Axes.Named("lr")
	opt := s.Axes.Named("opt")
	want := map[[2]float64]*report.Config{}
	for _, c := range slices.Backward(s.Configs) {
		bin := math.Floor(2 * math.Log10(lr.Position(c)/1e-4)) // eight bins of half a decade
		want[[2]float64{bin, opt.Position(c)}] = c
	}
	f := report.HeatMapOf(s, lr, opt)[0]
	cells := f.Chart.Data().Marks[0].Points
	if len(cells) != len(want) || !strings.Contains(f.Caption, "best mean") {
		t.Fatalf("got %d cells, want %d: %s", len(cells), len(want), f.Caption)
	}
	for _, cell := range cells {
		best := want[[2]float64{cell.X, cell.Y}]
		if cell.Config != best.ID || *cell.Value != best.Mean("accuracy") {
			t.Errorf("the cell at %v, %v is not that of %s", cell.X, cell.Y, best.Describe())
		}
	}
}

func TestASearchFindsTheParameterThatMatters(t *testing.T) {
	data := figureNamed(t, searched(t, "").Report(), "parameter-shares").Chart.Data()
	if len(data.Marks) != 3 {
		t.Fatalf("got %v", data.Y.Levels)
	}
	for i, name := range data.Y.Levels {
		percent := data.Marks[i].Points[0].X
		if name == "lr" && percent < 75 || name != "lr" && percent > 10 {
			t.Errorf("%s has %.1f%%", name, percent)
		}
	}
}

func TestAnIdleParameterGetsNoCreditFromASampler(t *testing.T) {
	const file = "seeds: 1\nsearch: {algorithm: tpe, configurations: 80, mode: rounds}\nparams: {idle: {min: 0.0, max: 1}, x: {min: 0.0, max: 1}}"
	l := program(t, file).Search(func(tr sweep.Trial) *trial.Result { return scored(tr.Params.Float("x")) })
	data := figureNamed(t, l.Report(), "parameter-shares").Chart.Data()
	// Eight bins leave little of a straight line unexplained, and the idle parameter can have no more than that.
	if percent := data.Marks[0].Points[0].X; data.Y.Levels[0] != "idle" || percent > 5 {
		t.Errorf("%s has %.1f%%", data.Y.Levels[0], percent)
	}
}

func TestEachMemberOfAPopulationHasItsMark(t *testing.T) {
	l := lab.New(t, lab.Toy+`seeds: 1
keep_models: false
search: {algorithm: random, configurations: 6, stopping: {algorithm: pbt, min_epochs: 2, perturb: [learning_rate]}}
params: {method: pcsinit, epochs: 6, learning_rate: {min: 1e-3, max: 0.1, log: true}}`)
	r := l.Search(l.Train).Report()
	unmarked := map[string]bool{}
	for _, c := range r.Sections()[0].Configs {
		unmarked[c.ID] = true
	}
	marks := figureNamed(t, r, "search-history").Chart.Data().Marks[0].Points
	for _, point := range marks {
		delete(unmarked, point.Config)
	}
	if len(marks) != 6 || len(unmarked) > 0 {
		t.Errorf("there are %d marks, and none for %v", len(marks), unmarked)
	}
}

func TestTheBestSoFarIsFeasible(t *testing.T) {
	const file = "seeds: 1\nconstraints: ['size <= 0.5']\nsearch: {algorithm: sobol, configurations: 16, mode: rounds}\nparams: {x: {min: 0.0, max: 1}}"
	r := program(t, file).Search(func(tr sweep.Trial) *trial.Result {
		result := scored(tr.Params.Float("x"))
		result.Values["size"] = tr.Params.Float("x")
		return result
	}).Report()
	marks := figureNamed(t, r, "search-history").Chart.Data().Marks
	line := marks[len(marks)-1].Points
	if got, want := line[len(line)-1].Y, r.Sections()[0].Configs[0].Mean("accuracy"); got != want || got > 0.5 {
		t.Errorf("the line ends at %v, and the winner has %v", got, want)
	}
}

func TestAnUnfinishedSearchClaimsNoSavings(t *testing.T) {
	l := program(t, "seeds: 1\nsearch: {algorithm: sobol, configurations: 9, mode: rounds, stopping: {algorithm: halving, min_epochs: 3}}\nparams: {x: {min: 0.0, max: 1}, epochs: 27}")
	var meanwhile string
	l.Search(func(tr sweep.Trial) *trial.Result {
		if r := l.Report(); tr.Params.Int("epochs") == 9 && meanwhile == "" {
			meanwhile = r.Finding(r.Sections()[0])
		}
		return scored(tr.Params.Float("x"))
	})
	if strings.Contains(meanwhile, "saved") || !strings.Contains(meanwhile, "The ranking lacks 3 of them") {
		t.Errorf("at the second rung it says %q", meanwhile)
	}
	l.Says("stopped 8 early")
}
