package repo

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/scheduler"
)

// The board lets running trials see each other's losses, which the journal has only once they end.
// A report is an empty object named RIVAL_RUNG_LOSS, so one listing reads them all.

// PostReport puts a trial's loss at a rung on the board of its data set.
func (l *Repo) PostReport(ctx context.Context, run *Run, dataset int, id string, rung int, loss float64) error {
	name := fmt.Sprintf("%s_%d_%s", scheduler.RivalName(id), rung, strconv.FormatFloat(loss, 'x', -1, 64))
	return l.Store.Put(ctx, run.Keys().Board(dataset)+"/"+name, bytes.NewReader(nil), 0)
}

// withdrawn stands for the rung in the name of the object that takes a trial's reports back.
const withdrawn = -1

// WithdrawReports takes a trial off the board.
func (l *Repo) WithdrawReports(ctx context.Context, run *Run, dataset int, id string) error {
	return l.PostReport(ctx, run, dataset, id, withdrawn, 0)
}

// Board returns what has been posted. Of each trial it has the rungs up to the first that is missing.
func (l *Repo) Board(ctx context.Context, run *Run, dataset int) (scheduler.Rivals, error) {
	names, err := l.Store.List(ctx, run.Keys().Board(dataset))
	posted := map[string]map[int]float64{}
	for _, name := range names {
		rival, rest, _ := strings.Cut(name, "_")
		rungText, lossText, _ := strings.Cut(rest, "_")
		rung, rungErr := strconv.Atoi(rungText)
		loss, lossErr := strconv.ParseFloat(lossText, 64)
		if rungErr != nil || lossErr != nil {
			continue
		}
		if posted[rival] == nil {
			posted[rival] = map[int]float64{}
		}
		posted[rival][rung] = loss
	}
	rivals := scheduler.Rivals{}
	for rival, losses := range posted {
		if _, out := losses[withdrawn]; out {
			continue
		}
		for rung := range len(losses) {
			loss, has := losses[rung]
			if !has {
				break
			}
			rivals[rival] = append(rivals[rival], loss)
		}
	}
	return rivals, err
}
