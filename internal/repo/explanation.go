package repo

import (
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// Explanation is what one explainer found in one model.
type Explanation struct {
	// Rows are the explained rows' places in the table, Labels their classes,
	// and Inputs their standardised features.
	Rows, Labels []int32
	Inputs       []float32
	Direct       Attribution
	// Indirect goes through the components, and is nil unless the model has fixed ones.
	Indirect *Attribution
	// Distance is that of Indirect from Direct, and Map is features × components, averaged over classes.
	Distance float64
	Map      []float32
}

// Attribution shares a model's outputs among its features.
type Attribution struct {
	// Importance is classes × features, and Overall is each feature's for all classes.
	Importance, Overall []float64
	// Values is rows × classes × features, or empty.
	Values []float32
	// Drops holds, for each class, the fall in its probability without its top 1, 2, … features.
	// It is NaN for a class without test rows, and beyond the number of features.
	Drops []float64
}

// DropsPerClass is the length of each class's part of Drops.
const DropsPerClass = 5

func (a *Attribution) put(b artifacts.Bundle, prefix string) {
	b[prefix+"importance"] = a.Importance
	b[prefix+"overall"] = a.Overall
	b[prefix+"values"] = a.Values
	b[prefix+"drops"] = a.Drops
}

func getAttribution(b artifacts.Bundle, prefix string) Attribution {
	return Attribution{
		Importance: artifacts.Field[[]float64](b, prefix+"importance"),
		Overall:    artifacts.Field[[]float64](b, prefix+"overall"),
		Values:     artifacts.Field[[]float32](b, prefix+"values"),
		Drops:      artifacts.Field[[]float64](b, prefix+"drops"),
	}
}

const indirectPrefix = "indirect."

// Explanation returns the explanation with an id. If there is none that serves
// the run, damaged says whether there once was.
func (r *Records) Explanation(ctx context.Context, id string) (e *Explanation, damaged bool, err error) {
	records, err := r.loadKeys(ctx, segment.Explanation.Key(id))
	if err != nil {
		return nil, false, err
	}
	b := records[0].bundle
	if b == nil {
		return nil, records[0].spoilt != nil, nil
	}
	e = &Explanation{
		Rows:   artifacts.Field[[]int32](b, "rows"),
		Labels: artifacts.Field[[]int32](b, "labels"),
		Inputs: artifacts.Field[[]float32](b, "inputs"),
		Direct: getAttribution(b, ""),
		Map:    artifacts.Field[[]float32](b, indirectPrefix+"map"),
	}
	if e.Map != nil {
		e.Indirect = new(getAttribution(b, indirectPrefix))
		e.Distance = artifacts.Field[float64](b, indirectPrefix+"distance")
	}
	return e, false, nil
}

// SaveExplanation stores an explanation.
func (w *Workspace) SaveExplanation(ctx context.Context, id string, e *Explanation) error {
	b := artifacts.Bundle{runField: w.Run.ID, "rows": e.Rows, "labels": e.Labels, "inputs": e.Inputs}
	e.Direct.put(b, "")
	if e.Indirect != nil {
		e.Indirect.put(b, indirectPrefix)
		b[indirectPrefix+"map"] = e.Map
		b[indirectPrefix+"distance"] = e.Distance
	}
	return w.save(ctx, map[segment.Key]artifacts.Bundle{segment.Explanation.Key(id): b})
}
