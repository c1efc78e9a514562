// Package report turns a run's tables into one HTML file that works offline,
// and into figures for a paper.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/spelling"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string

	page = template.Must(template.New("page").Parse(pageSource))
)

// These keep the file small enough to open and to send, whatever the sweep.
const (
	mostIllustrated = 12
	mostTableRows   = 12_000
)

type pageFigure struct {
	SVG            template.HTML
	Title, Caption string
	Wide           bool
}

type pageSection struct {
	Name, Finding, Hash, Credit         string
	Remarks                             []string
	Figures, Explanations               []pageFigure
	Unillustrated                       bool
	Overview, Changes, Configs, Quality grid
}

// WriteHTML writes the report.
func (r *Report) WriteHTML(w io.Writer) error {
	var sections []pageSection
	for i, s := range r.sections {
		p := pageSection{
			Name: s.info.Name, Finding: s.finding(), Hash: s.info.Data.Hash, Credit: r.credit(s), Remarks: s.remarks(),
			Unillustrated: i >= mostIllustrated, Overview: s.parts.overview(s), Changes: s.changeTable(), Configs: s.configTable(mostTableRows / len(r.sections)),
			Quality: s.qualityTable(),
		}
		if !p.Unillustrated {
			p.Figures, p.Explanations = drawn(s.figures()), drawn(s.explanationFigures())
		}
		sections = append(sections, p)
	}
	var hardware []string
	for _, name := range slices.Sorted(maps.Keys(r.hardware)) {
		hardware = append(hardware, fmt.Sprintf("%s: %s", name, spelling.Count(r.hardware[name], "trial")))
	}
	digest, counts := sha256.Sum256([]byte(pageScript)), r.tables.Trials
	return page.Execute(w, map[string]any{
		"Run": r.run, "Created": r.run.Created.UTC().Format(time.DateTime + " UTC"), "Trials": counts, "Finished": counts.Finished(),
		"Sections": sections, "Caveats": r.caveats(), "Notes": r.notes, "Hardware": hardware,
		"Troubles": r.troubles, "MoreTroubles": counts.Diverged + counts.Failed - len(r.troubles),
		"Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
	})
}

func drawn(figures []figure) (onPage []pageFigure) {
	for _, f := range figures {
		onPage = append(onPage, pageFigure{template.HTML(f.SVG()), f.title, f.caption, f.Wide}) // SVG escapes its text
	}
	return onPage
}

func (r *Report) credit(s *section) string {
	for _, d := range r.run.Spec.Datasets {
		if d.Name == s.info.Name {
			return dataset.Credit(d.From)
		}
	}
	return ""
}
