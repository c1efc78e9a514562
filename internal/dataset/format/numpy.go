package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/apache/arrow/go/v17/arrow/float16"
)

// readNPY reads one array. npyio parses the header; the elements are streamed
// here, since it would hold them all a second time.
func readNPY(in *input, f *Frame, o Options) error {
	f.Format = "NumPy"
	return throughLibrary(f, func() error {
		header, err := npyHeader(in, f)
		if err != nil {
			return err
		}
		shape := header.Descr.Shape
		dtype := strings.Trim(header.Descr.Type, "'")
		e, err := npyElement(f, dtype, newCellParser(o.Texts, '.'))
		if err != nil {
			return err
		}
		if o.Known != nil && len(shape) == 1 && len(o.Known.Names) > 1 {
			shape = []int{1, shape[0]} // as X[0] is saved
		}
		if err := f.setShape(shape); err != nil {
			return err
		}
		if strings.HasSuffix(dtype, "u1") && f.Image != nil {
			e.decode = pixel
			f.notef(scaledNote)
		}
		if header.Descr.Fortran && len(shape) > 1 {
			err = f.readColumnMajor(in, shape, e)
		} else {
			err = f.readArray(in, shape[0], e)
		}
		if err != nil {
			return err
		}
		return expectEnd(in, f)
	})
}

func npyHeader(in *input, f *Frame) (npy.Header, error) {
	// npyio would allocate whatever length a later version claims for its header.
	if head := in.head(); !bytes.HasPrefix(head, []byte("\x93NUMPY")) {
		return npy.Header{}, Errorf("%s does not start as a NumPy file does", f.File)
	} else if len(head) < 12 || head[6] != 1 && binary.LittleEndian.Uint32(head[8:]) > headBytes {
		return npy.Header{}, Errorf("%s: the header is damaged", f.File)
	}
	r, err := npy.NewReader(in)
	if err != nil {
		return npy.Header{}, noEOF(err)
	} else if len(r.Header.Descr.Shape) == 0 || slices.Min(r.Header.Descr.Shape) < 0 {
		return npy.Header{}, Errorf("%s holds a single value, not an array", f.File)
	}
	return r.Header, nil
}

var npyType = regexp.MustCompile(`^([<>|=])([a-zA-Z])(\d{1,4})$`)

func npyElement(f *Frame, descriptor string, cells *cellParser) (element, error) {
	parts := append(npyType.FindStringSubmatch(descriptor), "", "", "", "")
	var order binary.ByteOrder = binary.LittleEndian
	if parts[1] == ">" {
		order = binary.BigEndian
	}
	size, _ := strconv.Atoi(parts[3])
	bits := func(b []byte) uint64 {
		switch size {
		case 1:
			return uint64(b[0])
		case 2:
			return uint64(order.Uint16(b))
		case 4:
			return uint64(order.Uint32(b))
		}
		return order.Uint64(b)
	}
	switch parts[2] + parts[3] {
	case "b1", "u1", "u2", "u4", "u8":
		return element{size, func(b []byte) float64 { return float64(bits(b)) }}, nil
	case "i1", "i2", "i4", "i8":
		return element{size, func(b []byte) float64 { return float64(int64(bits(b)<<(64-8*size)) >> (64 - 8*size)) }}, nil
	case "f2":
		return element{size, func(b []byte) float64 { return widen(float16.FromBits(order.Uint16(b)).Float32()) }}, nil
	case "f4":
		return element{size, func(b []byte) float64 { return widen(math.Float32frombits(order.Uint32(b))) }}, nil
	case "f8":
		return element{size, func(b []byte) float64 { return binaryNumber(math.Float64frombits(order.Uint64(b))) }}, nil
	}
	switch {
	case parts[2] == "S" && size > 0:
		return element{size, func(b []byte) float64 { return cells.parse(bytes.TrimRight(b[:size], "\x00")) }}, nil
	case parts[2] == "U" && size > 0:
		return element{4 * size, func(b []byte) float64 {
			var text []byte
			for i := 0; i < size && order.Uint32(b[4*i:]) != 0; i++ {
				text = utf8.AppendRune(text, rune(order.Uint32(b[4*i:])))
			}
			return cells.parse(text)
		}}, nil
	}
	return element{}, Errorf("%s has the dtype %.60s; save numbers or fixed-width strings, with astype(float) or astype(str)", f.File, descriptor)
}

// readColumnMajor reads an array whose first index changes fastest, as pandas' often do.
func (f *Frame) readColumnMajor(in *input, shape []int, e element) error {
	buffer := make([]byte, e.size)
	for stored := range f.Width {
		column, rest := 0, stored
		for _, size := range shape[1:] {
			column = column*size + rest%size
			rest /= size
		}
		for i := range shape[0] {
			if _, err := io.ReadFull(in, buffer); err != nil {
				return readError(fmt.Sprintf("%s, column %d", f.Where(i), column+1), noEOF(err))
			}
			if stored == 0 {
				if _, err := f.addRow(); err != nil {
					return err
				}
			}
			f.Rows[i][column] = e.decode(buffer)
		}
	}
	return nil
}
