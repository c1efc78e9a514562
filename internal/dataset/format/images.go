package format

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// The element types of IDX, by their code. All are big-endian.
var idxElements = map[byte]element{
	0x08: {1, func(b []byte) float64 { return float64(b[0]) }},
	0x09: {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	0x0b: {2, func(b []byte) float64 { return float64(int16(binary.BigEndian.Uint16(b))) }},
	0x0c: {4, func(b []byte) float64 { return float64(int32(binary.BigEndian.Uint32(b))) }},
	0x0d: {4, func(b []byte) float64 { return widen(math.Float32frombits(binary.BigEndian.Uint32(b))) }},
	0x0e: {8, func(b []byte) float64 { return binaryNumber(math.Float64frombits(binary.BigEndian.Uint64(b))) }},
}

func isIDX(head []byte) bool {
	return len(head) >= 8 && head[0] == 0 && head[1] == 0 && idxElements[head[2]].size > 0 && head[3] >= 1 && head[3] <= 4
}

// readIDX reads an array of MNIST's kind. Its labels are in a file of their own.
func readIDX(in *input, f *Frame, _ Options) error {
	f.Format = "IDX"
	if !isIDX(in.head()) {
		return Errorf("%s does not start as an IDX file does", f.File)
	}
	var magic [4]byte
	_, _ = io.ReadFull(in, magic[:]) // head has seen them
	sizes := make([]uint32, magic[3])
	if err := binary.Read(in, binary.BigEndian, sizes); err != nil {
		return readError(f.File, noEOF(err))
	}
	shape := make([]int, len(sizes))
	for i, size := range sizes {
		shape[i] = int(size)
	}
	e := idxElements[magic[2]]
	if err := f.setShape(shape); err != nil {
		return err
	}
	if magic[2] == 0x08 && f.Image != nil {
		e.decode = pixel
		f.notef(scaledNote)
	}
	if err := f.readArray(in, shape[0], e); err != nil {
		return err
	}
	return expectEnd(in, f)
}

// A CIFAR-10 record is a label byte, then a red, a green and a blue plane of 32 × 32.
const (
	cifarPixels  = 3 * 32 * 32
	cifarRecord  = 1 + cifarPixels
	cifarClasses = 10
)

// isCIFAR looks for a valid label at the start of each record, in what is no text.
func isCIFAR(head []byte) bool {
	for at := 0; at < len(head); at += cifarRecord {
		if head[at] >= cifarClasses {
			return false
		}
	}
	return len(head) >= cifarRecord && isBinary(head)
}

func readCIFAR(in *input, f *Frame, _ Options) error {
	f.Format = "CIFAR records"
	f.Width = cifarRecord
	f.Label = cifarPixels
	f.Image = []int{3, 32, 32}
	f.notef(scaledNote)
	var record [cifarRecord]byte
	for {
		if _, err := io.ReadFull(in, record[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return readError(f.Where(len(f.Rows)), err)
		}
		if record[0] >= cifarClasses {
			return Errorf("%s: the label %d is not one of CIFAR-10's", f.Where(len(f.Rows)), record[0])
		}
		row, err := f.addRow()
		if err != nil {
			return err
		}
		for j := range cifarPixels {
			row[j] = pixel(record[1+j:])
		}
		row[f.Label] = float64(record[0])
	}
}
