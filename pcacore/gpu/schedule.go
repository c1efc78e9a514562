package gpu

import "github.com/pcsweep/pcsweep/pcacore/internal/cuda"

// Work is counted in rounds: one block staging and using one piece of a tile,
// which should take about a microsecond.
const (
	// launchRounds bounds what a block does in one launch, so that a pack can
	// be stopped within moments.
	launchRounds = 15000
	// A step longer than this gains more from many blocks than its launches cost.
	wideRounds = 300

	mostEpochs = 50 // of a stretch
	// scoreRows is the most held-out rows in a unit: a multiple of the 8 rows
	// that the processor adds at once.
	scoreRows = 512
)

// schedule says how a pack's epochs are cut into launches. source/layout.cuh
// explains units and phases.
type schedule struct {
	// spread gives a trial many blocks and each phase a launch. Otherwise a trial
	// has one block, and a launch runs up to `units` units.
	spread bool
	units  int
	// stretch is the number of epochs between visits of the host.
	stretch int

	depth, epochUnits int
	// batches is the most units that train. The others have no phase after the loss.
	batches int
	// blocks is the most tiles that a trial has in each kind of phase.
	blocks blocks
}

type blocks struct{ train, score, update int }

// blocksFor gives each trial blocks enough for its widest layer's outputs on some rows. The
// tiles are the largest that leave no multiprocessor idle, since small ones load more for each sum.
func blocksFor(trials []Trial, rows func(*Trial) int, multiprocessors int) (blocks int) {
	for _, tile := range cuda.Tiles {
		for i := range trials {
			down := portions(rows(&trials[i]), tile.Rows)
			for _, l := range trials[i].Network {
				blocks = max(blocks, down*portions(l.Out, tile.Columns))
			}
		}
		if len(trials)*blocks >= multiprocessors {
			break
		}
	}
	return blocks
}

func tiles(m, n int) int { return portions(m, cuda.TileSide) * portions(n, cuda.TileSide) }

func rounds(m, n, k int) int { return tiles(m, n) * (portions(k, cuda.TileTerms) + 1) }

func newSchedule(trials []Trial, multiprocessors int) (s schedule) {
	var longestUnit, longestStep, longestEpoch int
	for i := range trials {
		t := &trials[i]
		var step, score, scoreUnits, updateTiles int
		for at, l := range t.Network {
			terms := lead(l) + l.In
			step += rounds(t.batchRows(), l.Out, terms) + rounds(terms, l.Out, t.batchRows()) + min(at, 1)*rounds(t.batchRows(), l.In, l.Out)
			score += rounds(t.scoreRows(), l.Out, terms)
			updateTiles += tiles(terms, l.Out)
		}
		s.blocks.update = max(s.blocks.update, updateTiles)
		for set := 1; set < len(t.Sets); set++ {
			scoreUnits += portions(t.rows(set), scoreRows)
		}
		s.depth, s.batches = max(s.depth, len(t.Network)), max(s.batches, t.batches())
		s.epochUnits = max(s.epochUnits, 1+t.batches()+scoreUnits+1)
		longestStep = max(longestStep, step)
		longestUnit = max(longestUnit, step, score)
		longestEpoch = max(longestEpoch, t.batches()*step+scoreUnits*score)
	}
	// Two blocks fit on a multiprocessor, so that many trials fill the device by themselves.
	s.spread = longestUnit > launchRounds || longestStep > wideRounds && len(trials) < 2*multiprocessors
	s.blocks.train = blocksFor(trials, (*Trial).batchRows, multiprocessors)
	s.blocks.score = blocksFor(trials, (*Trial).scoreRows, multiprocessors)
	s.stretch = min(max(launchRounds/longestEpoch, 1), mostEpochs)
	s.units = s.stretch * s.epochUnits
	if longestEpoch > launchRounds {
		s.units = max(launchRounds/longestUnit, 1)
	}
	return s
}

func (t *Trial) scoreRows() (rows int) {
	for set := 1; set < len(t.Sets); set++ {
		rows = max(rows, min(t.rows(set), scoreRows))
	}
	return rows
}

// phases calls launch for each phase of a spread unit. Any number of blocks is
// right, since they take tiles in turn; more than there are tiles only idle.
func (s *schedule) phases(unit int, launch func(phase, blocks int)) {
	if unit == 0 || unit == s.epochUnits-1 {
		launch(0, 1)
		return
	}
	blocks := s.blocks.train
	trains := unit <= s.batches
	if !trains {
		blocks = s.blocks.score
	}
	for phase := range s.depth {
		launch(phase, blocks)
	}
	launch(s.depth, 1)
	if trains {
		for phase := s.depth + 1; phase < 2*s.depth; phase++ {
			launch(phase, blocks)
		}
		launch(2*s.depth, s.blocks.update)
	}
}
