package report

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/spelling"
)

// plane adds up a row's channels into rows of pixels. It returns nil unless the features are a whole image.
func (s *section) plane(values []float64) [][]float64 {
	const mostChannels = 4
	var height, width, channels int
	interleaved := false
	switch shape := s.info.Image; {
	case len(shape) == 2:
		height, width, channels = shape[0], shape[1], 1
	case len(shape) == 3 && shape[0] <= mostChannels:
		channels, height, width = shape[0], shape[1], shape[2]
	case len(shape) == 3 && shape[2] <= mostChannels:
		height, width, channels, interleaved = shape[0], shape[1], shape[2], true
	}
	if height*width*channels != len(values) { // as when columns were dropped
		return nil
	}
	pixels := make([]float64, height*width)
	for at, x := range values {
		if interleaved {
			pixels[at/channels] += x
		} else {
			pixels[at%len(pixels)] += x
		}
	}
	return slices.Collect(slices.Chunk(pixels, width))
}

func (s *section) importanceImages(c *config, explainer string) []figure {
	a, ch := c.explained.by[explainer], &chart.Chart{}
	if s.plane(a.overall()) == nil {
		return nil
	}
	var tiles []chart.Tile
	for class, name := range s.info.ClassNames[:min(topShown, len(s.info.ClassNames))] {
		tiles = append(tiles, chart.Tile{Label: short(name), Pixels: s.plane(a.importance[class])})
	}
	ch.Tiles(tiles)
	said := explainerWords[explainer]
	caption := fmt.Sprintf("%s, over %s: %s for each class, summed over any channels. Each image has its own scale.",
		s.describe(c), spelling.Count(len(a.seeds), "seed"), said.importance)
	if len(tiles) < len(s.info.ClassNames) {
		caption += fmt.Sprintf(" These are the first %d classes.", len(tiles))
	}
	return []figure{{ch, "pixels-" + s.method(c) + "-" + explainer, fmt.Sprintf("Pixels that %s relies on, by %s", s.method(c), said.name), caption}}
}

// localImages shows some rows above their values for their own class.
func (s *section) localImages(c *config) []figure {
	const most = 5
	e, p, classes := c.explained.example, len(s.info.FeatureNames), len(s.info.ClassNames)
	var inputs, values []chart.Tile
	for i, label := range e.Labels[:min(most, len(e.Labels))] {
		pixels := s.plane(widen(e.Inputs[i*p:][:p]))
		if pixels == nil {
			return nil
		}
		inputs = append(inputs, chart.Tile{Label: fmt.Sprint("row ", s.info.SourceRow(int(e.Rows[i]))), Pixels: pixels, Grey: true})
		values = append(values, chart.Tile{Label: short(s.info.ClassNames[label]), Pixels: s.plane(widen(e.Direct.Values[(i*classes+int(label))*p:][:p]))})
	}
	ch := &chart.Chart{}
	ch.Tiles(append(inputs, values...))
	return []figure{{ch, "local-images", "Single images explained",
		fmt.Sprintf("%s at seed %d. Above are the standardised inputs, and below their values by %s for their own class: red raises its logit, and blue lowers it.",
			s.describe(c), c.explained.exampleSeed, explainerWords[e.Explainer].name)}}
}
