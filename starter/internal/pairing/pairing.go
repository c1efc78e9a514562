package pairing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
	"github.com/pcsweep/pcsweep/starter/internal/choose"
)

// Entry is a side's winner on one data set and problem.
type Entry struct {
	*Side
	*choose.Winner
}

// Comparison is an entry's score minus its baseline's, over the splits that both have.
type Comparison struct {
	Entry, Baseline    Entry
	Mean, BaselineMean float64
	stats.Comparison
	// Corrects is set if the splits overlap, so that the corrected test is not the plain one.
	Corrects bool
}

// Result is what Compare finds.
type Result struct {
	Comparisons []Comparison
	// Notes tell of what could not be paired, and of what may bias the rest.
	Notes []string
}

func (r *Result) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// Compare compares each further side with the first. It returns an Error if one has nothing to pair.
func Compare(ctx context.Context, sides []*Side) (*Result, error) {
	r := &Result{}
	for _, side := range sides[1:] {
		var causes []string
		for _, w := range side.Winners {
			err := r.add(ctx, Entry{side, w}, sides[0])
			if _, unpaired := errors.AsType[Error](err); unpaired {
				causes = append(causes, err.Error())
			} else if err != nil {
				return nil, err
			}
		}
		if len(causes) == len(side.Winners) {
			return nil, errorf("%s cannot be paired with %s: %s", side.Name, sides[0].Name, strings.Join(slices.Compact(causes), "\n  and "))
		}
		for _, cause := range causes {
			r.notef("Left out: %s.", cause)
		}
	}
	// The sides' rows on one data set and problem belong together.
	place := func(c Comparison) int { return slices.Index(sides[0].Winners, c.Baseline.Winner) }
	slices.SortStableFunc(r.Comparisons, func(a, b Comparison) int { return place(a) - place(b) })
	return r, nil
}

func (r *Result) add(ctx context.Context, entry Entry, first *Side) error {
	baseline, err := counterpart(entry, first)
	if err != nil {
		return err
	}
	scores, err := entry.scores(ctx, entry.Winner)
	if err != nil {
		return err
	}
	baselineScores, err := baseline.scores(ctx, baseline.Winner)
	if err != nil {
		return err
	}
	pairs := pair(scores, baselineScores)
	if pairs == nil {
		return errorf("on %s, no two of their trials were scored on the same rows: %s, and %s; run both with the same `split` and `seeds`",
			entry.Info.Name, entry.describeSplit(), baseline.describeSplit())
	}
	r.Comparisons = append(r.Comparisons, test(entry, baseline, pairs))
	r.warn(entry, baseline, len(pairs))
	return nil
}

// counterpart returns the first side's winner on the same data and problem. A data set's name counts only among equal ones.
func counterpart(e Entry, first *Side) (Entry, error) {
	var found *choose.Winner
	var hasData, hasName bool
	for _, w := range first.Winners {
		sameData := w.Info.Data.Hash == e.Info.Data.Hash
		hasData = hasData || sameData
		hasName = hasName || w.Info.Name == e.Info.Name
		if sameData && w.Problem == e.Problem && (found == nil || w.Info.Name == e.Info.Name) {
			found = w
		}
	}
	switch {
	case found != nil:
		return Entry{first, found}, nil
	case hasData && e.Problem == "":
		return Entry{}, errorf("%s has no result on %s as it is, undisturbed", first.Name, e.Info.Name)
	case hasData:
		return Entry{}, errorf("%s has no result on %s at %s", first.Name, e.Info.Name, e.Problem)
	case e.Spec.HasNoData() || first.Tables.Source.Run.Spec.HasNoData():
		return Entry{}, errorf("one of them has no `datasets`, so its splits are unknown; name the data there, and let the program read {data}")
	case hasName:
		return Entry{}, errorf("their data sets named %s differ in rows, features or labels; `pcsweep data inspect` shows how a file is read", e.Info.Name)
	}
	return Entry{}, errorf("%s has no data set with the content of %s", first.Name, e.Info.Name)
}

// pair matches scores on the same rows. Where several have those, as with a fixed test set, equal seeds go together.
func pair(a, b []score) (pairs [][2]score) {
	a = slices.Clone(a)
	b = slices.Clone(b)
	for _, needsSeed := range []bool{true, false} {
		a = slices.DeleteFunc(a, func(x score) bool {
			i := slices.IndexFunc(b, func(y score) bool { return y.rows == x.rows && (y.seed == x.seed || !needsSeed) })
			if i >= 0 {
				pairs = append(pairs, [2]score{x, b[i]})
				b = slices.Delete(b, i, i+1)
			}
			return i >= 0
		})
	}
	return pairs
}

func test(entry, baseline Entry, pairs [][2]score) Comparison {
	var values [2][]float64
	var ratio float64
	for i, e := range []Entry{entry, baseline} {
		var held view.HeldOut
		for _, p := range pairs {
			values[i] = append(values[i], p[i].value)
			held.Test += p[i].held.Test / float64(len(pairs))
			held.Validation += p[i].held.Validation / float64(len(pairs))
		}
		// Where only one side sets validation rows aside, its wider interval holds.
		ratio = max(ratio, view.RowRatio(e.Trials[0].Split, e.Info, e.Metric, held))
	}
	return Comparison{
		Entry: entry, Baseline: baseline, Corrects: ratio > 0,
		Mean:         stats.MeanInterval(values[0]).Mean,
		BaselineMean: stats.MeanInterval(values[1]).Mean,
		Comparison:   stats.Compare(values[0], values[1], ratio),
	}
}

func (r *Result) warn(entry, baseline Entry, pairs int) {
	if entry.Spec.HasNoData() {
		r.notef("The sweeps name no data, so their trials are paired by seed. That is sound only if a seed gives both programs the same split.")
	}
	if entry.Trials[0].Split.Validation != baseline.Trials[0].Split.Validation {
		r.notef("%s and %s set different shares aside for validation, so they train on different rows.", baseline.Name, entry.Name)
	}
	if pairs == 1 {
		r.notef("One pair gives no interval; raise `seeds` in both sweeps.")
	}
	for _, e := range []Entry{baseline, entry} {
		if unpaired := len(e.Trials) - pairs; unpaired > 0 {
			r.notef("On %s, %d of the %d seeds of %s have no score or no partner, and are left out.", e.Info.Name, unpaired, len(e.Trials), e.Name)
		}
		if e.Among > 1 && e.Spec.Metric == e.Metric {
			r.notef("The winner of %s was chosen by %s too, which flatters it; rank on validation rows and compare on test rows.", e.Name, e.Metric)
		}
	}
}

func (e Entry) describeSplit() string {
	var seeds []string
	for _, t := range e.Trials {
		seeds = append(seeds, fmt.Sprint(t.Seed))
	}
	text := fmt.Sprintf("%s has the seeds %s", e.Name, phrase.Some(seeds))
	if e.Info.Data.Kind == sweep.Tabular {
		text += fmt.Sprintf(" with the split {%s}", e.Trials[0].Split)
	}
	return text
}
