// Package pcacore holds pcsweep's numerics, a sub-package per subject. None of
// them knows of Temporal, Arrow or storage.
package pcacore
