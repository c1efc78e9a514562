//go:build linux

package report_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// BenchmarkTenThousandTrials times what the workflow does after training: it makes
// and stores every table, fetches them, and writes the report. To keep the set-up
// short, trials that differ only in learning rate, freeze or subset share one result.
func BenchmarkTenThousandTrials(b *testing.B) {
	DataDir(b)
	for _, seeds := range []int{10, 1} {
		b.Run(fmt.Sprint("seeds=", seeds), func(b *testing.B) {
			l := lab.New(b, fmt.Sprintf(`datasets: [heart]
seeds: %d
params:
  variance: [0.5, 0.8, 0.9, 0.95, 0.99]
  freeze: [0, 30, 100]
  subset: [0.2, 0.3, 0.4, 0.5]
  learning_rate: {from: 1e-4, to: 1e-2, count: %d, log: true}`, seeds, 100/seeds))
			results := map[string]*trial.Result{}
			for _, tr := range l.Trials {
				key := fmt.Sprint(tr.Seed, tr.Params["method"], tr.Params["variance"])
				if results[key] == nil {
					results[key] = l.Train(tr)
				}
				l.Save(tr, results[key])
			}
			var page string
			for b.Loop() {
				tables := Must(view.Build(b.Context(), l.Source(), l.Study.Tables.Names()...))(b)
				Check(b, tables.Save(b.Context()))
				tables.Close()
				page = l.Page()
			}
			var usage syscall.Rusage
			Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
			b.ReportMetric(float64(len(l.Trials)), "trials")
			b.ReportMetric(float64(len(page))/1e6, "page-MB")
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
		})
	}
}

// BenchmarkHundredThousandTrials times all that a page needs of a program's sweep, once the tables are made.
func BenchmarkHundredThousandTrials(b *testing.B) {
	for _, seeds := range []int{10, 1} {
		b.Run(fmt.Sprint("seeds=", seeds), func(b *testing.B) {
			l := program(b, fmt.Sprintf(`seeds: %d
params:
  a: {from: 0.1, to: 1, count: 10}
  b: {from: 0.1, to: 1, count: 10}
  c: {from: 0.1, to: 1, count: %d}`, seeds, 1000/seeds))
			l.SaveAll(func(tr sweep.Trial) *trial.Result {
				return scored(tr.Params.Float("a")*tr.Params.Float("c")/2 + float64(tr.ID[0])/1000)
			})
			tables := Must(view.Open(b.Context(), l.Source(), l.Study.Report.Tables()...))(b)
			defer tables.Close()
			selection := report.Selection{Source: tables.Source, Tables: tables, Collected: tables.Collected}
			for b.Loop() {
				r := Must(report.LoadSelection(b.Context(), selection, l.Study.Report))(b)
				s := r.Sections()[0]
				r.Finding(s)
				r.Effects(s)
				for _, f := range r.Figures(s) {
					f.Chart.Data()
				}
			}
		})
	}
}
