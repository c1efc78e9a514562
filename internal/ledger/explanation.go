package ledger

import (
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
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
	b[prefix+"importance"], b[prefix+"values"], b[prefix+"drops"] = a.Importance, a.Values, a.Drops
	b[prefix+"overall"] = a.Overall
}

func getAttribution(b artifacts.Bundle, prefix string) Attribution {
	floats := func(name string) []float64 { return artifacts.Field[[]float64](b, prefix+name) }
	return Attribution{floats("importance"), floats("overall"), artifacts.Field[[]float32](b, prefix+"values"), floats("drops")}
}

const indirectPrefix = "indirect."

// Explanation returns the explanation with an id. If there is none that serves
// the run, stale says whether an object is in its place.
func (l *Ledger) Explanation(ctx context.Context, r *Run, id string) (e *Explanation, stale bool, err error) {
	b, readErr := artifacts.ReadBundle(ctx, l.Store, artifacts.ExplanationKey(id))
	if ok, err := l.Found(readErr); !ok || !r.accepts(b) {
		return nil, !errors.Is(readErr, artifacts.ErrNotFound), err
	}
	e = &Explanation{
		Rows: artifacts.Field[[]int32](b, "rows"), Labels: artifacts.Field[[]int32](b, "labels"),
		Inputs: artifacts.Field[[]float32](b, "inputs"), Direct: getAttribution(b, ""),
	}
	if e.Map = artifacts.Field[[]float32](b, indirectPrefix+"map"); e.Map != nil {
		e.Indirect, e.Distance = new(getAttribution(b, indirectPrefix)), artifacts.Field[float64](b, indirectPrefix+"distance")
	}
	return e, false, nil
}

// SaveExplanation stores an explanation, given what Explanation found before. A racer's stands.
func (l *Ledger) SaveExplanation(ctx context.Context, r *Run, id string, stale bool, e *Explanation) error {
	b := artifacts.Bundle{runField: r.ID, "rows": e.Rows, "labels": e.Labels, "inputs": e.Inputs}
	if e.Direct.put(b, ""); e.Indirect != nil {
		e.Indirect.put(b, indirectPrefix)
		b[indirectPrefix+"map"], b[indirectPrefix+"distance"] = e.Map, e.Distance
	}
	mode := artifacts.KeepFirst
	if stale {
		mode = artifacts.Replace
	}
	if err := artifacts.WriteBundle(ctx, l.Store, artifacts.ExplanationKey(id), b, mode); !errors.Is(err, artifacts.ErrExists) {
		return err
	}
	return nil
}
