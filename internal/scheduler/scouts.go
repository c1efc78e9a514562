package scheduler

import (
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// An axis with more values than this is split into as many stretches.
const mostStretches = 6

// scoutsFirst moves packs from across the grid to the front. Should those all fail alike,
// the cause is then no bad corner.
func scoutsFirst(packs []Pack) []Pack {
	if len(packs) <= protocol.Scouts {
		return packs
	}
	// Judging every pack of a huge plan would cost more than it could tell.
	const mostCandidates = 4096
	candidates := make([]int, min(len(packs), mostCandidates))
	for i := range candidates {
		candidates[i] = i * len(packs) / len(candidates)
	}
	places := placesOf(packs, candidates)

	var ordered []Pack
	var scouts [][]int
	chosen := map[int]bool{}
	for range protocol.Scouts {
		best := -1
		least := math.MaxInt
		for i, place := range places {
			if score := likeness(place, scouts); score < least && !chosen[candidates[i]] {
				best = i
				least = score
			}
		}
		chosen[candidates[best]] = true
		scouts = append(scouts, places[best])
		ordered = append(ordered, packs[candidates[best]])
	}
	for i, pack := range packs {
		if !chosen[i] {
			ordered = append(ordered, pack)
		}
	}
	return ordered
}

// placesOf returns, for the first trial of each candidate, the stretch that it lies in on each axis that varies.
func placesOf(packs []Pack, candidates []int) [][]int {
	numbers := map[string]map[string]int{} // of each axis's values, in order of appearance
	for _, i := range candidates {
		for name, value := range packs[i].Items[0].Params {
			if numbers[name] == nil {
				numbers[name] = map[string]int{}
			}
			if _, known := numbers[name][value]; !known {
				numbers[name][value] = len(numbers[name])
			}
		}
	}
	maps.DeleteFunc(numbers, func(_ string, values map[string]int) bool { return len(values) == 1 })
	axes := slices.Sorted(maps.Keys(numbers))

	places := make([][]int, len(candidates))
	for c, i := range candidates {
		for _, name := range axes {
			number := numbers[name][packs[i].Items[0].Params[name]]
			places[c] = append(places[c], number*mostStretches/len(numbers[name]))
		}
	}
	return places
}

// likeness grows with each stretch that a place shares with a scout, and faster with each pair of them.
func likeness(place []int, scouts [][]int) (score int) {
	for _, scout := range scouts {
		shared := 0
		for axis := range place {
			if place[axis] == scout[axis] {
				shared++
			}
		}
		score += shared * shared
	}
	return score
}
