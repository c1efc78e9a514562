package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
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
	Overview, Changes, Configs, Quality Grid
	Front, Schedule                     Grid
}

// WriteHTML writes the report.
func (r *Report) WriteHTML(w io.Writer) error {
	var sections []pageSection
	for i, s := range r.sections {
		sections = append(sections, r.pageSection(s, i < mostIllustrated))
	}
	var hardware []string
	for _, name := range slices.Sorted(maps.Keys(r.Hardware)) {
		hardware = append(hardware, name+": "+phrase.Count(r.Hardware[name], "trial"))
	}
	counts := r.collected.Trials
	return page.Execute(w, map[string]any{
		"Run":      r.run,
		"Created":  r.run.Created.UTC().Format(time.DateTime + " UTC"),
		"Trials":   counts,
		"Finished": counts.Finished(),
		"Sections": sections,
		"Caveats":  r.Caveats(),
		"Notes":    r.notes(),
		"Hardware": hardware,
		"Troubles": r.Troubles(),
		"Style":    template.CSS(pageStyle),
		"Script":   template.JS(pageScript),
		"Policy":   securityPolicy(),
	})
}

// securityPolicy lets the page run its own script, and fetch nothing.
func securityPolicy() string {
	digest := sha256.Sum256([]byte(pageScript))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

func (r *Report) pageSection(s *Section, illustrated bool) pageSection {
	p := pageSection{
		Name:          s.shownName(),
		Finding:       r.Finding(s),
		Hash:          s.Info.Data.Hash,
		Credit:        credit(s),
		Remarks:       r.remarks(s),
		Unillustrated: !illustrated,
		Overview:      r.content.Overview(s),
		Front:         frontTable(s),
		Schedule:      scheduleTable(s),
		Changes:       changeTable(s, r.content),
		Configs:       configTable(s, r.content, mostTableRows/len(r.sections)),
		Quality:       r.content.ExplanationTable(s),
	}
	if illustrated {
		p.Figures = pageFigures(r.Figures(s))
		p.Explanations = pageFigures(r.explanationFigures(s))
	}
	return p
}

func pageFigures(figures []Figure) (drawn []pageFigure) {
	for _, f := range figures {
		svg := template.HTML(f.Chart.SVG()) // which escapes its text
		drawn = append(drawn, pageFigure{SVG: svg, Title: f.Title, Caption: f.Caption, Wide: f.Chart.Wide})
	}
	return drawn
}

func credit(s *Section) string {
	for _, d := range s.Spec.Datasets {
		if d.Name == s.Info.Name {
			return dataset.Credit(d.From)
		}
	}
	return ""
}
