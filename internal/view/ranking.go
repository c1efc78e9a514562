package view

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Ranking has a row for each method and problem, with its mean rank over the data sets.
var Ranking = Table{
	Name: "ranking", Columns: rankingColumns, NewBuilder: EachConfig(func(*Scope, *Config, Sink) {}), Overall: rankingRows,
	WhenEmpty: "it needs two or more data sets that have two or more methods or configurations in common",
}

// MeanRanks compares the methods that several data sets have in common, on one problem.
type MeanRanks struct {
	Problem  sweep.Config
	Datasets int
	// Methods is in order of mean rank.
	Methods []MeanRank
	// These are as in stats.RankTest.
	Statistic, P, CriticalDifference float64
}

// MeanRank is one method's.
type MeanRank struct {
	Name string
	Mean float64
	// Wins counts the data sets on which no other is better.
	Wins int
}

// RankAcross takes the contests of all data sets, and returns a ranking for each problem that at least two of them have.
// Problems are never pooled, since those of one data set are not independent.
func RankAcross(spec *sweep.Spec, contests []Contest) (rankings []MeanRanks) {
	for _, same := range sweep.ByProblem(spec.SweptProblems(), contests, func(c Contest) sweep.Config { return c.problem }) {
		names := enteredInAll(same)
		if len(same) >= 2 && len(names) >= 2 {
			rankings = append(rankings, meanRanks(same, names))
		}
	}
	return rankings
}

func enteredInAll(contests []Contest) (names []string) {
	entries := map[string]int{}
	for _, c := range contests {
		for _, e := range c.entrants {
			entries[e.name]++
			if entries[e.name] == len(contests) {
				names = append(names, e.name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func meanRanks(contests []Contest, names []string) MeanRanks {
	methods := make([]MeanRank, len(names))
	var places [][]float64
	for _, c := range contests {
		row := c.places(names)
		places = append(places, row)
		best := slices.Min(row)
		for i, place := range row {
			if place == best {
				methods[i].Wins++
			}
		}
	}
	test := stats.Friedman(places)
	for i, name := range names {
		methods[i].Name = name
		methods[i].Mean = test.MeanRanks[i]
	}
	slices.SortStableFunc(methods, func(a, b MeanRank) int { return cmp.Compare(a.Mean, b.Mean) })
	return MeanRanks{
		Problem: contests[0].problem, Datasets: len(contests), Methods: methods,
		Statistic: test.Statistic, P: test.P, CriticalDifference: test.CriticalDifference,
	}
}

func rankingColumns(s *Scope) (columns []table.Column) {
	for _, axis := range s.Spec.SweptProblems() {
		columns = append(columns, paramColumn(&axis.Param))
	}
	return append(columns,
		table.Text.Column("method", "The method that is ranked. In a sweep of one method, the configuration"),
		table.Text.Column("metric", "The metric by which it is ranked on each data set"),
		table.Int.Column("datasets", "The number of data sets"),
		table.Int.Column("wins", "The number of data sets on which no other method is better"),
		table.Float.Column("mean_rank", "The method's mean place over the data sets; 1 is the best"),
		table.Float.Column("friedman_statistic", "The statistic of Friedman's test that all methods rank alike"),
		table.Float.Column("friedman_p", "That test's p-value"),
		table.Float.Column("critical_difference", "Nemenyi's critical difference at the level 0.05. Two mean ranks differ if they are further apart"),
	)
}

func rankingRows(spec *sweep.Spec, contests []Contest, emit Sink) {
	axes := spec.SweptProblems()
	for _, ranking := range RankAcross(spec, contests) {
		for _, m := range ranking.Methods {
			var row table.Row
			for _, axis := range axes {
				row = append(row, axis.Cell(ranking.Problem))
			}
			row = append(row, m.Name, spec.TestedMetric(), int64(ranking.Datasets), int64(m.Wins))
			emit(append(row, m.Mean, ranking.Statistic, ranking.P, ranking.CriticalDifference))
		}
	}
}

// contestsOf takes summaries that have their ranks. It spares a sweep of one data set the work.
func contestsOf(s *Scope, summaries []*Summary) []Contest {
	if len(s.Spec.Datasets) < 2 {
		return nil
	}
	return Contests(s.Spec, contendersOf(summaries))
}
