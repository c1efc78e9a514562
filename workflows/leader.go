package workflows

import (
	"reflect"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Slots wait for a search's next Plan or Steer, so those rank its configurations only this often.
const (
	leastRankInterval = 2 * time.Second
	// A ranking takes about as long as a Steer, and both grow with the journal.
	steersPerRanking = 20
)

// rankIsDue reports whether the Plan or Steer that starts now should rank the configurations.
func (d *dataset) rankIsDue(ctx workflow.Context, newResults bool) bool {
	now := workflow.Now(ctx)
	interval := max(leastRankInterval, time.Duration(steersPerRanking*d.SteerSeconds*float64(time.Second)))
	if !newResults || now.Sub(d.rankedAt) < interval {
		return false
	}
	d.rankedAt = now
	return true
}

// takeRanking keeps the leader that an activity has found, if it has looked for one.
func (d *dataset) takeRanking(ranking *protocol.Ranking) {
	if ranking != nil {
		d.Leader = ranking.Leader
	}
}

// reportLeader tells the parent of a change at once. After many changes, the next report of progress has to do.
func (d *dataset) reportLeader(ctx workflow.Context) {
	if d.LeaderReports <= d.Reports/4 && !reflect.DeepEqual(d.Leader, d.reportedLeader) {
		d.LeaderReports++
		d.report(ctx)
	}
}

// leaders returns those of the first data sets that have one.
func (t *tracker) leaders() (leaders []protocol.Leader) {
	if t.collected != nil {
		return t.collected.Leaders
	}
	for _, leader := range t.leadersSoFar {
		if leader != nil && len(leaders) < protocol.MostLeaders {
			leaders = append(leaders, *leader)
		}
	}
	return leaders
}
