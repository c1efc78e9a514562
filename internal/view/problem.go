package view

import (
	"fmt"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// ProblemOf returns the values that set the problem of a table's row.
func ProblemOf(axes sweep.Problems, row table.Record) sweep.Config {
	problem := sweep.Config{}
	for _, axis := range axes {
		if cell := row.Cell(axis.Column()); cell != nil {
			problem[axis.Name] = fmt.Sprint(cell)
		}
	}
	return problem
}

// RowsByProblem parts some rows of one data set by their problems. Each group keeps its order.
func RowsByProblem(axes sweep.Problems, columns []table.Column, rows []table.Row) [][]table.Row {
	record := table.NewRecord(columns)
	return sweep.ByProblem(axes, rows, func(row table.Row) sweep.Config {
		record.Row = row
		return ProblemOf(axes, record)
	})
}

func summariesByProblem(spec *sweep.Spec, summaries []*Summary) [][]*Summary {
	return sweep.ByProblem(spec.ProblemAxes(), summaries, func(c *Summary) sweep.Config { return c.Params })
}
