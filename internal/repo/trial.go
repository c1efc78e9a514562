package repo

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Place is a trial as one data set of one run has it. A trial's id covers no
// names, so they may differ from place to place.
type Place struct {
	sweep.Trial
	Run     *Run
	Dataset int // among the run's
	Info    *dataset.Info
}

// Result returns the trial's result in its run, or nil if it is unfinished.
func (l *Repo) Result(ctx context.Context, p Place) (*trial.Result, error) {
	part, err := l.Part(ctx, p.Run, p.Info)
	if err != nil {
		return nil, err
	}
	results, err := part.Results(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

var trialPrefix = regexp.MustCompile(`^[0-9a-f]{1,32}$`)

// No two ids share this many digits, so one match ends the search.
const conclusiveDigits = 16

// FindTrial returns the latest place of the project's one trial whose id has the
// prefix, whether or not it is finished. If there is none, or several, the error
// is an ErrUnknown.
func (l *Repo) FindTrial(ctx context.Context, project, prefix string) (found Place, err error) {
	const listed = "`pcsweep results NAME --table trials` lists a sweep's ids"
	prefix = strings.ToLower(prefix)
	if !trialPrefix.MatchString(prefix) {
		return found, fmt.Errorf("%w trial %.40q: give an id or its start, in hexadecimal digits; %s", ErrUnknown, prefix, listed)
	}
	var ids []string
	for place, err := range l.Places(ctx, project, prefix) {
		if err != nil || len(prefix) >= conclusiveDigits {
			return place, err
		}
		if ids == nil {
			found = place
		}
		const enough = 4
		if !slices.Contains(ids, place.ID) {
			ids = append(ids, place.ID)
			if len(ids) == enough {
				break
			}
		}
	}
	switch len(ids) {
	case 0:
		return found, fmt.Errorf("%w trial %q in project %q of the store %s; %s", ErrUnknown, prefix, project, l.Store, listed)
	case 1:
		return found, nil
	}
	return Place{}, ambiguous{fmt.Errorf("%q is ambiguous: several trials start with it, such as %s; give more digits", prefix, phrase.Some(ids))}
}

// ambiguous is an ErrUnknown that does not say so.
type ambiguous struct{ error }

func (ambiguous) Is(target error) bool { return target == ErrUnknown }

// Places yields the places of the project's trials whose ids have the prefix,
// from the latest run back. A grid's ids follow from its sweep, so only a search's journal is read.
func (l *Repo) Places(ctx context.Context, project, prefix string) iter.Seq2[Place, error] {
	return func(yield func(Place, error) bool) {
		runs, err := l.latestFirst(ctx, project)
		// The first run is read alone, since it is most often the one.
		const runsAtOnce = 16
		for size := 1; len(runs) > 0 && err == nil; size = runsAtOnce {
			some := runs[:min(size, len(runs))]
			runs = runs[len(some):]
			var places [][]Place
			places, err = parallel.Map(some, func(run protocol.Run) ([]Place, error) { return l.placesIn(ctx, run, prefix) })
			if err != nil {
				break
			}
			for _, place := range slices.Concat(places...) {
				if !yield(place, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Place{}, err)
		}
	}
}

func (l *Repo) latestFirst(ctx context.Context, project string) (runs []protocol.Run, err error) {
	names, err := l.Sweeps(ctx, project)
	for _, name := range names {
		ids, err := l.RunIDs(ctx, project, name)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			runs = append(runs, protocol.Run{Project: project, Name: name, ID: id})
		}
	}
	slices.SortFunc(runs, func(a, b protocol.Run) int { return strings.Compare(b.ID, a.ID) })
	return runs, err
}

func (l *Repo) placesIn(ctx context.Context, at protocol.Run, prefix string) (places []Place, err error) {
	run, err := readOptional[Run](ctx, l, artifacts.Run(at.Project, at.Name, at.ID).Manifest())
	if run == nil {
		return nil, err
	}
	infos, err := l.Infos(ctx, run)
	if err != nil {
		return nil, err
	}
	for i, info := range infos {
		if info == nil {
			continue
		}
		state := scheduler.New(run.Spec, info.Data)
		if run.Spec.Search != nil {
			part, err := l.Part(ctx, run, info)
			if err != nil {
				return nil, err
			}
			state = part.State
		}
		addMatches := func(rows []scheduler.Row) {
			for _, row := range rows {
				if strings.HasPrefix(row.ID, prefix) {
					places = append(places, Place{row.Stored, run, i, info})
				}
			}
		}
		for rows := range state.Rows() {
			addMatches(rows)
		}
		_, fresh := state.Confirmation()
		addMatches(fresh)
	}
	return places, ctx.Err()
}
