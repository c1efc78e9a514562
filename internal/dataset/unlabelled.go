package dataset

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Unlabelled are a file's rows in the features of a training table.
type Unlabelled struct {
	Rows  [][]float64 // NaN is a missing cell
	Notes []string

	origins  []int32
	testFrom int
}

// HasTestPart reports whether the source brings test rows apart from the others.
func (u *Unlabelled) HasTestPart() bool { return u.testFrom > 0 }

// Source returns a row's place among the data rows of its part, from 0.
func (u *Unlabelled) Source(row int) (place int, test bool) {
	place = int(u.origins[row])
	if u.HasTestPart() && place >= u.testFrom {
		return place - u.testFrom, true
	}
	return place, false
}

// LoadLike reads rows to be scored, and encodes them as a training table's were.
// Any label is ignored. What the user must mend is an *Error.
func (l *Loader) LoadLike(ctx context.Context, d sweep.Dataset, like *Info) (*Unlabelled, error) {
	inputs := like.Inputs()
	known := &format.Known{Names: map[string]bool{}, Words: map[string]bool{}}
	for _, word := range like.ClassNames {
		known.Words[word] = true
	}
	for _, in := range inputs {
		known.Names[format.Fold(in.Name)] = true
		for _, word := range in.Categories {
			known.Words[word] = true
		}
	}
	s, d, err := l.readSheet(ctx, d, known)
	if err != nil {
		return nil, err
	}
	columns, err := s.match(d, like.encoding(), inputs)
	if err != nil && like.encoding().Transposed && !d.Transpose {
		return nil, fmt.Errorf("%w\n  the training data had a column for each sample; if this file does too, add --transpose", err)
	}
	if err != nil {
		return nil, err
	}
	features := make([]feature, len(inputs))
	for i, in := range inputs {
		if features[i], err = s.follow(columns[i], in); err != nil {
			return nil, err
		}
	}
	if err := s.handleMissing(features, d.Missing); err != nil {
		return nil, err
	}
	s.info.FeatureNames = like.FeatureNames
	if err := s.checkFeatures(); err != nil {
		return nil, err
	}
	s.encode(features)
	return &Unlabelled{s.rows, s.info.Notes, s.origins, s.testFrom}, nil
}

// follow makes a column the feature that it was in training.
func (s *sheet) follow(column int, in Input) (feature, error) {
	if in.Categories != nil {
		return s.followCategories(column, in), nil
	}
	for i, row := range s.rows {
		if math.IsInf(row[column], 0) {
			return feature{}, errorf("%s: the value is infinite; fix the cell, or leave it empty", s.where(i, column))
		} else if !format.IsText(row[column]) {
			continue
		}
		cell := &value{text: s.Texts.String(row[column]), firstRow: i}
		var isBoolean bool
		if row[column], isBoolean = cell.truth(); !isBoolean {
			return feature{}, s.notANumber(column, cell, "fix the cell")
		}
	}
	return feature{column: column}, nil
}

func (s *sheet) followCategories(column int, in Input) feature {
	f := feature{column, in.Categories, map[uint64]int{}}
	alike := map[string][]int{}
	for i, category := range in.Categories {
		alike[likeness(category)] = append(alike[likeness(category)], i)
	}
	var unseen, respelt []string
	rows := 0
	for _, v := range s.values(column).all {
		// Categories are sorted by text, since one of them at least is no number.
		if i, seen := slices.BinarySearch(in.Categories, v.text); seen {
			f.places[cellKey(v.cell)] = i
		} else if like := alike[likeness(v.text)]; len(like) == 1 {
			f.places[cellKey(v.cell)] = like[0]
			respelt = append(respelt, v.text)
		} else {
			unseen = append(unseen, v.text)
			rows += v.count
		}
	}
	if respelt != nil {
		s.info.notef("%q has categories spelt otherwise than in training, which count as the same: %s", in.Name, QuoteSome(respelt))
	}
	if unseen != nil {
		s.info.notef("%q has values that training never saw in %s, which count as none of its categories: %s",
			in.Name, phrase.Count(rows, "row"), QuoteSome(unseen))
	}
	return f
}
