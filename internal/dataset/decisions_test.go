package dataset

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestDecisionsAreShown(t *testing.T) {
	holes := plainFile + "NA,1,1,0\n?,NaN,null,1\n,1,1,0\n"
	for _, c := range []struct {
		content string
		keys    sweep.Dataset
		shape   string
		says    string
	}{
		{"a,b,c,kind\n" + plainBody, sweep.Dataset{}, "12+0 × 3, 2", `took the last column, "kind"`},
		{"y,b,c,Label\n" + plainBody, sweep.Dataset{}, "12+0 × 3, 2", `took "Label" as the label, though "y"`},
		{"a,b,c,Kind\n" + plainBody, sweep.Dataset{Label: "kIND", Drop: []string{"1"}}, "12+0 × 2, 2", `dropped "a"`},
		{holes, sweep.Dataset{}, "15+0 × 3, 2", "5 missing cells will take the training rows' mean"},
		{holes, sweep.Dataset{Missing: "drop"}, "12+0 × 3, 2", "dropped 3 rows with missing cells"},
		{plainFile + "1,2,3,?\n", sweep.Dataset{}, "12+0 × 3, 2", "dropped 1 row without a label"},
		{plainFile + "1,2,3,7\n", sweep.Dataset{}, "13+0 × 3, 3", `stay in training: "7"`},
		{"a,colour,y\n" + rowsAs("{a},{word},{y}\n") + "1,Über,0\n", sweep.Dataset{}, "13+0 × 4, 2", `one-hot encoded "colour"`},
		{"a,colour,y\n" + rowsAs("{a},{word},{y}\n") + "1,Über,0\n", sweep.Dataset{}, "13+0 × 4, 2", `"Über" and "über", which are kept apart`},
		{"colour,a,y\n" + rowsAs("#ff000{y},{a},{y}\n"), sweep.Dataset{}, "12+0 × 3, 2", `one-hot encoded "colour"`},
		{"doors,y\n" + strings.Repeat("2,a\n4,b\nmore,a\n", 4), sweep.Dataset{}, "12+0 × 3, 2", `one-hot encoded "doors"`},
		{"p,q,y\n" + strings.Repeat("low,big,a\nhigh,small,b\n", 4), sweep.Dataset{}, "8+0 × 4, 2", `one-hot encoded "p", "q"`},
		{"name,a,y\n" + rowsAs("p{n},{a},{y}\n"), sweep.Dataset{}, "12+0 × 1, 2", `left out "name": identifiers or free text`},
		{"name,a,y\n" + rowsAs("p{n},{a},{y}\n"), sweep.Dataset{Keep: []string{"name"}}, "12+0 × 13, 2", `one-hot encoded "name"`},
		{"day,a,y\n" + rowsAs("1{y}/02/2024,{a},{y}\n"), sweep.Dataset{}, "12+0 × 1, 2", `left out "day": dates`},
		{"a,patient_id,y\n" + rowsAs("{a},7{n},{y}\n"), sweep.Dataset{}, "12+0 × 1, 2", `left out "patient_id": an identifier`},
		{"id,a,y\n" + rowsAs("{c},{a},{y}\n"), sweep.Dataset{}, "12+0 × 1, 2", "it repeats, so `group: id`"},
		{"x,x,c,y\n" + plainBody, sweep.Dataset{}, "12+0 × 3, 2", `renamed repeated column names to "x_2"`},
		{"Title\n# c\n" + plainFile, sweep.Dataset{}, "12+0 × 3, 2", "skipped 1 line above the data"},
		{"k,a,y\n" + rowsAs("5,{a},{y}\n"), sweep.Dataset{}, "12+0 × 2, 2", "1 constant feature"},
		{"7,3,5,0\n" + plainBody, sweep.Dataset{Header: sweep.HasHeader}, "12+0 × 3, 2", `the last column, "0"`},
		{"0,1,2,1\n" + plainBody, sweep.Dataset{Header: sweep.NoHeader}, "13+0 × 3, 2", `"column_4"`},
		{"400,410,420,kind\n" + rowsAs("{c},{a},9{y},{word}\n"), sweep.Dataset{}, "12+0 × 3, 2", "took line 1 as the header"},
		{"0,1,2,3\n" + rowsAs("{y},1{y},{n}0,{y}\n"), sweep.Dataset{}, "12+0 × 3, 2", "took line 1 as the header"},
		{"1,2,3,4\n" + plainBody, sweep.Dataset{}, "12+0 × 3, 2", "took line 1 as the header"},
		{plainBody, sweep.Dataset{}, "12+0 × 3, 2", "found no header"},
		{"y,a\n" + rowsAs("{word},{a}\n#{word},1\n"), sweep.Dataset{}, "12+0 × 1, 2", "skipped 12 comment lines"},
		{"subject,visit date,a,y\n" + rowsAs("7{n},2020010{y},${a},{y}\n"), sweep.Dataset{}, "12+0 × 1, 2", `such as "$0" as plain numbers`},
		{"@relation r\n@attribute a real\n@attribute y {NA,EU}\n@data\n" + strings.Repeat("1,NA\n2,EU\n3,?\n", 4), sweep.Dataset{}, "8+0 × 1, 2", "dropped 4 rows"},
		{"a,y\n" + rowsAs("{a},p\n") + "1,q\n", sweep.Dataset{}, "13+0 × 1, 2", "the test rows have a single class"},
		{"g,a,y\n" + rowsAs("{y},{a},0\n{y},{b},1\n"), sweep.Dataset{Group: "g"}, "24+0 × 1, 2", "tests on 50% of the rows, not 30%"},
		{"a;y\n" + rowsAs("{n},500;{y}\n"), sweep.Dataset{Decimal: "comma"}, "12+0 × 1, 2", ""},
	} {
		_, info, err := read(t, c.content, c.keys)
		if err != nil || shape(info) != c.shape || !strings.Contains(strings.Join(info.Brief(), "\n"), c.says) {
			t.Errorf("%v\n%s\n got %+v\nwant %s and %q", err, c.content, info, c.shape, c.says)
		}
	}
}

func TestCellsAndRowsKeepTheirPlaces(t *testing.T) {
	table, info, err := read(t, "g,size,ok,cut,y\n"+
		"90071992547409921,big,TRUE,50%,10\n90071992547409922,,false,$2,9\n1,small,true,1,\n"+strings.Repeat("a,small,true,(3),10\nb,big,true,4,9\n", 3),
		sweep.Dataset{Group: "g"})
	Check(t, err)
	got := fmt.Sprint(info.FeatureNames, table.Rows[:3], info.ClassNames, table.Labels[:3], table.Groups[:5], info.SourceRow(2))
	if want := "[size=big size=small ok cut] [[1 0 1 0.5] [NaN NaN 0 2] [0 1 1 -3]] [9 10] [1 0 1] [0 1 2 3 2] 3"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestATestFileIsMatchedByName(t *testing.T) {
	loader := Loader{Base: t.TempDir()}
	load := func(train, test string) (*Table, *Info, error) {
		Check(t, os.WriteFile(filepath.Join(loader.Base, "train"), []byte(train), 0o600))
		Check(t, os.WriteFile(filepath.Join(loader.Base, "test"), []byte(test), 0o600))
		return loader.Load(t.Context(), sweep.Dataset{Path: "train", TestPath: "test"}, usualSplit)
	}
	table, _, err := load(plainFile, "CLASS;delta;mass;größe\n1;3;2;1\n1;6;5;4\n")
	if Check(t, err); fmt.Sprint(table.TestFrom, table.Rows[12:], table.Labels[12:]) != "12 [[1 2 3] [4 5 6]] [1 1]" {
		t.Errorf("got %v", table)
	}
	wider, info, err := load(plainFile, "CLASS;remark;delta;mass;größe\n1;x;3;2;1\n1;y;6;5;4\n")
	if Check(t, err); wider.Hash() != table.Hash() || !says(info, "ignored 1 column of") {
		t.Errorf("got %v", info.Brief())
	}
	table, _, err = load(rowsAs("{y} 0:{a} 1:{b}\n"), "1 2:5\n")
	if Check(t, err); fmt.Sprint(table.Rows[11:]) != "[[1.25 2270.5 0] [0 0 5]]" {
		t.Errorf("got %v", table)
	}
	_, _, err = load(plainFile, "größe,mas,delta,class\n1,2,3,1\n1,2,3,0\n")
	wantFault(t, err, `test has no column "mass"`)
	_, _, err = load(plainFile, plainHeader+rowsAs("{a},{b},{c},{word}\n"))
	wantFault(t, err, `the test rows have the classes "état", "über"`)
	_, _, err = load(plainFile, plainFile+"1,2x,3,0\n")
	wantFault(t, err, `test: line 14, column "mass"`)
}

func idx(shape ...uint32) string {
	header, _ := binary.Append([]byte{0, 0, 8, byte(len(shape))}, binary.BigEndian, shape)
	return string(header)
}

func TestFaultsNameTheirPlace(t *testing.T) {
	packed := string(gzipped(t, []byte(plainHeader+strings.Repeat(plainBody, 5000))))
	const arff = "@relation r\n@attribute a numeric\n@attribute y {p,q}\n@data\n"
	for content, want := range map[string]string{
		plainFile + "1,3x,1,0\n":                          `t.dat: line 14, column "mass": "3x" is not a number; fix the cell or add the column to ` + "`drop`",
		plainHeader + "#DIV/0!,1,1,0\n" + plainBody:       `line 2, column "größe": "#DIV/0!" is not a number`,
		"a,y\nx,0\n" + rowsAs("{a},{y}\n"):                `line 2, column "a": "x" is not a number`,
		"x,1,1,0\n" + plainBody:                           "line 1, column \"column_1\": \"x\" is not a number; fix the cell or add the column to `drop`, or set `header: true`",
		"a,y\n" + rowsAs("{a},{y}\n-,0\n-,1\n"):           `line 3, column "a": "-" is not a number`,
		plainFile + "\"1,5\",1,1,0\n":                     "set `decimal: comma`",
		"a,y\n" + rowsAs("{a},{word}\n") + "1,üb":         `line 14, column "y": the file ends in "üb"`,
		"a,y\n" + rowsAs("{y},{y}\n") + "-,0\n-,1\n-,0\n": `line 14, column "a": "-" is not a number`,
		plainFile + "1,2,3,l\n":                           `line 14, column "class": "l" is not a number`,
		plainFile + "1,-inf,3,0\n":                        `line 14, column "mass": the value is infinite`,
		plainFile + "1,1e999,3,0\n":                       `line 14, column "mass": the value is infinite`,
		plainFile + "1,2":                                 `line 14, column "delta": the row ends after 2 of 4 cells`,
		plainHeader + "1,2\n" + plainBody:                 `line 2, column "delta": the row ends after 2 of 4 cells`,
		plainFile + "1,2,3,4,0\n":                         "line 14, column 5: the row has 5 cells",
		"a,b,y\n" + plainBody:                             "line 2, column 4: the row has 4 cells",
		plainFile + "1,\"2,3,0\n" + plainBody:             "line 14, column 2: a quote is never closed",
		plainFile + "1,\"2,3,0\n1,\"2,3,0\n":              "line 14, column 2: a quote is not closed where its cell ends",
		"a;y\n" + rowsAs("{n},500;{y}\n"):                 "line 2, column 1: \"1,500\" has either a decimal comma or a separator of thousands; settle it with `decimal",
		"a,b,c\n" + rowsAs("{y},{c},{b}\n"):               `the label "c" looks continuous, with 12 values in 12 rows, and classification needs classes; name the label with ` + "`label` or --label; likely: \"a\"",
		"a,b\n" + rowsAs("{y},p{n}\n"):                    `the label "b" looks like an identifier`,
		"a,y\n" + rowsAs("{a},1\n"):                       `the label "y" has a single class`,
		plainHeader + "1,2,3,0\n2,3,4,1\n":                "too few rows: 2 are usable",
		"id,y\n" + rowsAs("{n},{y}\n"):                    "no usable feature",
		"a,y\n" + rowsAs("1,{y}\n"):                       "every column is constant",
		rowsAs("{a}:{y}x\n"):                              "set `delimiter`",
		plainHeader:                                       "has no rows of data",
		"":                                                "t.dat is empty",
		packed[:len(packed)/2]:                            "the file is cut short",
		packed[:len(packed)-6] + "spoilt":                 "the file is damaged",
		packed[:15]:                                       "the file is cut short",
		zipped(t, map[string]string{"a": "", "b": ""}):    "the zip holds 2 files",
		zipped(t, map[string]string{"a": plainFile})[:90]: "the zip is damaged or cut short",
		"<!DOCTYPE html>\n<html>":                         "is a web page",
		"[{\"a\": 1}]":                                    "is JSON",
		"\x01\x02\x03":                                    "no known format",
		"PAR1 and no more":                                "t.dat: the file is damaged",
		"ARROW1\x00\x00 and no more":                      "t.dat: the file is damaged",
		arff + "1,p\n2,r\n":                               `line 6, column "y": "r" is not among the declared values`,
		arff + "1,p\n{0 2, 5 q}\n":                        `line 6: "5" is no attribute's index`,
		arff + "1,p\n{0 2, 1":                             "line 6: a sparse row has no closing brace",
		arff[:30]:                                         "line 2",
		"1 1:2 2:3\n0 1:2 2:":                             `line 2, column 3: "2:" is not index:number`,
		"1 1:2 1:3\n":                                     "line 1: the index 1 is given twice",
		idx(9, 2, 2) + "12345":                            "row 2 of 9: the file is cut short",
		idx(1, 2, 2) + "1234":                             "holds no labels",
		string(cifarRecords(1, 2, 3))[:7000]:              "row 3: the file is cut short",
	} {
		_, _, err := read(t, content, sweep.Dataset{})
		wantFault(t, err, want)
	}
	for want, keys := range map[string]sweep.Dataset{
		`line 14, column "x": the cell is missing`: {Missing: "error"},
		"`label: x` could be column 1 or 2":        {Label: "x"},
		"counted from 1 to 4":                      {Label: "0"},
		"has no column \"site\" for `group`":       {Group: "site"},
		"is also named by `drop`":                  {Label: "class", Drop: []string{"4"}},
		"does not start as an IDX file":            {Format: "idx"},
	} {
		_, _, err := read(t, "x,x,c,class\n"+plainBody+",1,1,0\n", keys)
		wantFault(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	bomb := func(piece string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		Must(w.Write(bytes.Repeat([]byte(piece), 16<<20/len(piece))))(t)
		Check(t, w.Close())
		return strings.Repeat(packed.String(), 256) // 4 GiB
	}
	var classes strings.Builder
	for i := range 3 * (maxClasses + 1) {
		fmt.Fprintf(&classes, "%d,c%d\n", i%7, i/3)
	}
	for content, want := range map[string]string{
		bomb("0.0000001,1\n"): "unpacks to over 400 times its size",
		bomb("x"):             "unpacks to over 400 times its size",
		zipped(t, map[string]string{"a": strings.Repeat("1,2\n", 20<<20)}): "unpacks to over 400 times its size",
		strings.Repeat("1,", 5<<20):                                        "the limit of 4194304 columns",
		"1 99999999:1\n":                                                   "the limit of 4194304 columns",
		strings.Repeat("1 4000000:1\n", 300):                               "more than the limit of 1073741824 cells",
		idx(math.MaxUint32, 28, 28):                                        "more than the limit of 1073741824 cells",
		idx(1, math.MaxUint32, math.MaxUint32):                             "columns are more than the limit",
		classes.String():                                                   "more than the limit of 10000",
	} {
		_, _, err := read(t, content, sweep.Dataset{})
		wantFault(t, err, want)
	}
}

func TestFilesThatPythonWrites(t *testing.T) {
	dir := t.TempDir()
	save := exec.CommandContext(t.Context(), Python(t, "pandas, pyarrow, openpyxl"), filepath.Join("testdata", "save.py"), dir)
	save.Stderr = os.Stderr
	Check(t, save.Run())
	loader, want := Loader{Base: dir}, plainHash(t)
	same := Must(filepath.Glob(filepath.Join(dir, "same-*")))(t)
	for _, path := range same {
		content := Must(os.ReadFile(path))(t)
		for _, form := range []string{string(content), string(gzipped(t, content)), zipped(t, map[string]string{"inner": string(content)})} {
			if table, info, err := read(t, form, sweep.Dataset{}); err != nil || table.Hash() != want {
				t.Errorf("%s: %v\n%+v\n%v", filepath.Base(path), err, info, table)
			}
		}
		if _, _, err := read(t, string(content[:len(content)*2/3]), sweep.Dataset{}); !strings.HasSuffix(path, ".csv") {
			wantFault(t, err, "t.dat")
		}
	}
	if table, _, err := loader.Load(t.Context(), sweep.Dataset{Path: "x.npy", LabelPath: "y.npy"}, usualSplit); err != nil || table.Hash() != want || len(same) < 15 {
		t.Errorf("%d files; two arrays gave %v, %v", len(same), table, err)
	}
	table, info, err := loader.Load(t.Context(), sweep.Dataset{Path: "images.npz"}, usualSplit)
	if Check(t, err); shape(info) != "8+4 × 6, 2" || !slices.Equal(table.Rows[8][:3], []float64{48.0 / 255, 49.0 / 255, 50.0 / 255}) {
		t.Errorf("got %s, %v", shape(info), table.Rows)
	}
	for file, want := range map[string]string{"objects.npy": "has the dtype |O", "unclear.npz": "could be the labels", "bad.xlsx": `line 5, column "mass"`} {
		_, _, err := loader.Load(t.Context(), sweep.Dataset{Path: file}, usualSplit)
		wantFault(t, err, want)
	}
}

func TestPublishedFiles(t *testing.T) {
	loader := Loader{Base: filepath.Join(DataDir(t), ".."), Targets: true}
	if _, err := os.Stat(filepath.Join(loader.Base, "other")); err != nil {
		t.Skip("needs the folder `other` of published files beside PCSWEEP_DATA_DIR")
	}
	paper := filepath.Base(DataDir(t))
	for _, c := range []struct{ path, label, want string }{
		{"other/winequality-red.csv", "", "1599+0 × 11, 6 quality 0"},
		{"other/arrhythmia.arff", "", "452+0 × 279, 13 class 408"},
		{"other/heart_scale", "", "270+0 × 13, 2 label 0"},
		{"other/gasoline.csv", "octane", "60+0 × 401, 0 octane 0"},
		{paper + "/pd_speech_features.csv.gz", "class", "756+0 × 753, 2 class 0"},
		{paper + "/SPECTF.train", "1", "80+0 × 44, 2 column_1 0"},
		{paper + "/SPECTF.test", "1", "187+0 × 44, 2 column_1 0"},
		{paper + "/htad.csv", "", "1386+0 × 52, 7 class 0"},
		{paper + "/t10k-images-idx3-ubyte.gz", "", "10000+0 × 784, 10 label 0"},
		{paper + "/cifar10-part-test.bin.gz", "", "1000+0 × 3072, 10 label 0"},
	} {
		_, info, err := loader.Load(t.Context(), sweep.Dataset{Path: c.path, Label: c.label}, usualSplit)
		if Check(t, err); fmt.Sprint(shape(info), " ", info.Label, " ", info.MissingCells) != c.want {
			t.Errorf("%s: got %v", c.path, info.Brief())
		}
	}
}
