package mlp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// complete fills in and checks what depends on the whole sweep.
func complete(s *sweep.Spec) error {
	fixScheduleLength(s)
	s.Requires = laterMetrics(s)
	if sets(s, Patience) && s.Split.Validation == 0 {
		return errors.New("patience watches the validation loss, and there are no validation rows; add a line such as `split: {validation: 0.2}`")
	}
	return nil
}

// sets reports whether the sweep gives an optional parameter any value but its default.
func sets(s *sweep.Spec, name string) bool {
	return slices.ContainsFunc(s.Values(name), func(value string) bool { return value != defaults[name] })
}

// fixScheduleLength keeps a schedule at its full length in the short trials of a search, which are then the start of the long ones.
func fixScheduleLength(s *sweep.Spec) {
	if !s.Stopping().Staged() || !sets(s, Schedule) || sets(s, ScheduleEpochs) {
		return
	}
	at := slices.IndexFunc(s.Axes, func(a sweep.Axis) bool { return a.Name == ScheduleEpochs })
	s.Axes[at].Values = s.Axis(Epochs).Values
}

// laterMetrics returns those of the sweep's metrics that the first release did not record.
func laterMetrics(s *sweep.Spec) (names []string) {
	for _, name := range append([]string{s.Metric}, s.FurtherMetrics()...) {
		_, score, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"auc", "f1", "ece"}, score) {
			names = append(names, name)
		}
	}
	return names
}

func checkGPU(s *sweep.Spec) error {
	const wayOut = "%s runs only on the CPU; leave it out, or set `device: cpu`"
	for _, p := range optionalParams {
		// A Problem changes only the rows, and those come from the CPU.
		if !p.OnGPU && !p.Problem && sets(s, p.Name) {
			return fmt.Errorf(wayOut, p.Name)
		}
	}
	for _, method := range s.Values(Method) {
		if TraitsOf(method).Linear {
			return fmt.Errorf(wayOut, "the method "+method)
		}
	}
	for _, d := range s.Datasets {
		if d.Regression {
			return fmt.Errorf(wayOut, "the regression on "+d.Name)
		}
	}
	return nil
}
