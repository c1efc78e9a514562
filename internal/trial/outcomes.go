package trial

import "iter"

// Outcomes holds outcomes by their trials' ids. Its zero value is empty.
// What it returns may be a copy, so compare outcomes with Same and not as pointers.
type Outcomes struct {
	packer packer
	packed map[BinaryID]packed
	// whole has those that cannot be packed.
	whole map[string]*Outcome
}

// Len counts the outcomes.
func (s *Outcomes) Len() int { return len(s.packed) + len(s.whole) }

// Get returns nil for a trial that has no outcome.
func (s *Outcomes) Get(trial string) *Outcome {
	if id, isID := ParseID(trial); isID {
		if small, found := s.packed[id]; found {
			return s.packer.unpack(trial, small)
		}
	}
	return s.whole[trial]
}

// Set adds an outcome, in place of any that its trial had.
func (s *Outcomes) Set(o *Outcome) {
	if s.whole == nil {
		s.packed = map[BinaryID]packed{}
		s.whole = map[string]*Outcome{}
	}
	id, small, ok := s.packer.pack(o)
	if ok {
		delete(s.whole, o.Trial)
		s.packed[id] = small
		return
	}
	s.Delete(o.Trial)
	s.whole[o.Trial] = o
}

// Delete removes a trial's outcome, if it has one.
func (s *Outcomes) Delete(trial string) {
	if id, isID := ParseID(trial); isID {
		delete(s.packed, id)
	}
	delete(s.whole, trial)
}

// All yields the outcomes in no order.
func (s *Outcomes) All() iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		for id, small := range s.packed {
			if !yield(s.packer.unpack(id.String(), small)) {
				return
			}
		}
		for _, o := range s.whole {
			if !yield(o) {
				return
			}
		}
	}
}

// Same reports whether two outcomes of one trial stand for the same result. Either may be nil.
func Same(a, b *Outcome) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Status == b.Status && a.Copy == b.Copy && a.Error == b.Error
}
