package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view"
)

// Effects has a sentence for each swept parameter. It says how the metric and the study's measures move
// from the parameter's lowest value to its highest, or from its worst category to its best.
// A parameter with scores at only one value has none.
func (r *Report) Effects(s *Section) (sentences []string) {
	measures := r.content.Measures(s)
	for _, axis := range s.Swept {
		var e *effect
		if s.Spec.Scattered() {
			e = searchEffect(s, axis)
		} else {
			e = gridEffect(s, axis)
		}
		if e == nil {
			continue
		}
		if moves := e.moves(s, measures); moves != nil {
			sentences = append(sentences, e.opening+", "+listed(moves)+".")
		}
	}
	return sentences
}

// effectsNote says where the other parameters stand in the sentences of Effects.
func effectsNote(s *Section) string {
	switch {
	case s.Spec.Scattered():
		return "These are medians over the configurations that ran to the end. The other parameters vary too, so read them as trends."
	case len(s.Swept) < 2:
		return ""
	case slices.ContainsFunc(s.Swept, (*Axis).isMethod):
		return "Other parameters are held at the best configuration that has the parameter. Each method is at its own best."
	}
	return "Other parameters are held at the best configuration that has the parameter."
}

// effect has the configurations at two ends of a parameter. In a grid each end has one.
type effect struct {
	from, to Configs
	// opening starts the sentence, and aside follows what it says of the metric.
	opening, aside string
}

func (e *effect) moves(s *Section, measures []Measure) (moves []string) {
	metric := s.Spec.Metric
	score := Measure{Words: Words(metric), Axis: s.MetricAxis(), Value: meanOf(metric)}
	if s.Spec.Scattered() {
		score.Words = "median " + score.Words
	}
	if move := e.move(score); move != "" {
		moves = append(moves, move+e.aside)
	}
	for _, m := range measures {
		if move := e.move(m); move != "" {
			moves = append(moves, move)
		}
	}
	return moves
}

// move is "" if an end lacks the measure.
func (e *effect) move(m Measure) string {
	from := median(e.from, m.Value)
	to := median(e.to, m.Value)
	words := Number
	if m.Axis.Seconds {
		words = Time
	}
	switch {
	case math.IsNaN(from) || math.IsNaN(to):
		return ""
	case words(from) == words(to):
		return m.Words + " is " + words(from) + " at both"
	case to > from:
		return fmt.Sprintf("%s rises from %s to %s", m.Words, words(from), words(to))
	}
	return fmt.Sprintf("%s falls from %s to %s", m.Words, words(from), words(to))
}

func meanOf(column string) func(*Config) float64 {
	return func(c *Config) float64 { return c.Mean(column) }
}

func median(configs Configs, value func(*Config) float64) float64 {
	var values []float64
	for _, c := range configs {
		if x := value(c); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return view.Median(values)
}

// categoryEffect goes from the worst of some groups, which each have one value, to the best.
func categoryEffect(s *Section, axis *Axis, groups []Configs) *effect {
	scores := map[*Config]float64{} // by a group's first
	for _, group := range groups {
		scores[group[0]] = median(group, meanOf(s.Spec.Metric))
	}
	slices.SortStableFunc(groups, func(a, b Configs) int { return view.CompareScores(s.Spec.Goal, scores[a[0]], scores[b[0]]) })
	best := groups[0]
	worst := groups[len(groups)-1]
	opening := fmt.Sprintf("As %s goes from %s to %s", axis.Name, axis.shown(worst[0]), axis.shown(best[0]))
	if len(groups) > 2 {
		opening += fmt.Sprintf(" (the worst and the best of %d)", len(groups))
	}
	return &effect{from: worst, to: best, opening: opening}
}
