package repo

import (
	"context"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Schedule is the sweep that a Temporal schedule runs.
type Schedule struct {
	// Template is copied into each tick's run.
	Template *Run `json:"template"`
	// Snapshots has the data sets that were read once, and nil for those read at each tick.
	Snapshots  []*dataset.Info `json:"snapshots"`
	FreshSeeds bool            `json:"fresh_seeds,omitempty"`
	Cron       string          `json:"cron"`
	Timezone   string          `json:"timezone"`
}

// SaveSchedule stores or replaces a schedule.
func (l *Repo) SaveSchedule(ctx context.Context, s *Schedule) error {
	return artifacts.WriteJSON(ctx, l.Store, artifacts.ScheduleKey(s.Template.Project, s.Template.Name), s, artifacts.Replace)
}

// Schedule returns a stored schedule.
func (l *Repo) Schedule(ctx context.Context, project, name string) (*Schedule, error) {
	s := &Schedule{}
	return s, artifacts.ReadJSON(ctx, l.Store, artifacts.ScheduleKey(project, name), s)
}

// Schedules returns the names of a project's schedules.
func (l *Repo) Schedules(ctx context.Context, project string) ([]string, error) {
	names, err := l.Store.List(ctx, artifacts.SchedulesFolder(project))
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".json")
	}
	return names, err
}

// Before returns the latest run of a sweep that came before an id and ran to
// its end, among those that meet a condition, or nil.
func (l *Repo) Before(ctx context.Context, next protocol.Run, meets func(*Run) bool) (*Run, error) {
	ids, err := l.RunIDs(ctx, next.Project, next.Name)
	for _, id := range slices.Backward(ids) {
		if id >= next.ID {
			continue
		}
		r, err := readOptional[Run](ctx, l, artifacts.Run(next.Project, next.Name, id).Manifest())
		if err != nil {
			return nil, err
		} else if r == nil || !meets(r) {
			continue
		}
		if ended, err := l.Ended(ctx, r); err != nil || ended.Complete() {
			return r, err
		}
	}
	return nil, err
}
