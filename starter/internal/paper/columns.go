package paper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The ends of the names of a mean's three columns.
const (
	meanSuffix = "_mean"
	lowSuffix  = "_ci_low"
	highSuffix = "_ci_high"
)

// Columns checks the names that a user has given. A metric's name stands for its mean and its interval.
func Columns(columns []table.Column, given []string) (names []string, err error) {
	var valid []string
	for _, c := range columns {
		valid = append(valid, c.Name)
	}
	for _, name := range given {
		name = strings.TrimSpace(name)
		meant := []string{name}
		if !slices.Contains(valid, name) {
			meant = []string{name + meanSuffix, name + lowSuffix, name + highSuffix}
		}
		if !slices.Contains(valid, meant[0]) {
			return nil, fmt.Errorf("unknown column %q %s", name, hint(name, valid))
		}
		for _, column := range meant {
			if slices.Contains(valid, column) && !slices.Contains(names, column) {
				names = append(names, column)
			}
		}
	}
	return names, nil
}

func hint(wrong string, valid []string) string {
	var headings []string
	for _, f := range fold(valid) {
		headings = append(headings, f.heading)
	}
	// A heading goes first, since it stands for several columns that would all be as near.
	if nearest := cmp.Or(phrase.Suggest(wrong, headings), phrase.Suggest(wrong, valid)); nearest != "" {
		return nearest
	}
	return "(choose from " + strings.Join(headings, ", ") + ")"
}

// field is a column of the sheet, with the table's columns that it shows.
type field struct {
	heading, value string
	// low and high are empty if it has no interval.
	low, high string
}

// The column of a paired difference, and the start of the names of its corrected interval and p-values.
const (
	difference      = "difference"
	correctedPrefix = "corrected_"
)

// meanRank is the column by which the table of ranks across data sets is read.
const meanRank = "mean_rank"

// fold joins each estimate with the ends of its interval, where both are among the names.
func fold(names []string) []field {
	var fields []field
	folded := map[string]bool{}
	for _, name := range names {
		f := field{heading: name, value: name}
		metric, isMean := strings.CutSuffix(name, meanSuffix)
		var stems []string
		if isMean {
			stems = []string{metric + "_"}
		} else if name == difference {
			stems = []string{"", correctedPrefix} // of which the later holds
		}
		for _, stem := range stems {
			if slices.Contains(names, stem+"ci_low") && slices.Contains(names, stem+"ci_high") {
				f = field{heading: metric, value: name, low: stem + "ci_low", high: stem + "ci_high"}
			}
		}
		folded[f.low] = true
		folded[f.high] = true
		fields = append(fields, f)
	}
	return slices.DeleteFunc(fields, func(f field) bool { return folded[f.value] })
}
