package sweep

import (
	"maps"
	"slices"
	"strconv"
)

// Rungs returns the lengths of the stages in which a search trains a configuration. With no stages there is one, 0.
func (s *Spec) Rungs() (rungs []int) {
	stop := s.Stopping()
	if !stop.Staged() {
		return []int{0}
	}
	full := int(parseFloat(s.Axis(stop.Length).Values[0]))
	if stop.Is(Halving) {
		return stop.Halving().Rungs(full)
	}
	for length := stop.MinEpochs; length < full; length += stop.MinEpochs {
		rungs = append(rungs, length)
	}
	return append(rungs, full)
}

// Shortened returns a configuration as it is trained for a rung's length.
func (s *Spec) Shortened(c Config, length int) Config {
	if length > 0 {
		c = maps.Clone(c)
		c[s.Search.Stopping.Length] = strconv.Itoa(length)
	}
	return c
}

// Continued returns the trial that goes on from another's last checkpoint, with some
// parameters. Its id covers that history, so no trial that starts afresh is taken for it.
func (s *Spec) Continued(parent Trial, c Config) Trial {
	t := s.trial(parent.Data, parent.Split, c, parent.Seed)
	t.ID = Digest("continued", parent.ID, t.ID)
	t.Earlier = append(slices.Clone(parent.Earlier), parent.Params)
	return t
}

// Parent returns the trial that a continued one goes on from.
func (s *Spec) Parent(t Trial) Trial { return s.staged(t, t.Earlier, t.Seed) }

// WithSeed returns the trial that differs from t in its seed alone.
func (s *Spec) WithSeed(t Trial, seed int64) Trial { return s.staged(t, t.Stages(), seed) }

func (s *Spec) staged(like Trial, stages []Config, seed int64) Trial {
	t := s.trial(like.Data, like.Split, stages[0], seed)
	for _, c := range stages[1:] {
		t = s.Continued(t, c)
	}
	return t
}

// Stages returns the parameters of the trials that t goes on from, and then its own.
func (t Trial) Stages() []Config { return append(slices.Clone(t.Earlier), t.Params) }

// Phase is a stretch of a trial's epochs in which its parameters stay the same.
type Phase struct {
	// First and Last count from 1.
	First, Last int
	Params      Config
}

// Schedule returns the values that pbt has given a trial's parameters over time. It is nil in any other search.
func (s *Spec) Schedule(t Trial) (phases []Phase) {
	stop := s.Stopping()
	if !stop.Is(PBT) {
		return nil
	}
	done := 0
	for _, c := range t.Stages() {
		params := maps.Clone(c)
		maps.DeleteFunc(params, func(name, _ string) bool { return !slices.Contains(stop.Perturb, name) })
		if phases == nil || !maps.Equal(params, phases[len(phases)-1].Params) {
			phases = append(phases, Phase{First: done + 1, Params: params})
		}
		done = c.Int(stop.Length)
		phases[len(phases)-1].Last = done
	}
	return phases
}

// ConfigIDOf is the ConfigID of a trial's parameters. Under pbt two members may end on the same ones, so it covers their schedules.
func (s *Spec) ConfigIDOf(dataset string, t Trial) string {
	parts := []string{s.ConfigID(dataset, t.Params)}
	schedule := s.Schedule(t)
	if len(schedule) < 2 {
		return parts[0]
	}
	for _, phase := range schedule {
		parts = append(parts, strconv.Itoa(phase.Last), s.describe(phase.Params))
	}
	return Digest(parts...)[:16]
}
