package artifacts_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestAnyRecordIsReadBackAndAnyDamageNoticed(t *testing.T) {
	values := rapid.OneOf(
		rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.SliceOf(rapid.Byte()).AsAny(),
		rapid.SliceOf(rapid.Int32()).AsAny(), rapid.SliceOf(rapid.Int64()).AsAny(),
		rapid.SliceOf(rapid.Float32()).AsAny(), rapid.SliceOf(rapid.Float64()).AsAny(),
	)
	rapid.Check(t, func(r *rapid.T) {
		want := artifacts.Bundle(rapid.MapOf(rapid.String(), values).Draw(r, "bundle"))
		content := Must(artifacts.EncodeRecord("key", want))(r)
		if got := Must(artifacts.DecodeRecord("key", content))(r); !reflect.DeepEqual(got, want) {
			r.Fatalf("got %v", got)
		}
		_, err := artifacts.DecodeRecord("another key", content)
		wantError(t, err, artifacts.ErrDamaged)

		content[rapid.IntRange(0, len(content)-1).Draw(r, "damaged byte")] ^= 1
		_, err = artifacts.DecodeRecord("key", content)
		wantError(t, err, artifacts.ErrDamaged)
	})
}
