package search

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// redraws bounds the random tries for a free point, before the space is walked in order.
const redraws = 8

// taken is the points proposed so far.
type taken struct {
	space Space
	added []Point // since the history
	// skip has a key for each point. A value other than nil is a later point, with no free one between the two.
	skip map[string]Point
}

// Key is equal for equal points.
func (p Point) Key() string {
	b := make([]byte, 0, 8*len(p))
	for _, v := range p {
		if math.IsNaN(v) {
			v = math.NaN() // NaNs differ in their bits
		}
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(plainZero(v)))
	}
	return string(b)
}

// has reports whether a point is taken or excluded.
func (t taken) has(p Point) bool {
	_, ok := t.skip[p.Key()]
	return ok || !t.space.Allows(p)
}

// draw returns a random point that is not excluded. It is uniform among those, unless nearly all are.
func (s Space) draw(r *rand.Rand) (p Point) {
	const tries = 1000
	for range tries {
		p = s.point(func(i int) float64 { return s[i].value(r.Float64()) })
		if s.Allows(p) {
			return p
		}
	}
	return s.after(p)
}

// free returns a random point that is not taken, or nil if there is none.
func (t taken) free(r *rand.Rand) Point {
	var p Point
	for range redraws {
		p = t.space.draw(r)
		if !t.has(p) {
			return p
		}
	}
	var path []string
	for ; len(path) <= len(t.skip); p = t.beyond(p) { // a longer path has gone full circle
		if !t.has(p) {
			for _, k := range path {
				t.skip[k] = p // without this, using up a space takes quadratic time
			}
			return p
		}
		path = append(path, p.Key())
	}
	return nil
}

func (t taken) beyond(p Point) Point {
	if later := t.skip[p.Key()]; later != nil {
		return later
	}
	return t.space.after(p)
}

// chooser returns a sampler's wish for the point with this index. If that is nil or taken, a random point stands in.
type chooser func(index int, r *rand.Rand, t taken) Point

// propose gives each index a random stream of its own, so that it does not matter how the points are split among calls.
func propose(s Space, history []Observation, n int, seed int64, choose chooser) []Point {
	t := taken{space: s, skip: make(map[string]Point, len(history))}
	for _, o := range history {
		t.skip[o.Point.Key()] = nil
	}
	for len(t.added) < n {
		index := len(history) + len(t.added)
		r := stream(seed, 'p', index)
		p := choose(index, r, t)
		if p == nil || t.has(p) {
			p = t.free(r)
			if p == nil {
				break
			}
		}
		t.skip[p.Key()] = nil
		t.added = append(t.added, p)
	}
	return t.added
}

// stream is independent for each seed, purpose and index.
func stream(seed int64, purpose byte, index int) *rand.Rand {
	var k [32]byte
	binary.LittleEndian.PutUint64(k[:], uint64(seed))
	binary.LittleEndian.PutUint64(k[8:], uint64(index))
	k[16] = purpose
	return rand.New(rand.NewChaCha8(k))
}
