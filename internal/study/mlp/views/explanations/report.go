package explanations

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// explainers are in the order in which the report prefers them.
var explainers = []string{mlp.SHAP, mlp.Indirect, mlp.Saliency, mlp.Permutation}

// Report holds what the tables say of each configuration that is explained.
type Report map[*report.Config]*explained

// explained is a configuration with its explanations.
type explained struct {
	*report.Config
	by map[string]*summary // by explainer
	// example is the first explanation with values for single rows, or nil.
	example     *repo.Answer
	exampleSeed int64
}

// preferred returns the explainer that stands for the configuration.
func (e *explained) preferred() string {
	return explainers[slices.IndexFunc(explainers, func(name string) bool { return e.by[name] != nil })]
}

// summary is what one explainer found in a configuration, over its seeds.
type summary struct {
	seeds []int64
	// Importances are means over seeds: by class and feature, and by feature for all classes.
	byClass [][]float64
	overall []float64
	// aopcByClass has a value for each seed.
	aopcByClass                                  [][]float64
	aopc, stability, fidelity, distance, overlap view.Mean
	overlapMethod                                string
}

// Read reads the quality of all explanations, and the rest only for those that are shown.
func Read(ctx context.Context, reader *report.Reader) (Report, error) {
	r := Report{}
	if err := reader.Each(ctx, Quality.Name, r.addQuality); err != nil {
		return nil, err
	}
	var shown report.Configs
	for _, s := range reader.Sections {
		for _, e := range r.leaders(s) {
			shown = append(shown, e.Config)
			if err := e.readExample(ctx, reader.Source()); err != nil {
				return nil, err
			}
		}
	}
	feature := 0 // they come in order, and their names need not differ
	return r, reader.EachOf(ctx, Attributions.Name, shown, func(c *report.Config, row table.Record) {
		info := c.Section.Info
		r[c].by[row.Text("explainer")].addImportance(row, feature, len(info.FeatureNames), len(outputsOf(info)))
		feature = (feature + 1) % len(info.FeatureNames)
	})
}

func (r Report) has(c *report.Config) bool { return r[c] != nil }

// leaders returns each method's best configuration among those that are explained.
func (r Report) leaders(s *report.Section) (leaders []*explained) {
	for _, c := range s.BestOfEachMethod(s.Configs.Where(r.has)) {
		leaders = append(leaders, r[c])
	}
	return leaders
}

func (r Report) addQuality(c *report.Config, row table.Record) {
	if r[c] == nil {
		r[c] = &explained{Config: c, by: map[string]*summary{}}
	}
	explainer := row.Text("explainer")
	sum := r[c].by[explainer]
	if sum == nil {
		sum = &summary{aopcByClass: make([][]float64, len(outputsOf(c.Section.Info)))}
		r[c].by[strings.Clone(explainer)] = sum
	}

	class := row.Int("class")
	if class == 0 {
		sum.seeds = append(sum.seeds, row.Cell("seed").(int64))
	}
	aopc := row.Number("aopc")
	if !math.IsNaN(aopc) {
		sum.aopcByClass[class] = append(sum.aopcByClass[class], aopc)
	}
	sum.aopc.Add(aopc)
	sum.stability.Add(row.Number("stability"))
	sum.fidelity.Add(row.Number("fidelity"))
	sum.distance.Add(row.Number("distance"))
	sum.overlap.Add(row.Number("overlap"))
	if sum.overlapMethod == "" {
		sum.overlapMethod = strings.Clone(row.Text("overlap_method"))
	}
}

func (sum *summary) addImportance(row table.Record, feature, features, classes int) {
	if sum.overall == nil {
		sum.overall = make([]float64, features)
		for range classes {
			sum.byClass = append(sum.byClass, make([]float64, features))
		}
	}
	part := row.Number("importance") / float64(len(sum.seeds))
	if row.Cell("class") == nil {
		sum.overall[feature] += part
		return
	}
	sum.byClass[row.Int("class")][feature] += part
	if row.Text("explainer") != mlp.Permutation { // which has rows for all classes
		sum.overall[feature] += part / float64(classes)
	}
}

// readExample reads one stored explanation, for what no table holds whole.
func (e *explained) readExample(ctx context.Context, source *view.Source) error {
	s := e.Section
	e.exampleSeed = e.by[e.preferred()].seeds[0]
	trial := e.Trial(slices.Index(s.Spec.Seeds, e.exampleSeed))
	answers, err := source.Answers(ctx, s.Info.Name, trial)
	if err != nil {
		return err
	}
	for _, answer := range answers[0] {
		if len(answer.Rows) > 0 {
			e.example = &answer
			break
		}
	}
	return nil
}

// Table has the quality of each leader's explanations.
func (r Report) Table(s *report.Section) report.Grid {
	g := report.Grid{
		Head: []string{"configuration", "explainer", "seeds", "AOPC", "stability", "fidelity", "top-ten overlap", "distance from direct"},
		Caption: "Means over seeds and classes. AOPC is the fall in a class's probability without its top one to five features: higher is more faithful. " +
			"Stability is the variance of a row's values between seeds: lower is steadier, and it needs one split, as split: {seed: 0} gives. " +
			"Fidelity is the share of generated data's informative features that come out on top. Distance is relative: at 1, the error is as large as the values.",
	}
	if s.Info.Data.Regression {
		g.Caption += " A regression has no classes, and so no AOPC."
	}
	cell := func(m view.Mean) string { return report.Number(m.Value()) }
	for _, e := range r.leaders(s) {
		for _, name := range explainers {
			sum := e.by[name]
			if sum == nil {
				continue
			}
			overlap := cell(sum.overlap)
			if sum.overlapMethod != "" {
				overlap += " with " + sum.overlapMethod
			}
			if name == mlp.Indirect {
				name += " (approximate)"
			}
			g.Rows = append(g.Rows, []string{
				e.Describe(), name, strconv.Itoa(len(sum.seeds)), cell(sum.aopc), cell(sum.stability), cell(sum.fidelity), overlap, cell(sum.distance),
			})
		}
	}
	return g
}
