package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/scheduler/simulation"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const (
	races     = 200
	raceSlots = 16
)

// grid has each configuration's loss at each of its seeds.
type grid [][]float64

// measureRaces draws some of a grid's seeds again and again, and sets a race on those beside the full grid.
func measureRaces(file string) error {
	names, grids, err := readGrids(file)
	if err != nil {
		return err
	}
	fmt.Println("| Data | Seeds | The grid's winner | Or one not told from it | Trials |\n|---|---|---|---|---|")
	for _, name := range names {
		for _, seeds := range []int{10, 20} {
			var same, alike, share float64
			for repeat := range races {
				drawn := grids[name].draw(seeds, rand.New(rand.NewPCG(uint64(repeat), 0)))
				found, trials, err := drawn.race(repeat)
				if err != nil {
					return err
				}
				winner := drawn.winner(func(int) bool { return true })
				if found == winner {
					same += 100.0 / races
				}
				// The plain paired t-test tells more pairs apart than the corrected one.
				if found == winner || !(stats.Compare(drawn[found], drawn[winner], 0).P < 0.05) {
					alike += 100.0 / races
				}
				share += 100 * float64(trials) / float64(seeds*len(drawn)) / races
			}
			fmt.Printf("| %s | %d | %.1f%% | %.1f%% | %.1f%% |\n", name, seeds, same, alike, share)
		}
	}
	return nil
}

// readGrids takes the error on validation rows as the loss.
func readGrids(file string) (names []string, grids map[string]grid, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	var rows []struct {
		Dataset  string  `json:"dataset"`
		Config   string  `json:"config_id"`
		Accuracy float64 `json:"validation_accuracy"`
	}
	if err := json.Unmarshal(content, &rows); err != nil {
		return nil, nil, err
	}
	grids = map[string]grid{}
	for i, row := range rows {
		g := grids[row.Dataset]
		if g == nil {
			names = append(names, row.Dataset)
		}
		if i == 0 || row.Config != rows[i-1].Config {
			g = append(g, nil)
		}
		g[len(g)-1] = append(g[len(g)-1], 1-row.Accuracy)
		grids[row.Dataset] = g
	}
	return names, grids, nil
}

func (g grid) draw(seeds int, random *rand.Rand) (drawn grid) {
	chosen := random.Perm(len(g[0]))[:seeds]
	for _, losses := range g {
		var some []float64
		for _, seed := range chosen {
			some = append(some, losses[seed])
		}
		drawn = append(drawn, some)
	}
	return drawn
}

func (g grid) winner(eligible func(int) bool) int {
	sums := slices.Repeat([]float64{math.Inf(1)}, len(g))
	for i, losses := range g {
		if eligible(i) {
			sums[i] = floats.Sum(losses)
		}
	}
	return floats.MinIdx(sums)
}

// race runs on slots with trials of uneven length.
func (g grid) race(repeat int) (winner, trials int, err error) {
	spec, err := parse("seeds: %d\nsearch: {race: true}\nparams: {n: {from: 0, to: %d, step: 1}}", len(g[0]), len(g)-1)
	if err != nil {
		return 0, 0, err
	}
	random := rand.New(rand.NewPCG(uint64(repeat), 1))
	seeds := make([]int, len(g))
	pool := simulation.Pool{
		Slots: func(float64) int { return raceSlots },
		Train: func(item scheduler.Item, _ scheduler.Rivals) (*trial.Outcome, float64) {
			n := item.Params.Int("n")
			seeds[n]++
			return &trial.Outcome{Trial: item.ID, Status: trial.OK, Score: &g[n][item.Seed]}, math.Exp(random.NormFloat64())
		},
		Delay: func(decide func()) float64 {
			decide()
			return storeSeconds
		},
	}
	trials = simulation.Start(scheduler.New(spec, sweep.Data{}), pool, nil).Finish().Trained
	return g.winner(func(n int) bool { return seeds[n] == len(g[n]) }), trials, nil
}
