package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// The answer has a headline for at most this many of a data set's problems.
const mostHeadlines = 12

// byProblem parts some of the section's configurations by the problems that they face. Each group keeps its order.
func (s *Section) byProblem(configs Configs) (groups []Configs) {
	for _, group := range sweep.ByProblem(s.problems, configs, (*Config).problem) {
		groups = append(groups, group)
	}
	return groups
}

// problem returns the configuration's values of the parameters by which the section's problems differ.
func (c *Config) problem() sweep.Config {
	problem := sweep.Config{}
	for _, axis := range c.Section.Axes {
		if axis.Problem && axis.varies() && axis.AppliesTo(c) {
			problem[axis.Name] = axis.Value(c)
		}
	}
	return problem
}

// problemName is "" where the section has one problem.
func (c *Config) problemName() string { return c.Section.problems.Describe(c.problem()) }

// onShownProblem returns the configurations of the problem that a figure shows if it has no axis for problems.
func (s *Section) onShownProblem() Configs {
	best := s.Configs.Best()
	if s.problems == nil || best == nil {
		return s.Configs
	}
	shown := best.problemName()
	return s.Configs.Where(func(c *Config) bool { return c.problemName() == shown })
}

// shownProblemNote names the problem of onShownProblem. It is empty or starts with a space.
func shownProblemNote(s *Section) string {
	best := s.Configs.Best()
	if best == nil || best.problemName() == "" {
		return ""
	}
	return " At " + best.problemName() + "."
}

// within returns the section as it would be with only the ranked configurations of one problem.
func (s *Section) within(ranked Configs) *Section {
	narrow := *s
	narrow.Spec = s.Spec.WithinProblem()
	narrow.problems = nil
	narrow.Configs = nil
	for _, c := range ranked {
		moved := *c
		moved.Section = &narrow
		narrow.Configs = append(narrow.Configs, &moved)
	}
	narrow.Leaders = narrow.BestOfEachMethod(narrow.Configs)
	narrow.tuned = nil
	problem := ranked[0].problemName()
	for _, m := range s.tuned {
		if s.problems.Describe(m.Params) == problem {
			narrow.tuned = append(narrow.tuned, m)
		}
	}
	return &narrow
}

// Headlines says who leads on each problem of a data set. It is nil where there is only one, of which Finding tells.
func (r *Report) Headlines(s *Section) (headlines []string) {
	if s.problems == nil {
		return nil
	}
	problems := s.byProblem(s.Configs)
	for _, ranked := range problems[:min(len(problems), mostHeadlines)] {
		narrow := s.within(ranked)
		text := whyNoWinner(narrow)
		if text == "" {
			text = problemFinding(narrow)
		}
		headlines = append(headlines, "At "+ranked[0].problemName()+": "+text)
	}
	if more := len(problems) - mostHeadlines; more > 0 {
		headlines = append(headlines, "The leaderboard has "+phrase.Count(more, "more setting")+".")
	}
	return headlines
}

// problemFinding is for a section whose configurations all face one problem.
func problemFinding(s *Section) string {
	if s.tuned != nil {
		return tunedFinding(s)
	}
	return leaderFinding(s)
}

// winnerName is for a section with one problem. It names only the method, if there are several.
func winnerName(s *Section) string {
	switch {
	case s.tuned != nil:
		return "the tuned " + s.tunedName(s.tuned[0])
	case s.Axes.Varying(sweep.MethodParam) != nil:
		return s.Configs[0].Method
	}
	return s.Configs[0].Describe()
}

// problemsFinding counts the problems on which each contestant ranks first.
func problemsFinding(s *Section) string {
	var winners []string
	wins := map[string]int{}
	problems := s.byProblem(s.Configs)
	for _, ranked := range problems {
		narrow := s.within(ranked)
		if whyNoWinner(narrow) != "" {
			continue
		}
		name := winnerName(narrow)
		if wins[name] == 0 {
			winners = append(winners, name)
		}
		wins[name]++
	}
	slices.SortStableFunc(winners, func(a, b string) int { return wins[b] - wins[a] })
	var tally []string
	for _, name := range winners {
		tally = append(tally, fmt.Sprintf("%s in %d", name, wins[name]))
	}
	names := strings.Join(s.problems.Names(), " and ")
	if tally == nil {
		return "No setting of " + names + " has a winner."
	}
	return fmt.Sprintf("Of %s of %s, the first in rank is %s. Each setting is a problem of its own, so configurations are compared only within one.",
		phrase.Count(len(problems), "setting"), names, phrase.Some(tally))
}
