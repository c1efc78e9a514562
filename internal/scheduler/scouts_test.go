package scheduler

import (
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

func TestScoutsTryEachValueOfEveryShortAxis(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, mostStretches), 1, 5).Draw(t, "sizes")
		count, values := 1, 0
		for _, size := range sizes {
			count *= size
			values += size
		}
		packs := make([]Pack, count)
		for i := range packs {
			params, rest := sweep.Config{}, i
			for axis, size := range sizes {
				params[strconv.Itoa(axis)] = strconv.Itoa(rest % size)
				rest /= size
			}
			packs[i].Items = []Item{{Trial: sweep.Trial{ID: strconv.Itoa(i), Params: params}}}
		}
		ids, tried := map[string]bool{}, map[string]bool{}
		ordered := scoutsFirst(packs)
		for i, pack := range ordered {
			ids[pack.Items[0].ID] = true
			for axis, value := range pack.Items[0].Params {
				if i < protocol.Scouts {
					tried[fmt.Sprint(axis, "=", value)] = true
				}
			}
		}
		if len(ordered) != count || len(ids) != count || len(tried) != values {
			t.Fatalf("%d of %d packs are left, and the scouts try %v", len(ids), count, tried)
		}
	})
}
