package stats

// SquaredError gathers the estimates that differently seeded regression models
// made for held-out rows. Its zero value is empty.
type SquaredError struct{ rows []estimatedRow }

// estimatedRow keeps running sums, so memory does not grow with the seeds.
type estimatedRow struct {
	count           int
	mean            float64
	loss, deviation float64 // sums of squares, about the target and about the mean
}

// Add records one model's estimate for a row, numbered from 0.
func (s *SquaredError) Add(row int, target, estimate float64) {
	if row >= len(s.rows) {
		s.rows = append(s.rows, make([]estimatedRow, row+1-len(s.rows))...)
	}
	r := &s.rows[row]
	r.count++
	step := estimate - r.mean
	r.mean += step / float64(r.count)
	r.deviation += step * (estimate - r.mean)
	r.loss += (estimate - target) * (estimate - target)
}

// Decompose averages over the rows that were held out at least twice, and returns how
// many those are. Variance is the sample variance of a row's estimates, and Bias the rest
// of the mean squared error: the squared bias with the targets' noise. Without rows, all are NaN.
func (s *SquaredError) Decompose() (rows int, parts Decomposition) {
	for _, r := range s.rows {
		if r.count < 2 {
			continue
		}
		rows++
		parts.Loss += r.loss / float64(r.count)
		parts.Variance += r.deviation / float64(r.count-1)
	}
	parts.Bias = parts.Loss - parts.Variance
	return rows, parts.over(rows)
}
