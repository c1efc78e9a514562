package view

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Contender is what it takes to set a configuration beside the leader.
type Contender struct {
	ID     string
	Params sweep.Config
	Seeds  SeedCounts
	// Scores has the sweep's metric at each seed's index, and Mean is over those that are not NaN.
	Scores     []float64
	Mean       float64
	Infeasible bool
	// Tested is like Scores, of the sweep's TestedMetric.
	Tested []float64
	Rank   int
}

// Lead returns the first of one problem's ranked configurations with its ties, or nil if there is no winner.
// Temporal's UI, status, the report and the dashboard all take their leader from here.
// rowRatio is as for stats.Compare.
func Lead(spec *sweep.Spec, dataset string, ranked []Contender, rowRatio float64) *protocol.Leader {
	if len(ranked) == 0 || ranked[0].Seeds.OK == 0 || ranked[0].Infeasible {
		return nil
	}
	first := ranked[0]
	if math.IsNaN(first.Mean) || math.IsInf(first.Mean, 0) {
		return nil
	}
	leader := &protocol.Leader{
		Dataset: ShownName(spec, dataset), Method: cmp.Or(first.Params[sweep.MethodParam], spec.Study), Mean: first.Mean, Trials: first.Seeds.OK,
		ConfigID: first.ID, Configuration: brief(Describe(spec, first.Params)),
	}
	limits := Bounded(spec.Metric, meanOver(first.Scores))
	if width := limits.High - limits.Low; !math.IsNaN(width) && !math.IsInf(width, 0) {
		leader.Interval = []float64{limits.Low, limits.High}
	}
	const mostNamed = 2
	for _, other := range ranked[1:] {
		switch {
		case other.Seeds.OK == 0 || other.Infeasible:
		case lostShare(other.Seeds) > lostShare(first.Seeds):
			if leader.Behind == "" && CompareScores(spec.Goal, other.Mean, first.Mean) < 0 {
				leader.Behind = whyBehind(spec, other)
			}
		case tied(first, other, rowRatio):
			leader.Ties++
			if len(leader.Tied) < mostNamed {
				leader.Tied = append(leader.Tied, brief(Describe(spec, other.Params)))
			}
		}
	}
	return leader
}

// tied reports whether the corrected interval of the paired difference includes 0. One seed has no interval, and ties only exactly.
func tied(a, b Contender, rowRatio float64) bool {
	c := stats.Compare(a.Scores, b.Scores, rowRatio)
	if c.Pairs < 2 {
		return c.Difference.Mean == 0
	}
	return c.Corrected.Low <= 0 && c.Corrected.High >= 0
}

func whyBehind(spec *sweep.Spec, c Contender) string {
	fate := "failed"
	if c.Seeds.Diverged > 0 {
		fate = "diverged"
	}
	if c.Seeds.Diverged > 0 && c.Seeds.Failed > 0 {
		fate = "diverged or failed"
	}
	lost := c.Seeds.Diverged + c.Seeds.Failed
	return fmt.Sprintf("The mean of %s is better, at %.4g, but it ranks behind since %d of its %d seeds %s.",
		brief(Describe(spec, c.Params)), c.Mean, lost, lost+c.Seeds.OK+c.Seeds.Stopped, fate)
}

// brief keeps a name fit for a payload in Temporal, since a program's parameters may be long.
func brief(name string) string {
	const most = 200
	if letters := []rune(name); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return name
}

// Describe names a configuration by its method and its other swept parameters. The sweep is as it is on one data set.
func Describe(spec *sweep.Spec, c sweep.Config, except ...string) string {
	return spec.Describe(c, except...)
}

// ShownName is a data set's name, or "" for the placeholder of a sweep that has no data.
func ShownName(spec *sweep.Spec, dataset string) string {
	if spec.HasNoData() {
		return ""
	}
	return dataset
}

func (s *Summary) contender() Contender {
	return Contender{ID: s.ID, Params: s.Params, Seeds: s.Seeds, Scores: s.scores, Mean: s.score, Infeasible: !s.feasible, Tested: s.tested, Rank: s.Rank}
}

func contendersOf(summaries []*Summary) []Contender {
	contenders := make([]Contender, len(summaries))
	for i, c := range summaries {
		contenders[i] = c.contender()
	}
	return contenders
}

// leadersOf takes summaries that have their ranks, and returns the leader of each problem.
// It has none if the problems are too many for the data set's share of a run's leaders.
func leadersOf(s *Scope, summaries []*Summary) (leaders []protocol.Leader) {
	problems := summariesByProblem(s.Spec, summaries)
	if len(problems) > max(1, protocol.MostLeaders/len(s.Spec.Datasets)) {
		return nil
	}
	for _, rivals := range problems {
		slices.SortFunc(rivals, func(a, b *Summary) int { return a.Rank - b.Rank })
		first := rivals[0]
		leader := Lead(s.Spec.WithinProblem(), s.Info.Name, contendersOf(rivals), RowRatio(s.Spec.Split, s.Info, s.Spec.Metric, first.heldOut))
		if leader != nil {
			leader.Problem = s.Spec.ProblemAxes().Describe(first.Params)
			leaders = append(leaders, *leader)
		}
	}
	return leaders
}

// LeaderSoFar ranks a data set's configurations by the scores in its journal, and so reads no result.
// It is nil for a data set with several problems, where none leads overall.
func LeaderSoFar(part *repo.Part) *protocol.Leader {
	spec := part.Spec.On(part.Data.Variant)
	if spec.HasProblems() { // which spares the ranking
		return nil
	}
	return soleLeader(spec, leadersInJournal(part))
}

func soleLeader(spec *sweep.Spec, leaders []protocol.Leader) *protocol.Leader {
	if leaders == nil || spec.HasProblems() {
		return nil
	}
	return &leaders[0]
}

func leadersInJournal(part *repo.Part) []protocol.Leader {
	scope := journalScope(part)
	var summaries []*Summary
	for _, rows := range finishedConfigs(part) {
		summaries = append(summaries, summaryInJournal(scope, rows))
	}
	rank(scope.Spec, summaries)
	return leadersOf(scope, summaries)
}

// journalScope has no mean but that of the sweep's metric.
func journalScope(part *repo.Part) *Scope {
	spec := part.Spec.On(part.Data.Variant)
	return &Scope{Spec: spec, Info: part.Info, Layout: Layout{Means: table.Columns(table.Float, spec.Metric)}}
}

// finishedConfigs yields the rows of each configuration that has a finished trial, with its place in the grid.
func finishedConfigs(part *repo.Part) iter.Seq2[int, []scheduler.Row] {
	return func(yield func(int, []scheduler.Row) bool) {
		if !part.HasOutcomes() { // which spares hashing every id
			return
		}
		place := 0
		for rows := range part.Rows() {
			begun := slices.ContainsFunc(rows, func(row scheduler.Row) bool { return row.Outcome != nil })
			if begun && !yield(place, rows) {
				return
			}
			place++
		}
	}
}

// summaryInJournal takes the rows of one of finishedConfigs.
func summaryInJournal(scope *Scope, rows []scheduler.Row) *Summary {
	return newConfig(scope, trialsInJournal(scope.Spec, rows)).Summary
}

func trialsInJournal(spec *sweep.Spec, rows []scheduler.Row) (trials []Trial) {
	for seed, row := range rows {
		if row.Outcome != nil {
			trials = append(trials, Trial{Trial: row.Trial, Result: resultOf(spec, row), SeedIndex: seed, Reused: row.Outcome.Reused})
		}
	}
	return trials
}

// LeadersSoFar gathers the leaders of a run's first data sets.
type LeadersSoFar []protocol.Leader

// Add adds a data set's leaders by its journal, if there is room.
func (l *LeadersSoFar) Add(part *repo.Part) {
	if len(*l) < protocol.MostLeaders {
		*l = append(*l, leadersInJournal(part)...)
	}
}

// resultOf returns as much of a result as the journal has.
func resultOf(spec *sweep.Spec, row scheduler.Row) *trial.Result {
	result := &trial.Result{Status: row.Status(), Error: row.Outcome.Error, StoppedAt: max(row.StoppedAt, row.Outcome.Epochs), Values: map[string]any{}}
	for metric, value := range row.Outcome.Further {
		result.Values[metric] = value
	}
	if row.Outcome.Score != nil {
		result.Values[spec.Metric] = *row.Outcome.Score
	}
	return result
}
