// Package starts finds first layers for a network other than the principal
// components. Like package pca it works on one core, and gives the same bits
// on every processor that has vector kernels.
package starts
