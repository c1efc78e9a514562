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

// WriteFigures writes each figure as SVG and PDF into a folder, and returns how many figures there are.
func (r *Report) WriteFigures(dir string) (count int, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, err
	}
	// Prefixes must differ in more than case, which some file systems ignore.
	taken := map[string]bool{"": true}
	for i, s := range r.sections {
		prefix := strings.Trim(unsafeInFileName.ReplaceAllString(s.Info.Name, "-"), "-")
		for taken[strings.ToLower(prefix)] {
			prefix += strconv.Itoa(i + 1)
		}
		taken[strings.ToLower(prefix)] = true
		for _, f := range slices.Concat(r.Figures(s), r.explanationFigures(s)) {
			if err := writeChart(filepath.Join(dir, prefix+"-"+f.Name), f.Chart); err != nil {
				return count, err
			}
			count++
		}
	}
	return count, nil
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
