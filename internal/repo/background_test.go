package repo

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestASlowStoreGetsOnlyTheNewestRequest(t *testing.T) {
	b := newBackground()
	started, release := make(chan struct{}), make(chan struct{})
	var made []int
	for i := range 100 { // far more than there is room for
		_ = b.start(t.Context(), "checkpoints", 1, func(context.Context) error {
			if i == 0 {
				close(started)
				<-release
			}
			made = append(made, i)
			return nil
		})
		<-started
	}
	close(release)
	if err := b.wait(); err != nil || !slices.Equal(made, []int{0, 99}) {
		t.Errorf("made %v: %v", made, err)
	}
}

func TestAFailureShowsWhileLaterRequestsAreUnderWay(t *testing.T) {
	b := newBackground()
	away := errors.New("the store is away")
	started, release := make(chan struct{}), make(chan struct{})
	_ = b.start(t.Context(), "checkpoints", 1, func(context.Context) error { return away })
	if err := b.wait(); !errors.Is(err, away) {
		t.Errorf("wait gave %v", err)
	}
	_ = b.start(t.Context(), "checkpoints", 1, func(context.Context) error { close(started); <-release; return nil })
	<-started
	if err := b.start(t.Context(), "checkpoints", 1, func(context.Context) error { return nil }); !errors.Is(err, away) {
		t.Errorf("start gave %v", err)
	}
	close(release)
	if err := b.wait(); err != nil {
		t.Errorf("a later success has made up for it, and wait gave %v", err)
	}
}
