package runner

import (
	"fmt"
	"math"
	"slices"

	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// A decomposition and a regression each need this many rows.
const fewestRows = 2

// trainingRows says what a trial does with the training part of a table's split.
type trainingRows struct {
	// given are the rows that train_rows leaves labelled. They do not depend on the method.
	given []int
	// labelled are those that the regression uses, and unlabelled those of any pre-training.
	labelled, unlabelled []int
	notes                []string
}

// chooseRows draws by the seed, so that a larger train_rows holds every smaller one.
func chooseRows(part []int, t sweep.Trial) (trainingRows, error) {
	rows := trainingRows{given: part, labelled: part}
	order := shuffled(part, t.Seed, "pcr rows")
	if wanted := t.Params.Int(declared.TrainRows); wanted > len(part) {
		rows.notef("train_rows %d is more than the split has, so all its training rows were used; the column n has their number", wanted)
	} else if wanted > 0 {
		rows.given = sorted(order[:wanted])
		rows.labelled = rows.given
	}
	ratio := t.Params.Float(declared.Pretrain)
	if ratio == 0 {
		return rows, nil
	}

	n := len(rows.given)
	if len(part)-n < fewestRows {
		if len(part) < 2*fewestRows {
			return rows, fmt.Errorf("the split has %d training rows, and pre-training needs %d; make the test share smaller, or leave pretrain out", len(part), 2*fewestRows)
		}
		n = int(math.Round(float64(len(part)) / (1 + ratio)))
		n = min(max(n, fewestRows), len(part)-fewestRows)
		rows.labelled = sorted(order[:n])
		rows.unlabelled = sorted(order[n:])
		rows.notef("no rows were left for pretrain, so it took them from the labelled ones; to keep n the same for every method, set a smaller train_rows")
		return rows, nil
	}
	wanted := max(int(math.Round(ratio*float64(n))), fewestRows)
	if n+wanted > len(part) {
		rows.notef("pretrain %s needs more rows than train_rows leaves, so all of those were used; the column pretrain_rows has their number", t.Params[declared.Pretrain])
	}
	rows.unlabelled = sorted(order[n:min(n+wanted, len(part))])
	return rows, nil
}

func (r *trainingRows) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func shuffled(items []int, seed int64, purpose string) []int {
	order := slices.Clone(items)
	sweep.Rand(seed, purpose, 0).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

func sorted(items []int) []int { return slices.Sorted(slices.Values(items)) }
