package trial_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/trial"
)

// Few ids, so that they meet again. Two differ only in case, and one is no id at all.
var someIDs = rapid.SampledFrom([]string{strings.Repeat("ab", 16), strings.Repeat("AB", 16), strings.Repeat("07", 16), strings.Repeat("0", 32), "x"})

var outcomes = rapid.Custom(func(r *rapid.T) *trial.Outcome {
	o := &trial.Outcome{
		Trial:  someIDs.Draw(r, "id"),
		Status: rapid.SampledFrom([]trial.Status{trial.OK, trial.OK, trial.Diverged, trial.Failed, trial.Stopped}).Draw(r, "status"),
		Score:  rapid.Ptr(rapid.Float64Range(-1e300, 1e300), true).Draw(r, "score"),
		Reused: rapid.Bool().Draw(r, "reused"),
	}
	o.Segment = rapid.SampledFrom([]string{"", "one", "two"}).Draw(r, "segment")
	o.Offset = rapid.Int64Range(0, 1<<33).Draw(r, "offset")
	o.Length = rapid.Int64Range(0, 1<<33).Draw(r, "length")
	// A field that is added to Outcome and not to packing is lost here.
	fields := reflect.ValueOf(o).Elem()
	switch field := fields.Field(rapid.IntRange(0, fields.NumField()-1).Draw(r, "field")); {
	case !field.IsZero():
	case field.Kind() == reflect.Bool:
		field.SetBool(true)
	case field.Kind() == reflect.Int:
		field.SetInt(3)
	case field.Kind() == reflect.String:
		field.SetString("text")
	case field.Kind() == reflect.Slice:
		field.Set(reflect.MakeSlice(field.Type(), 1, 1))
	case field.Kind() == reflect.Map:
		field.Set(reflect.ValueOf(map[string]float64{"size": 2}))
	}
	return o
})

func TestOutcomesBehaveAsAMap(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var set trial.Outcomes
		want := map[string]*trial.Outcome{}
		for _, o := range rapid.SliceOf(outcomes).Draw(r, "outcomes") {
			set.Set(o)
			want[o.Trial] = o
			if rapid.Bool().Draw(r, "delete") {
				id := someIDs.Draw(r, "deleted")
				set.Delete(id)
				delete(want, id)
			}
			if id := someIDs.Draw(r, "asked"); !reflect.DeepEqual(set.Get(id), want[id]) {
				r.Fatalf("%s has %+v, want %+v", id, set.Get(id), want[id])
			}
		}
		got := map[string]*trial.Outcome{}
		for o := range set.All() {
			got[o.Trial] = o
		}
		if set.Len() != len(want) || !reflect.DeepEqual(got, want) {
			r.Fatalf("it holds %d: %v, want %v", set.Len(), slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want)))
		}
	})
}

func TestALogIsThePlainJSONListOfItsEvents(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var log trial.Log
		var events []trial.Event
		for _, o := range rapid.SliceOf(outcomes).Draw(r, "outcomes") {
			e := trial.Event{Finished: o}
			if rapid.IntRange(0, 3).Draw(r, "kind") == 0 {
				e = trial.Event{Lost: o.Trial}
			}
			log.Append(e)
			events = append(events, e)
		}
		plain, _ := json.Marshal(events)
		var written bytes.Buffer
		err := log.Encode(&written)
		own := written.Bytes()
		if err != nil || events != nil && string(own) != string(plain) {
			r.Fatalf("got %s (%v), want %s", own, err, plain)
		}
		if _, err := trial.DecodeLog(bytes.NewReader(own[:len(own)-1])); err == nil && events != nil {
			r.Fatalf("a list without its end was read")
		}
		for _, text := range [][]byte{own, plain} {
			read, err := trial.DecodeLog(bytes.NewReader(text))
			if err != nil || !reflect.DeepEqual(slices.Collect(read.All()), events) {
				r.Fatalf("%s reads differently (%v)", text, err)
			}
		}
	})
}
