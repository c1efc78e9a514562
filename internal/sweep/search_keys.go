package sweep

import (
	"cmp"
	"slices"
	"strings"
)

func (s *Spec) readSearch(_ string, n *node) error {
	found := &Search{}
	s.Search = found
	return keys{
		"algorithm":      text(&found.Algorithm, algorithms...),
		"mode":           text(new(string), asyncMode, roundsMode),
		"configurations": integer(&found.Configurations, 1, MaxTrials),
		"seed":           one(seedParam, func(seed string) { found.Seed = parseSeed(seed) }),
		"batch":          integer(&found.Batch, 1, mostAdaptive),
		"time":           duration(&found.Time),
		"target":         one(anyNumber, func(score string) { found.Target = new(parseFloat(score)) }),
		"race":           boolean(&found.Race),
		"learn":          boolean(&found.Learn),
		"confirm":        integer(&found.Confirm, 0, mostConfirmations),
		"stopping":       found.readStopping,
		"start":          readLast,
	}.read(n, "search key")
}

// completeSearch comes before the sweep's size and its metric are known, and bears on both.
func (s *Spec) completeSearch(study Study, root *node) error {
	if s.KeepCheckpoints && s.Axis(study.Length).Values == nil {
		s.KeepCheckpoints = false
		s.Notes = append(s.Notes, "keep_checkpoints has no effect: these trials have no epochs")
	}
	sampled := slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Distribution != "" })
	if sampled >= 0 && (s.Search == nil || cmp.Or(s.Search.Algorithm, Grid) == Grid) {
		name := s.Axes[sampled].Name
		return root.get("params").get(name).errorf(
			"%s is a distribution, which a grid cannot span; add `search: {algorithm: auto, configurations: 50}`, or give a range with `from` and `to`", name)
	}
	if s.Search == nil {
		return nil
	}
	n := root.get("search")
	s.Search.fillIn(n)
	if err := s.checkSearch(n); err != nil {
		return err
	}
	s.noteIdleSearchKeys()
	if cmp.Or(root.get("split"), &node{}).get("validation") == nil && study.form().canValidate(study) && len(s.lacking(Tabular)) < len(s.Datasets) {
		s.Split.Validation = defaultValidation
	}
	if err := s.completeStopping(study, n); err != nil {
		return err
	}
	return s.readStart(n.get("start"))
}

func (s *Search) fillIn(n *node) {
	s.Algorithm = cmp.Or(s.Algorithm, Grid)
	switch {
	case s.Algorithm == Grid:
	case s.MayEndEarly():
		s.Configurations = cmp.Or(s.Configurations, mostAdaptive)
	case s.Algorithm == Auto:
		s.Configurations = cmp.Or(s.Configurations, autoBudget)
	}
	// The files of the first release keep their rounds.
	mode := asyncMode
	if s.Stopping.Is(Halving) || s.Algorithm == tpe && s.Stopping == nil {
		mode = roundsMode
	}
	if given := n.get("mode"); given != nil {
		mode = given.text
	}
	s.Async = mode == asyncMode && s.Stepwise()
}

func (s *Spec) checkSearch(n *node) error {
	found := s.Search
	anyDataset := func(matches func(Variant) bool) bool {
		return slices.ContainsFunc(s.Datasets, func(d Dataset) bool { return matches(d.Variant()) })
	}
	tooMany := func(v Variant) bool { return s.configurations(v)-s.On(v).includedCount() > mostAdaptive }
	tooNarrow := func(v Variant) bool { return s.On(v).sureToDiffer() < s.configurations(v) }
	switch {
	case found.Algorithm != Grid && found.Configurations == 0:
		return n.errorf("%s needs `configurations`, the number to try, or a `time` or `target`", found.Algorithm)
	case found.Adaptive() && found.Configurations > mostAdaptive:
		return n.get("configurations").errorf("%s tries at most %d configurations; use sobol for more", found.Algorithm, mostAdaptive)
	case found.Async && anyDataset(tooMany):
		return n.errorf("`mode: async` tries at most %d configurations; give fewer as `configurations`, or set `mode: rounds`", mostAdaptive)
	case anyDataset(tooNarrow):
		return n.errorf("the distributions are too narrow for %d configurations that differ in six digits; widen them, or try fewer", found.Configurations)
	case s.Others != nil && (found.Stopping != nil || found.Race || found.Target != nil):
		return n.errorf("`stopping`, `race` and `target` judge by one metric, and this sweep has several; make the others `constraints`")
	case found.Race && found.Stopping != nil && !found.Stopping.Live():
		return n.get("race").errorf("%s needs all of a configuration's seeds, so it does not go with `race`; %s do", found.Stopping.Algorithm, strings.Join(liveRules, " and "))
	}
	return s.checkSearchedProblems(n)
}

func (s *Spec) noteIdleSearchKeys() {
	found := s.Search
	note := func(text string) { s.Notes = append(s.Notes, text) }
	switch {
	case found.Batch > 0 && found.Async:
		note("batch has no effect: an async search proposes whenever a slot is free; see `mode: rounds`")
	case found.Batch > 0 && !found.Adaptive() && !found.MayEndEarly():
		note("batch has no effect: this search does not wait for results")
	}
	if found.Race && len(s.Seeds) <= 2 {
		note("race has no effect: every configuration gets two seeds, so it needs `seeds` of 3 or more")
	}
	if found.Learn && !found.Adaptive() {
		note("learn has no effect: only auto, gp and tpe learn from results")
		found.Learn = false
	}
}

func (study Study) hasTwins() bool {
	return slices.ContainsFunc(study.Metrics, func(m Metric) bool { return strings.HasPrefix(m.Name, "test_") })
}

// checkSearchMetric keeps test rows out of every decision.
func (s *Spec) checkSearchMetric(study Study, root *node) error {
	tested := s.testMetric()
	if s.Search == nil || !s.Search.Decides() || tested == "" {
		return nil
	}
	if !study.hasTwins() { // what a program means by the name is only a guess
		s.Notes = append(s.Notes, "the search is steered by "+tested+", so its winner's test score is optimistic; rank on validation rows for an honest one")
		return nil
	}
	at := cmp.Or(root.get("metric"), root.get("split"), root)
	if slices.ContainsFunc(s.Constraints, func(c Constraint) bool { return c.Metric == tested }) {
		at = root.get("constraints")
	}
	if len(s.lacking(Tabular)) == len(s.Datasets) {
		return at.errorf("a search must not be steered by test rows; leave `metric` out")
	}
	twin, _ := ValidationTwin(tested)
	return at.errorf("a search must not be steered by test rows; use `metric: %s` with validation rows", twin)
}

// testMetric returns a metric on test rows that configurations are judged by, or "".
func (s *Spec) testMetric() string {
	for _, name := range append([]string{s.Metric}, s.FurtherMetrics()...) {
		if strings.HasPrefix(name, "test_") {
			return name
		}
	}
	return ""
}
