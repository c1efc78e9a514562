package runner

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// problem is a split after imbalance, train_rows and label_noise, which apply in that order and never to test rows.
// With one seed, a harder problem has only rows of an easier one, and all of its wrong labels.
type problem struct {
	parts dataset.Parts
	// labels has one for each row of the table. It is nil in a regression.
	labels []int32
	notes  []string
}

func newProblem(table *dataset.Table, parts dataset.Parts, c sweep.Config, seed int64) problem {
	p := problem{parts: parts, labels: table.Labels}
	if ratio := c.Float(declared.Imbalance); ratio > 1 && table.Targets == nil {
		p.parts.Train = unbalance(table, parts.Train, ratio, seed)
		p.parts.Validation = unbalance(table, parts.Validation, ratio, seed)
	}
	if wanted := c.Int(declared.TrainRows); wanted > len(p.parts.Train) {
		p.notes = append(p.notes, "train_rows is above the number of training rows, and all of them were used")
	} else if wanted > 0 {
		p.parts.Train = firstRows(table, p.parts.Train, wanted, seed)
	}
	if chance := c.Float(declared.LabelNoise); chance > 0 && table.Classes > 1 {
		p.labels = corruptLabels(table, parts.Test, chance, seed)
	}
	return p
}

// shuffledClasses returns some rows by class, each class in an order that the seed fixes for the whole table.
func shuffledClasses(table *dataset.Table, rows []int, seed int64) [][]int {
	place := sweep.Rand(seed, "kept rows", 0).Perm(table.Len())
	shuffled := slices.SortedFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(place[a], place[b]) })
	if table.Targets != nil {
		return [][]int{shuffled}
	}
	classes := make([][]int, table.Classes)
	for _, row := range shuffled {
		classes[table.Labels[row]] = append(classes[table.Labels[row]], row)
	}
	return classes
}

// unbalance makes the classes' sizes fall geometrically, so that the last has 1/ratio of the rows of the first.
// A class keeps at least one row, and one that is already smaller keeps all.
func unbalance(table *dataset.Table, rows []int, ratio float64, seed int64) (kept []int) {
	classes := shuffledClasses(table, rows, seed)
	order := classesBySize(table)
	largest := float64(len(classes[order[0]]))
	for place, class := range order {
		share := math.Pow(ratio, -float64(place)/float64(max(len(order)-1, 1)))
		quota := max(1, int(largest*share+0.5+1e-9)) // the slack hides the last bit of Pow, which differs between processors
		kept = append(kept, classes[class][:min(quota, len(classes[class]))]...)
	}
	slices.Sort(kept)
	return kept
}

// classesBySize counts the whole table, so that every seed has the same rare class.
func classesBySize(table *dataset.Table) []int {
	sizes := make([]int, table.Classes)
	for _, label := range table.Labels {
		sizes[label]++
	}
	order := make([]int, table.Classes)
	for class := range order {
		order[class] = class
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	return order
}

// firstRows takes a row of each class, and then rows in proportion to the classes' sizes.
func firstRows(table *dataset.Table, rows []int, wanted int, seed int64) []int {
	turn := make([]float64, table.Len())
	var order []int
	for _, class := range shuffledClasses(table, rows, seed) {
		for i := 1; i < len(class); i++ {
			turn[class[i]] = (float64(i) + 0.5) / float64(len(class))
		}
		order = append(order, class...)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return slices.Sorted(slices.Values(order[:wanted]))
}

// corruptLabels returns the table's labels, of which each but a test row's has a chance of being any other.
func corruptLabels(table *dataset.Table, test []int, chance float64, seed int64) []int32 {
	labels := slices.Clone(table.Labels)
	classes := int32(table.Classes)
	rng := sweep.Rand(seed, "label noise", 0)
	for row, label := range labels {
		other := (label + 1 + rng.Int32N(classes-1)) % classes // drawn for every row, so that it does not depend on the chance
		if rng.Float64() < chance {
			labels[row] = other
		}
	}
	for _, row := range test {
		labels[row] = table.Labels[row]
	}
	return labels
}
