package dataset

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// read loads some content as the file t.dat, whose extension says nothing.
func read(t testing.TB, content string, d sweep.Dataset) (*Table, *Info, error) {
	dir := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "t.dat"), []byte(content), 0o600))
	d.Path = "t.dat"
	return (&Loader{Base: dir}).Load(t.Context(), d, usualSplit)
}

func zipped(t testing.TB, files map[string]string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range files {
		Must(Must(w.Create(name))(t).Write([]byte(content)))(t)
	}
	Check(t, w.Close())
	return packed.String()
}

const plainHeader = "größe,mass,delta,class\n"

// plainRows is the table that every form below is a way to save. testdata/save.py has it too.
func plainRows(format func(i int, a, b, c string, class int) string) (text string) {
	for i := range 12 {
		text += format(i, fmt.Sprint(float64(i*7%12)/4), fmt.Sprint(1000+float64(i*i)*10.5), fmt.Sprint(float64(i%5-2)/10), i%2)
	}
	return text
}

func rowsAs(pattern string) string {
	return plainRows(func(i int, a, b, c string, class int) string {
		return strings.NewReplacer("{i}", strconv.Itoa(i), "{n}", strconv.Itoa(i+1), "{a}", a, "{b}", b, "{c}", c, "{y}", strconv.Itoa(class),
			"{word}", []string{"état", "über"}[class], "{bool}", [][]string{{"False", "TRUE"}, {"false", "True"}}[i/2%2][class]).Replace(pattern)
	})
}

var (
	plainBody = rowsAs("{a},{b},{c},{y}\n")
	plainFile = plainHeader + plainBody
)

func plainHash(t testing.TB) string {
	table, _, err := read(t, plainFile, sweep.Dataset{})
	if Check(t, err); !slices.Equal(table.Rows[3], []float64{2.25, 1094.5, 0.1}) || table.Labels[3] != 1 || len(table.Rows) != 12 {
		t.Fatalf("read as %v", table)
	}
	return table.Hash()
}

func TestOneTableSavedInManyWays(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plainFile) }
	words := plainHeader + rowsAs("{a},{b},{c},{word}\n")
	const arff = "% a comment\n@RELATION r\n@attribute 'a a' numeric\n@attribute b REAL\n@attribute c real\n@attribute y {1, 0}\n\n@data\n"
	thousands := regexp.MustCompile(`,(\d)(\d{3}(\.\d)?),`)
	want := plainHash(t)
	for name, content := range map[string]string{
		"semicolons": with(",", ";"), "tabs": with(",", "\t"), "pipes": with(",", "|"), "spaces": with(",", "   ", "\n", "\n "),
		"decimal commas": with(",", ";", ".", ","), "decimal commas and tabs": with(",", "\t", ".", ","), "decimal commas and spaces": with(",", " ", ".", ","),
		"quoted decimal commas": strings.ReplaceAll(plainHeader+rowsAs(`"{a}","{b}","{c}",{y}`+"\n"), ".", ","),
		"thousands":             thousands.ReplaceAllString(plainFile, `,"$1,$2",`),
		"German thousands":      strings.NewReplacer(",", ";", ".", ",", "_", ".").Replace(thousands.ReplaceAllString(plainFile, `,${1}_$2,`)),
		"Excel's hint":          "sep=;\n" + with(",", ";"),
		"BOM":                   "\ufeff" + plainBody,
		"UTF-16":                Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(words))(t),
		"UTF-16 without a mark": Must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(words))(t),
		"Windows-1252":          Must(charmap.Windows1252.NewEncoder().String(words))(t),
		"CRLF":                  with("\n", "\r\n"), "CR": with("\n", "\r"), "no last line ending": strings.TrimSpace(plainFile),
		"blank rows":            "\n\n" + with("1\n", "1\n\n,,,\n  \n"),
		"comment lines":         "# made by, \"me\n" + with("1\n", "1\n# 1,2,3,0\n#1,2,3,0\n"),
		"a title":               "Trial 7, 2024\nResults of 3 runs,,,\n\n" + plainFile,
		"a title and no header": "My results\n" + plainBody,
		"a group row":           "Body,Body,Change,\n" + plainFile,
		"a row of units":        plainHeader + "cm,kg,%,\n" + plainBody,
		"a repeated header":     plainHeader + strings.Replace(plainBody, "\n", "\n"+plainHeader, 1),
		"no header":             plainBody, "pandas' default names": "0,1,2,3\n" + plainBody, "wavelengths": "900,902,904,class\n" + plainBody,
		"NumPy's savetxt":     "# a b c y\n" + rowsAs("{a}e+00 {b}E0 {c}e-0 {y}.000e+00\n"),
		"spaces around cells": with(",", " , ", "\n", " \n"), "no-break spaces": with(",", "\u00a0,"), "a true minus": with("-", "−"),
		"quoted numbers":       `"a","b ""x""","c` + "\n" + `c","class"` + "\n" + rowsAs(`"{a}", "{b}" ,"{c}","{y}"`+"\n"),
		"a trailing separator": with("\n", ",\n"), "one after the rows only": plainHeader + rowsAs("{a},{b},{c},{y},\n"),
		"one without a header": rowsAs("{a};{b};{c};{y};\n"), "one after the header only": "a,b,c,y,\n" + plainBody,
		"pandas' index":         "," + plainHeader + rowsAs("{i},{a},{b},{c},{y}\n"),
		"pandas' index, twice":  ",Unnamed: 0," + plainHeader + rowsAs("{i},{i},{a},{b},{c},{y}\n"),
		"an index and no names": rowsAs("{i},{a},{b},{c},{y}\n"),
		"R's write.csv":         `"",` + plainHeader + rowsAs(`"{n}",{a},{b},{c},{y}`+"\n"),
		"R's write.table":       `"a" "b" "c" "class"` + "\n" + rowsAs(`"row {n}" {a} {b} {c} {y}`+"\n"),
		"the label first":       "TARGET,a,b,c\n" + rowsAs("{y},{a},{b},{c}\n"),
		"labels as text":        words, "labels as booleans": plainHeader + rowsAs("{a},{b},{c},{bool}\n"),
		"labels as 1 and 1.0":  strings.Replace(plainFile, ",1\n", ",1.0\n", 3),
		"repeated names":       "x,x,x,class\n" + plainBody,
		"columns of no use":    "ID,when,a,b,c,remark,empty,class\n" + rowsAs("{y},2024-01-1{y} 10:00,{a},{b},{c},\"seen {n} times,\nlately\",,{y}\n"),
		"rows without a label": plainFile + "1,2,3,\nTotal,5,6,NA\n",
		"dense ARFF":           arff + plainBody,
		"sparse ARFF":          arff + strings.NewReplacer("{0 0, ", "{", ", 3 1}", "}").Replace(rowsAs("{0 {a}, 1 {b},2 '{c}', 3 {y}}\n")),
		"LIBSVM":               strings.NewReplacer(" 1:0 ", " ", " 3:0\n", "\n").Replace(rowsAs("{y} 1:{a} 2:{b} 3:{c}\n")),
		"LIBSVM from 0":        "# by sklearn\n" + rowsAs("+{y} qid:3 0:{a} 2:{c} 1:{b} # row {i}\n"),
		"gzip":                 string(gzipped(t, []byte(plainFile))),
		"zip":                  zipped(t, map[string]string{"d/": "", "d/t.csv": plainFile, "__MACOSX/._t.csv": "x"}),
		"zip around gzip":      zipped(t, map[string]string{"t.gz": string(gzipped(t, []byte(arff+plainBody)))}),
	} {
		if table, info, err := read(t, content, sweep.Dataset{}); err != nil || table.Hash() != want {
			t.Errorf("%s: %v\n%+v\n%v", name, err, info, table)
		} else if name == "Windows-1252" || name == "UTF-16" {
			if info.FeatureNames[0] != "größe" || info.ClassNames[0] != "état" {
				t.Errorf("%s: read the names %q and %q", name, info.FeatureNames, info.ClassNames)
			}
		}
	}
}

func TestAnyNumbersSurviveAnyDialect(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		delimiter := rapid.SampledFrom([]string{",", ";", "\t", "|", " "}).Draw(rt, "delimiter")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(rt, "ending")
		commas := delimiter != "," && rapid.Bool().Draw(rt, "decimal commas")
		width, text := rapid.IntRange(1, 12).Draw(rt, "width"), ""
		if rapid.Bool().Draw(rt, "header") {
			text = strings.Repeat("x"+delimiter, width) + "outcome" + ending
		}
		want := &Table{Classes: 2}
		for i := range rapid.IntRange(8, 30).Draw(rt, "rows") {
			row := rapid.SliceOfN(rapid.Float64Range(-1e30, 1e30), width, width).Draw(rt, "row")
			if row[0] = float64(i%7) + 0.25; i%2 == 0 {
				row[width-1] = float64(i) / 7
			}
			for _, x := range row {
				cell := strconv.FormatFloat(x, rapid.SampledFrom([]byte("fge")).Draw(rt, "notation"), -1, 64)
				if commas {
					cell = strings.ReplaceAll(cell, ".", ",")
				}
				text += cell + delimiter
			}
			text += []string{"no", "yes"}[i%2] + ending
			want.Rows, want.Labels = append(want.Rows, row), append(want.Labels, int32(i%2))
		}
		if got, _, err := read(t, text, sweep.Dataset{}); err != nil || got.Hash() != want.Hash() {
			rt.Fatalf("%v\n%s\n%v", err, text, got)
		}
	})
}
