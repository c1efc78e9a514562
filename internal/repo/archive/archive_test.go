package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestAnyRecordsAreReadBack(t *testing.T) {
	store := Must(artifacts.Open(t.TempDir()))(t)
	rapid.Check(t, func(t *rapid.T) {
		// The sizes lie on both sides of the tail that Open fetches, and of the gap that Read spans.
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 1000, 130_000, 270_000}), 1, 8).Draw(t, "sizes")
		prefix := rapid.SampledFrom([]string{"", string(bytes.Repeat([]byte("n"), 100_000))}).Draw(t, "prefix")
		var records []archive.Record
		for i, size := range sizes {
			records = append(records, archive.Record{Name: fmt.Sprint(prefix, i), Content: bytes.Repeat([]byte{byte(i + 1)}, size)})
		}
		spans := Must(archive.Write(t.Context(), store, "a", records))(t)
		opened := Must(archive.Open(t.Context(), store, "a"))(t)
		if !slices.Equal(opened.Spans, spans) {
			t.Fatalf("wrote %v, and found %v", spans, opened.Spans)
		}
		numbers := rapid.SliceOf(rapid.IntRange(0, len(sizes)-1)).Draw(t, "numbers")
		for i, content := range Must(opened.Read(t.Context(), numbers...))(t) {
			if want := records[numbers[i]]; !bytes.Equal(content, want.Content) || opened.Names[numbers[i]] != want.Name {
				t.Fatalf("record %d differs", numbers[i])
			}
		}
	})
}

func TestADamagedEndIsNoticed(t *testing.T) {
	store := Must(artifacts.Open(t.TempDir()))(t)
	const record = "some bytes"
	Must(archive.Write(t.Context(), store, "a", []archive.Record{{Name: "r", Content: []byte(record)}}))(t)
	file, _, err := store.Get(t.Context(), "a")
	Check(t, err)
	defer file.Close()
	sound := Must(io.ReadAll(file))(t)
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(sound)
		if rapid.Bool().Draw(t, "cut") {
			damaged = damaged[:rapid.IntRange(0, len(sound)-1).Draw(t, "length")]
		} else {
			damaged[rapid.IntRange(len(record), len(sound)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		}
		Check(t, store.Put(t.Context(), "a", bytes.NewReader(damaged), int64(len(damaged))))
		if _, err := archive.Open(t.Context(), store, "a"); !errors.Is(err, artifacts.ErrDamaged) {
			t.Fatalf("got %v", err)
		}
	})
}
