package trial

import (
	"encoding/hex"
	"math"
	"slices"
)

// A run may have a million outcomes. Packed, one takes a tenth of the memory, and has no pointer for the collector to follow.

// BinaryID is a trial's id as the bytes that its text spells.
type BinaryID [16]byte

// ParseID reports false for a text that is not spelt as ids are.
func ParseID(text string) (id BinaryID, ok bool) {
	if len(text) != hex.EncodedLen(len(id)) {
		return id, false
	}
	_, err := hex.Decode(id[:], []byte(text))
	return id, err == nil && id.String() == text
}

func (id BinaryID) String() string { return hex.EncodeToString(id[:]) }

// packed is an outcome with nothing but a score and a copy. It lacks the trial's id.
type packed struct {
	score          float64 // NaN for none
	segment        uint32  // a number from a packer
	offset, length uint32
	diverged       bool
	reused         bool
}

// packer numbers the segments of the outcomes that it packs. Its zero value is ready.
type packer struct {
	segments []string
	numbers  map[string]uint32
}

// pack reports false for an outcome that would lose something.
func (p *packer) pack(o *Outcome) (BinaryID, packed, bool) {
	id, isID := ParseID(o.Trial)
	hasMore := o.Further != nil || o.Reports != nil || o.Epochs != 0 || o.Resumable || o.Error != ""
	fits := min(o.Offset, o.Length) >= 0 && max(o.Offset, o.Length) <= math.MaxUint32
	if !isID || hasMore || !fits || !slices.Contains([]Status{OK, Diverged}, o.Status) {
		return id, packed{}, false
	}
	small := packed{
		score:    math.NaN(),
		segment:  p.numberOf(o.Segment),
		offset:   uint32(o.Offset),
		length:   uint32(o.Length),
		diverged: o.Status == Diverged,
		reused:   o.Reused,
	}
	if o.Score != nil {
		small.score = *o.Score
	}
	return id, small, true
}

func (p *packer) numberOf(segment string) uint32 {
	number, known := p.numbers[segment]
	if known {
		return number
	}
	if p.numbers == nil {
		p.numbers = map[string]uint32{}
	}
	number = uint32(len(p.segments))
	p.numbers[segment] = number
	p.segments = append(p.segments, segment)
	return number
}

func (p *packer) unpack(id string, small packed) *Outcome {
	o := &Outcome{Trial: id, Status: OK, Reused: small.reused}
	o.Copy = Copy{Segment: p.segments[small.segment], Offset: int64(small.offset), Length: int64(small.length)}
	if small.diverged {
		o.Status = Diverged
	}
	if !math.IsNaN(small.score) {
		o.Score = new(small.score)
	}
	return o
}
