package search

import (
	"cmp"
	"math"
	"slices"
)

// Front says which rows no other row dominates. A row dominates another if it is lower in some column and higher in none,
// so equal rows are on the front together. NaN counts as +Inf.
func Front(losses [][]float64) []bool {
	front := make([]bool, len(losses))
	for i, depth := range depths(losses) {
		front[i] = depth == 0
	}
	return front
}

// depths says for each row how many fronts must be taken away before it is on the front.
func depths(losses [][]float64) []int {
	rows := make([][]float64, len(losses))
	for i, row := range losses {
		for _, loss := range row {
			rows[i] = append(rows[i], nanAsWorst(loss))
		}
	}
	depth := make([]int, len(rows))
	var fronts [][][]float64
	// In lexical order, a row comes after all that dominate it.
	for _, i := range sortedIndices(len(rows), func(a, b int) int { return slices.Compare(rows[a], rows[b]) }) {
		// What a front dominates, so does every earlier one.
		depth[i], _ = slices.BinarySearchFunc(fronts, rows[i], func(front [][]float64, row []float64) int {
			if slices.ContainsFunc(front, func(other []float64) bool { return dominates(other, row) }) {
				return -1
			}
			return 1
		})
		if depth[i] == len(fronts) {
			fronts = append(fronts, nil)
		}
		fronts[depth[i]] = append(fronts[depth[i]], rows[i])
	}
	return depth
}

func dominates(a, b []float64) bool {
	lower := false
	for i := range min(len(a), len(b)) {
		if a[i] > b[i] {
			return false
		}
		lower = lower || a[i] < b[i]
	}
	return lower
}

// crowding is for each row of a front the distance between its neighbours, as a share of the range and summed over the
// columns (Deb et al., 2002). An end counts its one gap twice: always favouring the ends would keep a search at the extremes.
func crowding(front [][]float64) []float64 {
	room := make([]float64, len(front))
	for column := range front[0] {
		order := sortedIndices(len(front), func(a, b int) int { return cmp.Compare(front[a][column], front[b][column]) })
		half := func(place int) float64 { return front[order[place]][column] / 2 } // halves cannot overflow
		last := len(order) - 1
		span := half(last) - half(0)
		if span == 0 || math.IsNaN(span) || math.IsInf(span, 0) {
			continue
		}
		room[order[0]] += 2 * (half(1) - half(0)) / span
		room[order[last]] += 2 * (half(last) - half(last-1)) / span
		for place := 1; place < last; place++ {
			room[order[place]] += (half(place+1) - half(place-1)) / span
		}
	}
	return room
}

func nanAsWorst(loss float64) float64 {
	if math.IsNaN(loss) {
		return math.Inf(1)
	}
	return loss
}

// sortedIndices returns 0 to n-1 in the order of a comparison, with ties in their own.
func sortedIndices(n int, compare func(a, b int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
	return order
}
