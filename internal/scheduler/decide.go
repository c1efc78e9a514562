package scheduler

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Offer lets an async search fill some more packs. The trials that are waiting count among them.
func (s *State) Offer(packs, trialsPerPack int) {
	s.packs = packs
	s.room = packs * trialsPerPack
}

// TakeAsStarted says that the trials which are unfinished now are under way, and so wait for nothing.
func (s *State) TakeAsStarted() {
	s.started = map[string]bool{}
	for _, id := range s.Unfinished() {
		s.started[id] = true
	}
}

// step returns one kind of decision, for about so many trials, or nil if there is none to make.
type step func(room int) *trial.Event

// Decide returns a search's next decision, which takes effect once it is applied.
//
// In rounds there is none while a trial is unfinished, so the decisions follow from the sweep
// and the results alone, whatever their timing. An async search decides while it has room.
func (s *State) Decide() (decision trial.Event, made bool) {
	if s.Spec.Search == nil || s.concluded {
		return decision, false
	}
	room := s.room - len(s.waiting())
	if !s.Spec.Search.Async {
		if s.busy() {
			return decision, false
		}
		room = math.MaxInt
	}
	if room <= 0 {
		return decision, false
	}
	for _, next := range s.steps() {
		if e := next(room); e != nil {
			return *e, true
		}
	}
	if !s.concludes() || s.busy() {
		return decision, false
	}
	decision.Concluded = &trial.Conclusion{}
	if winner, _ := s.winner(); winner >= 0 && s.Spec.Search.Confirm > 0 {
		decision.Concluded.Confirm = &winner
	}
	return decision, true
}

// steps returns the kinds of decision, the most urgent first.
func (s *State) steps() []step {
	search := s.Spec.Search
	switch stop := search.Stopping; {
	case stop.Is(sweep.PBT):
		return []step{s.propose, s.evolve}
	case stop.Is(sweep.Halving) && search.Async:
		return []step{s.promote, s.propose}
	case stop.Is(sweep.Halving):
		return []step{s.propose, s.nextCut}
	case search.Race && !search.MayEndEarly(): // a leader of the whole field spares the most seeds
		return []step{s.propose, s.grant, s.revive}
	}
	return []step{s.grant, s.propose, s.revive}
}

// closed reports whether the search proposes no more.
func (s *State) closed() bool { return len(s.candidates) >= s.budget() || s.EndedEarly() != "" }

// EndedEarly returns "time" or "target" once that has been reached, and otherwise "".
func (s *State) EndedEarly() string {
	search := s.Spec.Search
	if search.Target != nil {
		if _, loss := s.winner(); loss <= s.Spec.Loss(*search.Target) {
			return "target"
		}
	}
	if search.Time > 0 && s.elapsed >= search.Time.Seconds() && len(s.candidates) > 0 {
		return "time"
	}
	return ""
}

// concludes reports whether the search's end is an event. In the others, which the first release had, it follows from the cuts.
func (s *State) concludes() bool {
	search := s.Spec.Search
	return search.Async || search.Race || search.MayEndEarly() || search.Confirm > 0 || search.Stopping.Is(sweep.PBT)
}

// decided reports whether a search has made all its decisions.
func (s *State) decided() bool {
	if s.concludes() {
		return s.concluded
	}
	return s.closed() && (s.cuts == s.lastRung() || s.running() == 0)
}

// running counts the candidates that have not been stopped.
func (s *State) running() (count int) {
	for _, c := range s.candidates {
		if !c.stopped {
			count++
		}
	}
	return count
}
