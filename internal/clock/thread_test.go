//go:build linux || darwin

package clock

import (
	"testing"
	"time"
)

func TestWaitingIsNotWork(t *testing.T) {
	const wait = 100 * time.Millisecond
	if took := Time(func() { time.Sleep(wait) }); took <= 0 || took >= wait {
		t.Errorf("a sleep of %v was charged %v", wait, took)
	}
}
