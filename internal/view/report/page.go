package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string

	page = template.Must(template.New("page").Funcs(template.FuncMap{"count": phrase.Count}).Parse(pageSource))
)

// answer is what the top of the page says of one data set.
type answer struct {
	// Name is "" in a sweep without data. Link is the id of the data set's first part.
	Name, Link string
	// Headline is the finding's first sentence.
	Headline, Rest string
	// Problems has a headline for each, if there are several.
	Problems    []headline
	Effects     []string
	EffectsNote string
}

// headline is a finding's first sentence, with all that follows it.
type headline struct{ First, Rest string }

// WriteHTML writes the report.
func (r *Report) WriteHTML(w io.Writer) error {
	var hardware []string
	for _, name := range slices.Sorted(maps.Keys(r.Hardware)) {
		hardware = append(hardware, name+": "+phrase.Count(r.Hardware[name], "trial"))
	}
	var hashes []string
	for _, s := range r.sections {
		if s.shownName() != "" {
			hashes = append(hashes, s.Info.Data.Hash+" "+s.Info.Name)
		}
	}
	rankings := r.rankings()
	var across []headline
	for _, ranking := range rankings {
		across = append(across, r.rankingFinding(ranking))
	}
	parts := r.pageParts(rankings)
	counts := r.collected.Trials
	return page.Execute(w, map[string]any{
		"Run":      r.run,
		"Created":  r.run.Created.UTC().Format(time.DateTime + " UTC"),
		"Trials":   counts,
		"Finished": counts.Finished(),
		"Answers":  r.answers(),
		"Across":   across,
		"Caveats":  slices.Concat(r.Caveats(), r.notes()),
		"Contents": contentsOf(parts),
		"Parts":    parts,
		"Hardware": hardware,
		"Hashes":   hashes,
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

func (r *Report) answers() (answers []answer) {
	for i, s := range r.sections {
		a := answer{Name: s.shownName(), Link: partID(leaderboardTitle, i), Effects: r.Effects(s), EffectsNote: effectsNote(s)}
		a.Headline, a.Rest = cutSentence(r.Finding(s))
		for _, text := range r.Headlines(s) {
			first, rest := cutSentence(text)
			a.Problems = append(a.Problems, headline{first, rest})
		}
		answers = append(answers, a)
	}
	return answers
}

// cutSentence returns a text's first sentence, and all that follows it.
func cutSentence(text string) (first, rest string) {
	end := strings.Index(text, ". ")
	if end < 0 {
		return text, ""
	}
	return text[:end+1], text[end+1:]
}

// contentsRow is a line of the table of contents.
type contentsRow struct {
	Group string
	Parts []pagePart
}

// contentsOf puts neighbours of one group in a row.
func contentsOf(parts []pagePart) (rows []contentsRow) {
	for _, part := range parts {
		if len(rows) == 0 || rows[len(rows)-1].Group != part.Group {
			rows = append(rows, contentsRow{Group: part.Group})
		}
		last := &rows[len(rows)-1]
		last.Parts = append(last.Parts, part)
	}
	return rows
}
