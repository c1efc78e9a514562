package home_test

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/starter/internal/home"
)

// These tests sleep on a simulated clock.

func TestAwaitWaitsForAServerThatWasJustLaunched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := home.Home(t.TempDir())
		found := make(chan *home.Server, 1)
		go func() { found <- h.Await(t.Context()) }()

		// The owner is late to take its seat, and then slow to start its server.
		time.Sleep(time.Second)
		seat := Must(h.Join(t.Context()))(t)
		defer seat.Leave()
		time.Sleep(10 * time.Second)
		want := home.Server{Address: "the owner's"}
		Check(t, seat.Publish(&want))

		if got := <-found; got == nil || *got != want {
			t.Errorf("it found %v", got)
		}
	})
}

func TestAwaitGivesUpOnAHomeThatNobodyOwns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := home.Home(t.TempDir())
		seat := Must(h.Join(t.Context()))(t)
		Check(t, seat.Publish(&home.Server{Address: "gone"}))
		seat.Leave()
		if got := h.Await(t.Context()); got != nil {
			t.Errorf("it found %v", got)
		}
	})
}
