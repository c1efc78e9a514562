package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
)

// explainers are in the order in which the report prefers them.
var explainers = []string{mlp.SHAP, mlp.Indirect, mlp.Saliency, mlp.Permutation}

// explained holds what the tables say of one configuration's explanations.
type explained struct {
	by map[string]*account
	// example is the first explanation with values for single rows, or nil.
	example     *ledger.Answer
	exampleSeed int64
}

// account is one explainer's, over seeds.
type account struct {
	seeds []int64
	// importance is the mean over seeds, by class and feature. The last class stands for all.
	importance [][]float64
	aopc       [][]float64 // by class, a value for each seed
	means      map[string]*mean
	against    string // the method behind the overlap
}

var qualityMeans = []string{"aopc", "stability", "fidelity", "distance", "overlap"}

// explainedLeaders returns each method's best configuration among those with explanations.
func (s *section) explainedLeaders() []*config {
	return s.leadersAmong(func(c *config) bool { return c.explained != nil })
}

func (r loader) explanations() error {
	err := r.read("explanation_quality", nil, func(s *section, c *config, row record) {
		if c.explained == nil {
			c.explained = &explained{by: map[string]*account{}}
		}
		a := c.explained.by[row.text("explainer")]
		if a == nil {
			a = &account{aopc: make([][]float64, len(s.info.ClassNames)), means: map[string]*mean{}}
			c.explained.by[strings.Clone(row.text("explainer"))] = a
		}
		a.addQuality(row)
	})
	shown := map[string]bool{}
	for _, s := range r.sections {
		for _, c := range s.explainedLeaders() {
			shown[c.id] = true
		}
	}
	feature := 0 // they come in order, and their names need not differ
	return cmp.Or(err, r.read("attributions", shown, func(s *section, c *config, row record) {
		c.explained.by[row.text("explainer")].addImportance(s, row, feature)
		feature = (feature + 1) % len(s.info.FeatureNames)
	}))
}

func (a *account) addQuality(row record) {
	class := int(row.number("class"))
	if class == 0 {
		a.seeds = append(a.seeds, row.cell("seed").(int64))
	}
	if aopc := row.number("aopc"); !math.IsNaN(aopc) {
		a.aopc[class] = append(a.aopc[class], aopc)
	}
	for _, column := range qualityMeans {
		a.means[column] = cmp.Or(a.means[column], &mean{})
		a.means[column].add(row.number(column))
	}
	a.against = cmp.Or(a.against, strings.Clone(row.text("overlap_method")))
}

func (a *account) addImportance(s *section, row record, feature int) {
	classes, part := len(s.info.ClassNames), row.number("importance")/float64(len(a.seeds))
	for len(a.importance) <= classes {
		a.importance = append(a.importance, make([]float64, len(s.info.FeatureNames)))
	}
	if row.cell("class") == nil {
		a.importance[classes][feature] += part
		return
	}
	if a.importance[int(row.number("class"))][feature] += part; row.text("explainer") != mlp.Permutation {
		a.importance[classes][feature] += part / float64(classes)
	}
}

func (a *account) overall() []float64 { return a.importance[len(a.importance)-1] }

// first returns the explainer that stands for a configuration.
func (e *explained) first() string {
	return explainers[slices.IndexFunc(explainers, func(name string) bool { return e.by[name] != nil })]
}

// examples reads one stored explanation of each configuration that is shown, for what no table holds whole.
func (r loader) examples(ctx context.Context, l *ledger.Ledger, declared *study.Study) error {
	requests, err := l.Requests(ctx, r.run, declared)
	if err != nil {
		return err
	}
	for _, s := range r.sections {
		for _, c := range s.explainedLeaders() {
			e := c.explained
			e.exampleSeed = e.by[e.first()].seeds[0]
			trial := s.spec.TrialsOf(s.info.Data, s.params(c))[slices.Index(s.spec.Seeds, e.exampleSeed)]
			answers, err := requests.Answers(ctx, s.info.Name, trial, ledger.NoRequest)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(answers, func(a ledger.Answer) bool { return a.Explanation != nil && len(a.Rows) > 0 }); i >= 0 {
				e.example = &answers[i]
			}
		}
	}
	return nil
}

func (s *section) qualityTable() grid {
	g := grid{
		Head: []string{"configuration", "explainer", "seeds", "AOPC", "stability", "fidelity", "top-ten overlap", "distance from direct"},
		Caption: "Means over seeds and classes. AOPC is the fall in a class's probability without its top one to five features: higher is more faithful. " +
			"Stability is the variance of a row's values between seeds: lower is steadier, and it needs one split, as split: {seed: 0} gives. " +
			"Fidelity is the share of generated data's informative features that come out on top. Distance is relative: at 1, the error is as large as the values.",
	}
	for _, c := range s.explainedLeaders() {
		for _, name := range explainers {
			a := c.explained.by[name]
			if a == nil {
				continue
			}
			cell := func(column string) string { return number(a.means[column].value()) }
			overlap := cell("overlap")
			if a.against != "" {
				overlap += " with " + a.against
			}
			if name == mlp.Indirect {
				name += " (approximate)"
			}
			g.Rows = append(g.Rows, []string{s.describe(c), name, fmt.Sprint(len(a.seeds)), cell("aopc"), cell("stability"), cell("fidelity"), overlap, cell("distance")})
		}
	}
	return g
}
