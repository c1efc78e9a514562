package report

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
)

// studies has, by a study's name, what changes the plain parts into its own. A
// study that is not here gets the plain report.
var studies = map[string]func(*parts){
	mlp.Study.Name:     mlpParts,
	command.Study.Name: commandParts,
	pcr.Study.Name:     pcrParts,
}

// parts are what differs between the reports of studies.
type parts struct {
	// tables are those that the report reads, and means the summary's columns besides the metric.
	tables, means []string
	// trainRows is the column of trials that counts the training rows of a split table.
	trainRows string
	// load runs once the summary, the comparisons and the trials have been read.
	load func(loader, context.Context, *ledger.Ledger, *study.Study) error

	// finding is called only if some configuration has a score.
	finding  func(*section) string
	caveats  func(*Report) []string
	remarks  func(*section) []string
	overview func(*section) grid
	figures  func(*section) []figure
	// before and after stand around the metric in the table of configurations.
	before, after []column
	// labels has the axis labels of parameters, and unit gives those of metrics.
	labels map[string]string
	unit   func(column string) string
}

func partsOf(s *study.Study) *parts {
	p := &parts{
		tables: []string{"summary", "trials", "comparisons"}, trainRows: "train_rows",
		load:    func(loader, context.Context, *ledger.Ledger, *study.Study) error { return nil },
		finding: (*section).leaderFinding, caveats: (*Report).plainCaveats, unit: words,
		remarks:  func(*section) []string { return nil },
		overview: func(*section) grid { return grid{} },
		figures:  func(s *section) []figure { return slices.Concat(s.parameterFigures(), s.shares(), s.parallel()) },
	}
	p.labels = map[string]string{}
	for _, param := range s.Params {
		p.labels[param.Name] = param.Label
	}
	if own := studies[s.Name]; own != nil {
		own(p)
	}
	return p
}

// Tables names the tables that a study's report is made from.
func Tables(s *study.Study) []string { return partsOf(s).tables }
