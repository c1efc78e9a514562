package dataset

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// fuzz holds a reader to one rule: any bytes give a sound table or a data error.
func fuzz(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed), uint8(0))
	}
	f.Fuzz(func(t *testing.T, content []byte, choice uint8) {
		d := []sweep.Dataset{{}, {Header: 2, Label: "1"}, {Header: sweep.NoHeader, Group: "2"}, {Header: sweep.HasHeader, Missing: "drop"}}[choice%4]
		frame, err := format.Read(t.Context(), "f", bytes.NewReader(content), format.Options{Format: name, Header: d.Header, Group: d.Group})
		var table *Table
		if err == nil && frame.Width*len(frame.Rows) < 1<<20 {
			s, _ := join([]*format.Frame{frame}, nil)
			table, _, err = s.interpret(d, entry{}, false)
		}
		if _, typed := errors.AsType[*Error](err); err != nil && !typed {
			t.Fatalf("%T: %v", err, err)
		} else if table == nil {
			return
		}
		for i, row := range table.Rows {
			if len(row) != table.Features() || int(table.Labels[i]) >= table.Classes ||
				slices.ContainsFunc(row, func(x float64) bool { return format.IsText(x) || math.IsInf(x, 0) }) {
				t.Fatalf("row %d is %v, of class %d", i, row, table.Labels[i])
			}
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzz(f, "csv", plainFile, "Title;;\r\n# c\r\n;a;\"y\n\"\r\n"+rowsAs("{i};\"1.{n}00,5\";{word}\r\n"), "\xff\xfea\x00\t\x00b\x00\n\x00", "# a b y\n"+rowsAs("{a}% {bool} {y}\n"))
}

func FuzzARFF(f *testing.F) {
	fuzz(f, "arff", "@relation r\n@attribute 'a\\' b' real\n@attribute s string\n@attribute y {0,1}\n@data\n"+rowsAs("{a},'{word}',{y}\n{0 {b}, 2 {y}}\n"))
}

func FuzzLIBSVM(f *testing.F) { fuzz(f, "libsvm", rowsAs("{y} qid:1 1:{a} 7:{c} # x\n")) }

// FuzzBinary also covers the detection of formats.
func FuzzBinary(f *testing.F) {
	const header = "{'descr': '<i2', 'fortran_order': True, 'shape': (6, 2), }\n"
	array := "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + "aabbccddeeffxxyyxxyyxxyy"
	fuzz(f, "", idx(6, 2)+"a0b1c0d1e0f1", string(cifarRecords(1, 2)), array, string(gzipped(f, []byte(array))), zipped(f, map[string]string{"x.npy": array, "y.npy": array}))
}
