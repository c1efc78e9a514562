package worker

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestASparePermitIsOnlyLent(t *testing.T) {
	p := newPermits(1)
	if p.TryReserveSlot(nil) == nil || p.TryReserveSlot(nil) != nil {
		t.Fatal("one slot should give one permit")
	}
	reserved := make(chan error)
	go func() {
		_, err := p.ReserveSlot(t.Context(), nil)
		reserved <- err
	}()
	p.add(1)
	if err := <-reserved; err != nil {
		t.Fatal(err)
	}
	p.add(-1)
	p.ReleaseSlot(nil)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.ReserveSlot(ended, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a second pack was taken for the one slot: %v", err)
	}
	p.ReleaseSlot(nil)
	if p.TryReserveSlot(nil) == nil {
		t.Error("the slot is lost")
	}
}

func TestAWorkerThatIsAsideOrRestsTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPermits(100)
		p.setAside(true)
		if p.TryReserveSlot(nil) != nil {
			t.Error("a worker that has stepped aside took work")
		}
		p.setAside(false)
		var rests []time.Duration
		for i := range 9 {
			if i == 8 {
				p.served()
			}
			p.rest()
			began := time.Now()
			Must(p.ReserveSlot(t.Context(), nil))(t)
			rests = append(rests, time.Since(began))
		}
		if got := fmt.Sprint(rests); got != "[50ms 100ms 200ms 400ms 800ms 1.6s 3s 3s 50ms]" {
			t.Errorf("it rested for %s", got)
		}
	})
}
