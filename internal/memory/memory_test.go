package memory

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestAPoolChargesWhatIsSharedOnce(t *testing.T) {
	const budget = 100
	total := func(claims []Claim) (bytes int64) {
		for i, c := range claims {
			same := func(other Claim) bool { return other.Key == c.Key && other.Shared == c.Shared }
			if bytes += c.Own; c.Key == "" || !slices.ContainsFunc(claims[:i], same) {
				bytes += c.Shared
			}
		}
		return bytes
	}
	rapid.Check(t, func(t *rapid.T) {
		p, held := NewPool(budget), []Claim{}
		t.Repeat(map[string]func(*rapid.T){
			"take": func(t *rapid.T) {
				c := Claim{
					rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "key"),
					rapid.SampledFrom([]int64{0, 30, 60}).Draw(t, "shared"), rapid.Int64Range(0, 20).Draw(t, "own"),
				}
				if fits := total(append(held, c)) <= budget; p.take(c) != fits {
					t.Fatalf("beside %v, %v should fit: %t", held, c, fits)
				} else if fits {
					held = append(held, c)
				}
			},
			"release": func(t *rapid.T) {
				if len(held) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(held)-1).Draw(t, "claim")
				p.Release(held[i])
				held = slices.Delete(held, i, i+1)
			},
		})
	})
}

func TestClaimsWaitInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, first, admitted := NewPool(100), Claim{"a", 60, 10}, make(chan string, 3)
		Check(t, p.Acquire(t.Context(), first))
		impatient, giveUp := context.WithCancel(t.Context())
		for _, c := range []Claim{{"cancelled", 100, 0}, {"large", 60, 0}, {"small", 1, 0}} {
			ctx := t.Context()
			if c.Key == "cancelled" {
				ctx = impatient
			}
			go func() {
				if p.Acquire(ctx, c) == nil {
					admitted <- c.Key
				}
			}()
			synctest.Wait()
		}
		giveUp()
		if synctest.Wait(); len(admitted) > 0 {
			t.Fatalf("%s did not wait", <-admitted)
		}
		p.Release(first)
		if synctest.Wait(); len(admitted) != 2 || p.free != 39 {
			t.Errorf("%d were admitted, and %d bytes are free", len(admitted), p.free)
		}
	})
}

func TestThePaceFollowsTheMatrices(t *testing.T) {
	t.Setenv("GOGC", "")
	debug.SetGCPercent(100)
	Pace()
	await := func(what string, reached func(percent uint64) bool) {
		Eventually(t, what, func() error {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			if metrics.Read(percent); !reached(percent[0].Value.Uint64()) {
				return errors.New("not yet")
			}
			return nil
		})
	}
	matrix := make([]byte, 2*Slack)
	await("a slower growth", func(percent uint64) bool { return percent <= 50 })
	runtime.KeepAlive(matrix)
	await("the default growth", func(percent uint64) bool { return percent == 100 })
	if percent := growth(10*Slack, 10*Slack); percent != 100 {
		t.Errorf("a heap of pointers may grow by %d%%", percent)
	}
}
