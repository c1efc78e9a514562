package attribution

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	studied "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/study/mlp/views/explanations"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Feature is a feature with its importance, or with its value for one row.
type Feature struct {
	Name  string  `json:"feature"`
	Value float64 `json:"importance"`
}

// Leading returns at most so many features, from the one with the largest magnitude.
func Leading(names []string, values []float64, most int) []Feature {
	features := pairUp(names, values)
	slices.SortStableFunc(features, func(a, b Feature) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
	return features[:min(most, len(features))]
}

func pairUp(names []string, values []float64) []Feature {
	features := make([]Feature, len(names))
	for j, name := range names {
		features[j] = Feature{name, values[j]}
	}
	return features
}

// List words some features on one line, with their values in a format of fmt.
func List(features []Feature, format string) string {
	var words []string
	for _, f := range features {
		words = append(words, f.Name+" "+fmt.Sprintf(format, f.Value))
	}
	return strings.Join(words, ", ")
}

// Table is the table that Summarise reads.
var Table = explanations.Attributions.Name

// Summary has the mean importance of each feature over the explained trials of one method.
type Summary struct {
	Dataset, Method, Explainer string

	names []string
	means map[string]*view.Mean
}

// Leading returns at most so many features, from the most important. Permutation can find one harmful, which puts it last.
func (s *Summary) Leading(most int) []Feature {
	var values []float64
	for _, name := range s.names {
		values = append(values, s.means[name].Value())
	}
	features := pairUp(s.names, values)
	slices.SortStableFunc(features, func(a, b Feature) int { return cmp.Compare(b.Value, a.Value) })
	return features[:min(most, len(features))]
}

// Summarise covers the data sets, methods and explainers of a request.
func Summarise(ctx context.Context, tables view.Scanner, request *sweep.Explain) (summaries []*Summary, err error) {
	passes := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	byKey := map[[3]string]*Summary{}
	err = tables.Scan(ctx, Table, nil, func(row table.Record) {
		key := [3]string{row.Text("dataset"), row.Text(sweep.MethodParam), row.Text("explainer")}
		wanted := passes(request.Datasets, key[0]) && passes(request.Params[sweep.MethodParam], key[1]) && passes(request.Explainers, key[2])
		// Permutation has rows of its own for all classes together.
		if !wanted || key[2] == studied.Permutation && row.Cell("class") != nil {
			return
		}
		s := byKey[key]
		if s == nil {
			s = &Summary{Dataset: key[0], Method: key[1], Explainer: key[2], means: map[string]*view.Mean{}}
			byKey[key] = s
			summaries = append(summaries, s)
		}
		name := row.Text("feature")
		if s.means[name] == nil {
			name = strings.Clone(name)
			s.names = append(s.names, name)
			s.means[name] = &view.Mean{}
		}
		s.means[name].Add(row.Number("importance"))
	})
	return summaries, err
}
