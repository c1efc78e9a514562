// Package dataset turns files, the catalogue and generators into tables of
// features and labels, and splits them.
package dataset

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
)

// Error is a fault in the data, or in how the sweep describes it.
type Error = format.Error

var errorf = format.Errorf

// Table is all that a trial's result depends on. It holds no names.
type Table struct {
	Rows    [][]float64 // NaN is a missing cell
	Labels  []int32
	Classes int
	// Targets stands in for Labels where the label is a measurement.
	Targets []float64
	// Groups numbers each row's group in order of appearance, or is nil.
	Groups []int32
	// TestFrom is the first row of the table's own test part, or 0.
	TestFrom int
}

// Features is the number of columns.
func (t *Table) Features() int { return len(t.Rows[0]) }

// Len is the number of rows, also in a table without its cells.
func (t *Table) Len() int { return max(len(t.Labels), len(t.Targets)) }

// Label returns a row's class number or target as text.
func (t *Table) Label(row int) string {
	if t.Targets != nil {
		return strconv.FormatFloat(t.Targets[row], 'g', -1, 64)
	}
	return strconv.Itoa(int(t.Labels[row]))
}

// Hash identifies the table, however it was saved.
func (t *Table) Hash() string {
	h := sha256.New()
	w := bufio.NewWriterSize(h, 1<<16)
	fmt.Fprintf(w, "table rows=%d features=%d classes=%d groups=%d test=%d\n", len(t.Rows), t.Features(), t.Classes, len(t.Groups), t.TestFrom)
	var cells []byte
	for _, row := range t.Rows {
		cells = cells[:0]
		for _, x := range row {
			cells = binary.LittleEndian.AppendUint64(cells, canonicalBits(x))
		}
		_, _ = w.Write(cells) // a hash takes everything
	}
	_ = binary.Write(w, binary.LittleEndian, t.Labels)
	_ = binary.Write(w, binary.LittleEndian, t.Groups)
	_ = binary.Write(w, binary.LittleEndian, t.Targets)
	_ = w.Flush()
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// canonicalBits makes -0 one with 0, and all NaNs one.
func canonicalBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}
