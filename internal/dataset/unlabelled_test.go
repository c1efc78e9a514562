package dataset

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func readLike(t testing.TB, content string, d sweep.Dataset, like *Info) (*Unlabelled, error) {
	dir := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "t.dat"), []byte(content), 0o600))
	d.Path = "t.dat"
	return (&Loader{Base: dir}).LoadLike(t.Context(), d, like)
}

var mixedFile = "class,id,a,word,ok,b\n" + rowsAs("{y},{n},{a},{word},{bool},{b}\n") + "1,13,NA,,true,\n0,14,1,über,,2\n"

func TestAnyRowsAndColumnsAreEncodedAsInTraining(t *testing.T) {
	table, info, err := read(t, mixedFile, sweep.Dataset{})
	Check(t, err)
	lines := strings.Split(strings.TrimSpace(mixedFile), "\n")
	rapid.Check(t, func(rt *rapid.T) {
		rows := rapid.SliceOfN(rapid.IntRange(0, len(table.Rows)-1), 1, 6).Draw(rt, "rows")
		columns := rapid.SampledFrom([][]int{{0, 1, 2, 3, 4, 5}, {1, 2, 3, 4, 5}, {2, 3, 4, 5}}).Draw(rt, "columns")
		delimiter, content := rapid.SampledFrom([]string{",", ";", "\t"}).Draw(rt, "delimiter"), ""
		add := func(line string) {
			var cells []string
			for _, j := range columns {
				cells = append(cells, strings.Split(line, ",")[j])
			}
			content += strings.Join(cells, delimiter) + "\n"
		}
		named := rapid.Bool().Draw(rt, "named")
		if named {
			columns = rapid.Permutation(columns).Draw(rt, "order")
			add(lines[0])
		}
		var want [][]float64
		for _, row := range rows {
			add(lines[row+1])
			want = append(want, table.Rows[row])
		}
		got, err := readLike(t, content, sweep.Dataset{}, info)
		if unsettled := !named && !slices.ContainsFunc(rows, func(row int) bool { return row != 12 }); unsettled && err != nil {
			if !strings.Contains(err.Error(), "ends in an empty column") {
				rt.Fatal(err)
			}
		} else if err != nil || fmt.Sprint(got.Rows) != fmt.Sprint(want) {
			rt.Fatalf("%s\ngave %v, %v; want %v", content, got, err, want)
		}
	})
}

func TestRowsToBeScored(t *testing.T) {
	sparse, words := rowsAs("{y} 1:{a} 3:{b}\n"), "p,q,y\n"+strings.Repeat("low,big,a\nhigh,small,b\n", 4)
	vector := "\x93NUMPY\x01\x00\x3a\x00{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }\n\x01\x02\x03"
	for _, c := range []struct {
		training, content string
		keys              sweep.Dataset
		rows, says        string
	}{
		{"", "1,2,3", sweep.Dataset{}, "[[1 2 3]]", "by position"},
		{"", "1,2,3,\n", sweep.Dataset{}, "[[1 2 3]]", ""},
		{"", "1,,\n4,5,6\n", sweep.Dataset{}, "[[1 NaN NaN] [4 5 6]]", "2 missing cells"},
		{"", "NA,NA,NA\n,,\n4,5,6\n", sweep.Dataset{}, "[[NaN NaN NaN] [4 5 6]]", "skipped 1 row of empty cells"},
		{"", "9,1,2,3\n", sweep.Dataset{Label: "1"}, "[[1 2 3]]", ""},
		{"", vector, sweep.Dataset{}, "[[1 2 3]]", ""},
		{"", "0 1:7\n", sweep.Dataset{}, "[[7 0 0]]", "indices from 1"},
		{"", "Title\nDELTA,mass,GRÖSSE\nm,kg,cm\n3,2,1\n", sweep.Dataset{Label: "class"}, "[[1 2 3]]", "skipped 2 lines"},
		{"", "delta,mass,größe,class\n3,2,1,\n3,,1,0\n", sweep.Dataset{Missing: "drop"}, "[[1 2 3]]", "dropped 1 row"},
		{"", "mass,x\n1,2\n", sweep.Dataset{}, "", `lacks 2 columns that the model needs: "größe", "delta"`},
		{"", "p,q,r\n1,2,3\n", sweep.Dataset{}, "", "lacks 3 columns"},
		{"", "größe,mass,mass,delta\n1,2,3,4\n", sweep.Dataset{}, "", `"mass" could be column 2 or 3`},
		{"", "1,2\n", sweep.Dataset{}, "", "has 2 columns to match by position, and the model needs 3"},
		{"", plainHeader + "1,2x,3,0\n", sweep.Dataset{}, "", `line 2, column "mass": "2x" is not a number`},
		{"", plainHeader + "1,inf,3,0\n", sweep.Dataset{}, "", "infinite"},
		{"", plainHeader, sweep.Dataset{}, "", "no rows of data"},
		{plainBody, ",0,1,2\n0,7,8,9\n", sweep.Dataset{}, "[[7 8 9]]", "by position"},
		{plainBody, "column_3,column_1,column_2\n9,7,8\n", sweep.Dataset{}, "[[7 8 9]]", ""},
		{"400,410,420,class\n" + plainBody, "420,400,410\n9,7,8\n", sweep.Dataset{}, "[[7 8 9]]", ""},
		{words, "q,p\nhuge,mid\nbig,low\nbig,low\n", sweep.Dataset{}, "[[0 0 0 0] [0 1 1 0] [0 1 1 0]]", `never saw in 1 row, which count as none of its categories: "mid"`},
		{words, "p,q\nHigh,big.\n", sweep.Dataset{}, "[[1 0 1 0]]", `count as the same: "High"`},
		{words, "high,big\n", sweep.Dataset{}, "[[1 0 1 0]]", ""},
		{"doors,y\n" + strings.Repeat("2,a\n4,b\nmore,a\n", 4), "doors\n4.0\n", sweep.Dataset{}, "[[0 1 0]]", ""},
		{sparse, "0 2:5\n", sweep.Dataset{}, "[[0 5 0]]", ""},
		{sparse, "0 1:5 9:1\n", sweep.Dataset{}, "[[5 0 0]]", "ignored the indices above 3"},
		{sparse, "0 0:5\n", sweep.Dataset{}, "", "has the index 0"},
		{sparse, "1,2,3,0\n", sweep.Dataset{}, "", "the model needs 3;"},
	} {
		_, info, err := read(t, cmp.Or(c.training, plainFile), sweep.Dataset{})
		Check(t, err)
		got, err := readLike(t, c.content, c.keys, info)
		rows, said := "", fmt.Sprint(err)
		if err == nil {
			rows, said = fmt.Sprint(got.Rows), strings.Join(got.Notes, "\n")
		}
		if rows != c.rows || !strings.Contains(said, c.says) {
			t.Errorf("%q gave %s and said %s; want %s and %s", c.content, rows, said, c.rows, c.says)
		}
	}
}
