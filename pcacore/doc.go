// Package pcacore holds pcsweep's numerics, a sub-package per subject. None of
// them knows of Temporal, Arrow or storage, so they serve as a library:
//
//   - pca standardises rows and fits their principal components
//   - starts finds other first layers, such as sparse components
//   - mlp builds a network on those, trains it and predicts
//   - explain attributes its decisions to the features
//   - pcr regresses a number on the components, beside the theory
//   - team lets pca and mlp use several cores
//
// The example goes through pca, mlp and explain.
package pcacore
