package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// span is the time that a trial had a slot, in seconds since the run was submitted.
type span struct {
	from, to float64
	// trial is "" for several that are drawn as one.
	trial, worker string
	status        trial.Status
	selected      bool
}

func (s *Server) timeline(ctx context.Context, o *openRun, in *Selecting) ([]figure, error) {
	if o.Interim() { // which does not know when trials ran
		return nil, nil
	}
	chosen, err := o.choose(ctx, *in)
	if err != nil {
		return nil, err
	}
	selected := chosen.idsOf(chosen.chosen)
	since := func(t time.Time) float64 { return t.Sub(o.run.Created).Seconds() }
	var spans []span
	computed := 0
	// Trials that are not selected still take up their slots, so that no other moves when the selection does.
	err = o.Scan(ctx, view.Trials.Name, nil, func(row table.Record) {
		started, startErr := time.Parse(time.RFC3339, row.Text("started_at"))
		finished, endErr := time.Parse(time.RFC3339, row.Text("finished_at"))
		if startErr != nil || endErr != nil || row.Cell("reused") == true {
			return
		}
		spans = append(spans, span{
			from: since(started), to: since(finished), trial: strings.Clone(row.Text("trial_id")), worker: shared(row.Text("worker")),
			status: trial.Status(shared(row.Text("status"))), selected: selected[row.Text("config_id")],
		})
		computed++
		if len(spans) == 2*view.MostHeldTrials {
			spans = lastSpans(spans)
		}
	})
	if err != nil {
		return nil, err
	}
	spans = lastSpans(spans)
	leftOut := computed - len(spans)
	running, err := s.liveTrials(ctx, o, *in)
	for _, t := range running {
		if !t.result.Started.IsZero() {
			spans = append(spans, span{from: since(t.result.Started), to: since(time.Now()), trial: t.ID, worker: t.result.Worker, status: trial.Running, selected: true})
		}
	}
	if spans == nil {
		return nil, err
	}
	return []figure{timelineFigure(spans, leftOut)}, err
}

// shared returns one copy of a text that many rows have.
func shared(text string) string { return unique.Make(text).Value() }

// lastSpans keeps those that ended last, if they are too many to hold.
func lastSpans(spans []span) []span {
	if len(spans) <= view.MostHeldTrials {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(b.to, a.to) })
	return slices.Delete(spans, view.MostHeldTrials, len(spans))
}

// lanesOf gives each worker as many lanes as it ran trials at once. A result does not say which slot it had.
func lanesOf(spans []span) (names []string, lanes [][]span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	byWorker := map[string][][]span{}
	for _, s := range spans {
		own := byWorker[s.worker]
		free := slices.IndexFunc(own, func(lane []span) bool { return lane[len(lane)-1].to <= s.from })
		if free < 0 {
			free = len(own)
			own = append(own, nil)
		}
		own[free] = append(own[free], s)
		byWorker[s.worker] = own
	}
	for _, worker := range slices.Sorted(maps.Keys(byWorker)) {
		for i, lane := range byWorker[worker] {
			names = append(names, fmt.Sprintf("%s, slot %d", worker, i+1))
			lanes = append(lanes, lane)
		}
	}
	return names, lanes
}

// joined returns a lane's spans of one kind. It merges short ones that follow within a moment, since a pixel could not part them.
func joined(lane []span, kind trial.Status, moment float64) (kept []span) {
	for _, s := range lane {
		if s.kind() != kind {
			continue
		}
		if last := len(kept) - 1; last >= 0 && s.from-kept[last].to < moment && s.to-s.from < moment {
			kept[last].to = s.to
			kept[last].trial = ""
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

// The marks are drawn in this order, so that what went wrong stays in sight. The empty status stands for trials that are not selected.
var spanKinds = []struct {
	status trial.Status
	colour int
}{{"", -1}, {trial.OK, 1}, {trial.Stopped, 2}, {trial.Running, 3}, {trial.Diverged, 4}, {trial.Failed, 5}}

func timelineFigure(spans []span, leftOut int) figure {
	const mostLanes, mostSpans = 256, 4000
	names, lanes := lanesOf(spans)
	f := figure{Name: "timeline", Title: "Timeline of slots", Topic: report.TopicTime, Wide: true, Caption: "The trials that this run computed. A gap is a slot that stood idle or served another sweep."}
	if len(lanes) > mostLanes {
		f.Caption += fmt.Sprintf(" These are the first %d of %d slots.", mostLanes, len(lanes))
		names = names[:mostLanes]
		lanes = lanes[:mostLanes]
	}
	start := min(0, spans[0].from) // a worker's clock may be behind
	if leftOut > 0 {
		f.Caption += fmt.Sprintf(" The first %d trials are left out.", leftOut)
		start = spans[0].from
	}
	end := slices.MaxFunc(spans, func(a, b span) int { return cmp.Compare(a.to, b.to) }).to
	f.X = chart.AxisData{Label: "time since the run was submitted", Low: start, High: max(end, start+1e-3), Seconds: true}
	f.Y = chart.AxisData{Low: float64(len(lanes)) - 0.5, High: -0.5, Levels: names}
	moment := 0.0
	if len(spans) > mostSpans {
		moment = (end - start) * float64(len(lanes)) / mostSpans
	}
	for _, kind := range spanKinds {
		mark := chart.Mark{Kind: "spans", Label: cmp.Or(string(kind.status), "not selected"), Colour: kind.colour}
		for y, lane := range lanes {
			for _, s := range joined(lane, kind.status, moment) {
				mark.Points = append(mark.Points, chart.Datum{X: s.from, Y: float64(y), Value: &s.to, Trial: s.trial})
			}
		}
		if mark.Points != nil {
			f.Marks = append(f.Marks, mark)
			f.Legend = append(f.Legend, chart.Mark{Kind: mark.Kind, Label: mark.Label, Colour: mark.Colour})
		}
	}
	return f
}

func (s span) kind() trial.Status {
	if !s.selected {
		return ""
	}
	return s.status
}
