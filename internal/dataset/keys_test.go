package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// folderOf returns a loader of some files, given as pairs of a name and a content.
func folderOf(t testing.TB, pairs ...string) *Loader {
	loader := &Loader{Base: t.TempDir()}
	for pair := range slices.Chunk(pairs, 2) {
		Check(t, os.WriteFile(filepath.Join(loader.Base, pair[0]), []byte(pair[1]), 0o600))
	}
	return loader
}

func says(info *Info, text string) bool {
	return strings.Contains(strings.Join(info.Brief(), "\n"), text)
}

func TestAwkwardFiles(t *testing.T) {
	loader := Loader{Base: filepath.Join("testdata", "cases")}
	for _, c := range []struct {
		keys        sweep.Dataset
		shape, says string
	}{
		{sweep.Dataset{Path: "codes.csv", Label: "kept"}, "60+0 × 2, 2", `left out "ticket": codes that rarely repeat; ` + "`keep`"},
		{sweep.Dataset{Path: "codes.csv", Keep: []string{"ticket"}}, "60+0 × 62, 2", `one-hot encoded "ticket"`},
		{sweep.Dataset{Path: "census-train.csv", TestPath: "census-test.csv"}, "40+20 × 2, 2", `"high." as "high", "low." as "low"`},
		{sweep.Dataset{Path: "counter.csv", Label: "zone"}, "60+0 × 2, 2", `left out "Order": it counts the rows; ` + "`keep`"},
		{sweep.Dataset{Path: "counter.csv", Keep: []string{"Order"}}, "60+0 × 3, 2", ""},
		{sweep.Dataset{Path: "genes.csv", Transpose: true, LabelPath: "genes-labels.csv", LabelKey: "sample", Label: "kind"}, "20+0 × 40, 2", `label "kind"`},
	} {
		_, info, err := loader.Load(t.Context(), c.keys, usualSplit)
		if err != nil || shape(info) != c.shape || !says(info, c.says) {
			t.Errorf("%s: %v\n got %+v\nwant %s and %q", c.keys.Path, err, info, c.shape, c.says)
		}
	}
}

func TestKeysAreLeftOutAndMeasurementsKept(t *testing.T) {
	const rows = 60
	rng := rand.New(rand.NewPCG(1, 2))
	shuffled := rng.Perm(rows)
	everyFifth := func(pattern string) func(int) any {
		return func(i int) any {
			if i%5 == 0 {
				return fmt.Sprintf(pattern, 100+i*i)
			}
			return 5000 + i*i
		}
	}
	const kept, refused = "2 features", "is not a number"
	for i, c := range []struct {
		name string
		cell func(row int) any
		want string
	}{
		{"n", func(i int) any { return 1001 + i }, "it counts the rows"},
		{"n", func(i int) any { return rows - i }, "it counts the rows"},
		{"n", func(i int) any { return shuffled[i] }, "a key"},
		{"n", func(i int) any { return 2*i + shuffled[i]%2 }, "a key"},
		{"InvoiceNo", func(i int) any { return 9973 * shuffled[i] }, "a key"},
		{"PID", func(i int) any { return 9973 * shuffled[i] }, "a key"},
		{"income", func(i int) any { return 9973 * shuffled[i] }, kept},
		{"income", func(i int) any { return 100 + i*i }, kept},
		{"age", func(i int) any { return 20 + shuffled[i]%45 }, kept},
		{"time", func(i int) any { return float64(i) + 0.5 }, kept},
		{"area code", func(i int) any { return shuffled[i] % 7 }, kept},
		{"ticket", everyFifth("A/5 %d"), "codes that rarely repeat"},
		{"stock", func(i int) any { return everyFifth("%d" + string(rune('A'+i%26)))(i) }, "codes that rarely repeat"},
		{"mass", everyFifth("%d kg"), refused},
		{"mass", everyFifth("<%d"), refused},
	} {
		content := "a," + c.name + ",y\n"
		for row := range rows {
			content += fmt.Sprintf("%.2f,%v,%d\n", rng.Float64(), c.cell(row), row%2)
		}
		_, info, err := read(t, content, sweep.Dataset{})
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(info.Brief(), "\n")
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("case %d, %s: got %s", i, c.name, got)
		}
	}
	if _, info, err := read(t, "x,y\n"+rowsAs("{n},{y}\n"), sweep.Dataset{}); err != nil || shape(info) != "12+0 × 1, 2" {
		t.Errorf("the only feature counts the rows: %v, %+v", err, info)
	}
}

func TestTestRowsTakeTheTrainingRowsSpelling(t *testing.T) {
	train := "job,a,y\n" + strings.Repeat("Self employed,1,<=50K\nstate,2,>50K\nState,3,>50K\n", 4)
	load := func(test string) (*Table, *Info) {
		table, info, err := folderOf(t, "train", train, "test", "job,a,y\n"+test).Load(t.Context(), sweep.Dataset{Path: "train", TestPath: "test"}, usualSplit)
		Check(t, err)
		return table, info
	}
	want, _ := load("Self employed,1,<=50K\nstate,2,>50K\n")
	if got, info := load("self  EMPLOYED,1,<=50K.\nstate,2,>50k\n"); got.Hash() != want.Hash() || !says(info, `"<=50K." as "<=50K"`) {
		t.Errorf("got %v", info.Brief())
	}
	if _, info := load("STATE,1,<=50K\nstate,2,>50K\n"); !slices.Contains(info.FeatureNames, "job=STATE") {
		t.Errorf("chose between two spellings: %v", info.FeatureNames)
	}
}

func csvOf(cells [][]string) (text string) {
	for _, row := range cells {
		text += strings.Join(row, ",") + "\n"
	}
	return text
}

func turned(cells [][]string) [][]string {
	columns := make([][]string, len(cells[0]))
	for _, row := range cells {
		for j, cell := range row {
			columns[j] = append(columns[j], cell)
		}
	}
	return columns
}

func TestTurnedAndJoinedFilesGiveTheSameTable(t *testing.T) {
	loader := folderOf(t)
	rapid.Check(t, func(t *rapid.T) {
		load := func(d sweep.Dataset, data, labels string) (*Table, *Info) {
			d.Path = "data"
			Check(t, os.WriteFile(filepath.Join(loader.Base, "data"), []byte(data), 0o600))
			Check(t, os.WriteFile(filepath.Join(loader.Base, "labels"), []byte(labels), 0o600))
			table, info, err := loader.Load(t.Context(), d, usualSplit)
			Check(t, err)
			return table, info
		}
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		sampleName := rapid.SampledFrom([]string{"s%d", "TCGA-%02d", "%d", "%03d", "9007199254740993%03d"}).Draw(t, "sample")
		featureName := rapid.SampledFrom([]string{"g%d", "%d_at", "7%d"}).Draw(t, "feature")
		features := rapid.IntRange(3, 30).Draw(t, "features")

		data := [][]string{{"sample"}}
		for j := range features {
			data[0] = append(data[0], fmt.Sprintf(featureName, j))
		}
		plain := [][]string{append(slices.Clone(data[0][1:]), "kind")}
		var labels [][]string
		for i, number := range rng.Perm(rapid.IntRange(8, 30).Draw(t, "samples")) {
			row := []string{fmt.Sprintf(sampleName, number)}
			for range features {
				row = append(row, fmt.Sprintf("%.3f", rng.NormFloat64()))
			}
			class := []string{"ill", "well"}[i%2]
			data = append(data, row)
			plain = append(plain, append(slices.Clone(row[1:]), class))
			labels = append(labels, []string{class, row[0]})
		}
		rng.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
		labelFile := "kind,sample\n" + csvOf(labels)
		want, wantInfo := load(sweep.Dataset{Header: 1}, csvOf(plain), "")

		keyed := sweep.Dataset{LabelPath: "labels", LabelKey: "sample", Header: 1}
		if got, info := load(keyed, csvOf(data), labelFile); got.Hash() != want.Hash() {
			t.Fatalf("joined: %v", info.Brief())
		}
		data[0][0] = rapid.SampledFrom([]string{"gene", ""}).Draw(t, "corner")
		keyed.Transpose = true
		keyed.Header = sweep.DetectHeader
		got, info := load(keyed, csvOf(turned(data)), labelFile)
		if got.Hash() != want.Hash() || !slices.Equal(info.FeatureNames, wantInfo.FeatureNames) || info.Label != "kind" {
			t.Fatalf("transposed: %v %v", info.Brief(), info.FeatureNames)
		}
	})
}

func TestATransposedFileMayHoldItsLabels(t *testing.T) {
	var cells [][]string
	for line := range strings.Lines("größe,mass,delta,class\n" + rowsAs("{a},{b},{c},{word}\n")) {
		cells = append(cells, strings.Split(strings.TrimSpace(line), ","))
	}
	rows := strings.SplitAfter(csvOf(turned(cells)), "\n")
	body, classes := strings.Join(rows[:3], ""), rows[3]
	names := "feature" + rowsAs(",s{n}") + "\n"
	for form, content := range map[string]string{
		"last":                 names + body + classes,
		"under the header":     names + classes + body,
		"as the header":        classes + body,
		"under a row of units": names + "unit" + rowsAs(",mg") + "\n" + body + classes,
		"with a description":   strings.ReplaceAll(names+body+classes, "\n", ",about it\n"),
		"without sample names": body + classes,
		"without any names":    strings.NewReplacer("größe,", "", "mass,", "", "delta,", "", "class,", "").Replace(body + classes),
	} {
		if table, info, err := read(t, content, sweep.Dataset{Transpose: true}); err != nil || table.Hash() != plainHash(t) {
			t.Errorf("%s: %v, %+v", form, err, info)
		}
	}

	loader := folderOf(t, "train", names+body+classes, "new", "feature,x\ndelta,3\nmass,2\ngröße,1\n", "rows", "mass,delta,größe\n2,3,1\n")
	_, info, err := loader.Load(t.Context(), sweep.Dataset{Path: "train", Transpose: true}, usualSplit)
	Check(t, err)
	for _, d := range []sweep.Dataset{{Path: "new", Transpose: true}, {Path: "rows"}} {
		if got := Must(loader.LoadLike(t.Context(), d, info))(t).Rows; fmt.Sprint(got) != "[[1 2 3]]" {
			t.Errorf("%s gave %v", d.Path, got)
		}
	}
	for total, want := range map[string]string{",3": "12+0 × 2, 2", ",4": "12+0 × 3, 2"} {
		content := classes + "a" + rowsAs(",{y}") + "\nb" + strings.Repeat(",3,2", 6) + "\nTotal" + rowsAs(total) + "\n"
		if _, info, err := read(t, content, sweep.Dataset{Transpose: true}); err != nil || shape(info) != want {
			t.Errorf("a total of %s: %v, %+v", total, err, info)
		}
	}
	_, err = loader.LoadLike(t.Context(), sweep.Dataset{Path: "new"}, info)
	wantFault(t, err, "add --transpose")
	_, _, err = read(t, names+strings.Replace(body, ",1042,", ",10x2,", 1)+classes, sweep.Dataset{Transpose: true})
	wantFault(t, err, `t.dat: column 4, row "mass": "10x2" is not a number`)
}

func TestJoinsSayWhatTheyDid(t *testing.T) {
	data := "a,sample\n" + rowsAs("{a},s{n}\n")
	labels := "sample,kind\n" + rowsAs("s{n},{word}\n")
	wide := "kind,site,sample,age\n" + rowsAs("{word},{c},s{n},{b}\n")
	for _, c := range []struct {
		data, labels string
		keys         sweep.Dataset
		want         string
	}{
		{data + "1,s99\n", labels, sweep.Dataset{}, `labels lacks 1 key: "s99"`},
		{data, strings.Replace(labels, "s3,", "S3,", 1), sweep.Dataset{}, `spells otherwise: "s3"`},
		{data + "1,s1\n", labels + "s1,état\n", sweep.Dataset{}, "so `group: sample` would keep"},
		{",a,b\n" + rowsAs("s{n},{a},{b}\n"), labels, sweep.Dataset{}, "12 rows, 2 features"},
		{data, wide, sweep.Dataset{Label: "kind", Group: "site"}, `made no use of "age"`},
		{data, wide, sweep.Dataset{}, `could be the label, "kind", "site", "age"`},
		{data, wide, sweep.Dataset{Label: "age", Regression: true}, `numeric label "age"`},
		{data, labels, sweep.Dataset{TestPath: "test"}, "14 rows, 1 feature"},
		{data, labels + "s1,über\n", sweep.Dataset{}, `line 14, column "kind": the key "s1" has "über" here, and "état" in an earlier row`},
		{data, strings.ReplaceAll(labels, "\ns", "\np"), sweep.Dataset{}, "share no key"},
		{data, "id,kind\n" + rowsAs("s{n},{word}\n"), sweep.Dataset{}, "labels has no column \"sample\" for `label_key`"},
		{"kind,sample\n" + rowsAs("{word},s{n}\n"), labels, sweep.Dataset{}, `both have "kind"`},
		{"gene,s1,s2\ng1,1.5,2\ng2,3,4\n", labels, sweep.Dataset{}, "set `transpose: true`"},
	} {
		c.keys.Path, c.keys.LabelPath, c.keys.LabelKey = "data", "labels", "sample"
		loader := folderOf(t, "data", c.data, "labels", c.labels, "test", "sample,a\ns2,5\ns1,6\n")
		_, info, err := loader.Load(t.Context(), c.keys, usualSplit)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && !says(info, c.want) {
			t.Errorf("want %q, got %v, %+v", c.want, err, info)
		}
	}
}
