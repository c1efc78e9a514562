package study

import (
	"cmp"
	"slices"
)

// Path is the course of a trial's training. Two trials on the same data and seed are one and the
// same for as long as their paths are, so the later can go on from a state of the earlier.
type Path []Leg

// Leg is a stretch of epochs in which nothing changes.
type Leg struct {
	// Name stands for all that decides these epochs, beside the legs before them.
	Name   string
	Epochs int
}

// Compare orders paths as a walk through their tree does. Each then shares most with the one before it.
func (p Path) Compare(other Path) int {
	return slices.CompareFunc(p, other, func(a, b Leg) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.Epochs-b.Epochs) })
}

// Shared returns the start of p that lies on another path too. It has whole legs of p, since a state is kept only where one ends.
func (p Path) Shared(other Path) Path {
	for i, leg := range p {
		switch {
		case i == len(other), leg.Name != other[i].Name, leg.Epochs > other[i].Epochs:
			return p[:i]
		case leg.Epochs < other[i].Epochs:
			return p[:i+1]
		}
	}
	return p
}

// Epochs is the path's length.
func (p Path) Epochs() (epochs int) {
	for _, leg := range p {
		epochs += leg.Epochs
	}
	return epochs
}
