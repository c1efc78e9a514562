package pcr

import "github.com/pcsweep/pcsweep/internal/table"

var trialColumns = []table.Column{
	table.Int.Column("n", "The number of training rows"),
	table.Int.Column("m", "The number of features"),
	table.Int.Column("r", "The number of components that were used"),
	table.Int.Column("test_rows", "The number of test rows"),
	table.Int.Column("pretrain_rows", "The number of unlabelled rows that the components came from"),
	table.Float.Column("risk", "On generated data, the expected squared error on a new row: `bias2` + `variance_term` + `noise_floor`"),
	table.Float.Column("bias2", "The part of `risk` that is squared bias"),
	table.Float.Column("variance_term", "The part of `risk` that is variance"),
	table.Float.Column("noise_floor", "The part of `risk` that no estimate can avoid"),
	table.Float.Column("test_mse", "The mean squared error on the test rows"),
	table.Float.Column("risk_theory", "The limit of `risk` as n and m grow in proportion"),
	table.Float.Column("bias2_theory", "The limit of `bias2`"),
	table.Float.Column("variance_theory", "The limit of `variance_term`"),
	table.Floats.Column("overlaps", "On latent data, each component's squared cosine with its true eigenvector"),
	table.Floats.Column("overlaps_theory", "The limits of `overlaps`"),
	table.Float.Column("excess_loss", "On latent data with pre-training, the variance that the components lose beyond what the true ones lose"),
	table.Float.Column("loss_floor", "The least that `excess_loss` can be with fewer components than latent dimensions"),
	table.Float.Column("tail_scale", "The c of the tail bound: the chance that `excess_loss` passes `loss_floor` by more than t is at most c/t"),
	table.Float.Column("tail_bound", "That bound at the trial's own t, and at most 1"),
	table.Text.Column("hardware", "The processor that computed the trial"),
	table.Text.Column("note", "Says what was adjusted, as when `components` was capped"),
}
