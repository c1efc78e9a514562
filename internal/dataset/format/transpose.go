package format

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// transposed turns a frame whose samples are columns. Its header becomes the first
// column, and a column of names becomes the header.
func (f *Frame) transposed(o Options) (*Frame, error) {
	if f.Label >= 0 || f.Sparse || f.Image != nil || f.TestFrom > 0 {
		return nil, Errorf("%s is %s, which has a row for each sample already; leave out `transpose`", f.File, f.Format)
	}
	describing, samples := f.sortColumns()
	if samples == nil {
		return nil, Errorf("%s has a single column, and so no sample once it is transposed; if it should have more, set `delimiter`", f.File)
	}
	if describing == nil {
		f.notef("took all %s as samples, since none holds names", phrase.Count(len(samples), "column"))
	} else {
		f.notef("took %s as samples, and column %s as the features' names", phrase.Count(len(samples), "column"), f.column(describing[0]))
		noteSkipped(f, len(describing)-1, "more column", " of text")
		f.dropTotals(describing[0], samples)
	}

	t := &Frame{
		File: f.File, Format: f.Format + ", transposed", Width: len(f.Rows), Texts: f.Texts, Notes: f.Notes,
		Label: -1, Unlabelled: f.Unlabelled, Transposed: true, memory: f.memory, sourceColumns: samples,
	}
	if describing != nil {
		for _, row := range f.Rows {
			t.Names = append(t.Names, f.Texts.String(row[describing[0]]))
		}
	}
	if f.Names != nil {
		t.addSampleColumn(f.Names, describing, o.Key)
	}
	return t, t.copyColumns(f)
}

func (f *Frame) copyColumns(source *Frame) error {
	names := newCellParser(f.Texts, '.')
	for _, j := range f.sourceColumns {
		row, err := f.addRow()
		if err != nil {
			return err
		}
		if source.Names != nil {
			row[0] = names.verbatim([]byte(source.Names[j]))
			row = row[1:]
		}
		for i := range row {
			row[i] = source.Rows[i][j]
		}
	}
	return nil
}

// sortColumns tells the samples from the columns that describe the features, of which the first has their names.
func (f *Frame) sortColumns() (describing, samples []int) {
	texts := make([]int, f.Width)
	for _, row := range f.Rows {
		for j, cell := range row {
			if IsText(cell) {
				texts[j]++
			}
		}
	}
	// Where the features themselves are mostly categories, only the first column can be told apart.
	samplesAreText := 2*slices.Min(texts) > len(f.Rows)
	for j, count := range texts {
		isText := 2*count > len(f.Rows)
		if j == 0 && (isText || f.startsWithNumbersAsNames()) || isText && !samplesAreText {
			describing = append(describing, j)
		} else {
			samples = append(samples, j)
		}
	}
	return describing, samples
}

// startsWithNumbersAsNames recognises a first column of gene ids or wavelengths, whose heading is unlike a sample's name.
func (f *Frame) startsWithNumbersAsNames() bool {
	if len(f.Names) < 2 {
		return false
	}
	if f.Names[0] == "" {
		return true
	}
	likeFirst := func(name string) bool { return withoutDigits(name) == withoutDigits(f.Names[0]) }
	if slices.ContainsFunc(f.Names[1:], likeFirst) {
		return false
	}
	var numbers []float64
	for _, row := range f.Rows {
		if !math.IsNaN(row[0]) {
			numbers = append(numbers, row[0])
		}
	}
	falling := slices.IsSortedFunc(numbers, func(a, b float64) int { return cmp.Compare(b, a) })
	whole := !slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) })
	distinct := len(slices.Compact(slices.Sorted(slices.Values(numbers)))) == len(numbers)
	return distinct && (whole || falling || slices.IsSorted(numbers))
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// dropTotals removes a last row that is named like a sum, and is that of the numbers above it.
func (f *Frame) dropTotals(names int, samples []int) {
	last := len(f.Rows) - 1
	name := f.Texts.String(f.Rows[last][names])
	if last < 2 || !slices.Contains([]string{"total", "totals", "sum", "grand total"}, strings.ToLower(name)) {
		return
	}
	for _, j := range samples {
		var sum, size float64
		for _, row := range f.Rows[:last] {
			if !math.IsNaN(row[j]) {
				sum += row[j]
				size += math.Abs(row[j])
			}
		}
		const rounding = 1e-3
		if math.Abs(f.Rows[last][j]-sum) > rounding*size {
			return
		}
	}
	f.Rows = f.Rows[:last]
	f.notef("skipped the row %q, which adds up the others", name)
}

// addSampleColumn makes room for the source's header. That holds the samples' names,
// or else, if they repeat, something like their classes.
func (f *Frame) addSampleColumn(header []string, describing []int, key string) {
	if f.Names == nil {
		f.Names = make([]string, f.Width)
	}
	distinct := map[string]bool{}
	for _, j := range f.sourceColumns {
		distinct[header[j]] = true
	}
	name := cmp.Or(key, "sample")
	if key != "" || 2*len(distinct) > len(f.sourceColumns) {
		for slices.Contains(f.Names, name) {
			name += "_name"
		}
		f.KeyName = name
	} else if describing != nil {
		name = cmp.Or(header[describing[0]], name)
	}
	f.Names = slices.Insert(f.Names, 0, name)
	f.Width++
}
