package explanations

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// image is the layout of a row that holds pixels.
type image struct {
	height, width, channels int
	channelsLast            bool
}

// imageOf reports false unless the features are a whole image, which they are not if columns were dropped.
func imageOf(info *dataset.Info) (image, bool) {
	const mostChannels = 4
	var im image
	switch shape := info.Image; {
	case len(shape) == 2:
		im = image{height: shape[0], width: shape[1], channels: 1}
	case len(shape) == 3 && shape[0] <= mostChannels:
		im = image{channels: shape[0], height: shape[1], width: shape[2]}
	case len(shape) == 3 && shape[2] <= mostChannels:
		im = image{height: shape[0], width: shape[1], channels: shape[2], channelsLast: true}
	}
	return im, im.height*im.width*im.channels == len(info.FeatureNames)
}

// pixels adds up a row's channels, and returns the image's lines.
func (im image) pixels(values []float64) [][]float64 {
	sums := make([]float64, im.height*im.width)
	for i, x := range values {
		if im.channelsLast {
			sums[i/im.channels] += x
		} else {
			sums[i%len(sums)] += x
		}
	}
	return slices.Collect(slices.Chunk(sums, im.width))
}

func importanceImages(e *explained, explainer string) []report.Figure {
	info := e.Section.Info
	im, ok := imageOf(info)
	if !ok {
		return nil
	}
	sum := e.by[explainer]
	var tiles []chart.Tile
	for class := range min(topShown, len(outputsOf(info))) {
		tiles = append(tiles, chart.Tile{Label: Shorten(outputsOf(info)[class]), Pixels: im.pixels(sum.byClass[class])})
	}
	ch := &chart.Chart{}
	ch.Tiles(tiles)

	words := wordsFor(e.Section.Info, explainer)
	caption := fmt.Sprintf("%s, over %s: %s for each class, summed over any channels. Each image has its own scale.",
		e.Describe(), phrase.Count(len(sum.seeds), "seed"), words.importance)
	if len(tiles) < len(outputsOf(info)) {
		caption += fmt.Sprintf(" These are the first %d classes.", len(tiles))
	}
	return []report.Figure{{
		Chart:   ch,
		Name:    "pixels-" + e.Method + "-" + explainer,
		Title:   fmt.Sprintf("Pixels that %s relies on, by %s", e.Method, words.name),
		Caption: caption,
	}}
}

// localImages shows some rows above their values for their own class.
func localImages(e *explained) []report.Figure {
	const most = 5
	info := e.Section.Info
	im, ok := imageOf(info)
	if !ok {
		return nil
	}
	features := len(info.FeatureNames)
	var above, below []chart.Tile
	for i := range min(most, len(e.example.Rows)) {
		row := info.SourceRow(int(e.example.Rows[i]))
		inputs := view.Float64s(e.example.Inputs[i*features:][:features])
		above = append(above, chart.Tile{Label: fmt.Sprint("row ", row), Pixels: im.pixels(inputs), Grey: true})
		class := outputsOf(info)[ownOutput(info, e.example, i)]
		below = append(below, chart.Tile{Label: Shorten(class), Pixels: im.pixels(e.ownClassValues(i))})
	}
	ch := &chart.Chart{}
	ch.Tiles(append(above, below...))
	return []report.Figure{{
		Chart: ch, Name: "local-images", Title: "Single images explained",
		Caption: fmt.Sprintf("%s at seed %d. Above are the standardised inputs, and below their values by %s for their own class: red raises its logit, and blue lowers it.",
			e.Describe(), e.exampleSeed, wordsFor(e.Section.Info, e.example.Explainer).name),
	}}
}
