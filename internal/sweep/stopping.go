package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/table"
)

const (
	mostFactor      = 100
	mostGenerations = 200
)

// Stopping is a rule that stops poor configurations early, or with pbt replaces them.
type Stopping struct {
	Algorithm string `json:"algorithm"`
	MinEpochs int    `json:"min_epochs"`
	Factor    int    `json:"factor"`
	// Length is the parameter that says how long a trial is.
	Length string `json:"length"`
	// Perturb has the parameters that pbt changes.
	Perturb []string `json:"perturb,omitempty"`
}

// Is reports whether there is a rule, and it has the name.
func (s *Stopping) Is(algorithm string) bool { return s != nil && s.Algorithm == algorithm }

// Live reports whether there is a rule, and it stops trials while they run.
func (s *Stopping) Live() bool { return s != nil && slices.Contains(liveRules, s.Algorithm) }

// Staged reports whether there is a rule, and it trains a configuration in stages that are trials of their own.
func (s *Stopping) Staged() bool { return s.Is(Halving) || s.Is(PBT) }

// Halving returns that rule with these settings.
func (s *Stopping) Halving() search.Halving {
	return search.Halving{First: s.MinEpochs, Factor: s.Factor}
}

// Rule returns a Live rule with its settings.
func (s *Stopping) Rule() search.Rule { return s.rule().live(s) }

// Stopping returns the search's rule, or nil.
func (s *Spec) Stopping() *Stopping {
	if s.Search == nil {
		return nil
	}
	return s.Search.Stopping
}

func (s *Stopping) about() string { return s.rule().about(s) }

func (s *Search) readStopping(_ string, n *node) error {
	stop := &Stopping{Algorithm: Halving}
	s.Stopping = stop
	return keys{
		"algorithm":  text(&stop.Algorithm, stoppingRules...),
		"min_epochs": integer(&stop.MinEpochs, 1, MaxTrials),
		"factor":     integer(&stop.Factor, 2, mostFactor),
		"perturb":    texts(&stop.Perturb),
	}.read(n, "stopping key")
}

func (s *Spec) completeStopping(study Study, searchKeys *node) error {
	stop := s.Search.Stopping
	if stop == nil {
		return nil
	}
	n := searchKeys.get("stopping")
	stop.Length = study.Length
	lengths := s.Axis(study.Length).Values
	full := 0 // a program may know its own length
	if lengths != nil {
		sorted := SortedNumbers(lengths)
		full = int(parseFloat(sorted[len(sorted)-1]))
	}
	rule := stop.rule()
	stop.MinEpochs = cmp.Or(stop.MinEpochs, rule.minEpochs(full))
	stop.Factor = cmp.Or(stop.Factor, rule.factor)

	switch {
	case study.Length == "" || stop.Staged() && (lengths == nil || s.Axis(study.Length).Only != nil || slices.Contains(lengths, Null)):
		return n.errorf("stopping shortens the parameter `epochs`, and this sweep has none in some or all of its trials")
	case stop.Staged() && !slices.Equal(s.Values(study.Length), lengths):
		return n.errorf("stopping needs the same %s for all data sets; set it under the sweep's `params`", study.Length)
	case stop.Staged() && len(lengths) > 1:
		return n.errorf("stopping needs one value of %s, the length that the best configurations reach", study.Length)
	case (stop.Staged() || full > 0) && stop.MinEpochs >= full:
		return n.errorf("min_epochs is %d, and must be below %s, which is %d", stop.MinEpochs, study.Length, full)
	case stop.Live() && !s.Search.Async:
		return searchKeys.get("mode").errorf("%s judges by what running trials have reported, which depends on timing; leave `mode` out, or stop by halving", stop.Algorithm)
	case stop.Is(PBT):
		return s.completePBT(n, full)
	case stop.Perturb != nil:
		return n.get("perturb").errorf("`perturb` goes with `algorithm: pbt`")
	case !rule.usesFactor && n.get("factor") != nil:
		s.Notes = append(s.Notes, "factor has no effect on the "+rule.name+" rule")
	case stop.Is(Halving) && s.Search.Target != nil && !s.Search.Async:
		s.Notes = append(s.Notes, "target has no effect: halving in rounds tries every configuration before any reaches the end; set `mode: async`")
	}
	s.noteTies()
	return nil
}

func (s *Spec) completePBT(n *node, full int) error {
	stop := s.Search.Stopping
	if s.Search.MayEndEarly() {
		return n.errorf("pbt trains one population to its end, so it takes no `time` or `target`; set `configurations` and %s", stop.Length)
	}
	if full > stop.MinEpochs*mostGenerations {
		return n.errorf("pbt has at most %d generations; raise min_epochs to %d", mostGenerations, (full-1)/mostGenerations+1)
	}
	var allowed, usual []string
	for _, a := range s.Axes {
		if len(s.Values(a.Name)) < 2 || !a.Schedulable && s.Command == nil || s.isParent(a.Name) {
			continue
		}
		allowed = append(allowed, a.Name)
		if a.Schedulable || a.Type == table.Float { // a program's other values may be the shape of its checkpoint
			usual = append(usual, a.Name)
		}
	}
	for _, name := range stop.Perturb {
		if !slices.Contains(allowed, name) {
			return n.get("perturb").errorf("pbt cannot change %q in mid-training, or the sweep gives it one value %s", name, phrase.Hint(name, allowed))
		}
	}
	if len(stop.Perturb) == 0 {
		stop.Perturb = usual
	}
	if len(stop.Perturb) == 0 {
		return n.errorf("pbt has nothing to change in mid-training; give learning_rate or the like a range, or name a program's parameters in `perturb`")
	}
	return nil
}

// isParent reports whether some parameter applies only at certain values of this one.
func (s *Spec) isParent(name string) bool {
	return slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.conditions().valuesOf(name) != nil })
}

func (s *Spec) noteTies() {
	first := s.Search.Stopping.MinEpochs
	for _, a := range s.Axes {
		ties := func(d Dataset) bool { return s.On(d.Variant()).Axis(a.Name).tiesUntil(first) }
		if a.Delay && slices.ContainsFunc(s.Datasets, ties) {
			s.Notes = append(s.Notes, fmt.Sprintf("the first cut, at epoch %d, comes before values of %s from %[1]d up can differ; "+
				"they tie and go on together, so less is saved. Raise min_epochs to tell them apart", first, a.Name))
		}
	}
}

// tiesUntil reports whether several of a delay's values have yet to take effect at an epoch.
func (a Axis) tiesUntil(epoch int) bool {
	late := slices.DeleteFunc(slices.Clone(a.Values), func(v string) bool { return parseFloat(v) < float64(epoch) })
	return len(late) > 1 || a.Distribution != "" && parseFloat(a.Values[1]) > float64(epoch)
}

// checkLiveMetric refuses a metric that a running trial does not have yet.
func (s *Spec) checkLiveMetric(study Study, root *node) error {
	if m, known := study.metric(s.Metric); known && m.AtEnd && s.Stopping().Live() {
		return root.get("metric").errorf("%s is known only once a trial has ended, so %s cannot stop by it; use halving, or another metric", s.Metric, s.Search.Stopping.Algorithm)
	}
	return nil
}
