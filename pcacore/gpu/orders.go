package gpu

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
)

// orders draws the order of the training rows for every trial and epoch of a
// stretch, into one buffer. Each stretch is drawn while the one before it trains.
type orders struct {
	at       cuda.Pointer
	length   int
	offsets  []int // of each trial's orders
	shuffles []shuffle

	drawn   int // epochs since the pack was loaded
	drawing *errgroup.Group
	buffer  []int32
}

// shuffle serves the trials that share a seed and start at one epoch.
type shuffle struct {
	longest *Trial
	offset  int
}

func newOrders(trials []Trial, stretch int) (o orders) {
	type key struct {
		seed         int64
		rows, epochs int
	}
	places := map[key]int{}
	for i := range trials {
		t := &trials[i]
		k := key{t.Seed, t.rows(0), int(t.progress().Epochs)}
		if _, known := places[k]; !known {
			places[k] = len(o.shuffles)
			o.shuffles = append(o.shuffles, shuffle{t, o.length})
			o.length += stretch * k.rows
		}
		s := &o.shuffles[places[k]]
		o.offsets = append(o.offsets, s.offset)
		if t.Epochs > s.longest.Epochs {
			s.longest = t
		}
	}
	return o
}

// next returns the buffer for some more epochs. Only the last stretch may be shorter than the first.
func (o *orders) next(epochs int) ([]int32, error) {
	if o.drawing == nil {
		o.draw(epochs)
	}
	ready := o.buffer
	err := o.drawing.Wait()
	o.draw(epochs)
	return ready, err
}

func (o *orders) draw(epochs int) {
	buffer := make([]int32, o.length)
	first := o.drawn
	workers := runtime.GOMAXPROCS(0)
	o.buffer = buffer
	o.drawing = new(errgroup.Group)
	o.drawn = first + epochs
	for worker := range workers {
		o.drawing.Go(func() (err error) {
			for i := worker; i < len(o.shuffles) && err == nil; i += workers {
				err = o.shuffles[i].draw(buffer, first, epochs)
			}
			return err
		})
	}
}

func (s shuffle) draw(buffer []int32, first, epochs int) error {
	t := s.longest
	rows := t.rows(0)
	done := int(t.progress().Epochs) + first
	for e := range min(epochs, t.Epochs-done) {
		order := t.Order(done + e + 1)
		if len(order) != rows || slices.Min(order) < 0 || slices.Max(order) >= rows {
			return fmt.Errorf("the order of epoch %d is not one of %d rows", done+e+1, rows)
		}
		for place, row := range order {
			buffer[s.offset+e*rows+place] = int32(row)
		}
	}
	return nil
}
