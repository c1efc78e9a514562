package dataset

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// testedIn returns the fold in which a repeat tests each row, and fails unless there is exactly one.
func testedIn(t *rapid.T, table *Table, split sweep.Split, repeat int64) []int {
	foldOf := slices.Repeat([]int{-1}, table.Len())
	for fold := range split.Folds {
		p := Must(table.Split(split, repeat*int64(split.Folds)+int64(fold)))(t)
		checkPartition(t, table, p)
		for _, row := range p.Test {
			if foldOf[row] >= 0 {
				t.Fatalf("row %d is tested twice", row)
			}
			foldOf[row] = fold
		}
	}
	if slices.Contains(foldOf, -1) {
		t.Fatalf("a row is never tested: %v", foldOf)
	}
	return foldOf
}

// spread is the most that two folds differ by, in the rows of a class or, for -1, in all.
func spread(table *Table, foldOf []int, class int32) int {
	counts := make([]int, slices.Max(foldOf)+1)
	for row, fold := range foldOf {
		if class < 0 || table.Labels[row] == class {
			counts[fold]++
		}
	}
	return slices.Max(counts) - slices.Min(counts)
}

func TestFoldsAreStratifiedAndTestEachRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := tableOf(append(rapid.SliceOfN(rapid.IntRange(1, 50), 1, 5).Draw(t, "sizes"), 60)...)
		split := sweep.Split{Folds: rapid.IntRange(2, 10).Draw(t, "folds"), Validation: 0.2}
		repeat := rapid.Int64Range(0, 1<<40).Draw(t, "repeat")
		foldOf := testedIn(t, table, split, repeat)
		for class := int32(-1); int(class) < table.Classes; class++ {
			if spread(table, foldOf, class) > 1 {
				t.Fatalf("class %d is dealt unevenly: %v", class, foldOf)
			}
		}
		if slices.Equal(foldOf, testedIn(t, table, split, repeat+1)) {
			t.Fatal("two repeats have the same folds")
		}
		split.Validation = 0
		if !slices.Equal(foldOf, testedIn(t, table, split, repeat)) {
			t.Fatal("validation rows changed the folds")
		}

		numbers := &Table{Rows: table.Rows, Targets: make([]float64, table.Len())}
		if spread(numbers, testedIn(t, numbers, split, repeat), -1) > 1 {
			t.Fatal("a regression's folds are uneven")
		}
	})
}

func TestFoldsKeepGroupsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const largest = 8
		table := &Table{Classes: 2}
		for group, size := range rapid.SliceOfN(rapid.IntRange(1, largest), 30, 60).Draw(t, "sizes") {
			for range size {
				table.Rows = append(table.Rows, nil)
				table.Groups = append(table.Groups, int32(group))
				table.Labels = append(table.Labels, int32(min(group%3, 1)))
			}
		}
		split := sweep.Split{Folds: rapid.IntRange(2, 6).Draw(t, "folds")}
		foldOf := testedIn(t, table, split, 0)
		for row := 1; row < table.Len(); row++ {
			if table.Groups[row] == table.Groups[row-1] && foldOf[row] != foldOf[row-1] {
				t.Fatalf("group %d is in two folds", table.Groups[row])
			}
		}
		for class := int32(-1); class < 2; class++ {
			if got := spread(table, foldOf, class); got > 2*largest {
				t.Fatalf("the folds differ by %d rows of class %d", got, class)
			}
		}
	})
}

// Stored results assume that a seed keeps its fold.
func TestFoldsArePinned(t *testing.T) {
	table := tableOf(6, 6)
	if got := Must(table.Split(sweep.Split{Folds: 3}, 4))(t).Test; !slices.Equal(got, []int{3, 5, 6, 10}) {
		t.Errorf("got %v", got)
	}
	table.Groups = []int32{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5}
	if got := Must(table.Split(sweep.Split{Folds: 3}, 4))(t).Test; !slices.Equal(got, []int{4, 5, 8, 9}) {
		t.Errorf("got %v by groups", got)
	}
}

func TestFoldsThatCannotWork(t *testing.T) {
	check := func(table *Table, folds int) string {
		table.Rows[0] = []float64{1}
		info := &Info{ClassNames: []string{"a", "b", "c"}[:table.Classes]}
		if err := checkUsable(table, info, sweep.Split{Folds: folds}); err != nil {
			return err.Error()
		}
		return strings.Join(info.Notes, "\n")
	}
	ownTest := tableOf(5, 5)
	ownTest.TestFrom = 8
	grouped := tableOf(5, 5)
	grouped.Groups = []int32{0, 1, 2, 2, 2, 0, 1, 2, 2, 2}
	for want, got := range map[string]string{
		"it has test rows of its own":                     check(ownTest, 2),
		"5 folds need at least 5 groups, and there are 3": check(grouped, 5),
		"the folds have from 2 to 6 rows":                 check(grouped, 3),
		"11 folds need at least 11 rows":                  check(tableOf(5, 5), 11),
		`the training rows have a single class, "a"`:      check(tableOf(9, 1), 5),
		`never trains on them: "c"`:                       check(tableOf(9, 9, 1), 5),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAllRowsMayTrain(t *testing.T) {
	table := tableOf(5, 5)
	table.TestFrom = 8
	p := Must(table.Split(sweep.Split{Test: 0.3, Validation: 0.2, Folds: 5, All: true}, 3))(t)
	if len(p.Train) != 10 || p.Validation != nil || p.Test != nil {
		t.Errorf("got %+v", p)
	}
}
