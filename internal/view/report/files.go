package report

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_]+`)

// WriteFigures writes each figure as SVG and PDF into a folder, and returns how many there are.
// They are laid out for print at a width in points, or with 0 for a screen. wider names those that need more room.
func (r *Report) WriteFigures(dir string, width float64) (count int, wider []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, nil, err
	}
	for _, f := range r.figuresByFileName() {
		if fits := f.Chart.PrintAt(width); !fits {
			wider = append(wider, f.Name)
		}
		if err := writeChart(filepath.Join(dir, f.Name), f.Chart); err != nil {
			return count, wider, err
		}
		count++
	}
	return count, wider, nil
}

// figuresByFileName returns all figures. The name of one that shows a data set starts with that of the data set.
func (r *Report) figuresByFileName() []Figure {
	figures := r.rankingFigures(r.rankings())
	// Prefixes must differ in more than case, which some file systems ignore.
	taken := map[string]bool{"": true}
	for i, s := range r.sections {
		prefix := strings.Trim(unsafeInFileName.ReplaceAllString(s.Info.Name, "-"), "-")
		for taken[strings.ToLower(prefix)] {
			prefix += strconv.Itoa(i + 1)
		}
		taken[strings.ToLower(prefix)] = true
		for _, f := range slices.Concat(r.Figures(s), r.explanationFigures(s)) {
			f.Name = prefix + "-" + f.Name
			figures = append(figures, f)
		}
	}
	return figures
}

func writeChart(stem string, ch *chart.Chart) error {
	var pdf bytes.Buffer
	if err := ch.WritePDF(&pdf); err != nil {
		return err
	}
	if err := os.WriteFile(stem+".pdf", pdf.Bytes(), 0o666); err != nil {
		return err
	}
	return os.WriteFile(stem+".svg", ch.SVG(), 0o666)
}
