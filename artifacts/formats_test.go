package artifacts_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestBundleRoundTrip(t *testing.T) {
	s := Must(artifacts.Open(t.TempDir()))(t)
	want := artifacts.Bundle{
		"text": "é", "empty": "", "yes": true, "no": false, "int": int64(-3), "inf": math.Inf(1), "bytes": []byte{1},
		"int32s": []int32{1, 2}, "float32s": []float32{0.1}, "float64s": []float64{0.1, 0.2, 0.3},
	}
	Check(t, artifacts.WriteBundle(t.Context(), s, "key", want, artifacts.KeepFirst))
	if got := Must(artifacts.ReadBundle(t.Context(), s, "key"))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantError(t, artifacts.WriteBundle(t.Context(), s, "key", want, artifacts.KeepFirst), artifacts.ErrExists)

	Check(t, artifacts.WriteBundle(t.Context(), s, "key", artifacts.Bundle{"none": []float64(nil)}, artifacts.Replace))
	if got := Must(artifacts.ReadBundle(t.Context(), s, "key"))(t); len(got) != 1 || len(artifacts.Field[[]float64](got, "none")) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestAnyDamageIsDetected(t *testing.T) {
	s := Must(artifacts.Open(t.TempDir()))(t)
	Check(t, artifacts.WriteBundle(t.Context(), s, "bundle", artifacts.Bundle{"x": 1.5}, artifacts.KeepFirst))
	Check(t, artifacts.WriteJSON(t.Context(), s, "json", map[string]string{"x": "<1.5>"}, artifacts.KeepFirst))
	for key, read := range map[string]func(key string) error{
		"bundle": func(key string) error { return artifacts.CheckBundle(t.Context(), s, key) },
		"json":   func(key string) error { return artifacts.ReadJSON(t.Context(), s, key, new(map[string]string)) },
	} {
		Check(t, read(key))
		whole := []byte(Must(get(t, s, key))(t))
		put(t, s, "moved", string(whole))
		wantError(t, read("moved"), artifacts.ErrDamaged)
		for i := range whole {
			flipped := slices.Clone(whole)
			flipped[i] ^= 2
			for _, content := range [][]byte{flipped, whole[:i]} {
				Check(t, errors.Join(s.Delete(t.Context(), key), s.Create(t.Context(), key, content)))
				wantError(t, read(key), artifacts.ErrDamaged)
			}
		}
	}
}

func TestTableRoundTrip(t *testing.T) {
	columns := []table.Column{
		{Name: "t", Type: table.Text}, {Name: "i", Type: table.Int}, {Name: "f", Type: table.Float},
		{Name: "b", Type: table.Bool}, {Name: "l", Type: table.Floats},
	}
	row := func(i int, null any) table.Row {
		if i%3 == 0 {
			return table.Row{nil, nil, null, nil, nil}
		}
		return table.Row{"text", int64(i), float64(i) / 2, i%2 == 0, []float64{1, float64(i)}}
	}
	for _, rows := range []int{0, 40000} {
		var file bytes.Buffer
		w := artifacts.NewTableWriter(&file, columns)
		for i := range rows {
			w.Append(row(i, math.NaN()))
		}
		Check(t, w.Close())

		r := Must(artifacts.NewTableReader(bytes.NewReader(file.Bytes())))(t)
		var kept []table.Row
		Check(t, r.Rows(func(got table.Row) error {
			kept = append(kept, slices.Clone(got))
			return nil
		}))
		if format, _ := r.Schema().Metadata().GetValue("pcsweep.format"); len(kept) != rows || !slices.Equal(r.Columns, columns) || format != "1" {
			t.Fatalf("%d rows of %v in format %q", len(kept), r.Columns, format)
		}
		for i, got := range kept {
			if !reflect.DeepEqual(got, row(i, nil)) {
				t.Fatalf("row %d is %v", i, got)
			}
		}
	}

	w := artifacts.NewTableWriter(new(bytes.Buffer), columns[:1])
	if w.Append(table.Row{1.5}); w.Close() == nil {
		t.Error("a number went into a text column")
	}
}
