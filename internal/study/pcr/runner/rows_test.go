package runner

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func within(some, all []int) bool {
	return !slices.ContainsFunc(some, func(row int) bool { return !slices.Contains(all, row) })
}

func TestChosenRowsAreNestedAndApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := sorted(rapid.SliceOfNDistinct(rapid.IntRange(0, 200), 4, 40, rapid.ID).Draw(t, "part"))
		seed := rapid.Int64().Draw(t, "seed")
		choose := func(n, pretrain int) trainingRows {
			params := sweep.Config{"train_rows": strconv.Itoa(n), "pretrain": strconv.Itoa(pretrain)}
			return Must(chooseRows(part, sweep.Trial{Seed: seed, Params: params}))(t)
		}
		n := rapid.IntRange(2, 45).Draw(t, "train_rows")
		plain := choose(n, 0)
		if len(plain.labelled) != min(n, len(part)) || !within(plain.labelled, choose(n+1, 0).labelled) || (plain.notes != nil) != (n > len(part)) {
			t.Fatalf("got %+v", plain)
		}

		pretrain := rapid.IntRange(1, 5).Draw(t, "pretrain")
		got := choose(n, pretrain)
		all := sorted(slices.Concat(got.labelled, got.unlabelled))
		apart := len(slices.Compact(slices.Clone(all))) == len(all)
		if !apart || !within(all, part) || len(got.labelled) < 2 || len(got.unlabelled) < 2 || !slices.Equal(got.given, plain.given) {
			t.Fatalf("got %+v", got)
		}
		asAsked := len(got.labelled) == n && len(got.unlabelled) == pretrain*n
		if fits := (1+pretrain)*n <= len(part); asAsked != fits || fits != (got.notes == nil) {
			t.Fatalf("got %+v", got)
		}
	})
}
