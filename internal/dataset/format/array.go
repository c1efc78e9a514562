package format

import (
	"errors"
	"fmt"
	"io"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// element describes how an array's numbers are stored.
type element struct {
	size   int
	decode func([]byte) float64
}

func pixel(b []byte) float64 { return float64(b[0]) / 255 }

const scaledNote = "scaled the pixels from 0–255 to 0–1"

// setShape takes an array's first dimension as its rows, and flattens the others.
func (f *Frame) setShape(shape []int) error {
	width := 1.0
	for _, size := range shape[1:] {
		width *= float64(size)
	}
	if shape[0] < 1 || width < 1 {
		return Errorf("%s has no data", f.File)
	}
	if len(shape) > 2 {
		f.Image = shape[1:]
	}
	f.Width = int(min(width, MaxColumns))
	f.Unlabelled = len(shape) > 2
	return f.checkSize(float64(shape[0]), width)
}

func (f *Frame) readArray(r io.Reader, rows int, e element) error {
	buffer := make([]byte, f.Width*e.size)
	for i := range rows {
		if _, err := io.ReadFull(r, buffer); err != nil {
			return readError(fmt.Sprintf("%s of %d", f.Where(i), rows), noEOF(err))
		}
		row, err := f.addRow()
		if err != nil {
			return err
		}
		for j := range row {
			row[j] = e.decode(buffer[j*e.size:])
		}
	}
	return nil
}

// expectEnd also makes a compressed stream check its checksum.
func expectEnd(r io.Reader, f *Frame) error {
	if n, err := io.CopyN(io.Discard, r, 1); n > 0 {
		return Errorf("%s goes on after the %s that its header announces", f.File, phrase.Count(len(f.Rows), "row"))
	} else if !errors.Is(err, io.EOF) {
		return readError(f.File, err)
	}
	return nil
}
