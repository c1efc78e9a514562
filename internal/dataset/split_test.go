package dataset

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func tableOf(classSizes ...int) *Table {
	t := &Table{Classes: len(classSizes)}
	for class, size := range classSizes {
		for range size {
			t.Rows, t.Labels = append(t.Rows, []float64{0}), append(t.Labels, int32(class))
		}
	}
	return t
}

func checkPartition(t *rapid.T, table *Table, p Parts) {
	all := slices.Sorted(slices.Values(slices.Concat(p.Train, p.Validation, p.Test)))
	if len(all) != len(table.Rows) || len(slices.Compact(all)) != len(table.Rows) {
		t.Fatalf("%+v is no partition of %d rows", p, len(table.Rows))
	}
}

func TestSplitsAreStratified(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := append(rapid.SliceOfN(rapid.IntRange(1, 50), 1, 6).Draw(t, "sizes"), 40)
		table, seed := tableOf(sizes...), rapid.Int64().Draw(t, "seed")
		split := sweep.Split{Test: rapid.SampledFrom([]float64{0.1, 0.3, 0.5}).Draw(t, "test"), Validation: 0.2}
		p := Must(table.Split(split, seed))(t)
		checkPartition(t, table, p)
		if want := math.Ceil(split.Test*float64(len(table.Rows)) - 1e-9); len(p.Test) != int(want) {
			t.Fatalf("%d test rows, want %v", len(p.Test), want)
		}
		for class, size := range sizes {
			in := func(rows []int) float64 {
				return float64(len(slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return int(table.Labels[row]) != class })))
			}
			fair := float64(size*len(p.Test)) / float64(len(table.Rows))
			if in(p.Train) == 0 || !slices.Contains(sizes, 1) && math.Abs(in(p.Test)-fair) > 1 {
				t.Fatalf("class %d of %d rows has %v training and %v test rows", class, size, in(p.Train), in(p.Test))
			}
		}
		split.Validation = 0
		if !slices.Equal(Must(table.Split(split, seed))(t).Test, p.Test) {
			t.Fatal("validation rows changed the test rows")
		}
	})
}

func TestGroupsStayOnOneSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table, groups := tableOf(60, 45), rapid.IntRange(12, 50).Draw(t, "groups")
		for row := range table.Rows {
			table.Groups = append(table.Groups, int32(row*groups/len(table.Rows)))
		}
		p := Must(table.Split(sweep.Split{Test: 0.3, Validation: 0.3}, rapid.Int64().Draw(t, "seed")))(t)
		checkPartition(t, table, p)
		sides := map[int32]int{}
		for side, rows := range [][]int{p.Train, p.Validation, p.Test} {
			for _, row := range rows {
				if other, seen := sides[table.Groups[row]]; seen && other != side {
					t.Fatalf("group %d is on two sides", table.Groups[row])
				}
				sides[table.Groups[row]] = side
			}
		}
		if math.Abs(float64(len(p.Test))-32) > 9 {
			t.Fatalf("%d test rows of 105", len(p.Test))
		}
	})
}

func TestLargeMixedGroupsMeetTheShare(t *testing.T) {
	for _, sizes := range [][]int{{70, 20, 20, 10}, {40, 40, 40}, {20, 20, 20, 20, 20, 20}} {
		table, tested := &Table{Classes: 3}, map[int32]bool{}
		for g, size := range sizes {
			for i := range size {
				table.Rows, table.Groups = append(table.Rows, nil), append(table.Groups, int32(g))
				table.Labels = append(table.Labels, int32((g+i%4)%3))
			}
		}
		for seed := range int64(10) {
			p := Must(table.Split(sweep.Split{Test: 0.3}, seed))(t)
			if tested[table.Groups[p.Test[0]]] = true; len(p.Test) < 30 || len(p.Test) > 40 {
				t.Errorf("groups of %v gave %d test rows", sizes, len(p.Test))
			}
		}
		if len(tested) < 2 {
			t.Errorf("groups of %v gave every seed the same split", sizes)
		}
	}
}

// Stored results assume that a seed keeps its split.
func TestSplitsArePinned(t *testing.T) {
	table := tableOf(10, 10)
	if got := Must(table.Split(sweep.Split{Test: 0.3}, 0))(t).Test; !slices.Equal(got, []int{1, 4, 5, 14, 16, 17}) {
		t.Errorf("got %v", got)
	}
	table.TestFrom = 17
	if got := Must(table.Split(sweep.Split{}, 5))(t).Test; !slices.Equal(got, []int{17, 18, 19}) {
		t.Errorf("a table's own test part became %v", got)
	}
	if _, err := tableOf(1, 1, 1).Split(sweep.Split{Test: 0.3}, 0); err == nil {
		t.Error("split three classes of one row")
	}
}

func TestWhatTheHashCovers(t *testing.T) {
	fresh := func() *Table {
		return &Table{Rows: [][]float64{{0, math.NaN()}, {1, 2}, {3, 4}}, Labels: []int32{0, 1, 1}, Classes: 2}
	}
	const pinned = "cc2254ff8ea7d9d88a73fa6ac334ed4f"
	same := fresh()
	same.Rows[0] = []float64{math.Copysign(0, -1), -math.NaN()}
	if fresh().Hash() != pinned || same.Hash() != pinned {
		t.Errorf("got %s and %s", fresh().Hash(), same.Hash())
	}
	for name, change := range map[string]func(*Table){
		"a value": func(t *Table) { t.Rows[1][0] = math.Nextafter(1, 2) }, "a missing cell": func(t *Table) { t.Rows[0][1] = 3 },
		"a label": func(t *Table) { t.Labels[1] = 0 }, "groups": func(t *Table) { t.Groups = []int32{0, 0, 1} },
		"the test part": func(t *Table) { t.TestFrom = 2 },
	} {
		table := fresh()
		if change(table); table.Hash() == pinned {
			t.Errorf("the hash ignores %s", name)
		}
	}
}

func TestSsin(t *testing.T) {
	d := sweep.Dataset{Generate: "ssin", Settings: map[string]int{"rows": 500, "features": 6, "informative": 3}}
	table, _, err := new(Loader).Load(t.Context(), d, sweep.Split{Test: 0.3})
	Check(t, err)
	for i, x := range table.Rows {
		positive := 0.5*math.Sin((4*x[0]+2*x[1]+x[2])/7/200)+0.5 >= 0.6
		if positive != (table.Labels[i] == 1) || slices.Min(x) < 0 || slices.Max(x) > 1000 || len(x) != 6 {
			t.Fatalf("row %v has label %d", x, table.Labels[i])
		}
	}
	d.Settings["informative"] = 7
	if _, _, err := new(Loader).Load(t.Context(), d, sweep.Split{Test: 0.3}); err == nil {
		t.Error("accepted more informative features than features")
	}
}
