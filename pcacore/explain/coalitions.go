package explain

import (
	"math/bits"
	"math/rand/v2"
)

// pair stands for a coalition and its opposite, with their weight in the regression.
type pair struct {
	set    string // a bit for each player
	weight float64
}

func setOf(players int, members []int) string {
	set := make([]byte, (players+7)/8)
	for _, m := range members {
		set[m/8] |= 1 << (m % 8)
	}
	return string(set)
}

// members appends the coalition's players to dst.
func (p pair) members(dst []int) []int {
	for i := range len(p.set) {
		for b := p.set[i]; b != 0; b &= b - 1 {
			dst = append(dst, 8*i+bits.TrailingZeros8(b))
		}
	}
	return dst
}

// allPairs is the number of pairs but for that of the empty and the full coalition.
func allPairs(players int) int { return 1<<min(max(players, 1)-1, 30) - 1 }

// choosePairs spends a budget on distinct pairs, by the Shapley kernel. The smallest
// sizes, which weigh most, are taken whole while their share of the budget covers them.
// Each other size gets its share of random coalitions.
func choosePairs(rng *rand.Rand, players, budget int) []pair {
	exhaustive := budget >= allPairs(players)
	mass := make([]float64, players/2+1)
	left := 0.0
	for size := 1; size < len(mass); size++ {
		mass[size] = 1 / (float64(size) * float64(players-size))
		if 2*size == players {
			mass[size] /= 2
		}
		left += mass[size]
	}

	var pairs []pair
	size, subsets := 1, 1.0
	for ; size < len(mass); size++ {
		subsets = subsets * float64(players-size+1) / float64(size)
		count := subsets
		if 2*size == players {
			count /= 2
		}
		if !exhaustive && float64(budget-len(pairs))*mass[size]/left < count {
			break
		}
		eachSubset(players, size, func(members []int) {
			if 2*size < players || members[0] == 0 {
				pairs = append(pairs, pair{setOf(players, members), mass[size] / count})
			}
		})
		left -= mass[size]
	}
	if size == len(mass) {
		return pairs
	}

	draws := budget - len(pairs)
	order := rng.Perm(players)
	seen := map[string]bool{}
	due := float64(len(pairs)) + rng.Float64() // a random start rounds the shares without bias
	for ; size < len(mass); size++ {
		due += float64(draws) * mass[size] / left
		for len(pairs) < min(int(due), budget) {
			for i := range size {
				j := i + rng.IntN(players-i)
				order[i], order[j] = order[j], order[i]
			}
			// Of two halves, the one with the first player names the pair.
			if set := setOf(players, order[:size]); !seen[set] && (2*size < players || set[0]&1 == 1) {
				seen[set] = true
				pairs = append(pairs, pair{set, left / float64(draws)})
			}
		}
	}
	return pairs
}

func eachSubset(players, size int, visit func(members []int)) {
	members := make([]int, size)
	var choose func(place, from int)
	choose = func(place, from int) {
		if place == size {
			visit(members)
			return
		}
		for m := from; m <= players-size+place; m++ {
			members[place] = m
			choose(place+1, m+1)
		}
	}
	choose(0, 0)
}
