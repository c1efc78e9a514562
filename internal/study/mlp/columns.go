package mlp

import "github.com/pcsweep/pcsweep/internal/table"

// The scores that a trial has at its end, and also after each epoch.
var (
	trainLoss     = table.Float.Column("train_loss", "The training loss, averaged over the epoch's batches")
	trainAccuracy = table.Float.Column("train_accuracy", "A classifier's training accuracy, averaged over the epoch's batches")
	trainRMSE     = table.Float.Column("train_rmse", "A regression's root mean squared error over the epoch's batches")
	testLoss      = table.Float.Column("test_loss", "The mean cross-entropy on the test rows, or a regression's mean squared error")
	testAccuracy  = table.Float.Column("test_accuracy", "A classifier's accuracy on the test rows")
	testRMSE      = table.Float.Column("test_rmse", "A regression's root mean squared error on the test rows")
)

// trialColumns are in the order of the stored table, which is why the later ones stand apart from their kind.
var trialColumns = []table.Column{
	table.Int.Column("r", "The width of the first layer"),
	table.Int.Column("subset_rows", "The number of rows that the PCA of `pcsinit-sub` saw"),
	table.Int.Column("unfrozen_at", "The number of epochs after which the first layer was unfrozen: `freeze`, under the fixed rule. Null if it stayed frozen or started at random"),
	table.Int.Column("train_rows", "The number of training rows"),
	table.Int.Column("test_rows", "The number of test rows"),
	table.Float.Column("variance_retained", "The share of the training rows' variance that the r components have"),
	trainLoss,
	trainAccuracy,
	testLoss,
	testAccuracy,
	table.Float.Column("test_balanced_accuracy", "A classifier's mean recall over the classes, on the test rows"),
	table.Float.Column("test_majority_rate", "The share of the test rows that are in their commonest class"),
	table.Float.Column("principal_angle_deg", "How far training turned the first layer: the mean principal angle between its row spaces at the start and at the end, in degrees"),
	table.Float.Column("pca_seconds", "The time of the decomposition that the method needs, or of fitting its start"),
	table.Float.Column("train_seconds", "The time of training, without scoring, queueing and storage"),
	table.Float.Column("eval_seconds", "The time of scoring the held-out rows"),
	table.Text.Column("device", "Where the trial trained: `cpu` or `cuda`"),
	table.Text.Column("hardware", "The processor or GPU that trained it"),
	table.Text.Column("pca_hardware", "The processor that decomposed its data"),
	table.Text.Column("note", "Says what was adjusted, as when r was capped, or a subset grown or completed"),
	table.Float.Column("test_auc", "A classifier's area under the ROC curve on the test rows, averaged over the classes. Null in trials that the first release stored"),
	table.Float.Column("test_f1", "A classifier's F1 on the test rows: the second class's if there are two, and else the mean. Null in trials that the first release stored"),
	table.Float.Column("test_ece", "A classifier's expected calibration error on the test rows. Null in trials that the first release stored"),
	trainRMSE,
	testRMSE,
	table.Float.Column("test_mae", "A regression's mean absolute error on the test rows"),
	table.Float.Column("test_r2", "A regression's R² on the test rows"),
	table.Int.Column("best_epoch", "With `patience`, the epoch whose model and scores were kept"),
}

var epochColumns = []table.Column{
	table.Bool.Column("frozen", "Whether the first layer was frozen in this epoch"),
	trainLoss,
	trainAccuracy,
	testLoss,
	testAccuracy,
	table.Float.Column("train_seconds", "The time of training up to the end of this epoch"),
	trainRMSE,
	testRMSE,
}
