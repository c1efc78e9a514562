package views

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// times has how long the program ran, on the hardware that ran most of each section's trials.
// Times on different machines are never pooled.
type times map[*report.Section]*hardwareTimes

// hardwareTimes are the times of the trials that are ok on one kind of machine.
type hardwareTimes struct {
	hardware string
	trials   int
	seconds  map[*report.Config]view.Mean
}

func readTimes(ctx context.Context, r *report.Reader) (times, error) {
	all := map[*report.Section]map[string]*hardwareTimes{}
	for _, s := range r.Sections {
		all[s] = map[string]*hardwareTimes{}
	}
	err := r.Each(ctx, view.Trials.Name, func(c *report.Config, row table.Record) {
		if !report.IsOK(row) {
			return
		}
		on := all[c.Section][row.Text("hardware")]
		if on == nil {
			on = &hardwareTimes{hardware: strings.Clone(row.Text("hardware")), seconds: map[*report.Config]view.Mean{}}
			all[c.Section][on.hardware] = on
		}
		mean := on.seconds[c]
		mean.Add(row.Number("train_seconds"))
		on.seconds[c] = mean
		on.trials++
	})

	commonest := times{}
	for s, byHardware := range all {
		commonest[s] = &hardwareTimes{}
		for _, name := range slices.Sorted(maps.Keys(byHardware)) { // so that a tie always ends alike
			if byHardware[name].trials > commonest[s].trials {
				commonest[s] = byHardware[name]
			}
		}
	}
	return commonest, err
}

// of is NaN for a configuration that ran only on other hardware.
func (t times) of(c *report.Config) float64 { return t[c.Section].seconds[c].Value() }

func (t times) measure(s *report.Section) report.Measure {
	var note string
	if hardware := t[s].hardware; hardware != "" {
		note = " Timed on " + hardware + "."
	}
	return report.TimeMeasure("the program's time, per trial", t.of, note)
}
