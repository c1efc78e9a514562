package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep/search"
)

// Grid is the algorithm that takes the configurations in the grid's order.
const Grid = "grid"

const (
	defaultValidation = 0.2
	mostAdaptive      = 10_000 // each proposal looks at all those before it
	mostFactor        = 100
	halving           = "halving"
)

var algorithms = []string{Grid, "random", "sobol", "tpe"}

// Search says which configurations are tried, where that is not all of the grid in full.
type Search struct {
	Algorithm string `json:"algorithm"`
	// Configurations is the most for each data set, or 0 for the whole grid.
	Configurations int       `json:"configurations,omitempty"`
	Seed           int64     `json:"seed"`
	Batch          int       `json:"batch,omitempty"`
	Stopping       *Stopping `json:"stopping,omitempty"`
}

// Stopping is a rule that stops poor configurations early.
type Stopping struct {
	Algorithm string `json:"algorithm"`
	MinEpochs int    `json:"min_epochs"`
	Factor    int    `json:"factor"`
	// Length is the parameter that it shortens.
	Length string `json:"length"`
}

func (s *Stopping) rule() search.Halving { return search.Halving{First: s.MinEpochs, Factor: s.Factor} }

func (s *Spec) readSearch(_ string, n *node) error {
	found := &Search{}
	s.Search = found
	return keys{
		"algorithm": text(&found.Algorithm, algorithms...), "configurations": integer(&found.Configurations, 1, MaxTrials),
		"seed": one(seedParam, func(seed string) { found.Seed = parseSeed(seed) }), "batch": integer(&found.Batch, 1, mostAdaptive),
		"stopping": func(_ string, n *node) error {
			stop := &Stopping{Algorithm: halving, MinEpochs: 10, Factor: 3}
			found.Stopping = stop
			return keys{
				"algorithm": text(&stop.Algorithm, halving), "min_epochs": integer(&stop.MinEpochs, 1, MaxTrials), "factor": integer(&stop.Factor, 2, mostFactor),
			}.read(n, "stopping key")
		},
	}.read(n, "search key")
}

// completeSearch comes before the sweep's size and its metric are known, and bears on both.
func (s *Spec) completeSearch(study Study, root *node) error {
	n, sampled := root.get("search"), slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Distribution != "" })
	if s.KeepCheckpoints && s.Axis(study.Length).Values == nil {
		s.KeepCheckpoints, s.Notes = false, append(s.Notes, "keep_checkpoints has no effect: these trials have no epochs")
	}
	if s.Search != nil {
		s.Search.Algorithm = cmp.Or(s.Search.Algorithm, Grid)
	}
	switch {
	case sampled >= 0 && (s.Search == nil || s.Search.Algorithm == Grid):
		return root.get("params").get(s.Axes[sampled].Name).errorf("%s is a distribution, which a grid cannot span; add `search: {algorithm: tpe, configurations: 50}`, or give a range with `from` and `to`", s.Axes[sampled].Name)
	case s.Search == nil:
		return nil
	case s.Search.Algorithm != Grid && s.Search.Configurations == 0:
		return n.errorf("%s needs `configurations`, the number to try", s.Search.Algorithm)
	case s.Search.Algorithm == "tpe" && s.Search.Configurations > mostAdaptive:
		return n.get("configurations").errorf("tpe tries at most %d configurations; use sobol for more", mostAdaptive)
	case s.SweepsProblems() && s.Search.decides():
		return n.errorf("this search would compare scores on different data; give each parameter of the data one value")
	case slices.ContainsFunc(s.Datasets, func(d Dataset) bool { return s.On(d.Variant()).space().sure() < s.configurations(d.Variant()) }):
		return n.errorf("the distributions are too narrow for %d configurations that differ in six digits; widen them, or try fewer", s.Search.Configurations)
	case s.Search.Batch > 0 && s.Search.Algorithm != "tpe":
		s.Notes = append(s.Notes, "batch has no effect: only tpe waits for results")
	}
	if cmp.Or(root.get("split"), &node{}).get("validation") == nil && (study.hasTwins() || study.RunsCommand) && len(s.lacking(Tabular)) < len(s.Datasets) {
		s.Split.Validation = defaultValidation
	}
	if s.Search.Stopping == nil {
		return nil
	}
	return s.completeStopping(study, n.get("stopping"))
}

// Scattered reports whether the finished configurations are no grid, so that
// none need differ from another in just one parameter.
func (s *Spec) Scattered() bool {
	return s.Search != nil && (s.Search.Algorithm != Grid || s.Search.Stopping != nil)
}

// decides reports whether results steer the search.
func (s *Search) decides() bool { return s.Algorithm == "tpe" || s.Stopping != nil }

func (study Study) hasTwins() bool {
	return slices.ContainsFunc(study.Metrics, func(m Metric) bool { return strings.HasPrefix(m.Name, "test_") })
}

func (s *Spec) completeStopping(study Study, n *node) error {
	stop, lengths := s.Search.Stopping, s.Axis(study.Length).Values
	switch stop.Length = study.Length; {
	case lengths == nil:
		return n.errorf("stopping shortens the parameter `epochs`, and this sweep has none")
	case !slices.Equal(s.Values(study.Length), lengths):
		return n.errorf("stopping needs the same %s for all data sets; set it under the sweep's `params`", study.Length)
	case len(lengths) > 1:
		return n.errorf("stopping needs one value of %s, the length that the best configurations reach", study.Length)
	case float64(stop.MinEpochs) >= parseFloat(lengths[0]):
		return n.errorf("min_epochs is %d, and must be below %s, which is %s", stop.MinEpochs, study.Length, lengths[0])
	}
	for _, a := range s.Axes {
		if a.Delay && slices.ContainsFunc(s.Datasets, func(d Dataset) bool { return s.On(d.Variant()).Axis(a.Name).tiesUntil(stop.MinEpochs) }) {
			s.Notes = append(s.Notes, fmt.Sprintf("the first cut, at epoch %d, comes before values of %s from %[1]d up can differ; they tie and go on together, so less is saved. Raise min_epochs to tell them apart", stop.MinEpochs, a.Name))
		}
	}
	return nil
}

// tiesUntil reports whether several of a delay's values have yet to take effect at an epoch.
func (a Axis) tiesUntil(epoch int) bool {
	late := slices.DeleteFunc(slices.Clone(a.Values), func(v string) bool { return parseFloat(v) < float64(epoch) })
	return len(late) > 1 || a.Distribution != "" && parseFloat(a.Values[1]) > float64(epoch)
}

// checkSearchMetric keeps test rows out of every decision.
func (s *Spec) checkSearchMetric(study Study, root *node) error {
	if s.Search == nil || !s.Search.decides() || !study.hasTwins() || !strings.HasPrefix(s.Metric, "test_") {
		return nil
	}
	twin, _ := ValidationTwin(s.Metric)
	if len(s.lacking(Tabular)) == len(s.Datasets) {
		return root.get("metric").errorf("a search must not be steered by test rows; leave `metric` out")
	}
	return cmp.Or(root.get("metric"), root.get("split"), root).errorf("a search must not be steered by test rows; use `metric: %s` with validation rows", twin)
}

// configurations counts those on one data set.
func (s *Spec) configurations(v Variant) float64 {
	on := s.On(v)
	if s.Search == nil || s.Search.Configurations == 0 {
		return count(on.Axes, Config{})
	}
	return min(on.space().Size(), float64(s.Search.Configurations))
}

// About describes the search in a line.
func (s *Search) About() string {
	if s.Stopping == nil {
		return s.Algorithm
	}
	return fmt.Sprintf("%s, with halving by %d from epoch %d", s.Algorithm, s.Stopping.Factor, s.Stopping.MinEpochs)
}
